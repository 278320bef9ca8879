"""A transcript made ready for aligning: its written words, what is said for them, and how."""

import re
from dataclasses import dataclass
from pathlib import Path

from hierdecode.decoding.models import Models
from hierdecode.evidence.inputs import MATRIX_SUFFIXES, RECORDING_SUFFIXES
from hierdecode.evidence.scorer import Scorer
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import read_text, source_name
from hierdecode.io.transcripts import TRANSCRIPT_SUFFIXES
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.text.normalise import Token, spoken_tokens

MAX_WORDS = 50_000  # finding anchors takes a bit for each pair of a written and a heard word
_ALREADY_TIMED = r"(?m)^\s*[\d:.,]+ *--> *[\d:.,]+|\AFile type = \"ooTextFile|\A\d+ +\d+ +\S+\n\d+ +\d+ +\S+$"


@dataclass(frozen=True, eq=False)
class Script:
    tokens: list[Token]
    words: list[str]  # the spoken words that have a pronunciation
    owners: list[int]  # the token of each
    variants: dict[str, list[Pronunciation]]
    guessed: frozenset[str]

    @classmethod
    def of(cls, transcript: str | Path, models: Models, scorer: Scorer) -> "Script":
        source = source_name(transcript) if isinstance(transcript, Path) else None
        tokens = spoken_tokens(_text_of(transcript, source))
        spoken = [(word, owner) for owner, token in enumerate(tokens) for word in token.spoken]
        if len(spoken) > MAX_WORDS:
            raise HierdecodeError(f"the transcript has over {MAX_WORDS:,} words; align it in parts", source)
        found = {word: models.pronunciations(word, scorer) for word in {word for word, _ in spoken}}
        sayable = [(word, owner) for word, owner in spoken if found[word][0]]
        if not sayable:
            raise HierdecodeError("the transcript has no English words; give the words that were spoken", source)
        return cls(
            tokens,
            [word for word, _ in sayable],
            [owner for _, owner in sayable],
            {word: variants for word, (variants, _) in found.items()},
            frozenset(word for word, (variants, guessed) in found.items() if guessed and variants),
        )


def _text_of(transcript: str | Path, source: str | None) -> str:
    if isinstance(transcript, Path):
        if transcript.suffix.lower() in RECORDING_SUFFIXES | MATRIX_SUFFIXES:
            raise HierdecodeError("this is not a transcript; give the evidence first, then the transcript", source)
        text = read_text(transcript)
    elif not isinstance(transcript, str):
        raise HierdecodeError(f"{type(transcript).__name__} is not a transcript; give a string, or a file as a Path")
    elif len(transcript.split()) == 1 and transcript.lower().endswith(TRANSCRIPT_SUFFIXES):
        raise HierdecodeError(f"a string is read as the words themselves; for a file, give Path({transcript!r})")
    else:
        text = transcript
    if re.search(_ALREADY_TIMED, text[:2000]):
        raise HierdecodeError("the transcript has times in it, as subtitles and labels do; give only the words", source)
    return text
