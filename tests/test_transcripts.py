import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.transcripts import read_pair, read_transcripts
from hierdecode.text.word_errors import wer


@pytest.fixture
def pair(tmp_path):
    def write(reference, hypothesis):
        (tmp_path / "ref.txt").write_bytes(reference.encode())
        (tmp_path / "hyp.txt").write_bytes(hypothesis.encode())
        return tmp_path / "ref.txt", tmp_path / "hyp.txt"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "u1\tgo on\nu2\t\nu3\tno\n",
        "u1 go on\nu2\nu3 no",
        "\ufeffu1\tgo  on \r\n\r\nu2\r\n\t\r\nu3\tno\r\n",
        "go on (u1)\n(u2)\nno (u3)\n",
        'u1,"go on"\nu2,\nu3,no\n',
        "Text;Speaker;ID\ngo on;a;u1\n;b;u2\n;;\nno;a;u3\n",
    ],
)
def test_transcripts_as_people_save_them(pair, text):
    assert read_transcripts(pair(text, "")[0]) == {"u1": "go on", "u2": "", "u3": "no"}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors", "words"),
    [
        ("go on\nno more\n", "go in\nno more\n", 1, 4),
        ("go on\nno more\nyes\n", "go on\n\nyes\n", 2, 5),
        ("go on\n\nno more\n\n", "go on\nno\n", 1, 4),
        ("u1\tgo on\nu2\tno\n", "go on\nso\n", 1, 3),
        ("u1\tgo on\nu2\tno\n", "u2 no\nu1 go on\nu9 extra\n", 0, 3),
        ("u1\tgo on\nu2\tno\n", "u2\tno\n", 2, 3),
        ("u1\tgo on\nu2\tno\n", "", 3, 3),
        ("first go on\nsecond no\n", "second\tno\nfirst\tgo on\n", 0, 3),
    ],
)
def test_files_pair_by_id_or_in_order(pair, reference, hypothesis, errors, words):
    counts = wer(*pair(reference, hypothesis))
    assert (counts.errors, counts.words) == (errors, words)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "message"),
    [
        ("go\nno\nso\n", "go\nno\n", "has 2 sentences"),
        ("u1\tgo\n", "u2\tgo\n", "none of the ids"),
        ("u1\tgo\nu1\tno\n", "u1\tgo\n", r"ref\.txt, line 2: .*twice"),
        ("u1\tgo\n", "u1\t1\t-2.0\tgo\n", r"hyp\.txt, line 1: 4 columns"),
        ("", "go\n", "no sentences"),
    ],
)
def test_files_that_cannot_be_paired(pair, reference, hypothesis, message):
    with pytest.raises(HierdecodeError, match=message):
        read_pair(*pair(reference, hypothesis))


TEXTS = st.lists(st.sampled_from(["id", "text", "u1", "go", *' \t\n\n,;"()\xa0\x1c'])).map("".join)


@settings(max_examples=300)
@given(reference=TEXTS, hypothesis=TEXTS)
def test_any_text_raises_only_our_error(tmp_path_factory, reference, hypothesis):
    paths = [tmp_path_factory.getbasetemp() / name for name in ("reference.txt", "hypothesis.csv")]
    for path, text in zip(paths, (reference, hypothesis), strict=True):
        path.write_text(text, encoding="utf-8")
    with contextlib.suppress(HierdecodeError):
        assert wer(*paths).rate >= 0


def test_the_command(run, pair):
    files = pair("u1\tGo on, now.\nu2\tno\n", "u1\tgo in now then\n")
    done = run("wer", *files)
    assert done.stdout == "WER 75.00% (3 of 4 words: 1 substituted, 1 deleted, 1 inserted)\n"
    assert "No hypothesis for 1 of 2" in done.stderr
    assert json.loads(run("wer", files[0], "-", "--format", "json", stdin="u1 go on now\nu2 no\n").stdout)["wer"] == 0


@pytest.mark.parametrize("header", ["id,text", "sample_id,text", "audio_filepath,text"])
def test_a_spreadsheet_with_a_line_break_in_a_cell(tmp_path, header):
    (tmp_path / "ref.csv").write_text(f'{header}\nu1,"hello,\nthere"\nu2,a 5" nail\n')
    assert read_transcripts(tmp_path / "ref.csv") == {"u1": "hello, there", "u2": 'a 5" nail'}


@pytest.mark.parametrize("command", [["wer", "a.tsv", "a.tsv"], ["rescore", "a.tsv"], ["phones", "a.tsv"]])
def test_an_input_is_never_overwritten(run, tmp_path, command):
    (tmp_path / "a.tsv").write_text("u1\t1\t-1\thello\n")
    assert "its own input" in run(*command, "-o", "a.tsv", ok=False).stderr


@pytest.mark.parametrize(
    "text", ["3 men\n2 dogs", "1,000 men\n2,000 dogs", "1st place", "1990 ended\n$5 each\n3pm came"]
)
def test_a_leading_number_is_a_word(pair, text):
    assert [list(side.values()) for side in read_pair(*pair(text, text))] == [text.splitlines()] * 2


@pytest.mark.parametrize("ids", [["1", "2", "3"], ["007"], ["17", "4", "90", "23"]])
def test_numbers_that_are_ids(pair, ids):
    text = "".join(f"{name} go\n" for name in ids)
    assert read_pair(*pair(text, text)) == (dict.fromkeys(ids, "go"),) * 2


@pytest.mark.parametrize(
    "text",
    [
        'Results,\n,\nid,text\n\'=1+1,"go, on"',
        "sep=;\nid;text\n'=1+1;go, on",
        '\'=1+1,"go, on"',
        'sep=,\n\'=1+1,"go, on"',
    ],
)
def test_spreadsheets(tmp_path, text):
    (tmp_path / "ref.csv").write_text(text)
    assert read_transcripts(tmp_path / "ref.csv") == {"=1+1": "go, on"}


@pytest.mark.parametrize("text", ['"go, on"\nno', 'text\n"go, on"\nno', 'score,sentence\n1,"go, on"\n1,no'])
def test_a_spreadsheet_without_ids(tmp_path, text):
    (tmp_path / "ref.csv").write_text(text)
    assert read_transcripts(tmp_path / "ref.csv") == {"1": "go, on", "2": "no"}
