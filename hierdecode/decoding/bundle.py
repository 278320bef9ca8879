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
    pronouncer: Pronouncer
    acoustic: "AcousticModel | NeuralAcousticModel | None" = None

    @classmethod
    def load(cls, path: Path | str) -> "LanguageBundle":
        from hierdecode.evidence.dispatch import load_acoustic

        path = Path(path)
        has_acoustic = any(kind.endswith("acoustic model") for kind in storage.bundled_kinds(path))
        parts = LanguageModel.load(path), Lexicon.load(path), Pronouncer.load(path)
        return cls(*parts, load_acoustic(path) if has_acoustic else None)

    def save(self, path: Path | str) -> None:
        parts = (self.lm, self.lexicon, self.pronouncer, self.acoustic)
        storage.save_bundle(Path(path), [part.save for part in parts if part is not None])
