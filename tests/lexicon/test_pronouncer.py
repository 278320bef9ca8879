import dataclasses
from pathlib import Path

import numpy as np
import pytest

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.graphones import align_graphones
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.lexicon.pronouncer import FORMAT, Pronouncer
from hierdecode.lexicon.pronouncer_training import train_pronouncer
from hierdecode.phones.notation import parse_phonemes

STORED = Path(__file__).parents[1] / "stored" / "pronouncer-v1.hdm"
WORDS = {
    "ship": "SH IH P", "shop": "SH AA P", "sip": "S IH P", "hip": "HH IH P", "hop": "HH AA P", "fish": "F IH SH",
    "fix": "F IH K S", "six": "S IH K S", "ox": "AA K S", "posh": "P AA SH", "if": "IH F", "so": "S OW",
}  # fmt: skip


def ids(text):
    return tuple(parse_phonemes(text).phone_ids.tolist())


def every_output(model, read, written, symbols):
    """The least cost of each output, over all graphone sequences."""
    best = {}
    read, written = (
        [[symbol for symbol in side if symbol >= 0] for side in sides.tolist()] for sides in (read, written)
    )

    def extend(state, rest, output, cost):
        if not rest:
            cost += model.automaton.step(state, model.automaton.end_word)[0]
            best[output[::-1]] = min(cost, best.get(output[::-1], np.inf))
            return
        for graphone, (side, other) in enumerate(zip(read, written, strict=True)):
            if rest[: len(side)] == side:
                step, following = model.automaton.step(state, graphone)
                extend(following, rest[len(side) :], output + tuple(other), cost + step)

    extend(model.automaton.start, list(symbols)[::-1], (), 0)
    return sorted(best.items(), key=lambda item: item[1])


@pytest.mark.parametrize("word", ["fox", "thy", "use"])
def test_pronouncing_equals_brute_force(word):
    model = Pronouncer.load()
    expected = every_output(model, model.letters, model.phones, map(ord, word))[:5]
    found = model.pronounce(word, 5)
    assert [guess.phones for guess in found] == [phones for phones, _ in expected]
    assert [guess.cost for guess in found] == pytest.approx([cost - expected[0][1] for _, cost in expected], abs=1e-3)


@pytest.mark.parametrize("phones", ["SH UW", "OY K S"])
def test_spelling_equals_brute_force(phones):
    model = Pronouncer.load()
    expected = every_output(model, model.phones, model.letters, ids(phones))[:5]
    found = model.spell(ids(phones), 5)
    assert [guess.text for guess in found] == ["".join(map(chr, letters)) for letters, _ in expected]
    assert [guess.cost for guess in found] == pytest.approx([cost for _, cost in expected], abs=1e-3)


def test_alignment_finds_the_graphones():
    cuts = align_graphones([(word, ids(phones)) for word, phones in {**WORDS, "w": "D AH B AH L Y UW"}.items()])
    shown = {" ".join(f"{letters}:{Pronunciation(phones, 0)}" for letters, phones in cut) for cut in cuts}
    assert len(shown) == len(WORDS)
    assert {"sh:SH i:IH p:P", "f:F i:IH x:K S"} <= shown


def test_a_trained_model_handles_new_words_like_the_stored_one(tmp_path):
    train_pronouncer((word, ids(phones), 1) for word, phones in WORDS.items()).save(tmp_path / "new.hdm")
    for model in Pronouncer.load(tmp_path / "new.hdm"), Pronouncer.load(STORED):
        assert str(model.pronounce("Fox")[0]) == "F AA K S"
        assert model.spell(ids("SH IH F"))[0].text == "shif"
        assert model.pronounce("zip") == model.spell(ids("Z IH P")) == []


def test_input_that_has_no_answer():
    model = Pronouncer.load()
    assert model.pronounce("") == model.pronounce("a" * 101) == model.pronounce("é") == []
    assert model.spell([]) == model.spell([39]) == model.spell([-1]) == model.spell([1] * 201) == []
    with pytest.raises(HierdecodeError, match="1 to 1000"):
        model.pronounce("a", 0)
    with pytest.raises(HierdecodeError, match="no word of letters"):
        train_pronouncer([("42", (1, 2), 1)])


def test_every_letter_and_phone_is_known():
    model = Pronouncer.load()
    assert all(model.pronounce(letter) for letter in "abcdefghijklmnopqrstuvwxyz")
    assert all(model.spell([phone]) for phone in range(39))


@pytest.mark.parametrize("name", ["letters", "phones", "arc_word", "arc_next"])
@pytest.mark.parametrize(
    "damage",
    [lambda a: a[:-1], lambda a: a.astype("i8"), lambda a: a[None], lambda a: a * 0 - 1, lambda a: a + (1 << 30)],
)
def test_inconsistent_arrays_are_refused(tmp_path, name, damage):
    with storage.load(STORED, FORMAT) as stored:
        storage.save(
            tmp_path / "bad.hdm", FORMAT, {**stored.arrays, name: damage(stored.arrays[name])}, stored.metadata
        )
    with pytest.raises(HierdecodeError, match=r"bad\.hdm"):
        Pronouncer.load(tmp_path / "bad.hdm")


def test_a_graphone_that_reads_nothing_is_refused():
    model = Pronouncer.load(STORED)
    with pytest.raises(HierdecodeError, match="contradict"):
        dataclasses.replace(model, phones=np.ascontiguousarray(model.phones[:, ::-1]))
