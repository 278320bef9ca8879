"""Corpora as the Montreal Forced Aligner lays them out, and batches in the library."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from praatio import textgrid as praat

from hierdecode import Decoder, HierdecodeError
from hierdecode.alignment.transcript import Transcript
from hierdecode.evidence.audio.scorer import GaussianScorer
from hierdecode.export.timed import render_alignment
from hierdecode.training.acoustic.corpus import find_utterances

SPEECH = Path(__file__).parents[2] / "examples/data/speech.wav"
SAID = SPEECH.with_suffix(".txt").read_text().strip()
FIRST, SECOND = "She bought 3 apples at the market,", "and walked home along the river."


def write_dialogue(folder, form="long_textgrid"):
    """The example twice over, 5 s apart. Ann says the first half of each, and Bo the second."""
    samples, rate = soundfile.read(SPEECH)
    folder.mkdir(exist_ok=True)
    soundfile.write(folder / "talk.wav", np.tile(np.pad(samples, (0, 5 * rate - len(samples))), 2), rate)
    grid = praat.Textgrid()
    grid.addTier(praat.IntervalTier("Ann", [(0, 2.45, FIRST), (5, 7.45, f"<NOISE> {FIRST}")], 0, 10))
    grid.addTier(praat.IntervalTier("Bo", [(2.38, 4.5, SECOND), (7.38, 9.5, SECOND)], 0, 10))
    grid.addTier(praat.IntervalTier("notes", [(1, 2, "check this")], 0, 10))
    grid.save(str(folder / "talk.TextGrid"), form, includeBlankSpaces=True)
    return folder / "talk.wav", folder / "talk.TextGrid"


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_each_tier_is_a_speaker(tmp_path, form):
    decoder = Decoder()
    alignment = decoder.align(*write_dialogue(tmp_path, form))
    starts = [word.start + shift for shift in (0, 5) for word in decoder.align(SPEECH, SAID).words]
    assert [word.start for word in alignment.words if word.spoken] == pytest.approx(starts, abs=0.05)
    assert alignment.speakers == ("Ann", "Bo")
    assert not alignment.doubts
    (written := tmp_path / "out.TextGrid").write_text(render_alignment("textgrid", "talk", alignment))
    grid = praat.openTextgrid(str(written), includeEmptyIntervals=False)
    assert [entry.label for entry in grid.getTier("Bo - words").entries] == SECOND.split() * 2
    assert [entry.label for entry in grid.getTier("Ann - phones").entries][:2] == ["SH", "IY1"]
    again = Transcript.of(written).turns
    assert [(turn.speaker, turn.lines) for turn in again] == [
        ("Ann", (f"{FIRST} {FIRST}",)),
        ("Bo", (f"{SECOND} {SECOND}",)),
    ]


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_that_is_cut_short_is_refused(tmp_path, form):
    text = write_dialogue(tmp_path, form)[1].read_text()
    assert Transcript.of(text.rstrip()).turns == Transcript.of(text.replace("\n", "\r\n")).turns
    for end in (text.index(FIRST) + 5, text.index("\n", text.index(SECOND)) + 1, text.index("\n", text.index("check"))):
        with pytest.raises(HierdecodeError, match="cut short"):
            Transcript.of(text[:end])


def test_other_tools_textgrids_are_read(shared):
    folder = shared / "formats/textgrid"
    assert all(Transcript.of(file).turns for file in folder.rglob("*.TextGrid"))
    turns = Transcript.of(folder / "mfa/michaelandsickmichael.TextGrid").turns
    assert sorted(turn.speaker for turn in turns) == ["michael"] * 3 + ["sickmichael"] * 4


def test_training_takes_each_interval_as_an_utterance(tmp_path):
    write_dialogue(tmp_path)
    assert [(each.start, each.text) for each in find_utterances([tmp_path])][:2] == [(0, FIRST), (2.38, SECOND)]


def test_speaker_folders_are_kept_and_transcripts_are_never_replaced(run, tmp_path):
    (tmp_path / "c/zoë").mkdir(parents=True)
    shutil.copy(SPEECH, tmp_path / "c/zoë/talk.wav")
    (tmp_path / "c/zoë/talk.lab").write_text(SAID)
    before = write_dialogue(tmp_path / "c/both")[1].read_text()
    run("align", "c", "--format", "textgrid", "-o", "out")
    written = sorted(file.relative_to(tmp_path).as_posix() for file in tmp_path.glob("out/*/*"))
    assert written == ["out/both/talk.TextGrid", "out/zoë/talk.TextGrid"]
    assert "would replace its own input" in run("align", "c", "--format", "textgrid", "-o", "c", ok=False).stderr
    assert (tmp_path / "c/both/talk.TextGrid").read_text() == before


def test_each_speaker_is_adapted_to_once(tmp_path, monkeypatch):
    for name in ("ann/1", "ann/2", "bo/3", "x"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(SPEECH, tmp_path / f"{name}.wav")
        (tmp_path / f"{name}.lab").write_text(SAID)
    write_dialogue(tmp_path / "dialogue")
    sizes, adapt = [], GaussianScorer.adapt
    monkeypatch.setattr(GaussianScorer, "adapt", lambda *given: sizes.append(len(given[1])) or adapt(*given))
    assert [alignment.id for alignment in Decoder().align_many(tmp_path)] == ["1", "2", "3", "talk", "x"]
    assert sizes == pytest.approx([878, 439, 490, 424, 439], abs=3)


def test_a_batch_of_values_hands_back_its_errors():
    decoder, heard = Decoder(), {"a": "HH AH L OW", "b": "N OW", "c": "Y EH S"}
    a, b, c = decoder.align_many(heard, {"c": "Yes!", "a": "Hello."}, errors="return", jobs=2)
    assert [(a.id, a.text), (c.id, c.text)] == [("a", "Hello."), ("c", "Yes!")]
    assert "no line for 'b'" in str(b)
    assert [each.text for each in decoder.align_many(list(heard.values()), ["hello", "no", "yes"])] == [
        "hello",
        "no",
        "yes",
    ]
    with pytest.raises(HierdecodeError, match="no line for '2'"):
        decoder.align_many(list(heard.values()), ["hello"])
