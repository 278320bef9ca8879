import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from hierdecode import Lexicon
from hierdecode.phones.phone_set import PHONE_IDS

EXAMPLES = Path(__file__).parents[2] / "examples"
TURTLES, TREEBANK = EXAMPLES / "data" / "turtles.txt", Path(__file__).with_name("treebank.conllu")


@pytest.fixture
def example(tmp_path):
    def lines(name, *arguments):
        command = [sys.executable, EXAMPLES / name, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.splitlines()

    return lines


def test_table(run):
    assert ["I", "like", "2", "0.667"] in map(str.split, run("table", TURTLES).stdout.splitlines())
    rows = json.loads(run("table", TURTLES, "--order", 2, "--format", "json").stdout)
    assert {"context": ["<s>", "I"], "next": "don't", "count": 1, "probability": 1 / 3} in rows
    rows = csv.reader(run("table", "-", "--format", "csv", stdin="=A1 b,c").stdout.splitlines())
    assert ["'=A1", "b,c", "1", "1.0"] in rows


def test_a_saved_chain_generates_as_its_corpus_does_and_can_grow(run):
    run("train", "chain", TURTLES, "-o", "chain.hdm")
    options = ("--count", 9, "--seed", 1, "--novel")
    assert run("generate", "chain.hdm", *options).stdout == run("generate", TURTLES, *options).stdout
    run("train", "chain", "chain.hdm", "-", "-o", "chain.hdm", stdin="We like snails. We like snails.")
    assert run("generate", "chain.hdm", "--strategy", "greedy").stdout == "I like snails.\n"
    assert "cannot change" in run("generate", "chain.hdm", "--order", 2, ok=False).stderr


def test_an_empty_corpus_is_one_line(run):
    assert run("generate", "-", ok=False).stderr.startswith("Error: standard input: the corpus is empty;")


def test_the_language_model_continues_a_prompt(run):
    lines = run("generate", "--prompt", "I want", "--count", 3, "--seed", 1, "--min-length", 4).stdout.splitlines()
    assert len(lines) == 3
    assert all(line.startswith("I want ") and line.endswith(".") and len(line.split()) >= 4 for line in lines)


def test_invented_words(run):
    lexicon, options = Lexicon.load(), ("--novel", "--count", 20, "--seed", 1)
    words = run("generate", "--unit", "char", *options).stdout.split()
    assert len(words) == 20
    assert all(word.isalpha() and word not in lexicon for word in words)
    rows = [line.split() for line in run("generate", "--unit", "phoneme", *options).stdout.splitlines()]
    assert len(rows) == 20
    for spelling, *phones in rows:
        assert spelling.islower() and not lexicon.words_pronounced([PHONE_IDS[phone] for phone in phones])


@pytest.mark.parametrize("corpus", ["k ae1 t\n", "The cat.\n"])
def test_a_phoneme_corpus_is_phonemes_or_words(run, corpus):
    rows = map(str.split, run("table", "-", "--unit", "phoneme", stdin=corpus).stdout.splitlines())
    assert ["K", "AE", "T", "1", "1.00"] in rows


def test_predict(run):
    assert run("predict", "Thank you very").stdout.split()[:3:2] == ["much", "3-gram"]
    completions = json.loads(run("predict", "Thank you very mu", "--format", "json").stdout)
    assert completions[0]["word"] == "much"
    assert all(each["word"].startswith("mu") for each in completions)


@pytest.mark.parametrize(("tagset", "column"), [("upos", 3), ("penn", 4)])
def test_tagging_conllu_changes_one_column(run, tagset, column):
    rows = [line.split("\t") for line in TREEBANK.read_text().splitlines()]
    blank = ["\t".join([*row[:column], "_", *row[column + 1 :]] if row[0].isdigit() else row) + "\n" for row in rows]
    run("train", "tagger", TREEBANK, "-o", "tiny.hdm")
    done = run("tag", "-", "--model", "tiny.hdm", "--format", "conllu", "--tagset", tagset, stdin="".join(blank))
    assert done.stdout == TREEBANK.read_text()


def test_good_sentences_survive_a_broken_one(run):
    done = run("tag", "-", stdin=TREEBANK.read_text().replace("2\tcat\tcat", "2\tcat"), ok=False)
    assert "line 3" in done.stderr
    assert done.stdout.split()[::3] == ["The", "fish", "swims", "."]


def test_tagging_plain_text(run):
    conllu = run("tag", "-", "--format", "conllu", stdin="I don't know. Dogs bark!").stdout
    assert "# text = Dogs bark!\n1\tDogs\t_\tNOUN" in conllu
    first, _ = map(json.loads, run("tag", "-", "--format", "json", stdin=conllu).stdout.splitlines())
    assert [word["tag"] for word in first["words"]] == ["PRON", "AUX", "PART", "VERB", "PUNCT"]


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (("chain", TURTLES), "turtles"),
        (("phone", "K"), "K 3"),
        (("word", "tomato"), "OW"),
        (("phrase", "hello world"), "Tier 3"),
        (("lattice", Path(__file__).parents[1] / "stored" / "lattice-v1.slf"), "doublecircle"),
    ],
)
def test_draw(run, arguments, shown):
    assert shown in run("draw", *arguments).stdout


def test_turtles_example(example, tmp_path):
    lines = example("turtles.py")
    assert lines[:2] == ["first word: I 1", "after I: like 2/3, don't 1/3"]
    assert lines[2] == "after like: turtles 1/3, rabbits 1/3, snails 1/3"
    assert "new: I don't like turtles. 1/9" in lines
    assert "snails" in (tmp_path / "turtles.dot").read_text()


def test_two_states_example(example):
    *_, stationary, walk = example("two_states.py")
    assert stationary == "stationary: A 0.750  B 0.250"
    assert float(walk.split()[3]) == pytest.approx(0.75, abs=0.02)


def test_character_windows_example(example):
    lines = example("character_windows.py")
    assert lines[0].startswith("' th' -> 'e'")
    assert [line[:18] for line in lines[10:]] == ["greedy: The keeper", *["random: The keeper"] * 3]


def test_new_lines_example(example):
    lines, corpus = example("new_lines.py"), " ".join((EXAMPLES / "data" / "lighthouse.txt").read_text().split())
    assert len(lines) == 14
    assert not any(line in corpus for line in lines)


def test_new_lines_from_the_sonnets(example, shared):
    path = shared / "text" / "sonnets.txt"
    lines = example("new_lines.py", path)
    assert len(set(lines) - set(map(str.strip, path.read_text().splitlines()))) == 14


def test_typing_practice_example(example):
    [text] = example("typing_practice.py", "etaoins", "150")
    assert len(text.strip()) == 150
    assert set(text) == set("etaoins ")


@pytest.mark.parametrize("command", ["table", "generate", "tag", "train chain", "train tagger"])
def test_no_command_replaces_its_own_input(run, tmp_path, command):
    (tmp_path / "mine.conllu").write_bytes(TREEBANK.read_bytes())
    problem = "not an earlier output" if command == "train chain" else "its own input"  # a saved chain may grow
    assert problem in run(*command.split(), "mine.conllu", "-o", "./mine.conllu", ok=False).stderr
    assert (tmp_path / "mine.conllu").read_bytes() == TREEBANK.read_bytes()
