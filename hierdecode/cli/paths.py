"""The types of parameters that name files. Each says whether it is read or written, which the guard needs."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from hierdecode.batch.guard import Target


class _Named(click.ParamType):
    name = "path"
    value_type: type = Path

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return self.value_type(value)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


class Read(_Named):
    def __init__(self, value_type: type):
        self.value_type = value_type


class Written(_Named):
    """`kinds` are those that the output can have, or a function of its name. The rest is as in `Target`."""

    def __init__(
        self,
        kinds: Collection[str] | Callable[[Path], Collection[str]],
        suffixes: tuple[str, ...] = (),
        grows: bool = False,
    ):
        self.kinds, self.suffixes, self.grows = kinds, suffixes, grows


FILE = Read(Path)  # or a folder
NAME_OR_FILE = Read(str)  # which its loader reads, as with `trigram`, `hf:MODEL` or `FILE:WEIGHT`
LATTICE_FOLDER = Written((), (".slf", ".lat"))

_Kind = TypeVar("_Kind", Read, Written)


def inputs(context: click.Context) -> Iterator[Path]:
    for _, value in _given(context, Read):
        if isinstance(value, Path) or os.path.isfile(value):  # noqa: PTH113 (never raises)
            yield Path(value)


def targets(context: click.Context) -> Iterator[Target]:
    for written, path in _given(context, Written):
        kinds = written.kinds(path) if callable(written.kinds) else written.kinds
        yield Target(path, kinds, written.suffixes, written.grows)


def _given(context: click.Context, wanted: type[_Kind]) -> Iterator[tuple[_Kind, Any]]:
    for parameter in context.command.params:
        if isinstance(parameter.type, wanted) and (given := context.params.get(parameter.name or "")) is not None:
            yield from ((parameter.type, value) for value in (given if isinstance(given, tuple) else [given]))
