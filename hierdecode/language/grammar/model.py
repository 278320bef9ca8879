"""A grammar: the set of sentences that may be said, in place of an n-gram model."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_text, source_name
from hierdecode.language.automaton import WordAutomaton
from hierdecode.language.grammar.determinising import determinise
from hierdecode.language.grammar.expansions import Choice, Rules, expand, phrase
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.text.normalise import spoken_words

_LOOKS_LIKE_JSGF = r"(?i)#JSGF|<[^<>\n]+>\s*="


@dataclass(frozen=True, eq=False)
class Grammar:
    vocabulary: Vocabulary  # lower case, with </s>
    automaton: WordAutomaton

    @classmethod
    def load(cls, path: str | Path) -> "Grammar":
        """A JSGF file, or a list with one phrase a line, where a line that starts with `#` is a comment."""
        path = Path(path)
        text = read_text(path)
        with located(source_name(path)):
            if not re.search(_LOOKS_LIKE_JSGF, text):
                return cls.from_phrases(line for line in text.split("\n") if not re.match(r"\s*#(?!\d)", line))
            from hierdecode.language.grammar.jsgf import read_jsgf  # its parser is slow to import

            return cls(*determinise(expand(read_jsgf(path, text))))

    @classmethod
    def from_phrases(cls, phrases: Iterable[str]) -> "Grammar":
        """Exactly these phrases, as they are spoken. One that is listed twice is twice as likely."""
        if isinstance(phrases, str):
            raise HierdecodeError("phrases are a list of strings; put a single phrase in a list")
        counts = Counter(series for series in map(phrase, phrases) if series.parts)
        return cls(*determinise(expand(Rules(Choice(tuple((n, series) for series, n in counts.items())), {}))))

    def score(self, sentence: str | Iterable[str]) -> float:
        """The natural log of the probability; minus infinity for a sentence outside the grammar."""
        words = spoken_words(sentence) if isinstance(sentence, str) else [word.lower() for word in sentence]
        ids = [*map(self.vocabulary.id_of, words), self.automaton.end_word]
        return -math.fsum(self.automaton.walk(ids)[0].tolist())
