"""Going on after a bad item. In a stream of items or results, an error stands in the place of each that failed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from hierdecode.io.errors import HierdecodeError, SetupError

Item = TypeVar("Item")
Done = TypeVar("Done")
Report = Callable[[HierdecodeError], object]


class AllFailedError(HierdecodeError):
    """Every item of a batch was bad, and each has been reported."""


def attempt(task: Callable[[Item], Done], item: Item | HierdecodeError) -> Done | HierdecodeError:
    """The task's result, or what is wrong with the item, located by the item's `source` and `place` if it has them."""
    if isinstance(item, HierdecodeError):
        return item
    try:
        return task(item)
    except SetupError:
        raise
    except HierdecodeError as error:
        return error if error.source else error.at(getattr(item, "source", None), getattr(item, "place", None))


def with_good_items(
    task: Callable[[list[Item]], Iterable[Done | HierdecodeError]], items: Sequence[Item | HierdecodeError]
) -> list[Done | HierdecodeError]:
    """For a task that takes all good items at once, and gives an outcome for each. The errors keep their places."""
    good = [item for item in items if not isinstance(item, HierdecodeError)]
    outcomes = iter(task(good) if good else ())
    return [item if isinstance(item, HierdecodeError) else next(outcomes) for item in items]


def good_items(outcomes: Iterable[Done | HierdecodeError], report: Report | None = None) -> Iterator[Done]:
    """Gives each error to `report` and goes on; without `report`, the first error is raised.

    If all are errors it ends with AllFailedError, so that no earlier output is replaced by an empty one.
    """
    first_error, any_good = None, False
    for outcome in outcomes:
        if not isinstance(outcome, HierdecodeError):
            any_good = True
            yield outcome
        elif report is None:
            raise outcome
        else:
            first_error = first_error or outcome
            report(outcome)
    if first_error and not any_good:
        raise AllFailedError(first_error.problem, first_error.source, first_error.place)
