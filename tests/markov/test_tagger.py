import contextlib
import random
from collections import Counter
from itertools import chain, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hierdecode import HierdecodeError, Tagger
from hierdecode.io import storage
from hierdecode.markov.tagging import model as tag_model
from hierdecode.markov.tagging.conllu import FORM, parse_conllu
from hierdecode.markov.tagging.tokens import chunk_tokens, sentence_tokens
from hierdecode.markov.tagging.training import read_treebank

TREEBANK = Path(__file__).with_name("treebank.conllu")
STORED = Path(__file__).parents[1] / "stored" / "tagger-v1.hdm"


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load()


def tags(tagger, text, tagset="upos"):
    return " ".join(word.tag for word in tagger.tag(text, tagset))


@pytest.mark.parametrize("text", ["Time flies like arrows", "that blorp still works", "zib", "her back hurts"])
def test_viterbi_and_confidence_equal_enumeration(tagger, text, monkeypatch):
    monkeypatch.setattr(tag_model, "BEAM", np.inf)
    model, weight = tagger.model, tag_model.TAG_MODEL_WEIGHT
    counts, states, tag_ids, costs, rows, _ = model.emissions.choices([text.split()])
    paths = []
    for choice in product(*map(range, counts[rows])):
        cost = costs[rows, choice].sum()
        for automaton, symbols, share in (model.state_model, states, 1 - weight), (model.tag_model, tag_ids, weight):
            cost += share * automaton.walk([*symbols[rows, choice], automaton.end_word])[0].sum()
        paths.append((float(cost), [model.tags[tag][0] for tag in tag_ids[rows, choice]]))
    tagged = tagger.tag(text.split())
    assert [word.tag for word in tagged] == min(paths)[1]
    for position, word in enumerate(tagged):
        mass = Counter()
        for cost, names in paths:
            mass[names[position]] += np.exp(-tag_model.POSTERIOR_SCALE * cost)
        assert word.confidence == pytest.approx(mass[word.tag] / mass.total(), abs=1e-4)


def test_accuracy_on_the_dev_split(tagger, shared):
    dev = list(read_treebank(shared / "tagging" / "en_ewt-ud-dev.conllu.bz2"))
    tagged = chain(*tagger.tag_many([word for word, _, _ in sentence] for sentence in dev))
    assert np.mean([word.tag == gold[1] for word, gold in zip(tagged, chain(*dev), strict=True)]) > 0.95


def test_an_unknown_word_does_not_spoil_later_tags(tagger):
    assert tags(tagger, "the blorp sat down") == tags(tagger, "the dog sat down")
    assert tags(tagger, "the blorp sat down", "penn").startswith("DT NN VBD")
    assert tags(tagger, "I saw Zorblat frumiously glorping") == "PRON VERB PROPN ADV VERB"


def test_empty_odd_and_very_long_sentences(tagger):
    empty, odd, long = tagger.tag_many([[], ["", "猫", "a b"], ["the", "dog", "barks", "and"] * 6000])
    assert (empty, len(odd), len(long), tagger.tag("")) == ([], 3, 24_000, [])
    assert all(word.tag == "NOUN" and word.confidence > 0.5 for word in long[1::4])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I can't, won’t; cannot.", "I ca n't , wo n’t ; can not ."),
        ("O'Neil's well-known e-mail (a@b.com)...", "O'Neil 's well - known e-mail ( a@b.com ) ..."),
        ('"Dr. Lee paid $1,200.50 at 5pm in the U.S.', '" Dr. Lee paid $ 1,200.50 at 5 pm in the U.S .'),
        ("See http://example.com/a?b=1, ok?! :)", "See http://example.com/a?b=1 , ok ?! :)"),
    ],
)
def test_tokens_are_the_treebanks(text, tokens):
    assert [*chain(*sentence_tokens(text.split()))] == tokens.split()


@given(st.text("an't.-’s1,@:)é猫", min_size=1))
def test_tokens_lose_nothing(chunk):
    assert "".join(chunk_tokens(chunk)) == chunk


def test_training_saving_and_format_version_1(tmp_path):
    Tagger.train(TREEBANK).save(tmp_path / "tiny.hdm")
    for tagger in Tagger.load(tmp_path / "tiny.hdm"), Tagger.load(STORED):
        assert tags(tagger, "The fish can't fish.") == "DET NOUN AUX PART VERB PUNCT"
        assert tagger.tag(["dims"], "penn")[0].confidence > 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cat\tNOUN\tNN\t_", "cat\tNOUN", "line 3: CoNLL-U has 10 columns, not 8"),
        ("2\tcat", "7\tcat", "line 3: word id '7' where 2 is due"),
        ("\n\n#", "\n#", "line 11: word id '1' where 7 is due"),
        ("cat\tNOUN", "cat\t_", "line 3: the word has no UPOS"),
        (TREEBANK.read_text(), "", "no tagged sentences"),
    ],
    ids=["columns", "id", "no blank line", "no tag", "empty"],
)
def test_broken_conllu_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "broken.conllu").write_text(TREEBANK.read_text().replace(old, new))
    with pytest.raises(HierdecodeError, match=message):
        Tagger.train(path)


@given(st.integers(0, 400), st.integers(0, 9), st.text("\t\n #1-._x", max_size=5))
def test_mutated_conllu_keeps_every_line(start, length, inserted):
    text = TREEBANK.read_text()
    lines = (text[:start] + inserted + text[start + length :]).split("\n")
    sentences = list(parse_conllu(lines, "mutated"))
    assert [line for sentence in sentences for line in sentence.lines] == lines
    assert all(word.strip() for sentence in sentences for word in sentence.column(FORM))


def test_inconsistent_arrays_are_refused_or_harmless(tmp_path):
    with storage.load(STORED, tag_model.FORMAT) as stored:
        rng, tagged = random.Random(0), 0
    for name, array in [*stored.arrays.items()] * 3:
        changed = array[: rng.choice([None, None, -1])].copy()
        if changed.size:
            changed.flat[rng.randrange(changed.size)] = np.array(rng.choice([-1, 0, 3, 30_000])).astype(array.dtype)
        storage.save(tmp_path / "odd.hdm", tag_model.FORMAT, {**stored.arrays, name: changed}, stored.metadata)
        with contextlib.suppress(HierdecodeError):
            assert len(Tagger.load(tmp_path / "odd.hdm").tag("The fish blorp can't fish.")) == 7
            tagged += 1
    assert 0 < tagged < len(stored.arrays) * 2
