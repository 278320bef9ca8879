"""The errors that users see: one line with the file, the place, the problem and its remedy."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

_LONGEST_PROBLEM = 400


class HierdecodeError(ValueError):
    """Bad input. `problem` says what is wrong and, after a semicolon, what to do about it."""

    id: str | None = None  # of the utterance that failed, if its reader knew it

    def __init__(self, problem: str, source: str | PathLike[str] | None = None, place: int | str | None = None):
        super().__init__(problem, source, place)
        self.problem = problem
        self.source = source
        self.place = place  # a line number, or words such as "frame 12"

    def __str__(self) -> str:
        place = f"line {self.place}" if isinstance(self.place, int) else self.place
        where = ", ".join(str(part) for part in (self.source, place) if part is not None)
        problem = self.problem
        if len(problem) > _LONGEST_PROBLEM:  # it quotes a huge value
            problem = f"{problem[: _LONGEST_PROBLEM // 4]}…{problem[-_LONGEST_PROBLEM // 2 :]}"
        return " ".join((f"{where}: {problem}" if where else problem).splitlines())

    def at(
        self, source: str | PathLike[str] | None, place: int | str | None = None, id: str | None = None
    ) -> "HierdecodeError":
        """The same error with the location filled in where it had none."""
        error = type(self)(self.problem, self.source or source, place if self.place is None else self.place)
        error.id = self.id or id
        return error


class SetupError(HierdecodeError):
    """A fault of the models or options, which no item of a batch would escape."""

    def at(
        self, source: str | PathLike[str] | None, place: int | str | None = None, id: str | None = None
    ) -> "HierdecodeError":
        return self


@contextmanager
def located(source: str | PathLike[str] | None, place: int | str | None = None) -> Iterator[None]:
    """Give a location to errors from code that sees only values."""
    try:
        yield
    except HierdecodeError as error:
        raise error.at(source, place) from None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f'install the {extra} extra: pip install ".[{extra}]" in a clone of hierdecode'
        raise HierdecodeError(f"this needs {error.name}; {remedy}") from None
