"""Chains from transition matrices, and from what `table` writes."""

import io
import json
from pathlib import Path

import pytest

from hierdecode import HierdecodeError, MarkovChain
from hierdecode.markov.prediction import ChainPredictor
from hierdecode.markov.table_writing import write_table

DATA = Path(__file__).parents[2] / "examples/data"
TEXT = 'I like turtles. I like rabbits, =A1; and "snails". I don\'t - like snails.'


@pytest.fixture
def read(tmp_path):
    def read(text, name="chain.csv", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return MarkovChain.from_files(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("text", "states"),
    [
        (",sun,rain\nsun,0.9,0.1\nrain,0.3,0.7", "sun,rain"),
        ("\ufeffsep=;\r\nWeather, 2024;;\r\n;;\r\nfrom;sun;rain;\r\nRain;0,3;0,7;\r\nSun;0,9;0,1;\r\n", "sun,rain"),
        ('"sun","light rain"\n"sun",90%,10%\n"light rain",3/10,.7', "sun,light rain"),
        ("sun\train\n0.9\t0.1\n0.3\t0.7", "sun,rain"),
        ("sun,0.9,0.1\nrain,0.3,0.7", "sun,rain"),
        (",,sun,rain\n,sun,9,1\n,rain,6,14", "sun,rain"),
        (",1,2\n1,0.9,0.1\n2,0.3,0.7", "1,2"),
        ("state,0,1\n0,0.9,0.1\n1,0.3,0.7", "0,1"),
        ("9.0e-01 1.0e-01\n3.0e-01 7.0e-01", "0,1"),
        ("From,To,Probability\na,a,0.9\na,b,0.1\nb,a,0.3\nb,b,0.7", "a,b"),
        ("from,to,count\nab,ab,9\nab,b,1\nb,ab,3\nb,b,7", "ab,b"),
        ('{"a": {"a": 0.9, "b": 0.1}, "b": {"a": 0.3, "b": 0.7}}', "a,b"),
        ('{"states": ["a", "b"], "start": {"a": 1}, "matrix": [[0.9, 0.1], [0.3, 0.7]]}', "a,b"),
        ("[[0.9, 0.1], [0.3, 0.7]]", "0,1"),
    ],
)
def test_one_matrix_in_many_forms(read, text, states):
    first, second = states.split(",")
    assert read(text).stationary_distribution() == pytest.approx({first: 0.75, second: 0.25})


def test_rounded_and_empty_cells(read):
    chain = read(",a,b,c\na,0.33,0.33,0.33\nb,,1,\nc,1,,", "chain.txt")
    assert chain.transition_matrix().probabilities.ravel() == pytest.approx([1 / 3] * 3 + [0, 1, 0, 1, 0, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\na,0.9,0.3\nb,0.1,0.7", "line 2: .* after 'a' sum to 1.2; make each row, not each column"),
        (",a,b\na,0.9,O.1\nb,0.3,0.7", "line 2: 'O.1' is no probability"),
        (",a,b\na,1.1,-0.1\nb,0.3,0.7", "line 2: '-0.1' is no probability"),
        (",a,b\na,0.9,0.1\nbb,0.3,0.7", "nothing follows 'b'"),
        (",a,b\na,0.9,0.1\na,0.3,0.7", "line 3: 'a' follows 'a' twice"),
        (",a,b,note\na,0.9,0.1,dry\nb,0.3,0.7,wet", "line 2: 'dry' is no probability"),
        ("0.5,0.25,0.25\n0.5,0.25,0.25", "2 rows of 3 numbers"),
        ("context,next,count,probability\na,a,1,0.9\na,</s>,1,0.1", "line 2: the counts and the probabilities"),
        ('{"text": "hello"}', "holds no chain"),
        ('{"a": {"a": 1}', "not JSON"),
    ],
)
def test_a_wrong_table_is_explained(read, text, message):
    with pytest.raises(HierdecodeError, match=f"chain.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "name"),
    [("1 2 3\n2 3 1", "a.txt"), ('"Well, I\nsaid 0.5', "a.txt"), ("Ann\nBo", "a.csv"), ("[{note}] Hello", "a.txt")],
)
def test_a_corpus_stays_a_corpus(read, text, name):
    assert list(read(text, name).transitions()) == list(MarkovChain.from_text(text).transitions())


@pytest.mark.parametrize("form", ["csv", "json", "text"])
@pytest.mark.parametrize(
    "chain",
    [
        *(MarkovChain.from_text(TEXT, unit, order) for unit in ("word", "char") for order in (0, 1, 3)),
        MarkovChain.from_probabilities({"a b": {"a b": 0.25, "c": 0.75}, "c": {"a b": 1}}, start={"c": 1}),
    ],
    ids=repr,
)
def test_what_table_writes_reads_back(read, chain, form):
    write_table(chain, written := io.StringIO(), form)
    again = read(written.getvalue(), f"chain.{form}")
    assert (set(again.transitions()), type(again.unit)) == (set(chain.transitions()), type(chain.unit))
    assert again.stationary_distribution() == pytest.approx(chain.stationary_distribution())


def test_predictions_agree_with_the_table():
    chain = MarkovChain.from_text(TEXT, order=2)
    predictor = ChainPredictor(chain)
    for context, symbol, _, probability in chain.transitions():
        text = " ".join(word for word in context if isinstance(word, str))
        assert (str(symbol), probability, len(context) + 1) in predictor.predict(text + " ", 99)
    assert predictor.seems_half_typed("i like ra")
    assert predictor.complete("i like ra") == [("rabbits", 0.5, 3)]


def test_the_commands_take_a_matrix(run):
    weather = DATA / "weather.csv"
    assert set(run("generate", weather, "--seed", 1).stdout.split()) == {"sun", "cloud", "rain"}
    assert "0.7" in run("draw", "chain", weather).stdout
    run("train", "chain", weather, "-o", "weather.hdm")
    found = json.loads(run("predict", "sun rain", "--lm", "weather.hdm", "--format", "json").stdout)
    assert {each["word"]: each["probability"] for each in found} == pytest.approx(
        {"rain": 0.5, "cloud": 0.3, "sun": 0.2}
    )
    assert "no state 'snow'; use sun, cloud, rain" in run("predict", "snow", "--lm", weather, ok=False).stderr
    assert "--lm" in run("predict", weather, ok=False).stderr
