"""Takes many utterances through both passes of decoding, wherever they run. An error stands for each that fails."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from hierdecode.batch.mapping import map_in_order
from hierdecode.batch.ordering import PAUSE, grouped, with_pauses
from hierdecode.decoding.boosts import Bias
from hierdecode.decoding.pipeline import Pipeline
from hierdecode.decoding.results import Result, no_lattice
from hierdecode.evidence.inputs import Item, portable
from hierdecode.evidence.scorer import Evidence
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt, with_good_items
from hierdecode.language.cache import remembered

_ITEMS_PER_DASK_TASK = 8
_WORDS_PER_SENTENCE = 40  # a long recording counts as several of a group, which bounds its memory


class Decoded(NamedTuple):
    item: Item
    evidence: Evidence
    result: Result

    @property
    def source(self) -> str:
        return self.item.source

    @property
    def place(self) -> int | None:
        return self.item.place


@dataclass(frozen=True)
class Passes:
    """`deliver` makes of each result what is wanted, on the thread or machine that has it."""

    pipeline: Pipeline
    bias: Bias
    lattice: bool
    deliver: Callable[[Decoded], Any]
    is_conversation: bool = False  # each answer joins the context of the items after it

    def __post_init__(self) -> None:
        if self.is_conversation:
            self.pipeline.check_conversation()

    def run(
        self, items: Iterable[Item | HierdecodeError], jobs: int = 1, scheduler: Any = None, live: bool = False
    ) -> Iterator[tuple[Item | HierdecodeError, Any]]:
        """Each item with its outcome, in order. `live` items are answered whenever the next is slow to come."""
        if jobs < 1:
            raise HierdecodeError(f"jobs is {jobs}; give 1 or more")
        if self.is_conversation:
            if jobs > 1 or scheduler is not None:
                raise HierdecodeError("a conversation is decoded in order; leave out the jobs and the scheduler")
            return self._in_turn(items)
        waiting: deque[Item | HierdecodeError] = deque()

        def noted() -> Iterator[Item | HierdecodeError]:
            for item in items:
                waiting.append(item)
                yield item if scheduler is None else attempt(self._portable, item)

        group_size = self.pipeline.second_pass.batch_size if self.pipeline.second_pass else 1
        runs_ahead = jobs > 1 or scheduler is not None or group_size > 1
        sent = with_pauses(noted()) if live and runs_ahead else noted()
        if scheduler is None and group_size > 1:
            groups = map_in_order(self._second, grouped(map_in_order(self._first, sent, jobs), group_size, _size))
        else:
            size = 1 if scheduler is None else _ITEMS_PER_DASK_TASK
            groups = map_in_order(self._both, grouped(sent, size), jobs, scheduler)
        return ((waiting.popleft(), outcome) for group in groups if group is not PAUSE for outcome in group)

    def results(self, items: Iterable[Item | HierdecodeError], jobs: int, scheduler: Any) -> Iterator[Any]:
        """For Results that are delivered whole. One from a cluster searches again here if it is asked for more."""
        for item, outcome in self.run(items, jobs, scheduler):
            is_remote = scheduler is not None and isinstance(outcome, Result)
            yield self._searchable(outcome, item) if is_remote else outcome

    def _searchable(self, result: Result, item: Any) -> Result:
        again = cache(lambda: self.pipeline.decode(self.pipeline.prepare(item), self.bias, lattice=True))
        if result.find_lattice is no_lattice:
            result = replace(result, find_lattice=lambda: again().decoded_lattice)
        return replace(result, find_nbest=lambda _, n: again().nbest(n))

    def _in_turn(self, items: Iterable[Item | HierdecodeError]) -> Iterator[tuple[Item | HierdecodeError, Any]]:
        """An item's own context, such as the other speaker's question, joins the conversation before its answer."""
        said: tuple[str, ...] = ()
        answering = replace(self, deliver=lambda decoded: decoded)
        for item in items:
            if isinstance(item, Item):
                item = item._replace(context=(said := remembered(said, item.context)))
            (outcome,) = answering._both([item])
            if isinstance(outcome, Decoded):
                said = remembered(said, [outcome.result.spoken])
            yield item, attempt(self.deliver, outcome)

    def _portable(self, item: Item) -> Item:
        scorers = self.pipeline.scorers
        return item._replace(value=portable(item.value, scorers.notation, scorers.phone_set))

    def _both(self, items: list[Item | HierdecodeError]) -> list[Any]:
        return self._second([*map(self._first, items)])

    def _first(self, item: Item | HierdecodeError) -> Decoded | HierdecodeError:
        def searched(item: Item) -> Decoded:
            evidence = self.pipeline.prepare(item)
            return Decoded(item, evidence, self.pipeline.search(evidence, self.bias, self.lattice))

        return attempt(searched, item)

    def _second(self, group: list[Decoded | HierdecodeError]) -> list[Any]:
        return with_good_items(self._finished, group)

    def _finished(self, good: list[Decoded]) -> list[Any]:
        results = attempt(self.pipeline.finish, [each.result for each in good])
        if not isinstance(results, HierdecodeError):
            return [attempt(self.deliver, each._replace(result=new)) for each, new in zip(good, results, strict=True)]
        if len(good) > 1:  # find the culprit
            return [outcome for each in good for outcome in self._finished([each])]
        return [results.at(good[0].source, good[0].place)]


def _size(outcome: Decoded | HierdecodeError) -> int:
    return 1 + (len(outcome.result.words) // _WORDS_PER_SENTENCE if isinstance(outcome, Decoded) else 0)
