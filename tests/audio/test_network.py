"""The network and its criterion against oracles: torch, and the sum over every path."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy import sparse

from hierdecode.evidence.audio.neural.biphones import Biphones
from hierdecode.evidence.audio.neural.network import LOOK_AHEAD, AcousticNetwork, MeanNormaliser, NetworkStream, Shape
from hierdecode.evidence.audio.spectra import BANDS
from hierdecode.evidence.audio.tying import Tying
from hierdecode.training.acoustic.neural.batches import PHONE
from hierdecode.training.acoustic.neural.mmi import CHUNK_STEPS, Criterion, PhoneGraph
from hierdecode.training.acoustic.spans import make_spans

SHAPE = Shape(8, 12, (2, 1))


def random_network(random):
    return AcousticNetwork(
        SHAPE, {k: random.normal(0, 0.2, size).astype(np.float32) for k, size in SHAPE.weights(5).items()}
    )


def random_powers(random, frames):
    return random.lognormal(0, 3, (frames, BANDS)).astype(np.float32)


def test_numpy_on_each_recording_equals_torch_on_a_batch_of_them():
    torch = pytest.importorskip("torch")
    from hierdecode.training.acoustic.neural.layers import features

    random = np.random.default_rng(0)
    network, first, second = random_network(random), random_powers(random, 61), random_powers(random, 30)
    inputs, heard = np.zeros((108, BANDS, 2), np.float32), np.repeat(np.float32([1, 0, 1]), [21, 5, 10])
    inputs[:61], inputs[78:] = (MeanNormaliser().feed(powers, last=True) for powers in (first, second))
    weights = {name: torch.from_numpy(array) for name, array in network.weights.items()}
    expected = features(weights, SHAPE, torch.from_numpy(inputs), torch.from_numpy(heard)).numpy()
    np.testing.assert_allclose(NetworkStream(network).feed(first, last=True), expected[:21], atol=1e-4)
    np.testing.assert_allclose(NetworkStream(network).feed(second, last=True), expected[26:], atol=1e-4)


@pytest.mark.parametrize("frames", [0, 1, 2, 3, 16, 100, 2500])
def test_features_depend_neither_on_cuts_nor_on_level(frames):
    random = np.random.default_rng(frames)
    network, powers = random_network(random), random_powers(random, frames)
    whole, stream = NetworkStream(network).feed(powers, last=True), NetworkStream(network)
    parts = [stream.feed(part) for part in np.split(powers * 1e-6, np.sort(random.integers(frames + 1, size=9)))]
    assert len(whole) == -(-frames // 3)
    assert sum(map(len, parts)) >= (frames - LOOK_AHEAD - 1) // 3 - 1 - sum(SHAPE.steps_ahead)
    np.testing.assert_allclose(np.vstack([*parts, stream.feed(powers[:0], last=True)]), whole, atol=1e-3)


def test_occupancy_equals_the_sum_over_all_paths():
    random = np.random.default_rng(0)
    moves, likelihoods = random.random((3, 3)), random.random((4, 4, 1))
    graph = PhoneGraph(sparse.csr_array(moves), np.array([0, 1, 1]), np.array([2, 2, 3]), random.random(3))
    expected = np.zeros((4, 4))
    for states, entered in product(product(range(3), repeat=5), product((True, False), repeat=4)):
        steps = list(zip(pairwise(states), entered, strict=True))
        columns = [(graph.onsets if enters else graph.bodies)[to] for (_, to), enters in steps]
        chance = np.prod([moves[to, before] if enters else before == to for (before, to), enters in steps])
        expected[range(4), columns] += graph.before[states[0]] * chance * likelihoods[range(4), columns, 0].prod()
    posteriors, totals = graph.occupancy(likelihoods)
    np.testing.assert_allclose(posteriors[..., 0], expected / expected[0].sum())
    assert totals[0] == pytest.approx(np.log(expected[0].sum()))


def test_the_posteriors_are_the_gradient_of_the_criterion():
    random = np.random.default_rng(0)
    biphones = Biphones.of(Tying.monophones(3), np.zeros((4, 4)))
    spans = make_spans(0, random.integers(4, size=2000), np.ones((2000, 3), int), ([], []), 3)
    criterion = Criterion(biphones, PhoneGraph.trigram(spans, biphones))
    phones = np.array([(at % 3, 0, 4 * at) for at in range(CHUNK_STEPS // 2)], PHONE)
    scores, nudge = random.normal(size=(2, 2 * CHUNK_STEPS, biphones.count)).astype(np.float32)
    spoken, rival, _ = criterion.posteriors(scores, phones)
    up, down = (criterion.posteriors(scores + size * nudge, phones)[2] for size in (0.01, -0.01))
    np.testing.assert_allclose(spoken.sum(axis=1), 1, atol=1e-5)
    assert (up - down) / 0.02 * len(scores) == pytest.approx(np.vdot(spoken - rival, nudge), abs=0.02)
