"""The written form of plain words or subtitles from any recogniser."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from hierdecode.alignment.subtitle_files import MARKUP, Span, Subtitles
from hierdecode.decoding.boosts import BoostRequest, read_boosts
from hierdecode.decoding.writing import writer_for
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import STANDARD_STREAM, read_text, source_name
from hierdecode.io.transcripts import parse_transcripts
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.written.model import WrittenModel
from hierdecode.language.written.passages import write_passage
from hierdecode.language.written.spellings import Spellings
from hierdecode.language.written.writer import Writer
from hierdecode.text.normalise import ENGLISH, language_code, spoken_words

_SHORTEST_PAUSE = 0.3  # seconds; a shorter gap between cues is a matter of layout
_UNREAD = {
    "a TextGrid": r'\AFile type = "ooText',
    "a JSON list": r'\A\[\s*[{"]',
    "a CTM file": r"\A\S+ \w+ \d+\.\d+ \d+\.\d+ \S+(?: [\d.]+)?\n",
}


def written_form(
    transcript: str | Path,
    *,
    lm: LanguageModel | str | Path | None = None,
    language: str | None = None,
    spellings: BoostRequest = None,
) -> str:
    """Give capitals, punctuation and digits to lines of words, with or without ids, or to subtitles.

    A `Path` is a file. Ids are kept, each before a tab, and subtitles keep all but their words. `lm` adds what
    `LanguageModel.train` has learnt from your text; `spellings` are words and phrases to be written as you typed them.
    """
    if not isinstance(transcript, str | Path):
        raise HierdecodeError(f"{type(transcript).__name__} is not a transcript; give a string, or a file as a Path")
    is_file = isinstance(transcript, Path)
    path = transcript if isinstance(transcript, Path) else STANDARD_STREAM
    text = read_text(path) if is_file else re.sub(r"\r\n?", "\n", str(transcript)).removeprefix("\ufeff")
    write = _passage_writer(lm, language, spellings)
    with located(source_name(path) if is_file else None):
        if subtitles := Subtitles.parse(text.lstrip()):
            return subtitles.reworded(lambda lines, times: write(lines, pauses=_pauses(times)))
        if name := next((name for name, sign in _UNREAD.items() if re.match(sign, text.lstrip())), None):
            raise HierdecodeError(f"this is {name}; give a line of words for each utterance, or subtitles")
    lines = text.rstrip().split("\n")
    sentences = parse_transcripts(path, lines, ())
    if isinstance(sentences, dict):
        lines = [f"{name}\t{write([words])[0]}" for name, words in sentences.items()]
    else:  # the reader passes over what looks like a comment
        comments = [line * line.startswith("# ") for line in lines] if len(lines) == len(sentences) else []
        lines = [write([words])[0] or "".join(comments[at : at + 1]) for at, words in enumerate(sentences)] or comments
    return "\n".join(lines).rstrip("\n") + "\n" * (bool(lines) and text.endswith("\n"))


def _passage_writer(
    lm: LanguageModel | str | Path | None, language: str | None, spellings: BoostRequest
) -> Callable[..., list[str]]:
    if lm is not None and language is not None:
        raise HierdecodeError("a language model has its own language; give the model or the language")
    if lm is None:
        code = language_code(language or ENGLISH)
        writer, words_of = (
            Writer([WrittenModel.load()] if code == ENGLISH else [], code),
            partial(spoken_words, language=code),
        )
    else:
        model = lm if isinstance(lm, LanguageModel) else LanguageModel.load(lm)
        writer, words_of = writer_for(model), partial(spoken_words, language=model.language)
    typed = [getattr(words, "typed", "") for words, _ in read_boosts(spellings, words_of)]
    return partial(write_passage, writer, spellings=Spellings([typed], words_of), markup=MARKUP)


def _pauses(times: list[Span]) -> list[float | None]:
    gaps = [start - end for (_, end), (start, _) in pairwise(times)]
    return [*(gap if gap >= _SHORTEST_PAUSE else None for gap in gaps), None]
