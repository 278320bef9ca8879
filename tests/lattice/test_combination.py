import json
import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from lattice_oracle import random_lattice, sausage
from rapidfuzz.distance import Levenshtein

from hierdecode import HierdecodeError, Lattice


def timed(text, first, step, unit="seconds"):
    nodes = np.arange(len(text.split()) + 1)
    arcs = (nodes[:-1], nodes[1:], nodes[:-1], np.zeros(len(nodes) - 1))
    return Lattice(text.split(), *arcs, times=first + step * nodes, time_unit=unit)


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["a x c", "a b y", "z b c"], "a b c"),
        (["a c", "a b c", "a b c d"], "a b c"),
        (["", "", "a"], ""),
        (["", "", ""], ""),
        (["a b", "a c"], "a b"),
        (["a c", "a b"], "a c"),
        (["It was Tom's cart.", "it was tom's car", "IT WAS TOM'S CAR"], "It was Tom's car"),
        (["A X", "a b", "a b"], "A B"),
        (["it cost 42", "it cost forty two", "it lost forty two"], "it cost forty two"),
        (["a worn-out 42", "a worn-out 42", "the worn-out 42"], "a worn-out 42"),
    ],
)
def test_transcripts_are_voted_on_word_by_word(sentences, expected):
    assert Lattice.combine(sentences).best().text == expected


def test_weights_and_confidence_can_outvote_a_majority():
    assert Lattice.combine(["a", "a", "b"], [1, 1, 3]).best().text == "b"
    unsure = sausage({"a": 0.55, "b": 0.45})
    combined = Lattice.combine([unsure, unsure, sausage({"a": 0.1, "b": 0.9})])
    assert (combined.best().text, combined.confidences()[0].confidence) == ("b", pytest.approx(0.6))
    assert Lattice.combine(["a", "b"], [0, 1]).nbest(5)[-1].text == "b"


@pytest.mark.parametrize("seed", range(20))
def test_no_sentence_has_fewer_expected_errors_on_rows_of_slots(seed):
    rng = np.random.default_rng(seed)
    choices = [[f"{letter}{letter * place}" for letter in "abc"] for place in range(3)]
    systems = [[dict(zip(words, rng.dirichlet([1, 1, 1]), strict=True)) for words in choices] for _ in range(3)]
    weights, sentences = rng.dirichlet([3, 3, 3]), list(product(*choices))
    probability = {
        said: sum(w * math.prod(map(dict.get, slots, said)) for w, slots in zip(weights, systems, strict=True))
        for said in sentences
    }
    best = min(sentences, key=lambda one: sum(p * Levenshtein.distance(one, said) for said, p in probability.items()))
    assert Lattice.combine([sausage(*slots) for slots in systems], weights).best().text == " ".join(best)


@pytest.mark.parametrize("seed", range(20))
def test_one_lattice_gives_its_own_consensus_whatever_constant_is_in_its_scores(seed):
    lattice = random_lattice(seed)
    shifted = replace(lattice, acoustic=lattice.acoustic + 500 * (lattice.source == 0))
    assert Lattice.combine([lattice, shifted]).best().text == lattice.mbr().text


def test_times_may_differ_or_be_absent():
    combined = Lattice.combine([timed("a b", 0, 30, "frames"), "a x b", timed("a b", 1, 0.5), timed("a b", 2, 0.5)])
    assert combined.time_unit == "seconds"
    assert [(word.text, word.start, word.end) for word in combined.best().words] == [("a", 1.5, 2), ("b", 2, 2.5)]
    gained = Lattice.combine([timed("a b", 0, 1), "a x b", "a x b"])
    assert gained.best().text == "a x b"
    assert (np.diff(gained.times) >= 0).all()
    assert Lattice.combine(["a", "a"]).times is None


@pytest.mark.parametrize(
    ("given", "weights", "message"),
    [([], None, "nothing"), (["a"], [1, 2], "2 weights for 1"), (["a"], [-1], "0 or more"), ([3], None, "cannot be")],
)
def test_bad_requests(given, weights, message):
    with pytest.raises(HierdecodeError, match=message):
        Lattice.combine(given, weights)


def test_the_command_pairs_any_kinds_by_id(run, tmp_path):
    Lattice.write_all([timed("a x", 0, 1).named("u1"), timed("c d", 0, 1).named("u2")], tmp_path / "one.slf")
    (tmp_path / "two.tsv").write_text("u2\t1\t-1\tc e\nu2\t2\t-9\tc d\nu1\t1\t0\ta b\n")
    (tmp_path / "three.txt").write_text("u3 only here\nu1 a b\nu2 c e\n")
    done = run("combine", "one.slf", "two.tsv", "three.txt", "--lattices", "kept")
    assert done.stdout == "u1\ta b\nu2\tc e\nu3\tonly here\n"
    assert "one.slf: No answer for 1 of 3" in done.stderr
    assert run("rescore", "kept", "--lm-weight", 0).stdout == done.stdout
    first = run("combine", "one.slf", "two.tsv", "three.txt", "--weights", "3,1,1", "--format", "json").stdout
    assert json.loads(first.splitlines()[0])["words"][1]["confidence"] == 0.6
    assert "hierdecode combine" in run("rescore", "one.slf", "two.tsv", "--mbr").stderr


def test_the_command_pairs_in_order_without_ids(run, tmp_path):
    for name, text in {"a": "go on\n\nthe end\n", "b": "go in\nwell\nthe end\n", "c": "so on\nwell\nan end\n"}.items():
        (tmp_path / name).write_text(text)
    assert run("combine", "a", "b", "c").stdout == "1\tgo on\n2\twell\n3\tthe end\n"
    (tmp_path / "d").write_text("one line\n")
    assert "has 1 utterances" in run("combine", "b", "d", ok=False).stderr
    (tmp_path / "e").write_text("u1\ta\n")
    (tmp_path / "f").write_text("v1\ta\n")
    assert "none of the ids" in run("combine", "e", "f", ok=False).stderr
