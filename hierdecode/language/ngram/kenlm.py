"""KenLM's binary files, through the kenlm package. They answer queries, but cannot list their n-grams."""

import math
import mmap
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError, located, needs_extra
from hierdecode.io.files import read_lines, reading
from hierdecode.language.automaton import WordAutomaton
from hierdecode.language.ngram.linking import NEVER, build_automaton
from hierdecode.language.ngram.ngrams import Ngrams
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.text.words import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD

_MAGIC = b"mmap lm http://kheafield.com/code"
_LN_10 = math.log(10)
_WORD_LIST = "unigrams.txt"  # pyctcdecode saves it beside the model
_MARKERS = (SENTENCE_START, SENTENCE_END, UNKNOWN_WORD)
_RANK_PRODUCT = 200_000  # a pair of words is asked for if their ranks multiply to less: about 2.5 million queries
_ROUNDING = 1e-3


def is_kenlm(path: Path) -> bool:
    if not path.is_file():
        return False
    with reading(path), path.open("rb") as stream:
        return stream.read(len(_MAGIC)) == _MAGIC


class KenlmModel:
    """Scores lower-case words one by one, in natural logs. Words that differ only in case add their probabilities."""

    def __init__(self, path: Path):
        self.path = path.absolute()
        self._model, self._new_state = _open(path)
        self.order: int = self._model.order
        self._spellings: dict[str, list[str]] = {marker: [marker] for marker in _MARKERS}
        for word in _candidate_words(path):
            if word in self._model and word.lower() not in _MARKERS:
                self._spellings.setdefault(word.lower(), []).append(word)
        if len(self._spellings) == len(_MARKERS):
            raise HierdecodeError(f"was built without its words; list them in {_WORD_LIST} in the same folder", path)

    def __reduce__(self) -> tuple[Any, ...]:
        return KenlmModel, (self.path,)

    def start(self) -> Any:
        state = self._new_state()
        self._model.BeginSentenceWrite(state)
        return state

    def step(self, state: Any, word: str) -> tuple[float, Any]:
        """The word's score, and the state after its likeliest spelling."""
        total, best, best_state = 0.0, -math.inf, state
        for spelling in self._spellings.get(word.lower(), [UNKNOWN_WORD]):
            following = self._new_state()
            score = self._model.BaseScore(state, spelling, following)
            total += 10**score
            if score > best:
                best, best_state = score, following
        return math.log(total) if total else -NEVER, best_state

    def finish(self, state: Any) -> float:
        return self.step(state, SENTENCE_END)[0]

    def costs(self, words: list[str]) -> np.ndarray:
        """Each word's cost, from the start of a sentence. After the end marker a new sentence starts."""
        costs, state = np.empty(len(words)), self.start()
        for position, word in enumerate(words):
            score, state = self.step(state, word)
            costs[position], state = -score, self.start() if word == SENTENCE_END else state
        return costs

    def first_pass(self) -> tuple[Vocabulary, WordAutomaton]:
        """A bigram for the search: all the words, and the model's pairs among the commoner ones."""
        vocabulary, empty = Vocabulary.from_words(self._spellings), self._new_state()
        self._model.NullContextWrite(empty)
        start, end = map(vocabulary.id_of, (SENTENCE_START, SENTENCE_END))
        spelt = [self._likeliest(empty, self._spellings[word]) for word in vocabulary]
        unigrams = self._costs_after(empty, spelt)
        ranked = np.argsort(np.where(np.arange(len(spelt)) == start, -1, unigrams), kind="stable").astype(np.int32)
        asked, lower = [spelt[word] for word in ranked], unigrams[ranked]
        backoffs, pairs, pair_costs = np.zeros(len(spelt)), [], []
        state = self._new_state()
        for rank, word in enumerate(ranked.tolist(), 1):
            if word != end:
                self._model.BaseScore(empty, spelt[word], state)
                costs = self._costs_after(state, asked[: max(1, _RANK_PRODUCT // rank)])
                gains = costs - lower[: len(costs)]
                backoffs[word] = gains[0]  # no n-gram ends in the start marker
                listed = np.flatnonzero(np.abs(gains - gains[0]) > _ROUNDING)
                pairs.append(word * len(spelt) + ranked[listed].astype(np.int64))
                pair_costs.append(costs[listed])
        rows = np.stack(np.divmod(np.concatenate(pairs), len(spelt)), axis=1).astype(np.int32)
        ngrams, (indices,) = Ngrams.from_rows([rows], len(spelt))
        all_costs, all_backoffs = np.zeros((2, len(ngrams)))
        all_costs[: len(spelt)], all_backoffs[: len(spelt)] = unigrams, backoffs
        all_costs[indices], all_costs[start] = np.concatenate(pair_costs), NEVER
        return vocabulary, build_automaton(ngrams, all_costs, start, end, all_backoffs)

    def _likeliest(self, state: Any, words: list[str]) -> str:
        return words[self._costs_after(state, words).argmin() if len(words) > 1 else 0]

    def _costs_after(self, state: Any, words: list[str]) -> np.ndarray:
        scores = map(self._model.BaseScore, repeat(state), words, repeat(self._new_state()))
        return -_LN_10 * np.fromiter(scores, float, len(words))


def _open(path: Path) -> tuple[Any, Any]:
    """The model, and the class of its states."""
    with located(path), needs_extra("kenlm"):
        import kenlm
    config = kenlm.Config()
    config.show_progress = False
    config.load_method = kenlm.LoadMethod.READ  # copying over a mapped file would kill the process
    try:
        return kenlm.Model(str(path), config), kenlm.State
    except OSError as error:
        reason = str(error.__cause__).replace("\n", " ").rpartition("'. ")[2].strip()
        raise HierdecodeError(f"kenlm cannot open it ({reason}); copy it again, or use the ARPA file", path) from None


def _candidate_words(path: Path) -> list[str]:
    """Strings to ask the model about: those at the end of its file, where it keeps its words, and those of a list."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        first = data.rfind(f"{UNKNOWN_WORD}\0".encode())
        words = data[first:].decode(errors="replace").split("\0") if first >= 0 else []
    if words and words[-1]:
        raise HierdecodeError("ends inside a word, so it was cut short; copy it again", path)
    listed = path.with_name(_WORD_LIST)
    return list(dict.fromkeys([*words, *(map(str.strip, read_lines(listed)) if listed.is_file() else ())]))
