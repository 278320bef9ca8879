import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SPEECH, TRANSCRIPT = EXAMPLES / "data/speech.wav", EXAMPLES / "data/speech.txt"
SAID = TRANSCRIPT.read_text().strip()


def texts(done):
    return {record["id"]: record["text"] for record in map(json.loads, done.stdout.splitlines())}


def test_a_folder_of_pairs_delivers_the_good_ones(run, tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    for name in ("a", "b", "lonely"):
        shutil.copy(SPEECH, folder / f"{name}.wav")
    (folder / "a.txt").write_text(SAID.replace(" and", "\r\nand"), encoding="utf-16")
    (folder / "b.LAB").write_text(SAID.upper())
    (folder / "broken.wav").write_text("no sound")
    (folder / "broken.txt").write_text(SAID)
    done = run("align", folder, "--format", "json", "--jobs", 2, ok=False)
    assert texts(done) == {"a": SAID, "b": SAID.upper()}
    broken, lonely = done.stderr.splitlines()
    assert "broken.wav: not audio" in broken
    assert "found no lonely.txt or lonely.lab" in lonely
    run("align", folder, "--format", "textgrid", "-o", "grids", ok=False)
    assert sorted(file.name for file in (tmp_path / "grids").iterdir()) == ["a.TextGrid", "b.TextGrid"]


def test_formats_without_flags_mention_them(run):
    done = run("align", SPEECH, "-", "--format", "ctm", stdin=SAID.replace("market,", "markitt, surprisingly enough,"))
    assert [line.split()[4] for line in done.stdout.splitlines()] == SAID.replace("market", "markitt").split()
    assert "guessed: markitt" in done.stderr
    assert "Mismatches with the transcript: 1" in done.stderr


def test_many_utterances_take_their_transcripts_by_id(run, tmp_path):
    (tmp_path / "heard.txt").write_text("u1\tHH AH L OW\nu2\tG UH D B AY\nu3\tN OW\n")
    (tmp_path / "said.txt").write_text("u2 Good-bye!\nu1 Hello.\n")
    done = run("align", "heard.txt", "said.txt", "--format", "json", ok=False)
    assert texts(done) == {"u1": "Hello.", "u2": "Good-bye!"}
    assert "line 3: said.txt has no line for 'u3'" in done.stderr


def test_letter_posteriors_and_a_line_that_starts_with_their_id(run, tmp_path):
    labels = ["<pad>", "|", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    (tmp_path / "labels").write_text("\n".join(labels))
    np.save(tmp_path / "take2.npy", 20 * np.eye(len(labels))[[labels.index(label) for label in "TWO|CATS"]])
    (tmp_path / "said.txt").write_text("take1 one dog\ntake2 2 cats\n")
    done = run("align", "take2.npy", "said.txt", "--labels", "labels", "--frame-seconds", 0.1)
    assert done.stdout.lower() == "0.00\t0.30\t1.00\t2\tt w o\n0.40\t0.80\t1.00\tcats\tc a t s\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["align", TRANSCRIPT, SPEECH], "name the recording first"),
        (["align", "absent.wav"], "absent.wav: no such file"),
        (["align", SPEECH, "absent.txt"], "absent.txt: no such file"),
        (["align", "-", TRANSCRIPT, "--format", "srt"], "no times in seconds"),
        (["decode", "-", "--format", "ctm"], "no times in seconds"),
    ],
)
def test_mistakes_get_one_line(run, arguments, message):
    (line,) = run(*arguments, stdin="HH AH L OW\n", ok=False).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize(
    "arguments", [["b.wav", "b.txt", "-o", "b.txt"], [".", "-o", "b.txt"], ["b.wav", "--report", "b.txt"]]
)
def test_a_transcript_is_never_overwritten(run, tmp_path, arguments):
    for name in "ab":
        shutil.copy(SPEECH, tmp_path / f"{name}.wav")
        shutil.copy(TRANSCRIPT, tmp_path / f"{name}.txt")
    assert re.search("its own input|not an earlier output", run("align", *arguments, ok=False).stderr)
    assert (tmp_path / "b.txt").read_text().strip() == SAID


def test_the_example(tmp_path):
    script = EXAMPLES / "subtitle_a_recording.py"
    printed = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "not spoken: enormous" in printed
    assert "extra speech" in printed
    assert (tmp_path / "speech.srt").read_text().split()[4:] == SAID.split()
