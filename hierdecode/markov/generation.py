"""Walks through a model, within limits on length and novelty."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.markov.samplers import GREEDY, UNIFORM, LanguageSampler, Sampler, Step

STRATEGIES = ("weighted", "greedy", "uniform")
LONGEST = 1_000_000  # symbols in one item
_USUAL_SYMBOLS, _USUAL_CHARACTERS = 100, 600
_TRIES = 2000
_TRIES_TO_END_IN_TIME = 30


@dataclass(frozen=True)
class Sampling:
    """Lengths count words (not punctuation), characters or other symbols, the prompt's too."""

    prompt: Any = None
    strategy: str = "weighted"
    temperature: float = 1.0
    min_length: int = 1
    max_length: int | None = None
    novel: bool = False
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            raise HierdecodeError(f"there is no strategy {self.strategy!r}; choose one of {', '.join(STRATEGIES)}")
        if not 0 <= self.temperature < math.inf:
            raise HierdecodeError(f"the temperature cannot be {self.temperature}; give a number from 0 up")
        if not 0 <= self.min_length <= self.longest <= LONGEST:
            raise HierdecodeError(
                f"no length is from {self.min_length} to {self.longest}; keep min <= max <= {LONGEST}"
            )

    @property
    def longest(self) -> int:
        return LONGEST if self.max_length is None else self.max_length

    @property
    def effective_temperature(self) -> float:
        return {"greedy": GREEDY, "uniform": UNIFORM}.get(self.strategy, self.temperature)


def generate(model: LanguageModel, count: int = 1, **options: Any) -> list[str]:
    """Sentences from a language model. The options are those of `Sampling`."""
    return list(islice(samples(LanguageSampler(model), Sampling(**options)), count))


def samples(sampler: Sampler, sampling: Sampling) -> Iterator[Any]:
    """Without end."""
    greedy = sampling.effective_temperature == GREEDY
    step = sampler.stepper(sampling.effective_temperature, Random(sampling.seed))
    state, length = sampler.begin(sampling.prompt)
    if length > sampling.longest:
        raise HierdecodeError(f"the prompt alone has the length {length}; allow a greater maximum length")
    # An item that ends by itself reads better than one that is cut off, so that is tried for first.
    patience = _TRIES_TO_END_IN_TIME if sampler.can_end and sampling.max_length is not None and not greedy else 0
    if sampling.max_length is None and not greedy and (sampling.effective_temperature != 1 or not sampler.can_end):
        # Once reweighed, a walk may all but never end; one through a plain matrix has no end at all.
        allowed = max(length, sampling.min_length) + (_USUAL_SYMBOLS if sampler.space is None else _USUAL_CHARACTERS)
        sampling = replace(sampling, max_length=min(allowed, LONGEST))
    while True:
        fit, problem = None, ""
        for attempt in range(1 if greedy else _TRIES):
            ids, reached, ended = _walk(sampler, step, state, length, sampling, greedy)
            if reached < sampling.min_length:
                problem = f"no result reached the length {sampling.min_length}; lower it, or the order"
            elif sampling.novel and sampler.is_copy(sampling.prompt, ids):
                problem = "every result was a copy from the corpus; use a lower order, more text or weighted sampling"
            else:
                fit = ids
                if ended:
                    break
            if fit is not None and attempt >= patience:
                break
        if fit is None:
            raise HierdecodeError(problem)
        yield sampler.result(sampling.prompt, fit)


def _walk(
    sampler: Sampler, step: Step, state: int, length: int, sampling: Sampling, greedy: bool
) -> tuple[list[int], int, bool]:
    """The symbols, the length reached, and whether the walk came to the end by itself."""
    ids: list[int] = []
    end, lengths, shortest, longest = sampler.end, sampler.lengths, sampling.min_length, sampling.longest
    visited = {state}
    for _ in range(2 * LONGEST):  # punctuation has no length, and may loop too
        symbol, state = step(state, length >= shortest)
        if symbol == end:
            return ids, length, True
        if length + lengths[symbol] > longest:
            break
        if greedy:
            if state in visited and length >= shortest:  # from here it would only repeat itself
                if symbol != sampler.space and sampler.space in ids[len(ids) - (length - shortest) :]:
                    del ids[len(ids) - 1 - ids[::-1].index(sampler.space) :]  # half a word
                break
            visited.add(state)
        length += lengths[symbol]
        ids.append(symbol)
    return ids, length, False
