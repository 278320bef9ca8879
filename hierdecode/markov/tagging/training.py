"""Counts a tagged corpus into the tagger's HMM."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import read_lines, source_name
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram.counting import count_ngrams, framed
from hierdecode.language.ngram.estimation import kneser_ney
from hierdecode.markov.tagging.conllu import FORM, UPOS, XPOS, parse_conllu
from hierdecode.markov.tagging.guesser import Form, Guesser
from hierdecode.markov.tagging.model import TagModel, WordTable

TreebankWord = tuple[str, str, str]  # the word, its UPOS and its XPOS
MAX_TAGS = 2000
_WORDS_WITH_STATES = 500
_LEAST_STATE_COUNT = 5
_RARE_COUNT = 40  # words seen no more often than this teach the guesser
_MOST_GUESSER_CELLS = 30_000_000  # forms times tags


def read_treebank(path: Path) -> Iterator[list[TreebankWord]]:
    for sentence in parse_conllu(read_lines(path), source_name(path)):
        if sentence.error:
            raise sentence.error
        for place, row in sentence.rows.items():
            if row[UPOS].strip() in ("", "_"):
                problem = "the word has no UPOS tag; fill the fourth column"
                raise HierdecodeError(problem, source_name(path), sentence.first_line + place)
        if sentence.rows:
            yield [(row[FORM], row[UPOS].strip(), row[XPOS].strip() or "_") for row in sentence.rows.values()]


def train_model(tagged: Iterable[list[TreebankWord]]) -> TagModel:
    sentences = [[(word.replace("’", "'"), (upos, xpos)) for word, upos, xpos in sentence] for sentence in tagged]
    tags = sorted({tag for sentence in sentences for _, tag in sentence})
    if not tags:
        raise HierdecodeError("there are no tagged sentences; give CoNLL-U with words and UPOS tags")
    if len(tags) > MAX_TAGS:
        raise HierdecodeError(f"over {MAX_TAGS:,} pairs of UPOS and XPOS; put _ in the XPOS column")
    id_of = {tag: number for number, tag in enumerate(tags)}
    forms = [(word, at == 0 and word[0].isupper()) for sentence in sentences for at, (word, _) in enumerate(sentence)]
    tag_ids = [id_of[tag] for sentence in sentences for _, tag in sentence]
    lower = [word.lower() for word, _ in forms]
    word_counts, folded = Counter(lower), Counter(zip(lower, tag_ids, strict=True))

    frequent = {word for word, _ in word_counts.most_common(_WORDS_WITH_STATES)}
    owners = [pair for pair, count in folded.items() if pair[0] in frequent and count >= _LEAST_STATE_COUNT]
    own_states = {pair: state for state, pair in enumerate(owners, len(tags))}
    states = np.array([own_states.get(pair, pair[1]) for pair in zip(lower, tag_ids, strict=True)])
    # A tag's first word stands in for unknown ones, so that no state goes unseen.
    states[np.unique(tag_ids, return_index=True)[1]] = np.arange(len(tags))
    state_count, ends = len(tags) + len(owners), np.cumsum([len(sentence) for sentence in sentences])[:-1]

    rare_count = max(_RARE_COUNT, min(word_counts.values()))
    rare = Counter(pair for pair in zip(forms, tag_ids, strict=True) if word_counts[pair[0][0].lower()] <= rare_count)
    return TagModel(
        tags,
        _trigrams(np.split(states, ends), state_count),
        _trigrams(np.split(np.array(tag_ids), ends), len(tags)),
        np.bincount(states, minlength=state_count),
        WordTable.from_entries(own_states, len(tags)),
        WordTable.from_entries(Counter(zip((word for word, _ in forms), tag_ids, strict=True)), len(tags)),
        WordTable.from_entries(folded, len(tags)),
        _guesser(rare, len(tags)),
    )


def _trigrams(sentences: list[np.ndarray], count: int) -> ArcTable:
    start, end = count, count + 1
    return kneser_ney(count_ngrams(framed(sentences, start, end), 3, count + 2, start, end))


def _guesser(examples: Counter[tuple[Form, int]], tag_count: int) -> Guesser:
    forms = list(dict.fromkeys(form for form, _ in examples))
    forms = forms[:: 1 + len(forms) * tag_count // _MOST_GUESSER_CELLS]
    row_of = {form: row for row, form in enumerate(forms)}
    counts = np.zeros((len(forms), tag_count), np.float32)
    for (form, tag), count in examples.items():
        if form in row_of:
            counts[row_of[form], tag] = count
    return Guesser.train(forms, counts)
