"""Where the models inside the package are."""

from importlib import import_module
from pathlib import Path


def shipped_model(name: str) -> Path:
    return _folder("models") / f"{name}.hdm"


def shipped_lexicon() -> Path:
    return _folder("lexicons") / "cmudict.hdm"


def _folder(name: str) -> Path:
    return Path(import_module(f"hierdecode.{name}").__path__[0])
