import contextlib
import dataclasses
import gzip
import math
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lattice_oracle import random_lattice, sausage, totals_in

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.formats.reading import is_lattice_file
from hierdecode.lattice.formats.writing import LatticeFolder, write_lattices
from hierdecode.lattice.lattice import Lattice, read_lattices
from hierdecode.lattice.weights import Weights

STORED = Path(__file__).parents[1] / "stored"
AWKWARD_WORDS = ("'em", "don't", "'n'", '"so"', "a=b\\c", "café", "1,000")
ON_LINKS = """VERSION=1.0
lmscale=2 wdpenalty=-1
N=3 L=3
I=0 t=0
I=1 t=0.5
I=2 t=1
J=0 S=0 E=1 W=go a=-1 l=-2
J=1 S=0 E=1 W=no a=-2 l=-2
J=2 S=1 E=2 W=on a=-3 l=-1
"""
ON_NODES = """lmscale=2
wdpenalty=-1
NODES=5 LINKS=5
I=0 time=0 WORD=!NULL
I=1 time=0.5 WORD=go(2)
I=2 time=0.5 WORD="no"
I=3 time=0.5 WORD=[NOISE]
I=4 time=1 WORD=on
J=0 START=0 END=1 acoustic=-1 language=-2
J=1 START=0 END=2 acoustic=-2 language=-2
J=2 START=1 END=3
J=3 START=2 END=3
J=4 START=3 END=4 acoustic=-3 language=-1
"""
KALDI = "u1\n0 1 go 2,1,7_7\n0 1 no 2,2,8_8\n1 2 on 1,3,9\n2\n\n"
TABLE = "u1\t1\t-1.5\tgo on\nu1\t2\t-2.5\tno, on\nu1\t3\t-4\t\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="in.lat", **options):
        (tmp_path / name).write_bytes(text.encode())
        return Lattice.read(tmp_path / name, **options)

    return read


def timed(hypothesis):
    return [(word.text, word.start, word.end) for word in hypothesis.words]


@pytest.mark.parametrize("name", ["a.slf", "a.SLF.gz", "a.json", "a.json.gz"])
def test_slf_and_json_give_back_what_was_written(tmp_path, name):
    lattices = [random_lattice(seed, (*AWKWARD_WORDS, "new york")) for seed in range(20)]
    lattices[0] = dataclasses.replace(lattices[0], id='an "odd" id', time_unit="symbols", posterior_scale=0.3)
    lattices[1] = dataclasses.replace(lattices[1], times=None, rescoring_weights=Weights(3, 1), weights=Weights(0))
    lattices[2] = dataclasses.replace(sausage({"a": 0.5, "b": 0.5}, id="x"), language=[-math.inf, 0])
    Lattice.write_all(lattices, tmp_path / name)
    assert list(Lattice.read_all(tmp_path / name)) == lattices


@pytest.mark.parametrize("name", ["a.lat", "a.ark.txt.gz"])
def test_kaldi_keeps_times_language_scores_and_the_ranking(tmp_path, name):
    lattices = [random_lattice(seed, AWKWARD_WORDS) for seed in range(20)]
    Lattice.write_all(lattices, tmp_path / name)
    for ours, read in zip(lattices, Lattice.read_all(tmp_path / name, frame_seconds=0.01), strict=True):
        assert (read.id, read.best().words, read.best().language) == (ours.id, ours.best().words, ours.best().language)
        assert totals_in(read) == pytest.approx({t: s / ours.weights.lm_weight for t, s in totals_in(ours).items()})


def test_a_table_keeps_sentences_and_totals(tmp_path):
    lattice = random_lattice(3, AWKWARD_WORDS)
    lattice.write(tmp_path / "a.tsv.gz")
    assert totals_in(Lattice.read(tmp_path / "a.tsv.gz")) == pytest.approx(totals_in(lattice), abs=1e-4)


def test_openfst_text_and_integer_labels(read, tmp_path):
    (tmp_path / "words.txt").write_text("<eps> 0\ngo 1\nno 2\non 3\n")
    lattice = read(ON_LINKS)
    lattice.write(tmp_path / "a.fst.txt")
    assert (tmp_path / "a.fst.txt").read_text() == "0\t1\tgo\tgo\t6.0\n0\t1\tno\tno\t7.0\n1\t2\ton\ton\t6.0\n2\n"
    lattice.write(tmp_path / "a.lat", tmp_path / "words.txt")
    assert Lattice.read(tmp_path / "a.lat").best().text == "1 3"
    assert Lattice.read(tmp_path / "a.lat", tmp_path / "words.txt").best().text == "go on"
    with pytest.raises(HierdecodeError, match="line 2: the label 9"):
        read("u\n0 1 9\n1\n", words=tmp_path / "words.txt")


@pytest.mark.parametrize(
    ("name", "neural_factor"),
    [("lattices-v1.json", 1.4), ("lattice-v1.slf", 1.4), ("lattices-v2.json", 1.25), ("lattice-v2.slf", 1.25)],
)
def test_stored_files_still_open(name, neural_factor):
    lattice = Lattice.read(STORED / name)
    assert lattice.neural_factor == neural_factor
    assert totals_in(lattice) == {"go on": -12, "no on": -13}
    assert (lattice.id, lattice.time_unit, lattice.posterior_scale) == ("stored", "symbols", 0.25)


