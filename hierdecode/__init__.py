"""Turn evidence about speech into the likeliest sentence."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "Audio": "evidence.audio.sound",
    "Decoder": "decoding.decoder",
    "Grammar": "language.grammar",
    "HierdecodeError": "errors",
    "LanguageModel": "language.model",
    "Lattice": "lattice.lattice",
    "Lexicon": "lexicon.lexicon",
    "MarkovChain": "markov.chain",
    "Tagger": "markov.tagger",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hierdecode' has no attribute {name!r}")
    return getattr(import_module(f"hierdecode.{_HOMES[name]}"), name)
