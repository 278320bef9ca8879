"""The two kinds of model that text is generated from, behind one interface: chains and language models."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from random import Random
from typing import Any, Protocol

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.markov.ngram_table import NgramTable
from hierdecode.markov.probabilities import listed
from hierdecode.markov.sequences import BOUNDARIES, END_ID, START, is_among
from hierdecode.markov.units import Characters, Unit
from hierdecode.markov.word_drawer import WordDrawer
from hierdecode.text.sentences import split_sentences

# From a state, and whether the item may end there, to a symbol's id and the next state.
Step = Callable[[int, bool], tuple[int, int]]
GREEDY, UNIFORM = 0.0, math.inf  # as temperatures

_REMEMBERED_CHARACTERS = 1000
_AUXILIARIES = "am is are was were do does did can could will would should shall may have has"
_SUBJECTS = "i you he she it we they there that this"
_QUESTION_WORDS = "what who where when why how which"


class Sampler(Protocol):
    @property
    def end(self) -> int: ...

    @property
    def can_end(self) -> bool: ...

    @property
    def lengths(self) -> Sequence[int]:
        """What each symbol counts for in limits on length."""

    @property
    def space(self) -> int | None:
        """The symbol that parts words, in a chain of characters."""

    def begin(self, prompt: Any) -> tuple[int, int]:
        """The state after the prompt, and its length."""

    def stepper(self, temperature: float, random: Random) -> Step:
        """The step gives `end`, though forbidden, where nothing else can follow."""

    def result(self, prompt: Any, ids: list[int]) -> Any: ...

    def is_copy(self, prompt: Any, ids: list[int]) -> bool: ...


class ChainSampler:
    end = END_ID

    def __init__(self, table: NgramTable, unit: Unit | None):
        self._table, self._unit = table, unit
        self.space = table.ids.get(" ") if isinstance(unit, Characters) else None
        self._last_sums: tuple[float, np.ndarray] | None = None

    @property
    def can_end(self) -> bool:
        return bool(self._table.weights[END_ID])

    @cached_property
    def lengths(self) -> Sequence[int]:
        return bytes([0, 0, *map(self._length, self._table.symbols[len(BOUNDARIES) :])])

    def as_symbols(self, value: Any) -> list[Any]:
        """From text, one symbol, or a sequence of symbols."""
        if self._unit and isinstance(value, str):
            return self._unit.symbols(value)
        if isinstance(value, str | tuple) and value in self._table.ids:
            return [value]
        if isinstance(value, str) and " " not in self._table.ids and not self._table.ids.keys() >= set(value):
            return value.split()  # names, not characters
        return list(value) if isinstance(value, Iterable) else [value]

    def begin(self, prompt: Any) -> tuple[int, int]:
        symbols = self._prompted(prompt)
        known = [*map(self._as_known, symbols)]
        if known and not self._unit and not self._table.is_counted and known[-1] not in self._table.ids:
            raise HierdecodeError(
                f"the chain has no state {known[-1]!r}; use {listed(self._table.symbols[len(BOUNDARIES) :])}"
            )
        return self._table.state_after([START, *known]), sum(map(self._length, symbols))

    def stepper(self, temperature: float, random: Random) -> Step:
        table, uniform = self._table, random.random
        first_arc, symbols, following = table.first_arc.data, table.ngrams.symbol.data, table.arc_next.data

        def first_choice(state: int, may_end: bool) -> int:
            first = first_arc[state] + (state == 0)  # skips START; END then sorts first
            return first + (not may_end and symbols[first] == END_ID and first + 1 < first_arc[state + 1])

        def likeliest(state: int, may_end: bool) -> tuple[int, int]:
            arc = first_choice(state, may_end)
            arc += int(table.weights[arc : first_arc[state + 1]].argmax())
            return symbols[arc], following[arc]

        if temperature == GREEDY:
            return likeliest
        sums = self._running_sums(temperature).data

        def drawn(state: int, may_end: bool) -> tuple[int, int]:
            arc, stop = first_arc[state] if may_end else first_choice(state, False), first_arc[state + 1]
            if stop - arc > 1:
                low, high = sums[arc], sums[stop]
                if low == high:  # all that is left was lost in rounding, at a temperature near 0
                    return likeliest(state, may_end)
                arc = bisect_right(sums, low + uniform() * (high - low), arc + 1, stop) - 1
            return symbols[arc], following[arc]

        return drawn

    def result(self, prompt: Any, ids: list[int]) -> Any:
        symbols = self._symbols(prompt, ids)
        return self._unit.text(symbols) if self._unit else symbols

    def is_copy(self, prompt: Any, ids: list[int]) -> bool:
        if not len(self._table.fingerprints) and self._table.is_counted:
            raise HierdecodeError(
                "a table does not remember its corpus; ask for novel text from a corpus or saved chain"
            )
        walked = [*map(self._as_known, self._symbols(prompt, ids))]
        shown = self.as_symbols(self.result(prompt, ids))  # with its quotation marks balanced
        return any(is_among(symbols, self._table.fingerprints) for symbols in (walked, shown))

    def _symbols(self, prompt: Any, ids: list[int]) -> list[Any]:
        return [*self._prompted(prompt), *map(self._table.symbols.__getitem__, ids)]

    def _prompted(self, prompt: Any) -> list[Any]:
        return [] if prompt is None else self.as_symbols(prompt)

    def _length(self, symbol: Any) -> int:
        return self._unit.length(symbol) if self._unit else 1

    def _as_known(self, symbol: Any) -> Any:
        """A prompt may be typed in another case, or with another apostrophe, than the corpus."""
        if not isinstance(symbol, str):
            return symbol
        spellings = (symbol, symbol.strip(), symbol.replace("'", "’"), symbol.replace("’", "'"))
        cased = (form for text in spellings for form in (text, text.lower(), text.capitalize(), text.upper()))
        return next((form for form in cased if form in self._table.ids), symbol)

    def _running_sums(self, temperature: float) -> np.ndarray:
        """Of the arcs' weights, from 0. The last is kept, for callers who generate one item at a time."""
        if (last := self._last_sums) is None or last[0] != temperature:
            weights, first_arc = self._table.weights, self._table.first_arc
            if temperature != 1:
                heaviest = np.repeat(np.maximum.reduceat(weights, first_arc[:-1]), np.diff(first_arc))
                weights = _tempered(weights / np.where(heaviest > 0, heaviest, 1), temperature)
            sums = np.zeros(len(weights) + 1)
            np.cumsum(weights, out=sums[1:])
            last = self._last_sums = temperature, sums
        return last[1]


