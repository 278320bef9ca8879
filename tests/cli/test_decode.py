import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from hierdecode import Lattice
from hierdecode.evidence.audio.sound import read_audio

SPEECH = Path(__file__).parents[2] / "examples" / "data" / "speech.wav"
HELLO, THANKS = "HH AH L OW W ER L D", "TH AE NG K Y UW"


def test_ids_are_printed_where_there_are_ids(run):
    assert run("decode", "-", stdin=f"{HELLO}\n{THANKS}\n").stdout == "hello world\nthank you\n"
    done = run("decode", "-", stdin=f"b\t{HELLO}\na\t{THANKS}\n")
    assert (done.stdout, done.stderr) == ("b\thello world\na\tthank you\n", "")


def test_bad_lines_and_files_are_named_and_the_rest_is_delivered(run, tmp_path):
    (tmp_path / "in.txt").write_text(f"a\t{HELLO}\nb\tK QQ T\nc\tthis is plain english\nd\t{THANKS}\n")
    (tmp_path / "empty.txt").touch()
    done = run("decode", "in.txt", "missing.txt", "empty.txt", "-o", "out.txt", ok=False)
    assert (tmp_path / "out.txt").read_text() == "a\thello world\nd\tthank you\n"
    symbol, english, missing, empty = done.stderr.splitlines()
    assert all(part in symbol for part in ("in.txt", "line 2", "QQ"))
    assert all(part in english for part in ("line 3", "English"))
    assert "missing.txt: no such file" in missing
    assert "empty.txt" in empty
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty.txt", "in.txt", "out.txt"]


def test_a_run_with_only_errors_leaves_the_old_output(run, tmp_path):
    (tmp_path / "out.txt").write_text("old")
    run("decode", "missing.txt", "-o", "out.txt", ok=False)
    assert (tmp_path / "out.txt").read_text() == "old"


def test_an_input_is_never_overwritten(run, tmp_path):
    (tmp_path / "in.txt").write_text(HELLO)
    for option in ("-o", "--report"):
        run("decode", "in.txt", option, "in.txt", ok=False)
    assert (tmp_path / "in.txt").read_text() == HELLO


def test_a_lattice_is_sent_on_to_rescore(run):
    done = run("decode", SPEECH.with_name("parking.slf"), ok=False)
    assert (done.stdout, done.stderr.count("\n"), "hierdecode rescore" in done.stderr) == ("", 1, True)


def test_json_has_confidence_alternatives_and_nbest(run):
    record = json.loads(run("decode", "-", "--format", "json", "--nbest", 3, stdin="u\tDH EH R K AA R").stdout)
    assert (record["id"], record["text"], len(record["nbest"])) == ("u", "their car", 3)
    first = record["words"][0]
    assert (first["phones"], first["guessed"]) == ("DH EH R", False)
    assert 0.5 < first["confidence"] < 1
    assert "there" in [alternative["text"] for alternative in first["alternatives"]]


def test_nbest_tables_and_lattices_go_on_to_rescore(run, tmp_path):
    lines = f"../a\t{HELLO}\nb\t{THANKS}\n"
    run("decode", "-", "--lm", "bigram", "--nbest", 2, "--lattices", "kept", "-o", "table.tsv", stdin=lines)
    assert [lattice.id for lattice in Lattice.read_all(tmp_path / "kept")] == ["../a", "b"]
    second_pass = run("decode", "-", "--lm", "bigram", "--rescore", "trigram", stdin=lines).stdout
    assert run("rescore", "kept").stdout == run("rescore", "table.tsv").stdout == second_pass


def test_options_reach_the_search(run, tmp_path):
    night = "DH AH | N AY T"
    (tmp_path / "boost.txt").write_text("knight:10\n")
    (tmp_path / "weights.json").write_text('{"word_penalty": 500}')
    (tmp_path / "phrases.txt").write_text("The knight\nGoodbye\n")
    for options in (["--boost", "knight:10"], ["--boost", "boost.txt"], ["--grammar", "phrases.txt"]):
        assert run("decode", "-", *options, stdin=night).stdout == "the knight\n"
    assert run("decode", "-", "--grammar", "phrases.txt", stdin=HELLO).stdout == "<no match>\n"
    assert run("decode", "-", "--config", "weights.json", stdin=night).stdout == "\n"
    done = run("decode", "-", "--config", "weights.json", "--word-penalty", 0, "--stats", stdin=night)
    assert done.stdout == "the night\n"
    assert "6 steps" in done.stderr


def test_a_folder_of_audio(run, tmp_path):
    (tmp_path / "talks" / "more").mkdir(parents=True)
    for name in ("a.wav", "more/z.WAV", "._a.wav"):
        shutil.copy(SPEECH, tmp_path / "talks" / name)
    (tmp_path / "talks" / "broken.wav").write_text("not audio")
    (tmp_path / "talks" / "notes.txt").write_text("not input")
    words = run("decode", SPEECH).stdout
    done = run("decode", "talks", "--jobs", 2, ok=False)
    assert done.stdout == f"a\t{words}z\t{words}"
    assert done.stderr.count("\n") == 1
    assert "broken.wav" in done.stderr
    assert "-o" in run("decode", "talks", "--format", "srt", ok=False).stderr
    run("decode", "talks", "--format", "srt", "-o", "subtitles", ok=False)
    assert sorted(path.name for path in (tmp_path / "subtitles").iterdir()) == ["a.srt", "z.srt"]


def test_raw_samples_give_a_line_for_each_utterance(run, tmp_path):
    speech = read_audio(SPEECH)
    (np.tile(np.pad(speech.samples, (0, 2 * speech.rate)), 2) * 32767).astype("<i2").tofile(tmp_path / "mic.raw")
    lines = run("decode", "mic.raw", "--raw", speech.rate).stdout.splitlines()
    assert [line.split()[-1] for line in lines] == ["river", "river"]


@pytest.mark.parametrize(
    "options",
    [["--beam", "nan"], ["--lm", "nonesuch"], ["--resume"], ["--raw", 5], ["--format", "ctm"], ["-o", "no/folder"]],
)
def test_bad_options_fail_cleanly(run, options):
    done = run("decode", "-", *options, stdin=f"{HELLO}\n{HELLO}\n", ok=False)
    assert (done.stdout, done.stderr.count("Error")) == ("", 1)


def test_score_as_json_and_as_a_table(run):
    rivals = ["I like tomato juice!", "I like apple juice"]
    ranked = json.loads(run("score", *rivals, "--phonemes", "AY L AY K AE P L JH UW S", "--format", "json").stdout)
    assert [rival["text"] for rival in ranked] == rivals[::-1]
    assert sum(rival["share"] for rival in ranked) == pytest.approx(1)
    header, best, other = run("score", "their car", "there car").stdout.splitlines()
    assert "sounds alike" in header
    assert best.startswith("their car")
    assert "100%" in other
    heard = run("score", "she taught free chapels", SPEECH.with_suffix(".txt").read_text(), "--audio", SPEECH).stdout
    assert heard.splitlines()[1].startswith("She bought")
