"""Alignments and decoding results in the formats that have times: CTM, TextGrid, SRT and WebVTT."""

from collections.abc import Sequence

from hierdecode.alignment.results import Alignment
from hierdecode.decoding.results import Result
from hierdecode.export.subtitles import srt, vtt
from hierdecode.export.textgrid import Interval, textgrid
from hierdecode.io.errors import SetupError

_SUBTITLES = {"srt": srt, "vtt": vtt}


def render_result(output_format: str, name: str, result: Result) -> str:
    check_seconds(output_format, result.time_unit)
    words = [Interval(word.start or 0, word.end or 0, word.text) for word in result.words]
    if output_format == "ctm":
        return _ctm(name, words, [word.confidence for word in result.lattice.confidences(result)])
    if output_format == "textgrid":
        return textgrid({"words": words}, result.duration)
    return _SUBTITLES[output_format](words)


def render_alignment(output_format: str, name: str, alignment: Alignment) -> str:
    check_seconds(output_format, alignment.time_unit)
    words = [Interval(word.start, word.end, word.text) for word in alignment.words]
    if output_format == "ctm":
        return _ctm(name, words, [word.goodness or 0.0 for word in alignment.words])
    if output_format == "textgrid":
        return _alignment_textgrid(words, alignment)
    return _SUBTITLES[output_format](words)


def check_seconds(output_format: str, time_unit: str) -> None:
    if time_unit != "seconds":
        raise SetupError(f"phoneme strings have no times in seconds for {output_format}; use --format text or json")


def _ctm(name: str, words: Sequence[Interval], confidences: Sequence[float]) -> str:
    recording = "_".join(name.split()) or "_"
    if recording.startswith(";;"):  # which would make each line a comment
        recording = f"_{recording}"
    return "".join(
        f"{recording} 1 {start:.3f} {end - start:.3f} {text} {confidence:.3f}\n"
        for (start, end, text), confidence in zip(words, confidences, strict=True)
        if end > start
    )


def _alignment_textgrid(words: Sequence[Interval], alignment: Alignment) -> str:
    phones = alignment.phones
    tiers = {
        "words": words,
        "phones": [Interval(phone.start, phone.end, phone.text) for phone in phones],
        "goodness": [Interval(phone.start, phone.end, f"{phone.goodness:.2f}") for phone in phones],
        "doubts": [Interval(doubt.start, doubt.end, doubt.reason) for doubt in alignment.doubts],
    }
    notes = [(doubt.start, f"{doubt.reason}: {doubt.text}") for doubt in alignment.doubts if doubt.start == doubt.end]
    notes += [((word.start + word.end) / 2, f"guessed: {word.text}") for word in alignment.words if word.guessed]
    return textgrid(tiers, alignment.duration, notes)
