"""Subtitles as transcripts, and a plain transcript's lines as cues."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import srt

from hierdecode import Audio, Decoder, HierdecodeError
from hierdecode.alignment.speech_fit import fit_to_speech
from hierdecode.alignment.subtitle_files import Cue, Subtitles, composed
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
ASS = r"""[Script Info]
; a remark
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize
Style: Default,Arial,20

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:07.00,0:00:09.00,Default,Ann,0,0,0,,and walked {a note}home\Nalong the river.
Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,Check this
Dialogue: 0,0:00:05.00,0:00:07.00,Default,,0,0,0,,{\i1}She bought{\i0} 3 apples at the market,
Dialogue: 1,0:00:05.00,0:00:09.00,Default,,0,0,0,,{\p1}m 0 0 l 100 0 100 100{\p0}
"""
YOUTUBE = """WEBVTT
Kind: captions

00:00:05.000 --> 00:00:07.000 align:start position:0%
\x20
she<00:00:05.300><c> bought</c><00:00:05.600><c> three apples at the market</c>

00:00:07.000 --> 00:00:07.010 align:start position:0%
she bought three apples at the market
\x20

00:00:07.010 --> 00:00:09.000 align:start position:0%
she bought three apples at the market
and<00:00:07.300><c> walked home along the river</c>
"""
HALVES = ("She bought 3 apples at the market,", "and walked home along the river.")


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
    with pytest.raises(HierdecodeError, match=r"line (7|13): these are not the times of a cue"):
        decoder.align(SPEECH, broken)


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("ass", ASS),
        ("ssa", ASS.replace("v4.00+", "v4.00").replace("V4+", "V4").replace("Dialogue: ", "Dialogue: Marked=")),
        ("ass", re.sub(r", Name, .*Effect|,(Ann)?,0,0,0,(?=,)", "", ASS)),
    ],
)
def test_substation_files_change_only_in_their_times(decoder, form, text):
    alignment = decoder.align(SPEECH, text)
    retimed = render_alignment(form, "x", alignment)
    assert alignment.text == " ".join(HALVES)
    assert re.sub(r"\d", "0", retimed) == re.sub(r"\d", "0", text)
    seconds = [float(stamp) for stamp in re.findall(r"0:00:([\d.]+)", retimed)]
    assert seconds == pytest.approx([2.48, 4.08, 1, 2, 0.23, 2.35, 0.35, 4.35], abs=0.15)
    assert cue_texts(alignment)[0] == "<i>She bought</i> 3 apples at the market,"


def test_youtubes_scrolling_captions_are_said_once(decoder):
    alignment = decoder.align(SPEECH, YOUTUBE)
    assert alignment.text == "she bought three apples at the market and walked home along the river"
    assert re.sub(STAMP, "", render_alignment("vtt", "x", alignment)) == re.sub(STAMP, "", YOUTUBE)


@pytest.mark.parametrize("form", ["srt", "vtt", "ass", "ssa"])
def test_cues_are_read_as_they_were_written(form):
    cues = (Cue(0, 1.5, "Call\n911"), Cue(2, 3, "42"), Cue(4, 5, "<b>NOTE</b> this, please"), Cue(6, 7, "On line\n7"))
    assert Subtitles.parse(composed(cues, form)).cues == cues


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("TTML", '<?xml version="1.0"?>\n<tt xmlns="http://www.w3.org/ns/ttml"><p begin="1s">She</p></tt>'),
        ("SAMI", "<SAMI><BODY><SYNC Start=10><P>She"),
        ("MicroDVD", "{0}{25}She bought"),
        ("SBV", "0:00:01.000,0:00:02.000\nShe bought"),
        ("LRC", "[ti:Apples]\n[00:01.00]She bought"),
    ],
)
def test_other_subtitles_are_refused_by_name(decoder, name, text):
    with pytest.raises(HierdecodeError, match=f"{name} .*cannot be read"):
        decoder.align(SPEECH, text)


@pytest.fixture(scope="module")
def film():
    """Half a minute of sound, and the true span of each half sentence in it."""
    samples, rate = soundfile.read(SPEECH)
    halves, parts, spans = np.split(samples, [round(2.42 * rate)]), [], []
    for number, pause in enumerate([0.3, 2.5, 0.1, 1.2, 4, 0.6, 0.2, 3, 1.7, 0.1]):
        parts += [np.zeros(round(pause * rate))]
        spans.append(sum(map(len, parts)) / rate + np.array([(0.23, 2.35), (0.06, 1.66)][number % 2]))
        parts += [halves[number % 2]]
    return Audio(np.concatenate(parts), rate), np.array(spans)


def retimed_film(decoder, audio, spans, texts):
    given = composed((Cue(*span, texts[at % 2]) for at, span in enumerate(spans.tolist())), "srt")
    return np.reshape(times(render_alignment("srt", "x", decoder.align(audio, given))), (-1, 2))


@pytest.mark.parametrize(
    "texts",
    [
        (HALVES[0], "Then she left."),
        ("Sie kaufte drei Äpfel auf dem Markt", "und ging am Fluss entlang nach Hause."),
        ("她在市场买了三个苹果", "然后沿着河走回家"),
    ],
)
def test_cues_that_are_not_verbatim_move_by_a_shift_and_a_rate(decoder, film, texts):
    audio, spans = film
    old = spans * 25 / 24 + 17
    new = retimed_film(decoder, audio, old, texts)
    assert new[:, 0] == pytest.approx(spans[:, 0], abs=0.2)
    assert np.diff(new)[1::2] == pytest.approx(np.diff(old)[1::2], abs=0.01)


def test_verbatim_cues_are_placed_whatever_their_old_times(decoder, film):
    audio, spans = film
    assert retimed_film(decoder, audio, np.zeros_like(spans), HALVES) == pytest.approx(spans, abs=0.1)


def test_subtitles_that_fit_nowhere_are_refused(decoder, film):
    with pytest.raises(HierdecodeError, match="neither the words nor the times"):
        retimed_film(decoder, film[0], 3 * np.arange(10)[:, None] + [0, 2], ("苹果", "回家"))


@pytest.mark.parametrize("seed", range(5))
def test_the_fit_to_speech_finds_its_own_cues_and_no_others(seed):
    chance = np.random.default_rng(seed)
    speech, other = chance.exponential([1, 3], (2, 60, 2)).reshape(2, -1).cumsum(1).reshape(2, -1, 2)
    rate, shift = chance.uniform(0.9, 1.1), chance.uniform(-100, 100)
    cues = (speech + chance.normal(0, 0.1, speech.shape) - shift) / rate
    found = fit_to_speech(cues.tolist(), speech.tolist(), speech.max() + 1)
    assert found[0] * cues + found[1] == pytest.approx(rate * cues + shift, abs=0.2)
    assert fit_to_speech(other.tolist(), speech.tolist(), speech.max() + 1) is None


def test_the_command_retimes_in_the_transcripts_own_format(run, tmp_path):
    shutil.copy(SPEECH, tmp_path / "film.wav")
    (tmp_path / "film.vtt").write_text(VTT, encoding="utf-16", newline="\r\n")
    assert re.sub(STAMP, "", run("align", "film.wav", "film.vtt").stdout) == re.sub(STAMP, "", VTT)
    assert "it is left as it was" in run("align", "film.wav", "-o", "film.vtt", ok=False).stderr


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
