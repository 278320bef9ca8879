import csv
import itertools
import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import read_lines
from hierdecode.language.ngram.model import LanguageModel

TINY = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.4\tred\t-0.2
-0.6\tfox\t-0.1

\\2-grams:
-0.3\t<s> red\t-0.25
-0.2\tred fox
-0.15\tfox </s>

\\3-grams:
-0.05\t<s> red fox

\\end\\
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("arpa") / "model.arpa"

    def load(text):
        path.write_bytes(text.encode())
        return LanguageModel.load(path)

    return load


def log10(model, sentence):
    return model.score(sentence) / math.log(10)


def plain_table(lines):
    """The format's definition, as a dictionary of n-grams."""
    table, n = {}, 0
    for fields in map(str.split, itertools.dropwhile(lambda line: line.strip() != "\\data\\", lines)):
        if fields and fields[0].endswith("-grams:"):
            n = int(fields[0][1:-7])
        elif n and len(fields) > n:
            table[tuple(word.lower() for word in fields[1 : n + 1])] = float(fields[0]), float([*fields, 0][n + 1])
    return table, n


def plain_log10(table, order, words):
    def backed_off(ngram):
        return table[ngram][0] if ngram in table else table.get(ngram[:-1], (0, 0))[1] + backed_off(ngram[1:])

    words = ("<s>", *words, "</s>")
    return sum(backed_off(words[max(0, stop - order) : stop]) for stop in range(2, len(words) + 1))


def test_scores_equal_kenlm(shared):
    folder = shared / "formats/arpa"
    for row in csv.DictReader(read_lines(folder / "expected.tsv"), delimiter="\t"):
        score = log10(LanguageModel.load(folder / row["file"]), row["sentence"])
        assert score == pytest.approx(float(row["log10"]), abs=2e-5), row


def test_other_tools_files_score_as_the_format_defines_and_survive_writing(shared, tmp_path):
    paths = [path for path in sorted((shared / "formats/arpa").glob("*/*")) if path.suffix != ".txt"]
    assert len(paths) >= 18
    random = np.random.default_rng(0)
    for path in paths:
        model, (table, order) = LanguageModel.load(path), plain_table(read_lines(path))
        model.save(tmp_path / "copy.arpa")
        copy, ngrams = LanguageModel.load(tmp_path / "copy.arpa"), list(table)
        for picks in random.integers(len(ngrams), size=(60, 3)):
            words = [word for pick in picks for word in ngrams[pick] if word not in ("<s>", "</s>")]
            expected = plain_log10(table, order, words)
            assert [log10(model, words), log10(copy, words)] == pytest.approx([expected] * 2, abs=2e-4), (path, words)


@pytest.mark.parametrize(
    "text",
    [
        TINY,
        "Made by a tool; the data start at \\data\\\nngram 1=nr\n\n" + TINY,
        TINY.replace("ngram ", "ngram  ").replace("=", "=     "),
        TINY.replace("\t", "  "),
        TINY.replace("\n\n", "\n"),
        "\ufeff" + TINY.replace("\n", " \r\n"),
        TINY.replace("3=1", "3=1\nngram 4=0").replace("\\end", "\\4-grams:\n\\end"),
        TINY.replace("<s> red fox", "<s> red fox\t-0.7"),
        TINY.replace("1=5", "1=4").replace("-2\t<unk>\n", ""),
        TINY.upper(),
        TINY.replace("-0.4", "-4e-1"),
    ],
)
def test_dialects_give_the_same_scores(load, text):
    model = load(text)
    assert model.order == 3
    assert log10(model, "red fox") == pytest.approx(-0.3 - 0.05 - 0.15)
    assert log10(model, "Red, red!") == pytest.approx(-0.3 - (0.25 + 0.2 + 0.4) - (0.2 + 1))


