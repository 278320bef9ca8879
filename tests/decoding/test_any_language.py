"""Units that hierdecode has never seen, and a scorer that it has never met."""

import numpy as np
import pytest

from hierdecode import Decoder, LanguageModel, Lexicon
from hierdecode.evidence.scorer import Blocks, Defaults, Evidence, Scorer, Segment
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.pronouncer_training import train_pronouncer
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.search.pruning import Pruning
from hierdecode.search.topology import TopologyBuilder
from hierdecode.training.confusions import learn_confusions

SAMPA = {"schöne": "S 2: n @", "söhne": "z 2: n @", "sonne": "z O n @", "die": "d i:", "süß": "z y: s", "nass": "n a s"}
SENTENCES = ["die schöne sonne", "die söhne", "süß", "die sonne", "nass"]


@pytest.fixture
def german(tmp_path, monkeypatch):
    """The shipped English models cannot be opened."""
    (tmp_path / "de.dict").write_text("".join(f"{word}\t{phones}\n" for word, phones in SAMPA.items()), "utf-8")
    monkeypatch.setattr("hierdecode.io.storage._folder", lambda name: pytest.fail(f"opened the shipped {name}"))
    return LanguageModel.train(SENTENCES, language="de"), Lexicon.load(tmp_path / "de.dict")


def test_decode_score_align_and_stream_in_a_users_phones(german):
    decoder, heard = Decoder(*german), "d i: S 2: n @ z O n"
    result = decoder.decode(heard)
    assert (result.text, result.words[1].phones) == ("die schöne sonne", ("S", "2:", "n", "@"))
    assert decoder.score(["die söhne sonne", "Die schöne Sonne"], heard)[0].total == pytest.approx(result.total)
    assert [word.end for word in decoder.align(heard, "Die schöne Sonne").words] == [2, 6, 9]
    stream = decoder.stream()
    for symbol in heard.split():
        stream.feed(symbol)
    assert stream.finish().text == result.text


def test_a_trained_pronouncer_spells_and_says_new_words(german):
    model, lexicon = german
    pronouncer = train_pronouncer(lexicon.entries(), lexicon.phone_set)
    assert (
        Decoder(model, lexicon, pronouncer=pronouncer, add_words=["nonne"], exact=True).decode("n O n @").text
        == "nonne"
    )
    (guess,) = Decoder(model, lexicon, pronouncer=pronouncer, exact=True).decode("d O n @").words
    assert (guess.text, guess.guessed) == ("donne", True)


def test_confusions_are_learnt_in_a_users_phones(german):
    heard = [" ".join(SAMPA[word] for word in text.split()).replace("z", "d") for text in SENTENCES] * 50
    learnt = learn_confusions(heard, SENTENCES * 50, Decoder(*german)).confusions
    assert learnt.outcomes[learnt.phone_set.ids["z"]].argmax() == learnt.phone_set.ids["d"]


def test_ten_thousand_symbols():
    phones = PhoneSet(tuple(f"p{unit}" for unit in range(10_000)))
    entries = [(f"w{chr(0x4E00 + at)}", (at, 9_999 - at, at // 2), 1.0) for at in range(5_000)]
    model = LanguageModel.train([[word] for word, _, _ in entries], order=2)
    decoder = Decoder(model, Lexicon.from_entries(entries, phones))
    assert decoder.decode("p4000 p5999 p2000 p7 p9992 p1234").text == f"{entries[4000][0]} {entries[7][0]}"


class Keypad(Scorer):
    """Each digit is one of a telephone key's letters."""

    keys = ("abc", "def", "ghi", "jkl", "mno", "pqrs", "tuv", "wxyz")
    phone_set, spells_letters, time_unit = PhoneSet(tuple("".join(keys))), True, "symbols"
    defaults = Defaults(Weights(1, 0), Pruning(20), guess_cost=None, mismatch_cost=1)

    def __init__(self):
        builder = TopologyBuilder(26)
        between = builder.add_state(range(26), final_cost=0)
        inside = builder.add_state(range(26), junction=between)
        for unit, letter in enumerate(self.phone_set.symbols):
            builder.add_entry(0, unit, inside, next(at for at, key in enumerate(self.keys) if letter in key))
        self.topology = builder.build()

    def evidence(self, digits):
        costs = np.where(np.eye(8)[[int(digit) - 2 for digit in digits]], 0, np.inf)
        return Evidence(self, lambda: [Segment(costs, np.arange(len(digits) + 1))], digits)


def test_a_users_scorer_takes_the_whole_path():
    decoder = Decoder("bigram", scorer=Keypad(), rescore="trigram")
    assert [result.text for result in decoder.decode_many(["84265968", "46636676464"])] == ["thank you", "good morning"]
    assert decoder.score(["good morning", "home morning"], "46636676464")[0].text == "good morning"
    assert [word.end for word in decoder.align("84265968", "Thank you").words] == [5, 8]


@pytest.mark.parametrize("seed", range(5))
def test_blocks_have_their_context_however_the_rows_arrive(seed):
    rng, rows, blocks = np.random.default_rng(seed), np.arange(23), Blocks(4, before=2, after=3)
    found = [block for chunk in np.split(rows, np.sort(rng.integers(24, size=6))) for block in blocks.add(chunk)]
    padded = np.pad(rows, (2, 3), "edge").tolist()
    assert [(at, block.tolist()) for at, block in found + blocks.rest()] == [
        (at, padded[at : at + 9]) for at in range(0, 23, 4)
    ]
