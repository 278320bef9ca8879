"""Opening models of the Hugging Face hub quietly, with one line for any failure. Needs the `neural` extra."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hierdecode.io.errors import HierdecodeError, needs_extra
from hierdecode.io.reads import note_read

PREFIX = "hf:"


@contextmanager
def loading(name: str, kind: str) -> Iterator[None]:
    with needs_extra("neural"):
        from transformers.utils import logging

    for file in Path(name).rglob("*") if Path(name).is_dir() else ():  # the libraries do not say which they open
        note_read(file)
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, the tokenizer and safetensors each raise their own kinds
        reason = str(error).strip().partition("\n")[0][:200]
        remedy = f"name a {kind} model with safetensors weights, on the Hugging Face hub or in a folder"
        raise HierdecodeError(f"cannot be loaded ({reason}); {remedy}", PREFIX + name) from None
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def require_safetensors(repository: str) -> None:
    """Inside `loading`. Left to itself, transformers asks an outside service to convert other weights."""
    if not any(repository_file(repository, name) for name in ("model.safetensors", "model.safetensors.index.json")):
        raise ValueError("it has no model.safetensors")


def in_memory(model: Any) -> Any:
    """transformers maps the file of weights, and copying over a mapped file kills the process."""
    for tensor in (*model.parameters(), *model.buffers()):
        tensor.data = tensor.data.clone()
    return model


def repository_file(repository: str, name: str) -> Path | None:
    """A file of a folder, or of the hub, from which it is downloaded."""
    from transformers.utils import cached_file

    try:
        return Path(cached_file(repository, name) or "")
    except OSError:
        return None
