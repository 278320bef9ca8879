import click

from hierdecode.cli.main import commands


def all_commands(group=commands, words="hierdecode"):
    context, found = click.Context(group), {}
    for name in group.list_commands(context):
        found[f"{words} {name}"] = command = group.get_command(context, name)
        if isinstance(command, click.Group):
            found |= all_commands(command, f"{words} {name}")
    return found
