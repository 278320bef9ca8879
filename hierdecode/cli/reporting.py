"""How a command tells of the bad items of a batch."""

import click

from hierdecode.io.errors import HierdecodeError

_FAILED = "hierdecode.failed"


def report_error(error: HierdecodeError) -> None:
    """For `good_items`. The command goes on, and then exits with status 1. Call it from the command's own thread."""
    click.get_current_context().meta[_FAILED] = True
    click.echo(f"Error: {error}", err=True)


def any_reported(context: click.Context) -> bool:
    return _FAILED in context.meta
