import json
import math
from collections import Counter

import pytest

from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.additions import read_word_list
from hierdecode.lexicon.building import build_lexicon, read_variant_counts
from hierdecode.lexicon.lexicon import Lexicon


def test_pronounce_prints_a_dictionary(run, tmp_path):
    run("pronounce", "tomato", "-", "-o", "out.dict", stdin="snarp, 2\n")
    assert (tmp_path / "out.dict").read_text().splitlines() == [
        "tomato\tT AH M EY T OW",
        "tomato\tT AH M AA T OW",
        "snarp\tS N AA R P\t# guessed",
        "two\tT UW",
    ]
    assert [word for word, phones in read_word_list(tmp_path / "out.dict") if phones] == ["tomato"] * 2 + [
        "snarp",
        "two",
    ]


def test_pronounce_goes_on_after_a_bad_word(run):
    done = run("pronounce", "привет", "snarp", "--nbest", 3, "--format", "json", ok=False)
    answers = json.loads(done.stdout)
    assert len(answers) == 3 and answers[0] == {"word": "snarp", "phonemes": "S N AA R P", "odds": 1, "guessed": True}
    assert done.stderr.count("\n") == 1 and "привет" in done.stderr


def test_spelling(run):
    lines = run("pronounce", "--spell", "S N AA R P", "/wɝld/").stdout.splitlines()
    assert lines[0] == "snarp\tS N AA R P\t# guessed" and "world\tW ER L D" in lines


def test_training_from_a_dictionary(run, tmp_path):
    (tmp_path / "my.dict").write_text("cat K AE T\nthe DH AH\nthe DH IY\ntat T AE T\n")
    (tmp_path / "counts.tsv").write_text("the\tDH IY\t100\n")
    (tmp_path / "text.txt").write_text("The cat’s cats, the snarp. XVIII\n")
    run("train", "lexicon", *["text.txt"] * 7, "--lexicon", "my.dict", "--variant-counts", "counts.tsv", "-o", "my.hdm")
    lexicon = Lexicon.load(tmp_path / "my.hdm")
    assert list(lexicon.words) == ["cat", "cat's", "cats", "snarp", "tat", "the"]
    assert [str(variant) for variant in lexicon.pronunciations("the")] == ["DH IY", "DH AH"]
    run("train", "pronouncer", "--lexicon", "my.dict", "-o", "guesser.hdm")
    assert run("pronounce", "tac", "--lexicon", "my.dict", "--pronouncer", "guesser.hdm").stdout.startswith(
        "tac\tT AE K"
    )


def test_initialisms_british_spellings_and_overrides(run, tmp_path):
    (tmp_path / "my.dict").write_text("c S IY1\ns EH1 S\nrealize R IY1 L AY2 Z\ngif G IH1 F\n")
    (tmp_path / "more.dict").write_text("gif JH IH1 F\n")
    (tmp_path / "text.txt").write_text("Realise CSS gifs, noooo.\n")
    run("train", "lexicon", *["text.txt"] * 7, "--lexicon", "my.dict", "--override", "more.dict", "-o", "my.hdm")
    lexicon = Lexicon.load(tmp_path / "my.hdm")
    said = {word: [str(way) for way in lexicon.pronunciations(word)] for word in ("css", "realise", "gifs", "noooo")}
    assert said == {"css": ["S IY EH S EH S"], "realise": ["R IY L AY Z"], "gifs": ["JH IH F S"], "noooo": []}


def test_a_variant_that_was_never_heard_stays_likely():
    lexicon = build_lexicon([("a", (1,), 1), ("a", (2,), 0.5)], Counter(), {("a", (2,)): 1e6})
    heard, unheard = lexicon.pronunciations("a")
    assert (heard.phones, heard.cost) == ((2,), 0)
    assert unheard.cost == pytest.approx(math.log(0.8 / 0.2), abs=1e-3)


@pytest.mark.parametrize("line", ["the", "the DH AH", "the DH AH -1", "the DH AH nan", "the QQ 1", "the 1"])
def test_bad_variant_counts(tmp_path, line):
    (tmp_path / "counts.tsv").write_text(f"word,phones,count\na,AH,3\n{line}\n")
    with pytest.raises(HierdecodeError, match="line 3"):
        read_variant_counts(tmp_path / "counts.tsv")


@pytest.mark.parametrize("command", ["pronounce cat", "train lexicon", "train pronouncer"])
def test_no_command_replaces_its_own_dictionary(run, tmp_path, command):
    (tmp_path / "mine.dict").write_text("cat K AE T\ndog D AO G\n")
    assert "its own input" in run(*command.split(), "--lexicon", "mine.dict", "-o", "mine.dict", ok=False).stderr
    assert (tmp_path / "mine.dict").read_text() == "cat K AE T\ndog D AO G\n"


@pytest.mark.parametrize(("word", "message"), [("...", "no words"), ("мир", "cannot pronounce")])
def test_pronouncing_nothing_fails_and_keeps_the_old_output(run, tmp_path, word, message):
    (tmp_path / "out.dict").write_text("cat K AE T\n")
    assert message in run("pronounce", word, "-o", "out.dict", ok=False).stderr
    assert (tmp_path / "out.dict").read_text() == "cat K AE T\n"
