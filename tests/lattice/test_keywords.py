import json
import math
from pathlib import Path

import pytest
from lattice_oracle import all_paths, random_arrays, sausage, total_of

from hierdecode import HierdecodeError, Lattice

DATA = Path(__file__).parents[2] / "examples/data"


def test_a_phrase_has_the_probability_of_its_paths_across_pauses():
    lattice = sausage({"Turn": 0.9, "burn": 0.1}, {"": 0.8, "it": 0.2}, {"on,": 0.5, "off": 0.5})
    (found,) = lattice.search("turn ON", threshold=0.1)
    assert (found.text, found.start, found.end, found.confidence) == ("turn ON", 0, 3, pytest.approx(0.36))
    assert lattice.search("turn on") == lattice.search(["absent"], 0) == []
    assert [each.text for each in lattice.search(["off", "burn", "turn off"], 0.05)][-1] == "off"


@pytest.mark.parametrize("seed", range(15))
def test_confidences_add_up_to_the_expected_count(seed):
    arrays = random_arrays(seed)
    lattice, paths = Lattice(**arrays), list(all_paths(arrays))
    scale = 1 / (lattice.weights.lm_weight or 1)
    odds = [math.exp(scale * total_of(arrays, *path)) for path in paths]
    for word in lattice.words:
        if all(words.count(word) <= 1 for _, words in paths):
            expected = sum(each * words.count(word) for each, (_, words) in zip(odds, paths, strict=True)) / sum(odds)
            assert sum(each.confidence for each in lattice.search(word, 0)) == pytest.approx(expected, abs=0.002)


def test_digits_match_their_words_either_way():
    assert sausage({"forty": 1}, {"two": 1}).search("42")[0].end == 2
    (found,) = sausage({"42": 1}).search("two")
    assert (found.start, found.end) == (0.5, 1)


def test_an_nbest_list_counts_a_shifted_word_once_and_a_repeated_one_twice(tmp_path):
    (tmp_path / "a.tsv").write_text("u\t1\t0\tno no thanks\nu\t2\t0\toh no no thanks\n")
    found = Lattice.read(tmp_path / "a.tsv").search(["thanks", "no"])
    assert sorted((each.text, round(each.confidence, 3)) for each in found) == [("no", 1), ("no", 1), ("thanks", 1)]


def test_no_keywords_is_an_error():
    with pytest.raises(HierdecodeError, match="no keywords"):
        sausage({"a": 1}).search(["?"])


def test_the_commands_on_stored_lattices(run, tmp_path):
    (tmp_path / "wanted.txt").write_text("\ufeffOkonkwo\r\noutside\r\n")
    Lattice.read(DATA / "parking.slf").rescore("trigram").write(tmp_path / "p.slf")  # it had no language scores
    lines = run("search", "p.slf", DATA / "nbest.tsv", "--keywords", "wanted.txt").stdout.splitlines()
    assert [line.split("\t")[::4] for line in lines] == [["parking", "outside"], ["a2", "Okonkwo"]]
    assert lines[1].split("\t")[1:3] == ["", ""]
    record = json.loads(run("search", "p.slf", "--keywords", "outside", "--format", "json").stdout)
    assert (record["start"], record["time_unit"]) == (1.25, "seconds")

    done = run("oracle", DATA / "nbest.tsv", "--reference", DATA / "nbest.ref.txt")
    assert done.stdout.startswith("a1\tPLEASE TURN OFF")
    assert done.stderr == "Oracle WER 0.00% (0 of 15 words); the best paths have 13.33%\n"
    run("prune", DATA / "parking.slf", "small.slf", "--beam", 0)
    assert Lattice.read(tmp_path / "small.slf") == Lattice.read(DATA / "parking.slf").prune(0)


def test_a_transducer_comes_with_its_symbol_table(tmp_path):
    lattice = sausage({"b": 0.5, "": 0.5}, {"a": 1})
    lattice.write(tmp_path / "x.fst.txt")
    assert (tmp_path / "x.fst.syms").read_text() == "<eps>\t0\na\t1\nb\t2\n"
    (tmp_path / "y.fst.syms").write_text("mine 1\n")
    with pytest.raises(HierdecodeError, match="would replace"):
        lattice.write(tmp_path / "y.fst.txt")
    assert sorted(path.name for path in tmp_path.glob("y*")) == ["y.fst.syms"]
