"""The utterances of a batch, each with its own context. An error stands for each that cannot be read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hierdecode.evidence.dispatch import Scorers
from hierdecode.evidence.inputs import Item, items_of, read_inputs
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.cache import ContextRequest, read_context

Contexts = str | Path | Iterable[ContextRequest] | Mapping[str, ContextRequest] | None
Items = Iterator[Item | HierdecodeError]


def read_files(scorers: Scorers, paths: Sequence[Path], column: str | None = None) -> Items:
    """Files and folders, in the scorers' notation."""
    return read_inputs(paths, scorers.notation, column, phone_set=scorers.phone_set)


def batch_items(
    scorers: Scorers, evidence: Iterable[Any] | Path, lengths: Any = None, column: str | None = None
) -> Items:
    """The numbered utterances of what `decode_many` takes. An option that applies to none of them is an error."""
    is_uniform = isinstance(evidence, Path) and not evidence.is_dir()
    if lengths is not None or getattr(evidence, "ndim", 0) > 1:
        from hierdecode.evidence.ctc.matrices import unbatched

        evidence = unbatched(evidence, lengths)
    values = read_files(scorers, [evidence], column) if isinstance(evidence, Path) else evidence
    return scorers.checking_options(items_of(values), is_uniform)


def share_contexts(contexts: Contexts, items: Items) -> tuple[ContextRequest, Items]:
    """The context of all, and the items with their own.

    A list has one for each if it is as long as the batch. A tuple, or a list of sentences of another length, is shared.
    """
    if isinstance(contexts, str | Path | tuple) or not isinstance(contexts, Iterable):
        return contexts, items
    if isinstance(contexts, Mapping):
        return None, _by_id({str(id): context for id, context in contexts.items()}, list(items))
    contexts, listed = list(contexts), list(items)
    if len(contexts) == len(listed):
        return None, map(_with, listed, contexts)
    if len(sentences := [each for each in contexts if isinstance(each, str)]) < len(contexts):
        raise HierdecodeError(f"there are {len(contexts)} contexts for {len(listed)} utterances; give one for each")
    return sentences, iter(listed)


def _by_id(contexts: Mapping[str, ContextRequest], items: list[Item | HierdecodeError]) -> Items:
    if strangers := contexts.keys() - {item.id for item in items}:
        raise HierdecodeError(f"a context has the id '{min(strangers)}', which no utterance has; correct or remove it")
    return (_with(item, contexts.get(item.id or "")) for item in items)


def _with(item: Item | HierdecodeError, context: ContextRequest) -> Item | HierdecodeError:
    return item._replace(context=read_context(context) + item.context) if isinstance(item, Item) else item
