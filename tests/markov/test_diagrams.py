import html
import re
import shutil

import pytest

from hierdecode import HierdecodeError, LanguageModel, Lexicon, MarkovChain
from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.export.diagrams import draw_phone, draw_phrase, draw_word
from hierdecode.phones.phone_set import PHONE_IDS

pytestmark = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")


def texts(drawable):
    """What Jupyter shows."""
    return list(map(html.unescape, re.findall(r"<text[^>]*>([^<]*)", drawable._repr_mimebundle_()["image/svg+xml"])))


def test_a_chain_shows_its_symbols_as_text():
    symbols = ["<script>", '"];', "a\\n", "&amp;"]
    shown = texts(MarkovChain.from_sequences([symbols, symbols[:1]]))
    assert sorted(shown) == sorted([*symbols, "start", "end", "0.5", "0.5", "1", "1", "1", "1"])


def test_a_large_chain_is_cut_and_says_so():
    chain = MarkovChain.from_sequences([["often", "seen"]] * 9 + [[number] for number in range(100)])
    shown = texts(chain.draw(max_arcs=3))
    assert "the likeliest 3 of 203 transitions" in shown
    assert {"start", "often", "seen", "end"} < set(shown)


def test_a_phone_shows_the_models_transitions():
    stay = AcousticModel.load().stays[PHONE_IDS["AH"], 1]
    assert {"AH 1", "AH 2", "AH 3", f"{stay:.2f}", f"{1 - stay:.2f}"} < set(texts(draw_phone("ah0")))
    with pytest.raises(HierdecodeError, match="no phone"):
        draw_phone("Q")


def test_a_words_variants_part_and_meet_again():
    entries = [
        ("x", [PHONE_IDS[name] for name in ("T", vowel, "K")], share) for vowel, share in (("EY", 0.6), ("AA", 0.2))
    ]
    assert sorted(texts(draw_word("x", Lexicon.from_entries(entries)))) == ["AA 0.25", "EY 0.75", "K", "T", "x"]
    assert "blorp (guessed)" in texts(draw_word("blorp"))


def test_a_phrase_shows_three_tiers():
    model = LanguageModel.train(["big cat"])
    shown = texts(draw_phrase("Big cat!", model))
    assert {"big", "cat", "B", "IH", "G", "K", "AE", "T", "Tier 1", "Tier 2", "Tier 3"} < set(shown)
    assert shown.count("3") == 6
    assert "the first 40 of 50 words" in draw_phrase("cat " * 50, model).source