def test_a_missing_lower_order_is_backed_off_to(load):
    model = load(TINY.replace("2=3", "2=2").replace("-0.3\t<s> red\t-0.25\n", ""))
    assert log10(model, "red fox") == pytest.approx(-(0.5 + 0.4) - 0.05 - 0.15)


def test_an_impossible_word_scores_finitely(load):
    assert log10(load(TINY.replace("-2\t", "-inf\t")), "zebra") == pytest.approx(-0.5 - 99 - 1)


def test_words_that_differ_in_case_add_up(tmp_path, distribution, assert_normalised):
    cased = LanguageModel.train(["xthe cat sat", "the dog sat on the cat", "xthe xcat ran", "a cat ran"] * 2)
    cased.save(tmp_path / "cased.arpa")
    text = (tmp_path / "cased.arpa").read_text().replace("xthe", "The").replace("xcat", "CAT")
    (tmp_path / "cased.arpa").write_text(text)
    folded = LanguageModel.load(tmp_path / "cased.arpa")
    assert_normalised(folded)

    def probability(model, history, words):
        return distribution(model, history)[model.word_ids(words)].sum()

    firsts = {word: probability(cased, [], [word]) for word in ("the", "xthe")}
    both = sum(first * probability(cased, [word], ["cat", "xcat"]) for word, first in firsts.items())
    assert probability(folded, [], ["the"]) == pytest.approx(sum(firsts.values()), rel=1e-5)
    assert probability(folded, ["the"], ["cat"]) == pytest.approx(both / sum(firsts.values()), rel=1e-5)


def test_a_file_cut_anywhere_is_an_error(load):
    for length in range(len(TINY.rstrip())):
        with pytest.raises(HierdecodeError):
            load(TINY[:length])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.2\tred fox\n", "", "declares 3 2-grams but has 2"),
        ("-0.2\tred fox", "nan\tred fox", "line 15"),
        ("-0.2\tred fox", "0.6\tred fox", "line 15"),
        ("-0.2\tred fox", "-0,2\tred fox", "line 15"),
        ("-0.2\tred fox", "-0.2\tred", "line 15"),
        ("-0.2\tred fox", "-0.2\tred fox fox", "line 15"),
        ("-0.2\tred fox", "-0.2\t<s> red", "'<s> red' twice"),
        ("-0.2\tred fox", "-0.2\tred hen", "'hen'"),
        ("ngram 3=1", "ngram 300=1", "order 300"),
        ("</s>", "stop", "has no </s>"),
        ("\\data\\", "", "train lm"),
    ],
)
def test_damage_is_named(load, old, new, message):
    with pytest.raises(HierdecodeError, match=f"model.arpa.*{message}"):
        load(TINY.replace(old, new))


PIECES = st.sampled_from(["", "\n", " ", "-", "9", "e", "inf", "<s>", "</s>", "<UNK>", "RED", "\\", "=", "é", "\xa0"])


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(TINY)), st.integers(0, 4), PIECES), min_size=1, max_size=3))
def test_mutations_load_or_are_refused(load, edits):
    text = TINY
    for position, length, piece in edits:
        text = text[:position] + piece + text[position + length :]
    with suppress(HierdecodeError):
        assert math.isfinite(load(text).score("red fox zebra"))


def test_the_first_of_two_sentence_ends_counts_as_in_kenlm(tmp_path):
    unigrams = "-2\t<unk>\t0\n0\t<s>\t-0.3\n0\t</s>\t-0.3\n-1\t</s>\t0\n-0.5\ta\t-0.2\n-0.6\tb\t-0.1\n"
    bigrams = "-0.1\t<s> a\n-0.4\ta </s>\n"
    path = tmp_path / "twice.arpa"
    path.write_text(f"\\data\\\nngram 1=6\nngram 2=2\n\n\\1-grams:\n{unigrams}\n\\2-grams:\n{bigrams}\n\\end\\\n")
    model = LanguageModel.load(path)
    assert [model.score(word) / math.log(10) for word in "ab"] == pytest.approx([-0.5, -1.0])
