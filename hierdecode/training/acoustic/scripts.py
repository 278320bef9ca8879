"""Transcripts as the pronunciations that alignment chooses among."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from hierdecode.alignment.script import marked_tokens
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import write_text
from hierdecode.lexicon.additions import pronunciations_for
from hierdecode.lexicon.lexicon import Lexicon, Pronunciation
from hierdecode.lexicon.pronouncer import Pronouncer
from hierdecode.phones.symbols import is_english

_GUESSES = 2


class Scripts:
    """Every variant starts equally likely, so that counting the chosen ones learns their probabilities."""

    def __init__(self, lexicon: Lexicon, pronouncer: Pronouncer | None, language: str | None):
        self._lexicon, self._given_pronouncer, self._language = lexicon, pronouncer, language
        self.variants: dict[str, list[Pronunciation]] = {}

    def read(self, text: str) -> list[str]:
        """A transcript's words, each of which is then in `variants`. Noise marks are left to the model of silence."""
        words = [word for token, *_ in marked_tokens([text], self._language) for word in token.spoken]
        if not words:
            raise HierdecodeError("the transcript has no words; write what is said")
        for word in words:
            if word not in self.variants:
                found = self._lexicon.pronunciations(word)
                found = found or pronunciations_for(word, self._lexicon, self._pronouncer, _GUESSES)[0]
                if not found:
                    raise HierdecodeError(f"no pronunciation for '{word}'; add it to the lexicon, or give a pronouncer")
                self.variants[word] = sorted(replace(variant, cost=0.0) for variant in found)
        return words

    @cached_property
    def _pronouncer(self) -> Pronouncer | None:
        return self._given_pronouncer or (Pronouncer.load() if is_english(self._lexicon.phone_set) else None)

    def count_variants(self, transcripts: Iterable[Sequence[str]], chosen: np.ndarray) -> Counter[tuple[str, str]]:
        """How often each variant of the lexicon was chosen, from the choices for all words in order."""
        words = (word for transcript in transcripts for word in transcript)
        counts = Counter(zip(words, chosen.tolist(), strict=True))
        return Counter(
            {(word, str(self.variants[word][index])): n for (word, index), n in counts.items() if word in self._lexicon}
        )


def write_variant_counts(counts: Counter[tuple[str, str]], path: Path) -> None:
    with write_text(path) as stream:
        stream.writelines(f"{word}\t{phones}\t{count}\n" for (word, phones), count in sorted(counts.items()))