@pytest.mark.parametrize(
    "text", [ON_LINKS, ON_NODES, "\ufeff" + ON_LINKS.replace("\n", " \r\n\r\n").replace(" ", "\t")]
)
def test_slf_with_words_on_links_or_nodes(read, text):
    lattice = read(text)
    assert totals_in(lattice) == {"go on": -12, "no on": -13}
    assert timed(lattice.best()) == [("go", 0, 0.5), ("on", 0.5, 1)]


def test_slf_bases_and_scales(read):
    assert read("base=10\n" + ON_LINKS).best().total == pytest.approx(-12 * math.log(10))
    assert read("acscale=0.5 prscale=3\n" + ON_LINKS.replace("l=-1", "l=-1 r=-1")).best().total == -13
    assert read("base=0\nI=0\nI=1\nJ=0 S=0 E=1 W=a a=0.5 l=0.25").best().total == pytest.approx(math.log(0.125))


def test_slf_apostrophes_and_escapes(read):
    text = ON_LINKS.replace("W=go", "W='em").replace("W=no", r"W=caf\303\251").replace("W=on", "W=don't")
    assert read(text).words == ("'em", "café", "don't")


def test_a_word_on_the_outermost_node_is_kept(read):
    assert timed(read(ON_NODES.replace("!NULL", "so")).best())[0] == ("so", 0, 0)
    sphinx = "start=2\nend=0\nI=0 t=2 W=on\nI=1 t=1 W=go\nI=2 t=0 W=!SENT_START\nJ=0 S=1 E=0 a=-1\nJ=1 S=2 E=1 a=-1\n"
    assert timed(read(sphinx).best()) == [("go", 1, 2), ("on", 2, 2)]


def test_kaldi_lattices_compact_or_not(read):
    assert timed(read(KALDI).best()) == [("go", 0, 2), ("on", 2, 3)]
    assert timed(read(KALDI, frame_seconds=0.03).best()) == [("go", 0, 0.06), ("on", 0.06, 0.09)]
    best = read("u1\n5 1 7 go 2,1\n1 2 7 <eps>\n2 3 0 on 1,3\n3 0.5,0\n2 9,9\n").best()
    assert (timed(best), best.acoustic, best.language) == ([("go", 0, 1), ("on", 2, 2)], -4, -3.5)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "ID\tRank\tScore\tText\r\n" + TABLE.replace("\n", "\r\n\t\t\t\r\n"),
        TABLE.replace("\t", " "),
        TABLE.replace("\t", ","),
        TABLE.replace("\t", ";").replace(".", ","),
        'text,id,score,rank\n,u1,-4,3\n"no, on",u1,-2.5,2\ngo on,u1,-1.5,1\n',
    ],
)
def test_tables_as_people_save_them(read, text):
    lattice = read(text, "in.txt")
    assert (lattice.id, totals_in(lattice)) == ("u1", {"go on": -1.5, "no, on": -2.5, "": -4})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ON_LINKS.replace("J=1 S=0 E=1", "J=1 S=1 E=0"), "line 8: .*cycle"),
        (ON_LINKS.replace("J=1 S=0 E=1", "J=1 S=1 E=1"), "line 8: .*cycle"),
        (ON_LINKS.replace("E=2", "E=7"), "line 9: dangling"),
        (ON_LINKS.replace("N=3", "N=4").replace("I=2", "I=3 t=1\nI=2"), "line 6: node 3 is dangling"),
        (ON_LINKS.replace("S=1 E=2", "S=0 E=1").replace("N=3", "start=0 end=2 N=3"), "line 1: no path"),
        (ON_LINKS[: ON_LINKS.index("J=2")], "line 8: .*cut short"),
        (ON_LINKS[: ON_LINKS.index("E=2")], "line 9: E= is missing"),
        (ON_LINKS[:11], "line 1: .*cut short"),
        (ON_LINKS.replace("a=-2", "a=nan"), "line 8: .*NaN"),
        (ON_LINKS.replace("t=0.5", "t=nan"), "line 5: .*NaN"),
        (ON_LINKS.replace("a=-2", "a=-2,5"), "line 8: .*not a number"),
        (ON_LINKS.replace("I=1", "I=0"), "line 5: .*twice"),
        ("# hierdecode format=3\n" + ON_LINKS, "line 1: .*newer"),
        (KALDI.replace("0 1 no", "1 0 no"), "line 3: .*cycle"),
        (KALDI.replace("0 1 no", "0 5 no"), "line 3: state 5 is dangling"),
        (KALDI.replace("1 2 on", "3 2 on"), "line 1: no path"),
        (KALDI[:-3], "line 4: .*cut short"),
        (KALDI.replace("2,2,", "nan,2,"), "line 3: .*NaN"),
        (KALDI[3:], "line 1: not a lattice"),
        (TABLE.replace("-2.5", "nan"), "line 2: .*NaN"),
        (TABLE + "u1\t4", "line 4: the score is missing"),
        ((STORED / "lattices-v1.json").read_text()[:-20], r"line \d+: .*cut short"),
        ((STORED / "lattices-v1.json").read_text().replace("-3.0", "NaN"), "line 9: .*NaN"),
        ((STORED / "lattices-v1.json").read_text().replace("[1, 2,", "[1, 99,"), "line 2: times"),
        ("hello there\n", "line 1: not a lattice"),
        ("", "line 1: .*empty"),
    ],
)
def test_faults_name_the_file_and_line(read, text, message):
    with pytest.raises(HierdecodeError, match=rf"in\.lat, {message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("-", ""), "as costs do"),
        (KALDI * 2, "several lattices"),
        ("u1 \0B\4", "lattice-copy"),
        ((STORED / "lattices-v1.json").read_text().replace('"version": 1', '"version": 3'), "version 3"),
    ],
)
def test_files_that_would_be_misread_are_refused(read, text, message):
    with pytest.raises(HierdecodeError, match=message):
        read(text)


