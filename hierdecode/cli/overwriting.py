"""Keeps a slip in a command line from destroying the command's own input."""

from pathlib import Path

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM


def refuse_overwriting(output: Path, *inputs: Path | None) -> None:
    if output == STANDARD_STREAM or not output.is_file():
        return
    if any(path and path.is_file() and path.samefile(output) for path in inputs):
        raise HierdecodeError("the output would replace its own input; give it another name", output)
