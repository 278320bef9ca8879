"""All the models of one language, in one file."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hierdecode.io import storage
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.pronouncer import Pronouncer

if TYPE_CHECKING:
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.neural.model import NeuralAcousticModel


@dataclass(frozen=True, eq=False)
class LanguageBundle:
    """Give it, or its file, as `Decoder(model=...)`. The written form is part of `lm`."""

    lm: LanguageModel
    lexicon: Lexicon
    pronouncer: Pronouncer | None = None
    acoustic: "AcousticModel | NeuralAcousticModel | None" = None

    @classmethod
    def load(cls, path: Path | str) -> "LanguageBundle":
        from hierdecode.evidence.dispatch import load_acoustic

        path, held = Path(path), parts_in(Path(path))
        pronouncer = Pronouncer.load(path) if "pronouncer" in held else None
        return cls(
            LanguageModel.load(path),
            Lexicon.load(path),
            pronouncer,
            load_acoustic(path) if "acoustic" in held else None,
        )

    def save(self, path: Path | str) -> None:
        parts = (self.lm, self.lexicon, self.pronouncer, self.acoustic)
        storage.save_bundle(Path(path), [part.save for part in parts if part is not None])


def parts_in(path: Path) -> set[str]:
    """The names of the fields that a bundle's file has."""
    names = {"language model": "lm", "acoustic model": "acoustic", "neural acoustic model": "acoustic"}
    return {names.get(kind, kind) for kind in storage.bundled_kinds(path)}
