"""The second pass: a better language model, applied to many lattices at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.config import Config
from hierdecode.lattice.lattice import Lattice
from hierdecode.lattice.rescorers import Rescorer, load_rescorer
from hierdecode.lattice.rescoring import expand

_NO_WEIGHTS = Config()


class SecondPass:
    """Loads its models once, and may be called from several threads. The options are those of `Lattice.rescore`."""

    def __init__(
        self,
        model: Rescorer,
        config: Config = _NO_WEIGHTS,
        old_model: LanguageModel | str | Path | None = None,
        beam: float | None = None,
        sentences: int | None = None,
    ):
        self._given = (model, config, old_model, beam, sentences)
        self.model = load_rescorer(model) if isinstance(model, str | Path) else model
        self.old_model = LanguageModel.load(old_model) if isinstance(old_model, str | Path) else old_model
        self.config, self.beam, self.sentences = config, beam, sentences

    def __reduce__(self) -> tuple[Any, ...]:
        """Models that were named travel as their names."""
        return SecondPass, self._given

    @property
    def widening(self) -> float:
        """By how much the first pass should widen its beams, so that its lattices hold what this model would choose."""
        return 1.0 if isinstance(self.model, LanguageModel) else 1.5

    def __call__(self, lattices: Sequence[Lattice]) -> list[Lattice]:
        return [
            expand(lattice, self.model, self.config, self.old_model, self.beam, sentences=self.sentences).lattice()
            for lattice in lattices
        ]
