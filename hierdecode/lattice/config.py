"""The weights that `hierdecode tune` saves and `--config` reads."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_text, source_name, write_text
from hierdecode.lattice.weights import Weights

_FORMAT = "hierdecode weights"
_VERSION = 1
_REMEDY = "name a file that `hierdecode tune` wrote"


@dataclass(frozen=True)
class Config:
    """None leaves a weight at its default. `interpolation` is a second model's share of the language score."""

    lm_weight: float | None = None
    word_penalty: float | None = None
    interpolation: float | None = None

    def __post_init__(self) -> None:
        Weights().overridden(self.lm_weight, self.word_penalty)
        if self.interpolation is not None and not 0 <= self.interpolation <= 1:
            raise HierdecodeError(f"the interpolation is {self.interpolation}; give a number from 0 to 1")

    def overridden(
        self, lm_weight: float | None = None, word_penalty: float | None = None, interpolation: float | None = None
    ) -> "Config":
        """These weights, but for those that are given."""
        return Config(
            self.lm_weight if lm_weight is None else lm_weight,
            self.word_penalty if word_penalty is None else word_penalty,
            self.interpolation if interpolation is None else interpolation,
        )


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
        if (version := values.pop("version", _VERSION)) != _VERSION:
            raise HierdecodeError(f"weights format version {version} is not this release's {_VERSION}; upgrade")
        names = [field.name for field in fields(Config)]
        for name, value in values.items():
            if name not in names:
                raise HierdecodeError(f"'{name}' is not a weight; use {', '.join(names)}")
            if value is not None and type(value) not in (int, float):
                raise HierdecodeError(f"{name} is not a number; write it without quotes")
        return Config(**values)


def write_config(config: Config, path: Path | str) -> None:
    weights = {name: value for name, value in asdict(config).items() if value is not None}
    with write_text(Path(path)) as stream:
        print(json.dumps({"format": _FORMAT, "version": _VERSION, **weights}, indent=2), file=stream)