class LanguageSampler:
    can_end = True
    space = None

    def __init__(self, model: LanguageModel):
        self._model = model
        self.end = model.automaton.end_word
        self.lengths = bytes([1]) * len(model.vocabulary)

    def begin(self, prompt: str | None) -> tuple[int, int]:
        return state_after(self._model, prompt or ""), len((prompt or "").split())

    def stepper(self, temperature: float, random: Random) -> Step:
        draw, automaton = WordDrawer(self._model, temperature, random), self._model.automaton

        def step(state: int, may_end: bool) -> tuple[int, int]:
            word = draw(state, may_end)
            return word, automaton.step(state, word)[1]

        return step

    def result(self, prompt: str | None, ids: list[int]) -> str:
        """The model knows neither capitals nor punctuation, so give it those of a plain sentence."""
        words = [self._model.vocabulary[word] for word in ids]
        words = [*(prompt or "").split(), *(word.capitalize() if word.split("'")[0] == "i" else word for word in words)]
        text = " ".join(words)
        first, second = [*text.lower().split()[:2], "", ""][:2]
        asks = (first in _AUXILIARIES.split() and second in _SUBJECTS.split()) or (
            first in _QUESTION_WORDS.split() and second in _AUXILIARIES.split()
        )
        return (text if prompt else text[:1].upper() + text[1:]) + ("?" if asks else ".") * bool(ids)

    def is_copy(self, prompt: str | None, ids: list[int]) -> bool:
        raise HierdecodeError(
            "a language model does not remember its corpus; ask for novel text from a corpus or chain"
        )


def _tempered(shares: np.ndarray, temperature: float) -> np.ndarray:
    return shares > 0 if temperature == UNIFORM else shares ** (1 / temperature)


def state_after(model: LanguageModel, text: str) -> int:
    """The model's state after the text's last, unfinished sentence."""
    # A capital after the text reveals whether it ends a sentence.
    sentence = split_sentences(text[-_REMEMBERED_CHARACTERS:].rpartition("\n")[2] + " X")[-1][:-1]
    state = model.automaton.start
    for word in model.word_ids(model.words_of(sentence)[-model.order :]):
        state = model.automaton.step(state, word)[1]
    return state
