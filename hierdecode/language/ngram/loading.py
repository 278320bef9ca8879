"""Models named on a command line as `NAME|FILE[:WEIGHT]`, and their mixture."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.storage import opened
from hierdecode.language.ngram.model import SHIPPED_NAMES, LanguageModel, Parts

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


def load_mixture(
    models: LanguageModel | str | Path | Sequence[str | Path], tuned: Sequence[float] | None = None
) -> LanguageModel:
    """One model, or several interpolated; with none, the default. `tuned` weights serve where no name has its own."""
    if isinstance(models, LanguageModel | Path):
        model = LanguageModel.load(models) if isinstance(models, Path) else models
        parts = model.parts or ((model, 1.0),)
        if tuned is None or [*tuned] == [weight for _, weight in parts]:
            return model
    else:
        named = [split_weight(str(spec)) for spec in ([models] if isinstance(models, str) else models)]
        parts = _weighted(named or [(SHIPPED_NAMES[0], None)])
        tuned = None if any(weight is not None for _, weight in named) else tuned
    if tuned is not None:
        if len(tuned) != len(parts):
            problem = f"the config has weights for a mixture of {len(tuned)} language models, not {len(parts)}"
            raise HierdecodeError(f"{problem}; name the models that it was tuned with")
        parts = tuple((part, weight) for (part, _), weight in zip(parts, tuned, strict=True))
    if len(parts) == 1:
        return opened(LanguageModel, parts[0][0])
    return replace(LanguageModel.mix((opened(LanguageModel, part), weight) for part, weight in parts), parts=parts)


def _weighted(named: Sequence[tuple[str, float | None]]) -> Parts:
    """Models without a weight share what is left of 1."""
    unweighted_kinds = [name in SHIPPED_NAMES for name, weight in named if weight is None]
    claims = [
        (1 - PERSONAL_SHARE if is_shipped else PERSONAL_SHARE) / unweighted_kinds.count(is_shipped)
        for is_shipped in unweighted_kinds
    ]
    weights = filled_weights([weight for _, weight in named], claims)
    return tuple((name, weight) for (name, _), weight in zip(named, weights, strict=True))


def filled_weights(weights: Sequence[float | None], claims: Sequence[float] = (1,)) -> list[float]:
    """The missing weights share what the others leave of 1, in proportion to their `claims`."""
    left = 1 - math.fsum(weight or 0 for weight in weights)
    if None in weights and left <= 0:
        raise HierdecodeError("the weights leave nothing for what has none; keep their sum below 1, or weight all")
    shares = (left * claim / sum(claims) for claim in claims)
    return [next(shares) if weight is None else weight for weight in weights]
