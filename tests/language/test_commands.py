import json

import pytest

from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.lattice import Lattice

PETS = "I like turtles. I like rabbits.\nI don't like snails.\n"


@pytest.fixture(autouse=True)
def pets(tmp_path):
    (tmp_path / "pets.txt").write_text(PETS)


def test_train_convert_and_measure(run, tmp_path):
    run("train", "lm", "pets.txt", "--order", 2, "-o", "pets.hdm")
    run("convert", "pets.hdm", "pets.arpa")
    assert run("train", "lm", "-", "--order", 2, stdin=PETS).stdout == (tmp_path / "pets.arpa").read_text()
    found = json.loads(run("perplexity", "pets.txt", "--lm", "pets.arpa", "--format", "json").stdout)
    assert found == pytest.approx(LanguageModel.train(PETS, 2).perplexity(PETS)._asdict())
    assert found["sentences"] == 3


def test_a_weight_outvotes_length(run, tmp_path):
    (tmp_path / "tea.txt").write_text("I like tea.")
    run("train", "lm", "pets.txt", "tea.txt:0.9", "-o", "mixed.hdm")
    model = LanguageModel.load(tmp_path / "mixed.hdm")
    assert model.score("i like tea") > model.score("i like turtles") + 1


def test_order_auto_shows_each_order(run, tmp_path, invented_sentences):
    (tmp_path / "text.txt").write_text("\n".join(map(" ".join, invented_sentences)))
    table = run("train", "lm", "text.txt", "--verbatim", "--order", "auto", "-o", "auto.hdm").stdout.splitlines()
    held_out = {int(row.split()[0]): float(row.split()[-1]) for row in table[1:-1]}
    assert LanguageModel.load(tmp_path / "auto.hdm").order == min(held_out, key=held_out.get) < max(held_out)


def test_lattices_convert(run, shared, tmp_path):
    source = shared / "formats/kaldi-lattice/ami/1.lat"
    run("convert", source, "copy.json")
    copies, originals = Lattice.read_all(tmp_path / "copy.json"), Lattice.read_all(source)
    assert [lattice.best().text for lattice in copies] == [lattice.best().text for lattice in originals]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train lm - -o out.hdm", "no words"),
        ("train lm absent.txt -o out.hdm", "absent.txt: no such file"),
        ("train lm pets.txt -o pets.txt", "replace its own input"),
        ("perplexity pets.txt -o pets.txt", "replace its own input"),
        ("convert pets.txt pets.txt", "replace its own input"),
        ("train lm pets.txt --order 0", "--order"),
        ("perplexity - --lm bigram", "no words"),
        ("perplexity pets.txt --lm trigam", "trigram, bigram"),
        ("convert pets.txt out.hdm", "train lm"),
        ("convert bigram out.slf", ".arpa"),
        ("convert absent.slf out.json", "no such file"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(run, tmp_path, arguments, message):
    assert message in run(*arguments.split(), ok=False).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("pets.txt", PETS)]
