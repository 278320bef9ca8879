from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hierdecode.evidence.audio.adaptation import TransformBasis, transformed
from hierdecode.evidence.audio.gaussians import GaussianMixtures
from hierdecode.evidence.audio.model import FORMAT, AcousticModel
from hierdecode.evidence.audio.phone_reading import read_phones
from hierdecode.evidence.audio.tying import STATES
from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.phones.phone_set import CMUDICT, PHONE_IDS
from hierdecode.search.forced import align, read_units

STORED = Path(__file__).parents[1] / "stored"


def word(phones):
    return [Pronunciation(tuple(PHONE_IDS[phone] for phone in phones), 0.0)]


@pytest.mark.parametrize("context", [("AE", "K", "T"), ("S", "SIL", "IY", True), ("SIL",), ("ZH", "OY", "NG")])
def test_scores_equal_hmmlearns(model, features, context):
    frames = features[100:130]
    ours = -model.costs(frames)[:, model.phone_columns(*context)]
    hmm = model.phone_hmm(*context)
    forward = np.where(hmm.startprob_ > 0, ours[0].astype(float), -np.inf)
    with np.errstate(divide="ignore"):
        for scores in ours[1:]:
            forward = np.logaddexp.reduce(forward[:, None] + np.log(hmm.transmat_), axis=0) + scores
    assert hmm.score(frames) == pytest.approx(np.logaddexp.reduce(forward), rel=1e-5)
    np.testing.assert_allclose(hmm._compute_log_likelihood(frames.astype(float)), ours, rtol=1e-4)


def test_the_search_finds_hmmlearns_path_through_a_phone(model, features):
    context = ("IY", "SIL", "SIL", True, True)
    hmm, columns = model.phone_hmm(*context), model.phone_columns(*context)
    frames = np.repeat(hmm.means_[:, 0], [4, 6, 5], axis=0).astype(np.float32) + 0.1 * features[100:115]
    costs = np.full((len(frames), model.topology.columns), np.inf, np.float32)
    costs[:, columns] = model.costs(frames)[:, columns]
    states = hmm.predict(frames)
    assert states[-1] == STATES - 1
    assert align(model.topology, costs, [word(["IY"])], np.inf).columns.tolist() == columns[states].tolist()


@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from(list(PHONE_IDS)), min_size=1, max_size=4), st.booleans()),
        min_size=1,
        max_size=4,
    )
)
def test_the_topology_spells_what_the_trees_say(model, sentence):
    """Where any column of the right phone and state is free, only the one for its context can be used."""
    said = []
    for phones, pause_after in sentence:
        said += [(phone, place == 0, place == len(phones) - 1) for place, phone in enumerate(phones)]
        said += [("SIL", False, False)] * pause_after
    names = ["SIL", *(name for name, _, _ in said), "SIL"]
    contexts = [(name, names[place], names[place + 2], *edges) for place, (name, *edges) in enumerate(said)]
    expected = np.concatenate([model.phone_columns(*context) for context in contexts])
    costs = np.zeros((len(expected), model.topology.columns), np.float32)
    costs[model.tying.column_roots[expected][:, None] != model.tying.column_roots] = np.inf
    assert align(model.topology, costs, [word(phones) for phones, _ in sentence], np.inf).columns.tolist() == list(
        expected
    )


def test_some_columns_cost_the_same_as_among_all(model, features):
    columns = np.arange(0, model.topology.columns, 7)
    np.testing.assert_allclose(model.mixtures.costs(features, columns), model.costs(features)[:, columns], rtol=1e-4)


def test_adaptation_undoes_a_known_distortion():
    random = np.random.default_rng(0)
    mixtures = GaussianMixtures(np.ones(20, np.int32), np.ones(20), random.normal(0, 3, (20, 3)), np.ones((20, 3)))
    columns = random.integers(20, size=5000)
    clean = (mixtures.means[columns] + random.normal(size=(5000, 3))).astype(np.float32)
    heard = transformed(clean, np.eye(3, 4) + random.normal(0, 0.1, (3, 4))).astype(np.float32)
    scales = np.array([0.3, 0.3, 0.3, 1.0])
    basis = TransformBasis(np.eye(12).reshape(12, 3, 4) * scales, np.ones(12))
    restored = transformed(heard, basis.estimate(mixtures, heard, columns))
    assert (restored - clean).std() < 0.1 * (heard - clean).std()


def test_adaptation_makes_speech_likelier_and_needs_some(model, features):
    columns = read_units(model.topology, model.costs(features), model.phone_bigram_costs, 50).columns
    adapted = model.costs(features, model.adapt(features, columns))
    steps = np.flatnonzero(model.column_phones[columns] != model.silence)
    assert adapted[steps, columns[steps]].mean() < model.costs(features)[steps, columns[steps]].mean() - 1
    assert model.adapt(features[steps[:20]], columns[steps[:20]]) is None


def test_an_unknown_phone_is_an_error(model):
    with pytest.raises(HierdecodeError, match="no phone 'Q'"):
        model.phone_hmm("Q")


@pytest.mark.parametrize(("version", "phones"), [(1, CMUDICT.symbols), (2, ("a", "e", "l", "m", "s", "ɲ"))])
def test_each_version_opens_and_is_written_back_whole(tmp_path, speech, version, phones):
    tiny = AcousticModel.load(STORED / f"acoustic-v{version}.hdm")
    assert tiny.phone_set.symbols == phones
    assert tiny.phone_hmm(phones[0]).n_components == STATES
    assert set(read_phones(tiny, [speech])) <= set(phones)
    typical = np.repeat(tiny.phone_hmm(phones[0], initial=True, final=True).means_[:, 0], 5, axis=0).astype(np.float32)
    heard = read_units(tiny.topology, tiny.costs(typical), tiny.phone_bigram_costs, 50).units["unit"]
    assert tiny.phone_set.names(heard)[0] == phones[0]
    tiny.save(tmp_path / "copy.hdm")
    assert AcousticModel.load(tmp_path / "copy.hdm").phone_set == tiny.phone_set
    with storage.load(tmp_path / "copy.hdm", FORMAT) as copy:
        assert {name: array.tobytes() for name, array in copy.arrays.items()} == {
            name: array.tobytes() for name, array in stored_parts(version)[0].items()
        }


def stored_parts(version=2):
    with storage.load(STORED / f"acoustic-v{version}.hdm", FORMAT) as stored:
        return dict(stored.arrays), stored.metadata


@pytest.mark.parametrize("name", stored_parts()[0])
def test_arrays_that_do_not_fit_are_refused(tmp_path, name):
    arrays, metadata = stored_parts()
    spoilt = [arrays[name][:-1]] + [arrays[name] * np.nan] * (arrays[name].dtype.kind == "f")
    for array in spoilt:
        storage.save(tmp_path / "bad.hdm", FORMAT, arrays | {name: array}, metadata)
        with pytest.raises(HierdecodeError, match="damaged"):
            AcousticModel.load(tmp_path / "bad.hdm")
