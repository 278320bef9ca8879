"""Packed n-grams against the plain arrays that they were made from."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hierdecode import LanguageModel
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.automaton import UNLISTED
from hierdecode.language.ngram.packing import PackedNgrams


def assert_same(packed, table):
    for name, array in ArcTable.of(packed).to_stored()[0].items():
        kept = slice(name == "backoff_cost", None)
        assert np.array_equal(array[kept], getattr(table, name)[kept]), name
    words = np.random.default_rng(0).integers(UNLISTED, table.word_count, 3000)
    assert np.array_equal(packed.walk(words, unknown=2), table.walk(words, unknown=2))


@pytest.mark.parametrize("order", [1, 2, 3, 6])
@pytest.mark.parametrize("rounded", [False, True])
def test_packing_loses_nothing(invented_sentences, order, rounded):
    table = ArcTable.of(LanguageModel.train(invented_sentences, order).automaton)
    if rounded:
        table = replace(table, arc_cost=table.arc_cost.round(), backoff_cost=table.backoff_cost.round())
    packed = PackedNgrams.of(table)
    assert order == 1 or (len(packed.cost_table) > 0) >= rounded
    assert_same(packed, table)


def test_the_widths_follow_the_vocabulary():
    model = LanguageModel.train([[f"w{n}", f"w{n // 7}"] for n in range(270_000)], 2, written_words=0)
    assert_same(PackedNgrams.of(model.automaton), ArcTable.of(model.automaton))


@pytest.mark.parametrize("name", ["v1", "v2", "v2-written"])
def test_older_files_keep_their_scores_when_saved_again(name, tmp_path):
    old = LanguageModel.load(Path(__file__).parents[1] / f"stored/language-model-{name}.hdm")
    old.save(tmp_path / "new.hdm")
    new = LanguageModel.load(tmp_path / "new.hdm")
    assert (new.vocabulary, new.order, new.language) == (old.vocabulary, old.order, old.language)
    assert len(new.written) == len(old.written)
    assert_same(new.automaton, old.automaton)


def test_a_model_whose_ngrams_lack_their_endings(tmp_path):
    """ARPA allows the trigram "a b c" without the bigram "b c"."""
    unigrams = "".join(f"-1 {word} -0.3\n" for word in ("<s>", "</s>", "<unk>", "a", "b", "c"))
    counts = "ngram 1=6\nngram 2=1\nngram 3=1\nngram 4=1\n"
    longer = "\\2-grams:\n-0.5 a b -0.1\n\\3-grams:\n-0.2 a b c -0.4\n\\4-grams:\n-0.1 a b c a\n"
    (tmp_path / "odd.arpa").write_text(f"\\data\\\n{counts}\\1-grams:\n{unigrams}{longer}\\end\\\n")
    table = ArcTable.of(LanguageModel.load(tmp_path / "odd.arpa").automaton)
    assert_same(PackedNgrams.of(table), table)