def test_a_cut_gzip_file_is_refused(tmp_path):
    (tmp_path / "a.slf.gz").write_bytes(gzip.compress(ON_LINKS.encode())[:-12])
    with pytest.raises(HierdecodeError, match=r"a\.slf\.gz"):
        Lattice.read(tmp_path / "a.slf.gz")


def test_a_bad_lattice_does_not_end_an_archive(tmp_path):
    (tmp_path / "a.lat").write_text(KALDI + "empty\n\n" + KALDI.replace("u1", "3"))
    first, bad, last = read_lattices([tmp_path / "a.lat"])
    assert (first.id, bad.place, last.id) == ("u1", 7, "3")


def test_a_folder_keeps_every_lattice_inside_itself(tmp_path):
    ids = ["../up", "a/b", "A/B", "a/b", ".hidden", "x" * 300]
    folder = LatticeFolder(tmp_path / "new" / "lattices")
    for name in ids:
        folder.write(sausage({"a": 1}, id=name))
    (tmp_path / "new/lattices/notes.txt").write_text("not a lattice\n")
    assert sorted(lattice.id for lattice in Lattice.read_all(tmp_path / "new/lattices")) == sorted(ids)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.lat").write_text("old")
    with pytest.raises(HierdecodeError, match="space"):
        write_lattices([sausage({"a": 1}), sausage({"new york": 1})], tmp_path / "a.lat")
    assert (tmp_path / "a.lat").read_text() == "old"


PIECES = [
    "",
    "\n",
    " ",
    "\t",
    ",",
    "=",
    '"',
    "\\",
    "-",
    "0",
    "1",
    "9" * 25,
    "nan",
    "inf",
    "1e400",
    "null",
    "[",
    "{",
    "²",
]


@settings(max_examples=600)
@given(
    text=st.sampled_from([ON_LINKS, ON_NODES, KALDI, TABLE, *map(Path.read_text, sorted(STORED.glob("lattice*")))]),
    edits=st.lists(st.tuples(st.integers(0, 999), st.sampled_from(PIECES)), min_size=1, max_size=3),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_mutated_files_raise_only_our_error(tmp_path_factory, text, edits):
    tokens = re.findall(r"[\w.]+|.", text, re.DOTALL)
    for place, piece in edits:
        tokens[place % len(tokens)] = piece
    path = tmp_path_factory.getbasetemp() / "mutated"
    path.write_text("".join(tokens), encoding="utf-8")
    is_lattice_file(path)
    with contextlib.suppress(HierdecodeError):
        for lattice in Lattice.read_all(path):
            assert not math.isnan(lattice.nbest(3)[-1].total)


@pytest.mark.parametrize(
    ("header", "scores", "total"),
    [
        ("lmscale=10 ngscale=5", "a=-1 n=-2", -11),
        ("lmscale=10", "a=-1 ngram=-2", -21),
        ("lmscale=10 ngscale=5", "a=-1 l=-3 n=-2", -41),
        ("lmscale=0 ngscale=5", "a=-1 l=-3 n=-2", -11),
        ("lmscale=10 ngscale=0", "a=-1 l=-3 n=-2", -31),
        ("base=0 wdpenalty=0", "a=0.5 l=0.5", math.log(0.25)),
        ("base=0 wdpenalty=0.5", "a=0.5 l=0.5", math.log(0.125)),
    ],
)
def test_slf_scores_are_weighed_as_the_header_says(read, header, scores, total):
    assert read(f"{header}\nN=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=go {scores}\n").best().total == pytest.approx(total)


def test_a_table_keeps_utterances_that_share_an_id(tmp_path):
    (tmp_path / "a.csv").write_text("Run 1\nid,rank,score,text\n'=u,1,-1,go\n'=u,2,-2,so\n'=u,1,-3,no\n")
    assert [(each.id, each.best().text) for each in read_lattices([tmp_path / "a.csv"])] == [("=u", "go"), ("=u", "no")]
