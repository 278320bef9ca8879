"""How the command behaves as a process: help, signals, pipes, full disks and little memory."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import click
import pytest
from every_command import all_commands

from hierdecode.evidence.audio.sound import read_audio
from hierdecode.phones.notation import MAX_CHARACTERS

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")
LINE = "AY W UH D L AY K AH K AH P AH V K AA V IY P L IY S"
BATCH = "".join(f"u{number}\t{LINE[: 20 + number % 30].rpartition(' ')[0]}\n" for number in range(1500))


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def heed_ctrl_c():
    """A test run in the background passes on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize(("words", "command"), all_commands().items(), ids=list(all_commands()))
def test_help_has_an_example_and_explains_each_option(words, command):
    assert re.search(f"Example:.*{words}", command.epilog, re.DOTALL)
    assert all(parameter.help for parameter in command.params if isinstance(parameter, click.Option))


def test_version_info_and_completion(run):
    assert re.fullmatch(r"hierdecode \d+\.\d+\.\d+\n", run("--version").stdout)
    assert "bigram: order 2" in run("info", "--lm", "bigram").stdout
    asking = {"_HIERDECODE_COMPLETE": "bash_complete", "COMP_WORDS": "hierdecode dec", "COMP_CWORD": "1"}
    assert run(env=os.environ | asking).stdout == "plain,decode\n"


def test_decoding_phonemes_imports_nothing_heavy(program):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", program, "decode", "-"], input=b"AH", capture_output=True
    )
    imported = set(re.findall(r"\| +(\w+)", done.stderr.decode()))
    assert "numpy" in imported
    assert imported.isdisjoint({"scipy", "hmmlearn", "pronouncing", "soundfile", "torch", "rapidfuzz", "graphviz"})


def test_a_killed_run_keeps_the_old_file_and_resumes(run, program, tmp_path):
    (tmp_path / "in.txt").write_text("bad\tK QQ\n" + BATCH)
    output, partial = tmp_path / "out.txt", tmp_path / "out.txt.partial"
    output.write_text("old")
    arguments = ["decode", "in.txt", "-o", "out.txt"]
    with subprocess.Popen([program, *arguments], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: partial.exists() and partial.stat().st_size > 500)
        process.kill()
    assert output.read_text() == "old"
    partial.write_text(partial.read_text().replace("u0\t", "U0\t") + "a torn li")  # the mark shows what is reused
    assert "other inputs or options" in run(*arguments, "--resume", "--lm", "bigram", ok=False).stderr
    assert "QQ" in run(*arguments, "--resume", "--jobs", 2, ok=False).stderr
    assert output.read_text() == "U" + run("decode", "-", stdin=BATCH).stdout[1:]
    assert not partial.exists()


@pytest.mark.parametrize("arguments", [["decode", "in.txt", "-o", "out.hdm"], ["convert", "bigram", "out.hdm"]])
def test_a_full_disk_keeps_the_old_file(run, tmp_path, arguments):
    (tmp_path / "in.txt").write_text(BATCH)
    old = (
        b"old"
        if arguments[0] == "decode"
        else (Path(__file__).parents[1] / "stored/language-model-v1.hdm").read_bytes()
    )
    (tmp_path / "out.hdm").write_bytes(old)
    done = run(*arguments, ok=False, preexec_fn=limited(resource.RLIMIT_FSIZE, 2000))
    assert re.fullmatch(r"Error: out.hdm: cannot be written .*\n", done.stderr)
    assert (tmp_path / "out.hdm").read_bytes() == old


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_stops_a_search_that_would_take_hours(program, tmp_path, jobs):
    (tmp_path / "in.txt").write_text("K QQ\n" + f"{LINE} " * 5000)
    command = [program, "decode", "in.txt", "--beam", "40", "--jobs", jobs]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        assert "QQ" in process.stderr.readline()  # the long line is next
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        try:
            assert "Aborted" in process.communicate(timeout=20)[1]
        finally:
            process.kill()
    assert process.returncode == 130


@pytest.mark.parametrize("arguments", [["rescore", "-", "-o", "out.txt"], ["decode", "-", "-o", "out.txt"]])
def test_sigterm_leaves_no_temporary_file(program, tmp_path, arguments):
    (tmp_path / "out.txt").write_text("old")
    with subprocess.Popen([program, *arguments], cwd=tmp_path, stdin=subprocess.PIPE) as process:
        wait_until(lambda: len(list(tmp_path.iterdir())) > 1)
        process.terminate()
        assert process.wait(60) == 143
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_ctrl_c_keeps_what_the_microphone_heard(program):
    speech = read_audio(Path(__file__).parents[2] / "examples" / "data" / "speech.wav")
    said = (speech.samples * 32767).astype("<i2").tobytes()
    command = [program, "decode", "-", "--raw", str(speech.rate)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c) as process:
        process.stdin.write(said + bytes(4 * speech.rate) + said + said)  # returns once most of it has been read
        process.send_signal(signal.SIGINT)
        lines = process.stdout.read().splitlines()
    assert (process.returncode, lines[0].split()[-1], lines[1].split()[0]) == (0, b"river", b"she")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_pipe_is_answered_line_by_line_and_closes_quietly(program, jobs):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([program, "decode", "-", "--jobs", jobs], **pipes, text=True) as process:
        print("TH AE NG K Y UW", file=process.stdin, flush=True)
        assert process.stdout.readline() == "thank you\n"
        process.stdout.close()
        print(LINE, file=process.stdin, flush=True)
        assert process.stderr.read() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("repeats", "options", "message"),
    [
        (MAX_CHARACTERS // 2, [], "one utterance"),
        (20 * MAX_CHARACTERS, [], "one line"),
        (150_000, ["--nbest", 2], "lattice"),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(run, tmp_path, repeats, options, message):
    (tmp_path / "in.txt").write_text("AH " * repeats)
    assert (
        message in run("decode", "in.txt", *options, ok=False, preexec_fn=limited(resource.RLIMIT_AS, 800 << 20)).stderr
    )


def test_a_missing_extra_says_how_to_install_it(run, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ModuleNotFoundError(name='distributed')")
    hidden = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "[dask]" in run("decode", "-", "--scheduler", "127.0.0.1:1", stdin=LINE, ok=False, env=hidden).stderr


def test_a_signal_that_is_swallowed_still_stops_the_command():
    code = """
import os, signal, time
from hierdecode.cli.signals import Stopped, heed_signals
heed_signals()
try:
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(1)
except BaseException:
    pass
try:
    time.sleep(20)
except Stopped as stopped:
    os._exit(stopped.status)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 143
