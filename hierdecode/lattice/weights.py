"""How the scores of the tiers add up to one total."""

from dataclasses import dataclass

from hierdecode.io.errors import HierdecodeError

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
