"""Rebuilds models/triggers.hdm from ../shared/text."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pronouncing
from measuring import REPOSITORY, SHARED
from scipy import sparse

from hierdecode import LanguageModel
from hierdecode.io.files import read_lines
from hierdecode.language.ragged import offsets_of
from hierdecode.language.triggers import STEP, Triggers
from hierdecode.language.vocabulary import Vocabulary

DIALOGUES = ("self-dialogue", "synthetic-persona-chat", "taskmaster", "casino", "star")
PROSE = (*(f"books-{number}" for number in range(1, 6)), "tatoeba", "common-voice", *DIALOGUES)
WINDOW, LONGEST_ANSWER = 24, 8  # words
COMMONEST_COST, RAREST_COST = 5.5, 14.5  # of a word that takes part
SMOOTHING, LEAST_COUNT, LEAST_STRENGTH, MOST_PAIRS = 1.0, 3, 1.2, 24  # the last for each trigger


def words_of(line: str) -> list[str]:
    return re.findall(r"[a-z]+(?:'[a-z]+)?", line.lower().replace("’", "'"))


def lines_of(source: str) -> Iterator[str]:
    return read_lines(SHARED / "text" / f"{source}.txt.bz2")


def homophones(words: list[str]) -> set[str]:
    by_sound = defaultdict(set)
    for word in words:
        for phones in pronouncing.phones_for_word(word):
            by_sound[re.sub(r"\d", "", phones)].add(word)
    return {word for alike in by_sound.values() if len({each.replace("'", "") for each in alike}) > 1 for word in alike}


def presence(passages: Iterator[list[str]], ids: dict[str, int]) -> sparse.csr_array:
    """A row for each passage, with 1 for each word that it has."""
    columns, ends = array("i"), array("i", [0])
    for words in passages:
        columns.extend(map(ids.get, ids.keys() & words))
        ends.append(len(columns))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), (len(ends) - 1, len(ids)))


def strengths(before: sparse.csr_array, after: sparse.csr_array, is_target: np.ndarray) -> sparse.csr_array:
    """Pointwise mutual information, where chance is proportional to how often each word meets any other."""
    after = after @ sparse.diags_array(is_target.astype(np.float32))
    counts = (before.T @ after).tocoo()
    rows, columns = counts.sum(axis=1, dtype=float), counts.sum(axis=0, dtype=float)
    expected = rows[counts.row] * columns[counts.col] / rows.sum()
    found = np.log((counts.data + SMOOTHING) / (expected + SMOOTHING))
    kept = (counts.data >= LEAST_COUNT) & (found > LEAST_STRENGTH) & (counts.row != counts.col)
    return sparse.csr_array((found[kept], (counts.row[kept], counts.col[kept])), counts.shape)


def main() -> None:
    model = LanguageModel.load()
    costs = {word: cost for word, cost in zip(model.vocabulary, model.unigram_costs, strict=True) if cost < RAREST_COST}
    words = Vocabulary.from_words(word for word in costs if costs[word] > COMMONEST_COST and word[0] != "<")
    ids, alike = {word: at for at, word in enumerate(words)}, homophones(list(costs))
    is_target = np.array([word in alike for word in words])
    paragraphs = (words_of(line) for source in PROSE for line in lines_of(source))
    windows = presence((each[at : at + WINDOW] for each in paragraphs for at in range(0, len(each), WINDOW)), ids)
    turns = [
        (words_of(re.split(r"[.!]", question)[-1]), words_of(answer)[:LONGEST_ANSWER])
        for source in DIALOGUES
        for question, answer in pairwise(lines_of(source))
        if question.endswith("?")
    ]
    asked, answered = (presence(iter(side), ids) for side in zip(*turns, strict=True))
    table = strengths(windows, windows, is_target).maximum(strengths(asked, answered, is_target)).tocsr()
    rows = [first + np.argsort(-table.data[first:end])[:MOST_PAIRS] for first, end in pairwise(table.indptr)]
    kept = np.concatenate(rows)
    steps = (table.data[kept] / STEP).round().clip(0, 255).astype(np.uint8)
    counts = np.array(list(map(len, rows)))
    used = np.union1d(np.flatnonzero(counts), table.indices[kept])
    assert len(used) < 2**16
    triggered = used.searchsorted(table.indices[kept]).astype(np.uint16)
    words = Vocabulary.from_words(words[at] for at in used.tolist())
    triggers = Triggers(words, offsets_of(counts[used]), triggered, steps)
    triggers.save(REPOSITORY / "models" / "triggers.hdm")
    print(f"{len(words):,} words, {is_target.sum():,} with homophones, {len(kept):,} pairs, {len(turns):,} questions")


if __name__ == "__main__":
    main()
