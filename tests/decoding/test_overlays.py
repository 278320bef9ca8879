"""Boosts are laid over the shared graph, and a Result does not hold on to that graph."""

import gc
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hierdecode import Decoder
from hierdecode.decoding.phrase_automaton import phrase_automaton
from hierdecode.search.graph import Graph

WORDS = 3
NIGHT = "DH AH N AY T W AA Z D AA R K"


@given(
    st.dictionaries(st.lists(st.integers(0, WORDS - 1), min_size=1, max_size=4).map(tuple), st.integers(1, 9)),
    st.lists(st.integers(0, WORDS), max_size=12),
)
def test_every_occurrence_of_every_phrase_gets_its_bonus(weights, said):
    parts = (tuple(said[first:end]) for end in range(len(said) + 1) for first in range(end))
    automaton, _ = phrase_automaton(tuple(weights.items()), WORDS)
    assert automaton.sentence_cost(said) == -sum(weights.get(part, 0) for part in parts)


def test_new_boosts_build_only_their_own_words(decoder, monkeypatch):
    plain, sizes, build = decoder.decode(NIGHT), [], Graph.build
    monkeypatch.setattr(Graph, "build", lambda *given, **named: sizes.append(len(given[2])) or build(*given, **named))
    assert decoder.decode(NIGHT, boost={"knight": 10}).text == "the knight was dark"
    assert decoder.decode("K AO L S N AA R P Y", boost=["snarpie"]).words[-1].guessed is False
    assert 0 < max(sizes) < 10
    assert decoder.decode(NIGHT) == plain


def test_a_boost_is_the_same_with_stress_marks(decoder):
    stressed = "DH AH0 | N AY1 T | W AA1 Z | D AA1 R K"
    plain, boosted = (decoder.decode(stressed, boost=boost) for boost in (None, {"night was": 4}))
    assert (boosted.text, boosted.pronunciation) == (plain.text, pytest.approx(plain.pronunciation + 4))
    assert boosted.acoustic == pytest.approx(plain.acoustic, abs=1e-3)


def test_a_result_outlives_its_decoders_graph():
    decoder = Decoder("bigram", written=True)
    early, late = (decoder.decode(NIGHT, boost={"knight": weight}) for weight in (10, 11))
    assert early.nbest(2)[0].total == pytest.approx(early.total, abs=1e-3)
    graph = weakref.ref(decoder.pipeline.recogniser(decoder.prepare(NIGHT).scorer).words)
    del decoder
    gc.collect()
    assert graph() is None
    assert late.nbest(2)[0].total == pytest.approx(late.total, abs=1e-3)
    assert np.all([each.confidence > 0.5 for each in late.confidences()])
