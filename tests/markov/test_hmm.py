import itertools
import math
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from hierdecode import HiddenMarkovModel, HierdecodeError, Tagger

EXAMPLES = Path(__file__).parents[2] / "examples"
UMBRELLA = EXAMPLES / "data/umbrella.toml"


def random_model(seed, ends):
    """A model, and its arrays. The last column of the transitions is the end."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 5))
    start, emissions = rng.dirichlet(np.ones(count)), rng.dirichlet(np.ones(3), count)
    moves = rng.random((count, count + 1)) * [*[1] * count, ends]
    moves[:, :count][(rng.random((count, count)) < 0.3) & ~np.eye(count, dtype=bool)] = 0
    moves /= moves.sum(axis=1, keepdims=True)
    rows = ({state: dict(enumerate(row)) for state, row in enumerate(table)} for table in (moves[:, :-1], emissions))
    model = HiddenMarkovModel(dict(enumerate(start)), *rows, dict(enumerate(moves[:, -1])) if ends else None)
    return model, start, moves, emissions, rng.integers(0, 3, rng.integers(1, 6)).tolist()


def all_paths(start, moves, emissions, seen, ends):
    return {
        path: start[path[0]]
        * math.prod(moves[pair] for pair in itertools.pairwise(path))
        * math.prod(emissions[pair] for pair in zip(path, seen, strict=True))
        * (moves[path[-1], -1] if ends else 1)
        for path in itertools.product(range(len(start)), repeat=len(seen))
    }


@pytest.mark.parametrize("ends", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_the_trellis_agrees_with_enumerating_all_paths(seed, ends):
    model, *arrays, seen = random_model(seed, ends)
    paths, trellis = all_paths(*arrays, seen, ends), model.trellis(seen)
    assert paths[tuple(model.best_path(seen))] == pytest.approx(max(paths.values()))
    assert trellis.probability == pytest.approx(max(paths.values()))
    assert model.probability(seen) == pytest.approx(sum(paths.values()))
    for path in list(paths)[::7]:
        assert model.probability(seen, path) == pytest.approx(paths[path])
    for step, state in itertools.product(range(len(seen)), model.states):
        ending = {path: p for path, p in all_paths(*arrays, seen[: step + 1], False).items() if path[-1] == state}
        assert math.exp(trellis.log_scores[step, state]) == pytest.approx(max(ending.values()))
        if (source := trellis.backpointers[step, state]) >= 0:
            assert max(p for path, p in ending.items() if path[-2] == source) == pytest.approx(max(ending.values()))


@pytest.mark.parametrize("seed", range(5))
def test_long_sequences_and_baum_welch_agree_with_hmmlearn(seed):
    model, start, moves, emissions, _ = random_model(seed, False)
    seen = model.sample(2000, seed).observations
    oracle = CategoricalHMM(len(start), n_features=3, init_params="", n_iter=3, tol=-np.inf)
    oracle.startprob_, oracle.transmat_, oracle.emissionprob_ = start, moves[:, :-1], emissions
    score, path = oracle.decode(np.c_[seen])
    trellis = model.trellis(seen)
    assert trellis.log_probability == pytest.approx(score) == model.log_probability(seen, trellis.path)
    assert model.log_probability(seen, path) == pytest.approx(score)
    mantissa, exponent = str(trellis).split()[-1].split("e")
    assert math.log10(float(mantissa)) + int(exponent) == pytest.approx(score / math.log(10))
    learnt = model.baum_welch([seen[:500], seen[500:]], 3)
    oracle.fit(np.c_[seen], [500, 1500])
    assert learnt.log_probability(seen) == pytest.approx(oracle.score(np.c_[seen]))


@pytest.mark.parametrize("seed", range(5))
def test_a_baum_welch_step_with_an_end_is_the_expected_counts(seed):
    model, start, moves, emissions, seen = random_model(seed, True)
    counts = np.zeros_like(moves)
    for path, probability in all_paths(start, moves, emissions, seen, True).items():
        np.add.at(counts, (path, [*path[1:], -1]), probability)
    learnt = model.baum_welch([seen])
    assert [learnt.end.get(state, 0) for state in model.states] == pytest.approx(counts[:, -1] / counts.sum(axis=1))


def test_baum_welch_keeps_what_it_never_visits_and_is_quiet(caplog):
    model = HiddenMarkovModel({"a": 1}, {"a": {"a": 1}, "b": {"a": 0.3, "b": 0.7}}, {"a": {"x": 1}, "b": {"x": 1}})
    assert model.baum_welch(["x x"], 2).transitions == model.transitions
    assert not caplog.records


def test_samples_follow_the_model():
    transitions = {"a": {"b": 1}, "b": {"a": 0.9, "end": 0.1}}
    model = HiddenMarkovModel({"a": 1}, transitions, {"a": {"x": 1}, "b": {"y": 0.75, "z": 0.25}})
    samples = [model.sample(seed=seed) for seed in range(200)]
    assert all(states == ["a", "b"] * (len(seen) // 2) for states, seen in samples)
    counts = Counter(symbol for _, seen in samples for symbol in seen)
    assert (counts["x"] / 200, counts["z"] / counts["x"]) == pytest.approx((10, 0.25), rel=0.15)
    assert model.sample(seed=3) == samples[3]
    assert len(HiddenMarkovModel.load(UMBRELLA).sample(37).states) == 37


def test_a_saved_model_loads_whatever_its_names(tmp_path):
    odd = 'né "b".c'
    model = HiddenMarkovModel({odd: "100%"}, {odd: {odd: "2/3"}}, {odd: {1: 0.25, "a b": 0.75}}, {odd: "1/3"})
    model.save(tmp_path / "m.toml")
    loaded = HiddenMarkovModel.load(tmp_path / "m.toml")
    assert loaded.trellis([1, "a b"]).probability == pytest.approx(0.25 * 2 / 3 * 0.75 / 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sun = 0.7", "sun = 0.8", "transitions of 'sun' sum to 1.1"),
        ("sun = 0.7", "snu = 0.7", "'snu' has no emissions; add them, or use sun, rain"),
        ("hat = 0.6", "hat = 'often'", "'hat' has the probability 'often'"),
        ("hat = 0.6", "hat: 0.6", "not TOML: .*line 12"),
        ("[start]", "[begin]", "no part `begin`"),
        ("[emissions]", "[end]\nsun = 0.1\n[emissions]", "'sun', with its end, sum to 1.1"),
        ("rain = { sun = 0.2, rain = 0.8 }", "rain = [0.2, 0.8]", "transitions of 'rain' are malformed"),
    ],
)
def test_a_wrong_model_is_explained(tmp_path, old, new, message):
    (tmp_path / "m.toml").write_text(UMBRELLA.read_text().replace(old, new))
    with pytest.raises(HierdecodeError, match=f"m.toml: .*{message}"):
        HiddenMarkovModel.load(tmp_path / "m.toml")


def test_observations_that_cannot_be():
    model = HiddenMarkovModel({"a": 1}, {"a": {"b": 1}, "b": {"a": 1}}, {"a": {"H": 1}, "b": {"T": 1}})
    assert (model.probability("HTH"), model.probability("H, T, T")) == (1, 0)
    with pytest.raises(HierdecodeError, match=r"0 at observation 3 \('T'\)"):
        model.trellis("HTT")
    with pytest.raises(HierdecodeError, match="no observation 'x'; use H, T"):
        model.trellis("H x")


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's dot")
def test_the_picture_keeps_names_as_text():
    trellis = HiddenMarkovModel({"<b>": 1}, {"<b>": {"<b>": 1}}, {"<b>": {"\\N&": 1}}).trellis(["\\N&"] * 2)
    texts = re.findall(r">([^<>]*)</text>", trellis._repr_mimebundle_()["image/svg+xml"])
    assert {"&lt;b&gt;", "\\N&amp;", "1 × 1 × 1"} <= set(texts)


@pytest.mark.parametrize("tagset", ["upos", "penn"])
def test_the_taggers_trellis_leads_to_its_tags(tagset):
    tagger = Tagger.load()
    for sentence in (EXAMPLES / "data/lighthouse.txt").read_text().splitlines():
        if words := sentence.split():
            trellis, tagged = tagger.trellis(words, tagset), tagger.tag(words, tagset)
            assert trellis.path == [word.tag for word in tagged]
            sure = [word.confidence for word in tagged]
            assert 1 - sum(1 - each for each in sure) - 1e-4 <= trellis.probability <= min(sure) + 1e-4
    assert tagger.trellis("bark", tagset).probability == pytest.approx(tagger.tag("bark", tagset)[0].confidence, 1e-4)


def test_the_commands(run, tmp_path):
    run("trellis", UMBRELLA, "hat umbrella", "coat", "-o", "t.dot")
    assert "0.36 × 0.3 × 0.7" in (tmp_path / "t.dot").read_text("utf-8")
    done = run("tag", "-", "--trellis", stdin=f"Dogs bark.\n\n{'So ' * 300}.\n\nIt rains.", ok=False)
    assert re.findall("best path: (.*)", done.stdout) == [
        " ".join(word.tag for word in Tagger.load().tag(text)) for text in ("Dogs bark.", "It rains.")
    ]
    assert "one sentence" in run("tag", "-", "--trellis", "-o", "t.dot", stdin="Go. Stop.", ok=False).stderr


def test_the_example():
    lines = subprocess.check_output([sys.executable, EXAMPLES / "viterbi_by_hand.py"], encoding="utf-8")
    assert "0.012096 sun rain rain" in lines
    assert re.search(r"(0\.\d+) in all; the forward algorithm gives \1", lines)
    guessed, better, learnt, true = map(float, re.findall(r"log probability (\S+),", lines))
    assert guessed < better < true < learnt  # the likeliest model for a sample fits it better than its source
