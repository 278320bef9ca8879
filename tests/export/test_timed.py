import html
import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid as praat

from hierdecode import Audio, Decoder
from hierdecode.alignment.results import AlignedPhone, AlignedWord, Alignment, Doubt
from hierdecode.export.subtitles import cues, shown_lines
from hierdecode.export.textgrid import Interval
from hierdecode.export.timed import render_alignment, render_result

SPEECH = Path(__file__).parents[2] / "examples/data/speech.wav"
AWKWARD = ["<script>", '"];', '"quoted"', "a-->b", "{\\an8}", "&amp;", "café"]


def aligned(texts, doubts=()):
    """Each word takes the first 0.3 s of its half second, after a second of silence."""
    spans = [(1 + number / 2, 1.3 + number / 2) for number in range(len(texts))]
    words = tuple(
        AlignedWord(text, *span, (text,), (AlignedPhone("AH", *span, 0.75, ()),), text == "café", None)
        for text, span in zip(texts, spans, strict=True)
    )
    return Alignment(words, doubts, 2 + len(texts) / 2)


def opened(text, tmp_path, gaps=False):
    (tmp_path / "grid.TextGrid").write_text(text, encoding="utf-8")
    return praat.openTextgrid(str(tmp_path / "grid.TextGrid"), includeEmptyIntervals=gaps, reportingMode="error")


def test_praatio_reads_back_every_tier(tmp_path):
    alignment = aligned(AWKWARD, (Doubt(0.2, 0.8, "extra speech", "AH M"), Doubt(1.3, 1.3, "not spoken", 'a "b"')))
    text = render_alignment("textgrid", "name", alignment)
    grid = opened(text, tmp_path)
    assert grid.tierNames == ("words", "phones", "goodness", "doubts", "notes")
    assert list(map(tuple, grid.getTier("words").entries)) == [(w.start, w.end, w.text) for w in alignment.words]
    assert {entry.label for entry in grid.getTier("goodness").entries} == {"0.75"}
    assert list(map(tuple, grid.getTier("doubts").entries)) == [(0.2, 0.8, "extra speech")]
    assert [point.time for point in grid.getTier("notes").entries] == [1.3, 4.15]
    assert 'mark = "not spoken: a ""b""" ' in text
    tiled = opened(text, tmp_path, gaps=True).getTier("phones").entries
    assert (tiled[0].start, tiled[-1].end) == (0, alignment.duration)
    assert all(one.end == other.start for one, other in pairwise(tiled))


def test_a_decoding_result_in_every_format(tmp_path):
    result = Decoder().decode(SPEECH, lattice=True)
    grid = opened(render_result("textgrid", "x", result), tmp_path)
    assert [entry.label for entry in grid.getTier("words").entries] == result.text.split()
    assert grid.maxTimestamp > result.words[-1].end
    rows = [line.split() for line in render_result("ctm", "my talk", result).splitlines()]
    assert [(row[0], row[1], row[4]) for row in rows] == [("my_talk", "1", word.text) for word in result.words]
    assert [float(row[2]) + float(row[3]) for row in rows] == pytest.approx([word.end for word in result.words])
    confidences = [word.confidence for word in result.lattice.confidences()]
    assert [float(row[5]) for row in rows] == pytest.approx(confidences, abs=1e-3)
    assert render_result("srt", "x", result).split()[4:] == result.text.split()


def test_no_sound_gives_empty_but_valid_files(tmp_path):
    result = Decoder().decode(Audio([], 16_000), lattice=True)
    assert [render_result(kind, "x", result) for kind in ("ctm", "srt", "vtt")] == ["", "", "WEBVTT\n\n"]
    assert not opened(render_result("textgrid", "x", result), tmp_path).getTier("words").entries


def test_subtitles_break_at_sentences_but_not_at_titles():
    alignment = aligned(["Ask", "Dr.", "J.", "Smith.", "“Why?”", "Go"])
    assert render_alignment("srt", "x", alignment) == (
        "1\n00:00:01,000 --> 00:00:02,800\nAsk Dr. J. Smith.\n\n"
        "2\n00:00:03,000 --> 00:00:03,500\n“Why?”\n\n"
        "3\n00:00:03,500 --> 00:00:03,800\nGo\n\n"
    )
    assert "\n01:01:39.000 --> 01:01:39.300\n" in render_alignment("vtt", "x", aligned(["Go."] * 7397))


def test_markup_stays_text_in_subtitles():
    said = render_alignment("vtt", "x", aligned(AWKWARD)).split("\n", 3)[3]
    assert not re.search("<|-->", said)
    assert html.unescape(said).split() == AWKWARD
    said = render_alignment("srt", "x", aligned(AWKWARD)).split("\n", 2)[2]
    assert not re.search(r"<\w|-->|\{\\|&\w+;", said)
    assert said.replace("\u2060", "").split() == AWKWARD


def test_an_unspoken_sentence_has_no_cue_but_an_unspoken_word_stays():
    rows = [(0, 1, "Yes."), (1, 1, "Never"), (1, 1, "said."), (1, 1, "Oh,"), (9, 10, "no.")]
    words = [AlignedWord(text, a, b, (text,), (), False, "not spoken" if a == b else None) for a, b, text in rows]
    assert cues(*shown_lines(Alignment(tuple(words), (), 10))) == [(0, 1, "Yes."), (9, 10, "Oh, no.")]


@given(
    st.lists(
        st.tuples(st.floats(0, 2), st.floats(0.05, 1), st.from_regex(r"[a-z]{1,15}[,.]?", fullmatch=True)), max_size=80
    )
)
def test_cues_keep_every_word_and_their_limits(timings):
    words, time = [], 0.0
    for pause, length, text in timings:
        words.append(Interval(time + pause, time + pause + length, text))
        time = words[-1].end
    found = cues(words)
    assert [text for cue in found for text in cue.text.split()] == [word.text for word in words]
    assert all(one.end <= other.start for one, other in pairwise(found))
    assert all(0 < cue.end - cue.start <= 7 and cue.text.count("\n") <= 1 for cue in found)
    assert all(len(line) <= 42 for cue in found for line in cue.text.splitlines())
