"""Models named on a command line as `NAME|FILE[:WEIGHT]`, and their mixture."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from hierdecode.errors import HierdecodeError
from hierdecode.language.model import SHIPPED_NAMES, LanguageModel

# Beside a shipped model, this is the share of users' own models.
PERSONAL_SHARE = 0.3


def split_weight(spec: str) -> tuple[str, float | None]:
    """The name, and the weight if there is one. A drive letter or a colon in a file's name is no weight."""
    match = re.fullmatch(r"(.+):\s*([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)", spec)
    if not match or Path(spec).exists():
        return spec, None
    weight = float(match[2].replace(",", "."))
    if not 0 <= weight < math.inf:
        raise HierdecodeError("a weight cannot be negative or infinite; give one such as 0.2", spec)
    return match[1], weight


def load_mixture(specs: Sequence[str]) -> LanguageModel:
    """One model, or several interpolated; with none, the default. Models without a weight share what is left of 1."""
    named = [split_weight(spec) for spec in specs or SHIPPED_NAMES[:1]]
    if len(named) == 1:
        return LanguageModel.load(named[0][0])
    weights = _filled_weights(named)
    return LanguageModel.mix(zip((LanguageModel.load(name) for name, _ in named), weights, strict=True))


def _filled_weights(named: Sequence[tuple[str, float | None]]) -> list[float]:
    left = 1 - sum(weight or 0 for _, weight in named)
    unweighted = [name in SHIPPED_NAMES for name, weight in named if weight is None]
    if unweighted and left <= 0:
        raise HierdecodeError("the weights leave nothing for the models without one; keep their sum below 1")
    shares = {True: 1 - PERSONAL_SHARE, False: PERSONAL_SHARE}
    total = sum(shares[is_shipped] for is_shipped in set(unweighted))
    defaults = iter(left * shares[is_shipped] / total / unweighted.count(is_shipped) for is_shipped in unweighted)
    return [next(defaults) if weight is None else weight for _, weight in named]
