"""No command writes over what it reads. The commands and their paths are found by introspection."""

import os
import re
import subprocess
from itertools import combinations, product
from pathlib import Path

import click
import pytest
from every_command import all_commands

from hierdecode import HierdecodeError
from hierdecode.cli.main import commands
from hierdecode.cli.paths import Read, Written

COMMANDS = {words: command for words, command in all_commands().items() if not isinstance(command, click.Group)}
HELLO = "HH AH L OW\n"
OWN_INPUT = "would replace its own input"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parameters(command, kind):
    return [parameter for parameter in command.params if isinstance(parameter.type, kind)]


def refusal(*arguments):
    with pytest.raises(HierdecodeError) as caught:
        commands.main([*map(str, arguments)], standalone_mode=False)
    return str(caught.value)


def line_with(words, values):
    """The command line that gives these parameters these values, and whatever else it needs."""
    line = words.split()[1:]
    for parameter in COMMANDS[words].params:
        if parameter in values or parameter.required:
            if parameter not in values and isinstance(parameter.type, Read):
                Path(f"{parameter.name}.wav").touch()
            line += [*parameter.opts[:1] * isinstance(parameter, click.Option)]
            line.append(values.get(parameter, f"{parameter.name}.wav"))
    return line


@pytest.mark.parametrize("words", COMMANDS)
def test_every_path_says_whether_it_is_read_or_written(words):
    for parameter in COMMANDS[words].params:
        assert not isinstance(parameter.type, click.Path | click.File), parameter.name
        if re.search("FILE|DIR|INPUT|MODEL|FOLDER", parameter.metavar or ""):
            assert isinstance(parameter.type, Read | Written), parameter.name
        if parameter.name in ("output", "target", "report"):
            assert isinstance(parameter.type, Written), parameter.name
        if re.match("(Also )?(write|keep|save) ", getattr(parameter, "help", None) or "", re.IGNORECASE):
            assert not isinstance(parameter.type, Read), parameter.name


@pytest.mark.parametrize("words", COMMANDS)
def test_no_output_replaces_any_input(words):
    Path("kept.txt").write_text(HELLO)
    Path("hard.txt").hardlink_to("kept.txt")
    Path("soft.txt").symlink_to("kept.txt")
    names = ("kept.txt", Path("kept.txt").resolve(), "hard.txt", "soft.txt")
    for read, written, name in product(parameters(COMMANDS[words], Read), parameters(COMMANDS[words], Written), names):
        if read.metavar != "WORD...":  # which reads only standard input
            assert OWN_INPUT in refusal(*line_with(words, {read: "kept.txt", written: name})), (read, written)
    assert Path("kept.txt").read_text() == HELLO


@pytest.mark.parametrize("words", COMMANDS)
def test_no_output_replaces_another(words):
    for first, second in combinations(parameters(COMMANDS[words], Written), 2):
        if not first.type.suffixes and not second.type.suffixes:
            assert "two outputs" in refusal(*line_with(words, {first: "new.html", second: "./new.html"}))
    assert not Path("new.html").exists()


@pytest.mark.parametrize("words", COMMANDS)
def test_a_missing_input_leaves_an_earlier_output(words):
    Path("old.hdm").write_text("old")
    for read, written in product(parameters(COMMANDS[words], Read), parameters(COMMANDS[words], Written)):
        if read.type.value_type is Path:
            assert "absent.txt" in refusal(*line_with(words, {read: "absent.txt", written: "old.hdm"}))
    assert Path("old.hdm").read_text() == "old"


@pytest.mark.parametrize(
    "line",
    [
        "decode p.txt --lm trigram --lm m.hdm:0.2 -o m.hdm",
        "decode p.txt --rescore hf:gpt -o gpt/config.json",
        "decode p.txt --grammar main.gram -o imported.gram",
        "decode talks -o talks/deep/a.wav",
        "decode out.txt.partial -o out.txt",
        "align talks/deep/a.wav -o talks/deep/a.txt",
        "align p.txt talks --report talks/deep/a.txt",
        "rescore lat --lattices lat",
        "rescore lat/a.slf --lattices lat",
        "rescore lat -o lat/a.slf",
        "convert lat lat",
        "tune lat --reference p.txt -o lat/a.slf",
        "train lm p.txt:0.3 -o p.txt",
        "train acoustic talks --variant-counts talks/deep/a.txt",
    ],
)
def test_files_that_are_read_without_being_named(line):
    names = "p.txt m.hdm gpt/config.json main.gram imported.gram talks/deep/a.wav talks/deep/a.txt lat/a.slf"
    for path in map(Path, [*names.split(), "out.txt.partial"]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HELLO)
    assert OWN_INPUT in refusal(*line.split())


def test_an_output_among_the_lattices():
    assert "two outputs" in refusal("decode", "p.txt", "--lattices", "lat", "-o", "lat/1.slf")


def test_redirected_streams_are_files_too(program):
    Path("p.txt").write_text(HELLO)
    for arguments, stream, mode in ((["-", "-o", "p.txt"], "stdin", "r"), (["p.txt"], "stdout", "a")):
        with Path("p.txt").open(mode) as file:
            done = subprocess.run([program, "decode", *arguments], stderr=subprocess.PIPE, text=True, **{stream: file})
        assert OWN_INPUT in done.stderr
    assert Path("p.txt").read_text() == HELLO


def test_what_loses_nothing_is_allowed(run):
    Path("p.txt").write_text(HELLO)
    Path("out.txt").write_text("old")
    run("decode", "p.txt", "--boost", "hello", "--lattices", ".", "-o", "out.txt", "--report", os.devnull)
    assert Path("out.txt").read_text() == "hello\n"
