"""No command writes over what it reads, or over a file of another kind.

The commands and their paths are found by introspection.
"""

import os
import re
import shutil
import subprocess
import time
from itertools import combinations, product
from pathlib import Path

import click
import numpy as np
import pytest
from every_command import all_commands

from hierdecode import Decoder, HierdecodeError, LanguageModel
from hierdecode.cli.main import commands
from hierdecode.cli.options import Number
from hierdecode.cli.paths import Read, Written
from hierdecode.io.storage import shipped_model

COMMANDS = {words: command for words, command in all_commands().items() if not isinstance(command, click.Group)}
HELLO = "HH AH L OW\n"
OWN_INPUT = "would replace its own input"
OTHER_KIND = "is not an earlier output"
FORMATS = ("text", "json", "ctm", "srt", "vtt", "textgrid")
EXAMPLES = Path(__file__).parents[2] / "examples/data"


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
            line.append(values.get(parameter, "1" if isinstance(parameter.type, Number) else f"{parameter.name}.wav"))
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
        if not written.type.grows:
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
    Path("old.hdm").write_text("old")  # its kind is checked later
    for read, written in product(parameters(COMMANDS[words], Read), parameters(COMMANDS[words], Written)):
        if read.type.value_type is Path:
            assert "absent.txt" in refusal(*line_with(words, {read: "absent.txt", written: "old.hdm"}))
    assert Path("old.hdm").read_text() == "old"


@pytest.mark.parametrize(
    "line",
    [
        "decode p.txt --boost words.txt -o words.txt",
        "decode p.txt --grammar main.gram -o hello.gram",
        "decode p.txt --grammar other.gram --lattices new -o hi.jsgf",
        "decode out.txt.partial -o out.txt",
        "align talks/a.wav -o talks/a.txt",
        "align talks -o talks/a.txt --jobs 2",
        "rescore lat --lattices lat --overwrite",
        "rescore lat/a.slf --lattices lat",
        "rescore lat -o lat/b.tsv",
        "convert lat lat --overwrite",
        "train lm m.arpa:0.3 -o m.arpa",
        "convert m.arpa m.arpa",
    ],
)
def test_files_that_are_read_without_being_named(line):
    files = {
        "p.txt": HELLO,
        "out.txt.partial": HELLO,
        "words.txt": "hello",
        "main.gram": "#JSGF V1.0; grammar main; import <hello.w>; public <c> = <w>;",
        "other.gram": "#JSGF V1.0; grammar other; import <hi.w>; public <c> = <w>;",
        "hello.gram": "grammar hello; public <w> = hello;",
        "hi.jsgf": "grammar hi; public <w> = hello;",
        "talks/a.txt": "She bought apples",
        "lat/b.tsv": "u\t1\t-1\thello\n",
    }
    for folder in ("talks", "lat"):
        Path(folder).mkdir()
    for name, text in files.items():
        Path(name).write_text(text)
    shutil.copy(EXAMPLES / "speech.wav", "talks/a.wav")
    Decoder().decode(HELLO).lattice.write("lat/a.slf")
    LanguageModel.train(["a b"]).save("m.arpa")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert OWN_INPUT in refusal(*line.split())
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.parametrize("words", COMMANDS)
def test_no_output_replaces_a_recording_posteriors_or_a_grammar(words):
    shutil.copy(EXAMPLES / "speech.wav", "a.wav")
    np.save("a.npy", np.eye(3))
    Path("a.json").write_text("[[0.5, 0.5]]")
    Path("a.gram").write_text("#JSGF V1.0; grammar a; public <w> = hello;")
    Path("a.html").write_text("<!DOCTYPE html>\n<title>Mine</title>")
    Path("a.txt").write_text("saved by Notepad", encoding="utf-16")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for written, path in product(parameters(COMMANDS[words], Written), before):
        assert OTHER_KIND in refusal(*line_with(words, {written: path})), (written, path)
        assert path.read_bytes() == before[path]


