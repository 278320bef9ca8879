"""The `hierdecode` command: finds subcommands, and turns errors into one line."""

import gc
import os
import sys
from copy import copy
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from hierdecode.batch.guard import guarded
from hierdecode.cli.paths import inputs, targets
from hierdecode.cli.reporting import any_reported
from hierdecode.cli.signals import Stopped, heed_signals
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import AllFailedError

_COMMANDS = (
    "decode", "score", "align", "phones", "rescore", "combine", "search", "oracle", "prune", "tune", "write", "wer",
    "pronounce", "perplexity", "mix", "convert", "table", "generate", "predict", "tag", "trellis", "draw", "info",
)  # fmt: skip
_TRAINED = ("language", "lm", "acoustic", "confusions", "tagger", "chain", "lexicon", "pronouncer")


def _guarded(command: click.Command) -> click.Command:
    """The command, with its outputs guarded, and with status 1 if it reported a bad item."""
    wrapped = copy(command)
    if isinstance(wrapped, click.Group):
        wrapped.commands = {name: _guarded(each) for name, each in wrapped.commands.items()}
        return wrapped

    def callback(**given: Any) -> None:
        context = click.get_current_context()
        try:
            with guarded(list(targets(context)), inputs(context)):
                context.invoke(command.callback, **given)  # type: ignore[arg-type]
        except AllFailedError:
            if not any_reported(context):
                raise
        context.exit(int(any_reported(context)))

    wrapped.callback = callback
    return wrapped


class _LazyGroup(click.Group):
    """Imports only the module of the command that runs. Each module names its command `command`."""

    def __init__(self, *args: Any, modules: dict[str, str], **kwargs: Any):
        super().__init__(*args, **kwargs)
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self._modules, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._modules:
            return _guarded(import_module(f"hierdecode.cli.{self._modules[cmd_name]}").command)
        return self.commands.get(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Stopped as stopped:
            click.echo("\nAborted", err=True)
            os._exit(stopped.status)  # files are closed; a normal exit would wait for threads to finish their work


@click.group(
    "hierdecode",
    cls=_LazyGroup,
    modules={name: name for name in _COMMANDS},
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Example: echo 'HH AH L OW W ER L D' | hierdecode decode -",
)
@click.version_option(package_name="hierdecode", message="hierdecode %(version)s")
def commands() -> None:
    """Turn phonemes, CTC posteriors or speech into the likeliest sentence."""


@commands.group(
    cls=_LazyGroup,
    modules={name: f"train_{name}" for name in _TRAINED},
    epilog="Example: hierdecode train lm notes.txt -o notes.hdm",
)
def train() -> None:
    """Train a model of your own."""


def main() -> None:
    # Parallel work is by --jobs; BLAS threads would only compete with it and slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # by default, collections during imports take a tenth of a short run
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115 (it was closed)
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    heed_signals()
    try:
        commands(prog_name="hierdecode")
    except HierdecodeError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory; use a smaller input, model or beam")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'output'}: {error.strerror}; check the path, its rights and free space")
    finally:
        gc.freeze()  # spares the collection at exit
