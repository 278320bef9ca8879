"""Takes many utterances through both passes of decoding, wherever they run. An error stands for each that fails."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hierdecode.batch.mapping import map_in_order
from hierdecode.batch.ordering import PAUSE, grouped, with_pauses
from hierdecode.decoding.results import Result
from hierdecode.evidence.inputs import Item
from hierdecode.evidence.scorer import Evidence
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.io.failures import attempt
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
    """A decoder's steps. `deliver` makes of each result what is wanted, on the thread or machine that has it."""

    prepare: Callable[[Item], Evidence]
    first_pass: Callable[[Evidence], Result]
    finish: Callable[[Sequence[Result]], list[Result]]
    deliver: Callable[[Decoded], Any]
    group_size: int  # how many results `finish` should get at once
    portable: Callable[[Any], Any]  # makes a value that needs none of this machine's files
    is_conversation: bool = False  # each answer joins the context of the items after it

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

        runs_ahead = jobs > 1 or scheduler is not None or self.group_size > 1
        sent = with_pauses(noted()) if live and runs_ahead else noted()
        if scheduler is None and self.group_size > 1:
            groups = map_in_order(self._second, grouped(map_in_order(self._first, sent, jobs), self.group_size, _size))
        else:
            size = 1 if scheduler is None else _ITEMS_PER_DASK_TASK
            groups = map_in_order(self._both, grouped(sent, size), jobs, scheduler)
        return ((waiting.popleft(), outcome) for group in groups if group is not PAUSE for outcome in group)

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
        return item._replace(value=self.portable(item.value))

    def _both(self, items: list[Item | HierdecodeError]) -> list[Any]:
        return self._second([*map(self._first, items)])

    def _first(self, item: Item | HierdecodeError) -> Decoded | HierdecodeError:
        return attempt(lambda item: Decoded(item, evidence := self.prepare(item), self.first_pass(evidence)), item)

    def _second(self, group: list[Decoded | HierdecodeError]) -> list[Any]:
        good = [each for each in group if isinstance(each, Decoded)]
        try:
            results = iter(self.finish([each.result for each in good]))
        except SetupError:
            raise
        except HierdecodeError as error:
            if len(good) > 1:  # find the culprit
                return [outcome for each in group for outcome in self._second([each])]
            return [error.at(each.source, each.place) if isinstance(each, Decoded) else each for each in group]
        return [attempt(lambda each: self.deliver(each._replace(result=next(results))), each) for each in group]


def _size(outcome: Decoded | HierdecodeError) -> int:
    return 1 + (len(outcome.result.words) // _WORDS_PER_SENTENCE if isinstance(outcome, Decoded) else 0)