@pytest.mark.parametrize(
    ("line", "old"),
    [
        ("train lm p.txt", "Some words"),
        ("train tagger p.txt", "Some words"),
        ("train lexicon", LanguageModel.train(["a b"])),
        ("decode p.txt", LanguageModel.train(["a b"])),
        ("decode p.txt", "u1 HH AH0 L OW1\nu2 TH AE NG K Y UW"),
        ("decode p.txt", "hh ah l ow"),
        ("decode p.txt", "ðə lˈɪɾəl bˈʌʔn̩ ʌvðə tʃˈɜːtʃ"),
        ("rescore p.txt", (EXAMPLES / "parking.slf").read_text()),
        ("rescore p.txt", "u1\n0 1 hello 1.5,20.25,1_2\n1\n"),
        ("perplexity p.txt", "It was the best of times, it was the worst of times."),
        ("table p.txt", "It was the best of times,\nit was the worst of times."),
        ("generate p.txt", "\\data\\\nngram 1=3\n"),
        ("tune p.txt --reference p.txt", '{"a": 0, "b": 1}'),
    ],
)
def test_an_output_replaces_only_its_own_kind(line, old):
    Path("p.txt").write_text(HELLO)
    Path("old").write_text(old) if isinstance(old, str) else old.save("old")
    assert OTHER_KIND in refusal(*line.split(), "-o", "old")


@pytest.mark.parametrize(
    "line",
    [
        *(f"decode p.txt --format {form}" for form in ("text", "json", "text --nbest 3")),
        *(f"{verb} talk.wav --format {form}" for verb in ("decode", "align") for form in FORMATS),
        *(f"table story.txt --unit {unit} --format {form}" for unit in ("word", "char") for form in ("text", "csv")),
        *(f"{line} --format json" for line in ("table story.txt", "perplexity story.txt", "pronounce go", "tag p.txt")),
        *(f"tag story.txt {option}" for option in ("", "--format conllu", "--trellis")),
        *(f"train {line}" for line in ("lm story.txt", "chain story.txt", "confusions p.txt")),
        *("phones talk.wav", "perplexity story.txt", "wer story.txt story.txt", "score hello", "predict good"),
        *("generate story.txt --seed 1", "pronounce tomato", "rescore a.slf", "tune p.txt --reference r.txt"),
        *("combine r.txt r.txt", "search a.slf --keywords they", "prune a.slf out.slf --beam 2"),
        *(f"draw word go -o out.{suffix}" for suffix in ("dot", "svg", "png", "pdf")),
        *(f"convert a.slf out.{suffix}" for suffix in ("slf", "slf.gz", "lat", "json", "tsv", "fst.txt")),
        *("train lm story.txt -o out.arpa.gz", "decode p.txt --report out.html", "decode p.txt -o out.csv"),
    ],
)
def test_every_command_can_be_run_again(line):
    if "draw" in line and not shutil.which("dot"):
        pytest.skip("needs Graphviz")
    Path("p.txt").write_text(f"u1 {HELLO}u2 AH AH\n")
    Path("r.txt").write_text("u1 hello\nu2 uh uh\n")
    examples = {"talk.wav": "speech.wav", "talk.txt": "speech.txt", "story.txt": "james.txt", "a.slf": "parking.slf"}
    for name, example in examples.items():
        shutil.copy(EXAMPLES / example, name)
    for _ in range(2):
        assert not commands.main(line.split() + ["-o", "out"] * ("out." not in line), standalone_mode=False)
    written = [path.stem for path in Path().glob("*out*")]
    assert written in (["out"], ["out.slf"], ["out.fst", "out.fst"], ["out.arpa"])  # OpenFst's has a symbol table
    assert not list(Path().glob(".*"))


def test_a_second_run_on_one_output_is_refused_at_once(program):
    Path("p.txt").write_text("TH AE NG K Y UW")
    first = subprocess.Popen([program, "decode", "-", "-o", "out.txt", "--lattices", "lat"], stdin=subprocess.PIPE)
    first.stdin.write(HELLO.encode())
    first.stdin.flush()
    while not Path("out.txt.progress").exists() and first.poll() is None:
        time.sleep(0.01)
    Path("link").symlink_to("out.txt")
    for line in ("decode p.txt -o out.txt", "pronounce go -o link", "decode p.txt --lattices lat --overwrite"):
        assert "another run is writing" in refusal(*line.split())
    first.communicate()
    assert Path("out.txt").read_text() == "hello\n"
    assert not list(Path().glob(".*"))


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="needs /dev/fd")
@pytest.mark.parametrize("redirection", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>"])
@pytest.mark.parametrize("line", ["decode p.txt", "pronounce hello"])
def test_an_open_descriptor_is_added_to(program, line, redirection):
    Path("p.txt").write_text(HELLO)
    Path("log").write_text("old\n")
    subprocess.run(f"'{program}' {line} -o {redirection} log", shell=True, check=True)
    assert Path("log").read_text().startswith("old\nhello")


def test_a_model_in_use_may_be_copied_over():
    shutil.copy(shipped_model("bigram"), "m.hdm")
    decoder = Decoder("m.hdm")
    Path("m.hdm").write_bytes(b"")
    assert decoder.decode(HELLO).text == "hello"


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
