"""With no pruning, the Decoder equals brute force for each kind of evidence, and so do its lattices and scores."""

import itertools
import math
import re

import numpy as np
import pytest
from brute_force import sentence_totals
from posteriors import LETTER_LABELS, PHONE_LABELS

from hierdecode import Decoder, LanguageModel, Lexicon
from hierdecode.decoding.rivals import rank
from hierdecode.evidence.scorer import Evidence, Segment
from hierdecode.lexicon.spellings import letter_units
from hierdecode.phones.phone_set import PHONE_IDS

SAID = {"a": ["AH", "EY"], "at": ["AE T"], "ta": ["T AH"]}
LEXICON = Lexicon.from_entries(
    (word, [PHONE_IDS[phone] for phone in variant.split()], 0.5**rank)
    for word, variants in SAID.items()
    for rank, variant in enumerate(variants)
)
STEPS = 4


def problem(kind, seed):
    rng = np.random.default_rng(seed)
    sentences = [list(rng.choice(list(SAID), rng.integers(1, 4))) for _ in range(6)]
    model = LanguageModel.train([*sentences, list(SAID)], order=2 + seed % 2)
    labels = {"phones": PHONE_LABELS, "letters": LETTER_LABELS}.get(kind)
    decoder = Decoder(model, LEXICON, labels=labels, beam=math.inf, word_penalty=-2)
    pronunciations = {word: LEXICON.pronunciations(word) for word in SAID}
    if kind == "letters":
        pronunciations = {word: [(letter_units(word, decoder.pipeline.scorers.ctc().phone_set), 0)] for word in SAID}
    if kind == "phonemes":
        return decoder, " ".join(rng.choice(["AH", "T", "AE", "D"], STEPS)), pronunciations
    logits = rng.normal(size=(STEPS, len(labels)))
    logits[:, [labels.index(label) for label in ("a", "t", "|", "AH", "T", "AE") if label in labels]] *= 6
    return decoder, logits, pronunciations


def brute_force(decoder, evidence, pronunciations, longest):
    (segment,) = evidence.segments()
    costs, weights = evidence.scorer.costs(segment.observations), decoder.pipeline.recogniser(evidence.scorer).weights
    return sentence_totals(
        evidence.scorer.topology, costs, pronunciations, decoder.pipeline.models.language.score, weights, longest
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["phonemes", "phones", "letters"])
def test_result_lattice_and_score_equal_brute_force(kind, seed):
    decoder, value, pronunciations = problem(kind, seed)
    totals = brute_force(decoder, decoder.prepare(value), pronunciations, STEPS)
    result = decoder.decode(value)
    assert result.total == pytest.approx(max(totals.values()), abs=1e-3)
    assert totals[result.text] == pytest.approx(result.total, abs=1e-3)
    for hypothesis in result.nbest(10):
        assert hypothesis.total == pytest.approx(totals[hypothesis.text], abs=1e-3)
        assert hypothesis.language == pytest.approx(decoder.pipeline.models.language.score(hypothesis.text), abs=1e-3)
    assert [h.total for h in result.nbest(3)] == pytest.approx(sorted(totals.values())[:-4:-1], abs=1e-3)
    for rival in decoder.score([text for text in totals if text][:12], value):
        assert rival.total == pytest.approx(totals[rival.text], abs=1e-3)


def test_audio_equals_brute_force():
    decoder, _, pronunciations = problem("phonemes", 0)
    scorer = decoder.pipeline.scorers.for_alignment.speech
    model = scorer.model
    columns = np.concatenate([model.phone_columns("AE", "SIL", "T", initial=True), model.phone_columns("T", "AE")])
    features = model.mixtures.select(columns[[0, 1, 1, 2, 3, 4, 5]]).means
    features = features[np.linspace(0, len(features) - 1, 7).astype(int)].astype(np.float32)
    evidence = Evidence(scorer, lambda: [Segment(features, np.arange(8) / 100)], None)
    totals = brute_force(decoder, evidence, pronunciations, longest=2)
    assert decoder.decode_prepared(evidence).total == pytest.approx(max(totals.values()), abs=1e-2)


def test_the_networks_states_equal_brute_force():
    decoder, _, pronunciations = problem("phonemes", 0)
    scorer = decoder.pipeline.scorers.speech
    features = 3 * np.random.default_rng(0).standard_normal((STEPS, scorer.model.network.shape.width), np.float32)
    evidence = Evidence(scorer, lambda: [Segment(features, np.arange(STEPS + 1) / 100)], None)
    totals = brute_force(decoder, evidence, pronunciations, STEPS)
    said = [text for text in totals if text][:12]
    assert decoder.decode_prepared(evidence).total == pytest.approx(max(totals.values()), abs=1e-2)
    for rival in rank(said, decoder.pipeline.recogniser(scorer), evidence):
        assert rival.total == pytest.approx(totals[rival.text], abs=1e-2)


@pytest.mark.parametrize("seed", range(4))
def test_the_ctc_topology_follows_the_ctc_rule(seed):
    """The oracle here knows no topology: it collapses every path of labels."""
    labels = ["<pad>", "a", "t"]
    logits = 3 * np.random.default_rng(seed).normal(size=(6, 3))
    logs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    best = {}
    for path in itertools.product(range(3), repeat=len(logs)):
        text = "".join(labels[label] for label, _ in itertools.groupby(path) if label)
        best[text] = max(best.get(text, -math.inf), logs[range(len(logs)), path].sum())
    decoder = Decoder(problem("letters", 0)[0].pipeline.models.language, LEXICON, labels=labels)
    for rival in decoder.score(["a a", "at ta", "ta at", "a ta", "at"], logits):
        assert rival.acoustic == pytest.approx(best[rival.text.replace(" ", "")], abs=1e-2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("boosts", "depth"),  # further down, a lattice may lack a sentence whose words' starts merged
    [({"ta a": 9, "at": 2}, 8), ({"a a": 4, "a a a": 3, "at a": 6, "a": -1}, 5), ({"ta ta": 5, "a ta a": 8}, 5)],
)
def test_boosted_words_and_phrases_equal_brute_force(boosts, depth, seed):
    decoder, value, pronunciations = problem("phones", seed)
    evidence = decoder.prepare(value)
    totals = brute_force(decoder, evidence, pronunciations, STEPS)
    for text, phrase in itertools.product(totals, boosts):
        times = len(re.findall(rf"\b(?={phrase}\b)", text))
        totals[text] += decoder.pipeline.recogniser(evidence.scorer).weights.lm_weight * boosts[phrase] * times
    result = decoder.decode(value, boost=boosts)
    assert [result.total, totals[result.text]] == pytest.approx([max(totals.values())] * 2, abs=1e-3)
    assert [h.total for h in result.nbest(depth)] == pytest.approx(sorted(totals.values())[::-1][:depth], abs=1e-3)
    assert all(h.total == pytest.approx(totals[h.text], abs=1e-3) for h in result.nbest(12))
    best = result.nbest(1)[0]
    assert [best.acoustic, best.pronunciation] == pytest.approx([result.acoustic, result.pronunciation], abs=1e-3)
    boosted = decoder.pipeline.recogniser(evidence.scorer, decoder.pipeline.bias(boosts))
    for rival in rank([text for text in totals if text][:12], boosted, evidence):
        assert rival.total == pytest.approx(totals[rival.text], abs=1e-3)
