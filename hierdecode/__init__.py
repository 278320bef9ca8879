"""Turn evidence about speech into the likeliest sentence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hierdecode.decoder import Decoder
    from hierdecode.evidence.audio.sound import Audio
    from hierdecode.io.errors import HierdecodeError
    from hierdecode.language.grammar.model import Grammar
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lattice.lattice import Lattice
    from hierdecode.lexicon.lexicon import Lexicon
    from hierdecode.markov.chain import MarkovChain
    from hierdecode.markov.tagger import Tagger

__all__ = [
    "Audio",
    "Decoder",
    "Grammar",
    "HierdecodeError",
    "LanguageModel",
    "Lattice",
    "Lexicon",
    "MarkovChain",
    "Tagger",
]

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "Audio": "evidence.audio.sound",
    "Decoder": "decoder",
    "Grammar": "language.grammar.model",
    "HierdecodeError": "io.errors",
    "LanguageModel": "language.ngram.model",
    "Lattice": "lattice.lattice",
    "Lexicon": "lexicon.lexicon",
    "MarkovChain": "markov.chain",
    "Tagger": "markov.tagger",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hierdecode' has no attribute {name!r}")
    return getattr(import_module(f"hierdecode.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
