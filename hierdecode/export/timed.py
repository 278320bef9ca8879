"""Alignments and decoding results in the formats that have times: CTM, TextGrid and subtitles."""

from collections.abc import Sequence

from hierdecode.alignment.results import AlignedPhone, Alignment
from hierdecode.alignment.retiming import cue_times
from hierdecode.alignment.subtitle_files import Cue, composed
from hierdecode.batch.output import SUBTITLE_FORMATS
from hierdecode.decoding.results import Result
from hierdecode.export.alignment_records import alignment_json, alignment_table
from hierdecode.export.subtitles import cues, shown_lines
from hierdecode.export.textgrid import Interval, textgrid
from hierdecode.io.errors import SetupError
from hierdecode.phones.phone_set import CMUDICT

_NOISE_PHONE = "spn"  # as Kaldi and the Montreal Forced Aligner have it


def render_result(output_format: str, name: str, result: Result) -> str:
    check_seconds(output_format, result.time_unit)
    words = [Interval(word.start or 0, word.end or 0, word.text) for word in result.words]
    if output_format == "ctm":
        return ctm_lines(name, words, [word.confidence for word in result.confidences()])
    if output_format == "textgrid":
        return textgrid({"words": words}, result.duration)
    return composed((Cue.plain(*cue) for cue in cues(words)), output_format)


def render_alignment(output_format: str, name: str, alignment: Alignment) -> str:
    """In any format of `hierdecode align`. CTM has `name` in it; text and JSON have the alignment's id."""
    if output_format in ("text", "json"):
        return (alignment_table if output_format == "text" else alignment_json)(alignment)
    check_seconds(output_format, alignment.time_unit)
    if output_format == "ctm":
        words = sorted((word for word in alignment.words if word.spoken), key=lambda word: word.start)
        return ctm_lines(name, [Interval(w.start, w.end, w.text) for w in words], [w.goodness or 0.0 for w in words])
    if output_format == "textgrid":
        return _alignment_textgrid(alignment)
    if alignment.subtitles:
        return alignment.subtitles.retimed(cue_times(alignment, alignment.subtitles.cues), output_format)
    return composed((Cue.plain(*cue) for cue in cues(*shown_lines(alignment))), output_format)


def check_seconds(output_format: str, time_unit: str) -> None:
    if output_format not in ("ctm", "textgrid", *SUBTITLE_FORMATS):
        raise SetupError(f"no format '{output_format}'; choose ctm, textgrid, srt, vtt, ass or ssa")
    if time_unit != "seconds":
        raise SetupError(f"phoneme strings have no times in seconds for {output_format}; use --format text or json")


def ctm_lines(name: str, words: Sequence[Interval], confidences: Sequence[float] | None = None) -> str:
    recording = "_".join(name.split()) or "_"
    if recording.startswith(";;"):  # which would make each line a comment
        recording = f"_{recording}"
    endings = [""] * len(words) if confidences is None else [f" {confidence:.3f}" for confidence in confidences]
    return "".join(
        f"{recording} 1 {start:.3f} {end - start:.3f} {text}{ending}\n"
        for (start, end, text), ending in zip(words, endings, strict=True)
        if end > start
    )


def _alignment_textgrid(alignment: Alignment) -> str:
    tiers, speakers = dict[str, list[Interval]](), alignment.speakers
    for speaker in speakers or [None]:
        own = [word for word in alignment.words if word.speaker == speaker]
        noises = [Interval(word.start, word.end, _NOISE_PHONE) for word in own if not word.phones]
        phones = [phone for word in own for phone in word.phones]
        prefix = f"{speaker} - " if len(speakers) > 1 else ""
        tiers |= {
            f"{prefix}words": [Interval(word.start, word.end, word.text) for word in own],
            f"{prefix}phones": sorted([*noises, *(Interval(each.start, each.end, _stressed(each)) for each in phones)]),
            f"{prefix}goodness": [Interval(phone.start, phone.end, f"{phone.goodness:.2f}") for phone in phones],
            f"{prefix}doubts": [Interval(d.start, d.end, d.reason) for d in alignment.doubts if d.speaker == speaker],
        }
    notes = [(doubt.start, f"{doubt.reason}: {doubt.text}") for doubt in alignment.doubts if doubt.start == doubt.end]
    notes += [((word.start + word.end) / 2, f"guessed: {word.text}") for word in alignment.words if word.guessed]
    return textgrid(tiers, alignment.duration, notes)


def _stressed(phone: AlignedPhone) -> str:
    """Only ARPAbet writes stress as a digit."""
    return f"{phone.text}{phone.stress}" if phone.stress is not None and phone.text in CMUDICT.ids else phone.text
