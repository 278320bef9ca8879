"""How the tiers' scores add up to one total, and the file of weights that `tune` writes and `--config` reads."""

import json
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path
from typing import Any

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_text, source_name, write_text

MAX_WEIGHT = 1e6


@dataclass(frozen=True)
class Weights:
    """total = acoustic + lm_weight * (language + pronunciation) - word_penalty * words, in natural logs."""

    lm_weight: float = 1.0
    word_penalty: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.lm_weight <= MAX_WEIGHT:
            raise HierdecodeError(f"the language weight is {self.lm_weight}; give a number from 0 to {MAX_WEIGHT:g}")
        if not abs(self.word_penalty) <= MAX_WEIGHT:
            raise HierdecodeError(f"the word penalty is {self.word_penalty}; give a number within ±{MAX_WEIGHT:g}")

    def overridden(self, lm_weight: float | None = None, word_penalty: float | None = None) -> "Weights":
        """These weights, but for those that are given."""
        return Weights(
            self.lm_weight if lm_weight is None else lm_weight,
            self.word_penalty if word_penalty is None else word_penalty,
        )


# The scores of an n-best list already hold the recogniser's idea of language, so a second model gets a small say.
LIST_WEIGHTS = Weights(0.4, 0.4)


_FORMAT = "hierdecode weights"
_VERSIONS = (1, 2)  # the second adds a mixture
_REMEDY = "name a file that `hierdecode tune` wrote"


@dataclass(frozen=True)
class Config:
    """None leaves a weight at its default. `interpolation` is a second model's share of the language score.

    `mixture` has the weight of each of several n-gram models, in their order.
    """

    lm_weight: float | None = None
    word_penalty: float | None = None
    interpolation: float | None = None
    mixture: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        Weights().overridden(self.lm_weight, self.word_penalty)
        if self.interpolation is not None and not 0 <= self.interpolation <= 1:
            raise HierdecodeError(f"the interpolation is {self.interpolation}; give a number from 0 to 1")
        if self.mixture is not None:
            if len(self.mixture) < 2 or not all(0 <= weight <= 1 for weight in self.mixture):
                raise HierdecodeError(f"the mixture is {list(self.mixture)}; give two or more weights from 0 to 1")
            object.__setattr__(self, "mixture", tuple(self.mixture))

    def overridden(
        self,
        lm_weight: float | None = None,
        word_penalty: float | None = None,
        interpolation: float | None = None,
        mixture: tuple[float, ...] | None = None,
    ) -> "Config":
        """These weights, but for those that are given."""
        given = (lm_weight, word_penalty, interpolation, mixture)
        values: list[Any] = [old if new is None else new for old, new in zip(astuple(self), given, strict=True)]
        return Config(*values)


def read_config(path: Path | str | None) -> Config:
    """The weights in a file; with no file, none."""
    if path is None:
        return Config()
    with located(source_name(Path(path))):
        text = read_text(Path(path))
        try:
            values = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise HierdecodeError(f"not JSON; {_REMEDY}", place=getattr(error, "lineno", None)) from None
        if not isinstance(values, dict) or values.pop("format", _FORMAT) != _FORMAT:
            raise HierdecodeError(f"holds no weights; {_REMEDY}")
        if (version := values.pop("version", 1)) not in _VERSIONS:
            raise HierdecodeError(f"weights format version {version} is not this release's {_VERSIONS[-1]}; upgrade")
        names = [field.name for field in fields(Config)]
        for name, value in values.items():
            if name not in names:
                raise HierdecodeError(f"'{name}' is not a weight; use {', '.join(names)}")
            if name == "mixture" and not isinstance(value, list | None):
                raise HierdecodeError("mixture is not a list; write it as [0.7, 0.3]")
            numbers = () if value is None else value if name == "mixture" else [value]
            if any(type(number) not in (int, float) for number in numbers):
                raise HierdecodeError(f"{name} is not a number; write it without quotes")
        return Config(**values)


def write_config(config: Config, path: Path | str) -> None:
    weights = {name: value for name, value in asdict(config).items() if value is not None}
    version = _VERSIONS[config.mixture is not None]
    with write_text(Path(path)) as stream:
        print(json.dumps({"format": _FORMAT, "version": version, **weights}, indent=2), file=stream)
