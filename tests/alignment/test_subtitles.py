"""Subtitles as transcripts, and a plain transcript's lines as cues."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import srt

from hierdecode import Audio, Decoder, HierdecodeError
from hierdecode.export.timed import render_alignment

SPEECH = Path(__file__).parents[2] / "examples/data/speech.wav"
STAMP = r"\d\d:\d\d:\d\d[.,]\d{3}"
SRT = """7
00:10:05,000 --> 00:10:07,000 X1:10 X2:20 Y1:1 Y2:2
{\\an8}<i>She bought</i> 3 <font color="#ff0000">apples</font>
- at the market,

8
00:10:07,000 --> 00:10:09,000
ANN: and walked home along the river.

9
00:10:12,000 --> 00:10:14,500
[door slams]

"""
VTT = """WEBVTT a title
Kind: captions

STYLE
::cue { color: red }

NOTE about the first

opening
00:00:05.000 --> 00:00:07.000 line:0 align:start
<v Ann Lee>She bought <00:00:06.000><c.loud>3 apples</c> at the market,

00:00:07.000 --> 00:00:09.000
&amp; walked <b>home</b> along the river.
"""


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


def times(text):
    return [srt.srt_timestamp_to_timedelta(stamp).total_seconds() for stamp in re.findall(STAMP, text)]


def cue_texts(alignment):
    return [" ".join(cue.content.split()) for cue in srt.parse(render_alignment("srt", "x", alignment))]


def test_srt_changes_only_in_its_times(decoder):
    alignment = decoder.align(SPEECH, SRT)
    retimed = render_alignment("srt", "x", alignment)
    assert not alignment.doubts
    assert re.sub(STAMP, "", retimed) == re.sub(STAMP, "", SRT)
    assert times(retimed) == pytest.approx([0.23, 2.35, 2.48, 4.08, 7.48, 9.98], abs=0.05)


def test_webvtt_changes_only_in_its_times(decoder):
    alignment = decoder.align(SPEECH, VTT)
    retimed = render_alignment("vtt", "x", alignment)
    assert not alignment.doubts
    assert re.sub(STAMP, "", retimed) == re.sub(STAMP, "", VTT)
    assert times(retimed) == pytest.approx([0.23, 2.35, 1.29, 2.48, 4.08], abs=0.05)


def test_the_other_format_keeps_the_tags_that_it_has_too(decoder):
    assert cue_texts(decoder.align(SPEECH, VTT)) == [
        "She bought 3 apples at the market,",
        "& walked <b>home</b> along the river.",
    ]
    assert "\n<i>She bought</i> 3 apples\n- at the" in render_alignment("vtt", "x", decoder.align(SPEECH, SRT))


def test_a_cue_that_was_not_spoken_is_kept_in_order(decoder):
    texts = [
        "♪",
        "She bought 3 apples at the market,",
        "Nobody ever said these words.",
        "and walked home along the river.",
    ]
    late = "".join(f"{n}\n00:00:{3 * n:02},000 --> 00:00:{3 * n + 2:02},000\n{t}\n\n" for n, t in enumerate(texts, 1))
    cues = list(srt.parse(render_alignment("srt", "x", decoder.align(SPEECH, late))))
    assert [cue.content for cue in cues] == texts
    assert [cue.start for cue in cues] == sorted(cue.start for cue in cues)
    assert all(0 <= cue.start.total_seconds() < cue.end.total_seconds() for cue in cues)


@pytest.mark.parametrize("broken", [SRT.replace("00:10:09,000", "soon"), VTT.replace("00:00:09.000", "soon")])
def test_a_broken_cue_is_not_dropped(decoder, broken):
    with pytest.raises(HierdecodeError, match=r"line 6 is not part of|only 1 of its 2 cues"):
        decoder.align(SPEECH, broken)


def test_the_command_retimes_in_the_transcripts_own_format(run, tmp_path):
    shutil.copy(SPEECH, tmp_path / "film.wav")
    (tmp_path / "film.vtt").write_text(VTT, encoding="utf-16", newline="\r\n")
    assert re.sub(STAMP, "", run("align", "film.wav", "film.vtt").stdout) == re.sub(STAMP, "", VTT)
    assert "would replace its own input" in run("align", "film.wav", "-o", "film.vtt", ok=False).stderr


def test_a_line_starts_a_cue_and_labels_and_sounds_are_shown(decoder):
    lines = [
        "A: She bought",
        "3 apples at the market. [door slams]",
        "SECOND:",
        "And walked home along the river.",
        "[end]",
    ]
    alignment = decoder.align(SPEECH, "\n".join(lines))
    assert not alignment.doubts
    assert cue_texts(alignment) == [*lines[:2], " ".join(lines[2:])]


def test_a_sound_on_its_own_line_is_shown_in_the_pause(decoder):
    samples, rate = soundfile.read(SPEECH)
    paused = Audio(np.insert(samples, round(2.42 * rate), np.zeros(2 * rate)), rate)
    lines = ["She bought 3 apples at the market,", "[long pause]", "and walked home along the river."]
    assert cue_texts(decoder.align(paused, "\n".join(lines))) == lines
