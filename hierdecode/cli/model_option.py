"""`--model`, which gives a command each of a language's models that it takes."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hierdecode.cli.paths import FILE

model_option = click.option(
    "--model",
    type=FILE,
    help="A language's models, from `hierdecode train language`. Other options override its parts.",
)


def with_model(command: Callable[..., None]) -> Callable[..., None]:
    """For a command that builds no Decoder. The file stands for each part, since each loader finds its own in it."""

    @model_option
    @wraps(command)
    def filled(model: Path | None, **given: Any) -> None:
        if model:
            from hierdecode.decoding.bundle import parts_in

            # Without an acoustic model a command fails, and must not fall back on the English one.
            parts: dict[str, Any] = dict.fromkeys(parts_in(model), model) | {"acoustic": str(model)}
            parts["lm"] = (str(model),) if isinstance(given.get("lm"), tuple) else str(model)
            if "language" in given and "lm" not in given:
                from hierdecode.lexicon.lexicon import Lexicon

                parts["language"] = Lexicon.load(model).phone_set.language
            source = click.get_current_context().get_parameter_source
            given |= {name: parts[name] for name in parts if source(name) is click.core.ParameterSource.DEFAULT}
        command(**given)

    return filled
