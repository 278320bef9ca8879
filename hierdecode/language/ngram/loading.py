"""Models named on a command line as `NAME|FILE[:WEIGHT]`, and their mixture."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import SHIPPED_NAMES, LanguageModel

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
    unweighted_kinds = [name in SHIPPED_NAMES for name, weight in named if weight is None]
    claims = [
        (1 - PERSONAL_SHARE if is_shipped else PERSONAL_SHARE) / unweighted_kinds.count(is_shipped)
        for is_shipped in unweighted_kinds
    ]
    weights = filled_weights([weight for _, weight in named], claims)
    return LanguageModel.mix(zip((LanguageModel.load(name) for name, _ in named), weights, strict=True))


def filled_weights(weights: Sequence[float | None], claims: Sequence[float] = (1,)) -> list[float]:
    """The missing weights share what the others leave of 1, in proportion to their `claims`."""
    left = 1 - math.fsum(weight or 0 for weight in weights)
    if None in weights and left <= 0:
        raise HierdecodeError("the weights leave nothing for what has none; keep their sum below 1, or weight all")
    shares = (left * claim / sum(claims) for claim in claims)
    return [next(shares) if weight is None else weight for weight in weights]
