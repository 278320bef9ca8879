"""Each parser, on seeded mutations of a good file: it reads the file, or refuses it with one short line."""

import json
import random
import re
from pathlib import Path

import pytest

from hierdecode import Grammar, HiddenMarkovModel, HierdecodeError, LanguageModel, Lattice, Lexicon, MarkovChain
from hierdecode.alignment.transcript import Transcript
from hierdecode.decoding.boosts import read_boosts
from hierdecode.evidence.ctc.label_files import read_labels
from hierdecode.evidence.inputs import read_inputs
from hierdecode.export.textgrid import Interval, textgrid
from hierdecode.io.failures import good_items
from hierdecode.io.transcripts import read_transcripts
from hierdecode.lattice.weights import read_config
from hierdecode.lexicon.additions import read_word_list
from hierdecode.lexicon.building import read_variant_counts
from hierdecode.markov.tagging.training import read_treebank
from hierdecode.text.normalise import spoken_words

EXAMPLES, STORED = Path(__file__).parents[1] / "examples/data", Path(__file__).parent / "stored"
MUTATIONS = 60
NUMBER, HUGE = r"\d+(?:\.\d+)?", "7" * 5000
NUMBERS = [HUGE, f"-{HUGE}", f"0.{HUGE}", "7" * 400, "7" * 20, "-1", "0", "1e999", "nan", "²", "٣", "", "null", "[]"]
PIECES = [*"\n\t ,;:|\"'#<>[]{}()=\\/-.", "\n\n", " " * 5000, "[" * 5000, "a" * 5000, "\u2028", "é", "\\ud800"]


def evidence(path):
    return list(good_items(read_inputs([path])))


def lattices(path):
    return [lattice.best() for lattice in Lattice.read_all(path)]


def chain(path):
    return MarkovChain.from_files([path])


ARPA = "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n-99 <s> -.3\n-.3 a\n-.3 </s>\n\\2-grams:\n-.1 <s> a\n\\end\\\n"
PARSERS = {
    "phonemes.txt": (evidence, "u1 HH AH0 L OW1 | W ER1 L D\nu2 G OW\n"),
    "ipa.txt": (evidence, "1 həˈloʊ wɜːld\n2 ɡoʊ\n"),
    "phonemes.csv": (evidence, 'id,phonemes\n1,"HH AH L OW"\n2,G OW\n'),
    "timed.txt": (evidence, "0.21 0.04 h\n0.30 0.04 ə\n0.39 0.04 l\n0.48 0.04 o\n"),
    "matrix.json": (evidence, "[[0.5, 0.5], [1, 0]]"),
    "tokens.txt": (read_labels, "<blk> 0\n▁a 1\nb 2\n"),
    "vocab.json": (read_labels, '{"<pad>": 0, "|": 1, "A": 2}'),
    "text": (read_transcripts, "u1 it costs $5\nu2 in 1984\n"),
    "text.csv": (read_transcripts, "id,text\n1,hello there\n2,good bye\n"),
    "text.jsonl": (read_transcripts, '{"id": 1, "text": "hello"}\n{"id": "u2", "text": "bye", "duration": 1.5}\n'),
    "prose.txt": (lambda path: spoken_words(path.read_text("utf-8")), "At 3:15 the 2nd paid $1,200.50, or 5% in 1990."),
    "a.arpa": (LanguageModel.load, ARPA),
    "a.dict": (Lexicon.load, "go 1.0 G OW1\ngo(2) 0.5 G UW1\nno 1.0 N OW1\n"),
    "words.txt": (read_word_list, "zorblax Z AO1 R B L AE2 K S\nquillby\n"),
    "counts.txt": (read_variant_counts, "go\tG OW\t12\nno\tN OW\t3\n"),
    "boosts.txt": (lambda path: read_boosts(path, spoken_words), "knight:10\nnew york\t2.5\n"),
    "a.gram": (Grammar.load, "#JSGF V1.0;\ngrammar a;\n<n> = /2/ one | /1.5/ 2;\npublic <c> = [go] <n>+ {tag};\n"),
    "phrases.json": (Grammar.load, '["turn 2 off", "[unk]"]'),
    "weights.json": (read_config, (STORED / "weights-v2.json").read_text()),
    "a.slf": (lattices, (STORED / "lattice-v1.slf").read_text()),
    "lattices.json": (lattices, (STORED / "lattices-v1.json").read_text()),
    "a.lat": (lattices, "u1\n0 1 hello 1.5,20.25,1_2\n1 2 there 2,3,4\n2 0,0,\n\n"),
    "nbest.tsv": (lattices, "u1\t1\t-1.5\thello there\nu1\t2\t-2.5\tyellow hair\n"),
    "vosk.json": (lattices, json.dumps({"alternatives": [{"confidence": 200.5, "text": t} for t in ("a b", "c")]})),
    "a.srt": (
        Transcript.of,
        "1\n00:00:01,000 --> 00:00:02,500\n<i>Hello</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nBye\n",
    ),
    "a.vtt": (Transcript.of, "WEBVTT\n\nNOTE 1\n\nid\n00:01.000 --> 00:02.500 line:0\nHi<00:02.000> &#65;\n"),
    "a.ass": (Transcript.of, "[Script Info]\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,,,0,0,0,,{\\i1\\p0}Hi\n"),
    "a.TextGrid": (Transcript.of, textgrid({"Ann": [Interval(0.5, 1.5, "hello there")]}, 2)),
    "a.toml": (HiddenMarkovModel.load, (EXAMPLES / "umbrella.toml").read_text()),
    "matrix.csv": (chain, (EXAMPLES / "weather.csv").read_text()),
    "table.json": (chain, json.dumps([{"context": ["a"], "next": "a", "count": 3, "probability": 1.0}])),
    "a.conllu": (lambda path: list(read_treebank(path)), "1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n\n"),
}


def mutated(text, chance):
    numbers, at = list(re.finditer(chance.choice([r"\d+", NUMBER]), text)), chance.randrange(len(text))
    lines, line = text.splitlines(keepends=True), chance.randrange(len(text.splitlines()))
    number = chance.choice(numbers)
    return chance.choice(
        [
            *[text[: number.start()] + chance.choice(NUMBERS) + text[number.end() :]] * 3,
            *[text[:at] + chance.choice(PIECES) + text[at:]] * 2,
            text[:at] + text[at + chance.randint(1, 4) :],
            text[:at],
            "".join(lines[:line] + lines[line + 1 :]),
            "".join(lines[: line + 1] + lines[line:]),
        ]
    )


def mutations(text, seed, count):
    chance = random.Random(seed)
    yield from (text[: each.start()] + HUGE + text[each.end() :] for each in list(re.finditer(NUMBER, text))[:20])
    yield from (mutated(text, chance) for _ in range(count))


@pytest.mark.parametrize("name", PARSERS)
def test_a_damaged_file_is_read_or_refused_in_a_line(name, tmp_path):
    (read, good), path = PARSERS[name], tmp_path / name
    path.write_text(good, "utf-8")
    assert read(path)
    for text in mutations(good, name, MUTATIONS):
        path.write_text(text, "utf-8")
        try:
            read(path)
        except HierdecodeError as error:
            assert len(str(error)) < len(str(path)) + 450, text
