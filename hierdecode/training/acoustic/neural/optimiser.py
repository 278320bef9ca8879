"""Gradient descent that can be stopped and taken up again: Muon for the hidden matrices, Adam for the rest."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch

from hierdecode.evidence.audio.neural.model import NeuralAcousticModel
from hierdecode.evidence.audio.neural.network import AcousticNetwork, Shape
from hierdecode.io.progress import with_progress
from hierdecode.training.acoustic.neural import layers
from hierdecode.training.acoustic.neural.batches import BATCH_STEPS, Batches
from hierdecode.training.acoustic.neural.mmi import Criterion
from hierdecode.training.acoustic.workspace import Workspace

_BATCHES_PER_UPDATE = 2
_UPDATES_PER_CHECKPOINT = 100
_RATE, _WARM_UP, _COOLING_SHARE = 3e-3, 60, 0.7
_MOMENTUM, _VARIANCE_MEMORY, _WEIGHT_DECAY = 0.92, 0.98, 0.05
_GUIDE_WEIGHT = 0.2  # of cross-entropy, which steadies the sequence criterion
_GUIDE_SHARE, _PRIOR_WEIGHT = 0.1, 0.5  # in the finished network
_BATCHES_FOR_PRIORS, _LEAST_PRIOR = 24, 1e-5
_SCORE_DECAY = 1e-4
_HIDDEN_MATRICES = ("second", "merge", "gate", "value", "back")


@dataclass(frozen=True)
class Optimiser:
    shape: Shape
    batches: Batches
    criterion: Criterion
    workspace: Workspace

    def run(self, hours: float) -> AcousticNetwork:
        """Train on so many hours of augmented recordings."""
        seconds = _BATCHES_PER_UPDATE * BATCH_STEPS * NeuralAcousticModel.seconds_per_step
        updates, columns = max(round(hours * 3600 / seconds), 1), self.criterion.biphones.count
        first = layers.first_weights(self.shape, columns)
        saved = self.workspace.stage(
            "network",
            lambda: {"done": np.zeros(1, int)} | {k: np.stack([w, 0 * w, 0 * w]) for k, w in first.items()},
        )
        state = {name: torch.from_numpy(saved[name]) for name in first}  # the weights and their two moments
        values = []
        with ThreadPoolExecutor(min(self.workspace.jobs, _BATCHES_PER_UPDATE), initializer=_one_core) as pool:
            for update in with_progress(range(saved["done"].item(), updates), "Training the network"):
                values.append(self._update(state, update, updates, pool))
                if (update + 1) % _UPDATES_PER_CHECKPOINT == 0:
                    saved["done"][0] = update + 1
                    self.workspace.save("network", saved)
                    mean = np.mean(values[-_UPDATES_PER_CHECKPOINT:], axis=0)
                    logging.getLogger(__name__).info("update %d: MMI %.3f, guide %.3f", update + 1, *mean)
        return self.network({name: own[0] for name, own in state.items()})

    def network(self, weights: layers.Weights) -> AcousticNetwork:
        """Part of the guide, with its priors taken out, joins the output: sharper scores need fewer tokens."""
        priors = torch.zeros(self.criterion.biphones.count)
        for batch in map(self.batches.batch, range(_BATCHES_FOR_PRIORS)):
            mask = torch.from_numpy(batch.mask)
            features = layers.features(weights, self.shape, torch.from_numpy(batch.inputs), mask)
            priors += mask @ layers.layer(weights, "guide", features).softmax(dim=1)
        bias = weights["guide_bias"] - _PRIOR_WEIGHT * (priors / priors.sum() + _LEAST_PRIOR).log()
        mixed = {
            **weights,
            "output": weights["output"].lerp(weights["guide"], _GUIDE_SHARE),
            "output_bias": weights["output_bias"].lerp(bias, _GUIDE_SHARE),
        }
        return AcousticNetwork(self.shape, {name: mixed[name].numpy() for name in self.shape.weights(len(priors))})

    def _update(self, state: layers.Weights, update: int, updates: int, pool: ThreadPoolExecutor) -> np.ndarray:
        numbers = range(update * _BATCHES_PER_UPDATE, (update + 1) * _BATCHES_PER_UPDATE)
        gradients, values = zip(*pool.map(lambda number: self._gradients(state, number), numbers), strict=True)
        rate = _RATE * min((update + 1) / _WARM_UP, 1, (1 - update / updates) / _COOLING_SHARE)

        def move(name: str, *parts: torch.Tensor) -> None:
            _move(state[name], sum(part.float() for part in parts), rate, update, name.startswith(_HIDDEN_MATRICES))

        list(pool.map(move, state, *gradients))
        return np.mean(values, axis=0)

    def _gradients(self, state: layers.Weights, number: int) -> tuple[Iterable[torch.Tensor], tuple[float, float]]:
        batch, precision = self.batches.batch(number), _precision()
        weights = {name: own[0].to(precision).detach().requires_grad_() for name, own in state.items()}
        mask = torch.from_numpy(batch.mask)
        inputs = torch.from_numpy(batch.inputs).to(precision)
        features = layers.features(weights, self.shape, inputs, mask.to(precision))
        scores, guide = (layers.layer(weights, name, features).float() for name in ("output", "guide"))
        with torch.no_grad():
            pauses = self.criterion.biphones.count - 1
            judged = scores.clone()
            judged[mask == 0, pauses] = 1e3  # the gaps are silence, whatever the network makes of them
            *posteriors, value = self.criterion.posteriors(judged.numpy(), batch.phones)
            spoken, rival = map(torch.from_numpy, posteriors)
            guessed, counted = guide.log_softmax(dim=1), (mask * spoken.sum(dim=1) / BATCH_STEPS)[:, None]
            slopes = (
                (rival - spoken + _SCORE_DECAY * scores) * counted,
                (guessed.exp() - spoken) * (_GUIDE_WEIGHT * counted),
            )
            guide_value = float(((guessed * spoken).sum(dim=1) * counted[:, 0]).sum())
        return torch.autograd.grad((scores, guide), list(weights.values()), slopes), (value, guide_value)


def _precision() -> torch.dtype:
    """bfloat16 triples the speed of a processor that has it, and cripples one that has not."""
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def _one_core() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # forward-backward makes many, and they are slow


def _move(state: torch.Tensor, gradient: torch.Tensor, rate: float, update: int, hidden: bool) -> None:
    weights, mean, square = state
    mean.lerp_(gradient, 1 - _MOMENTUM)
    if hidden and weights.ndim == 2:
        direction = _orthogonalised(gradient.lerp(mean, _MOMENTUM)) * (0.2 * max(weights.shape) ** 0.5)
    else:
        square.lerp_(gradient * gradient, 1 - _VARIANCE_MEMORY)
        spread = (square / (1 - _VARIANCE_MEMORY ** (update + 1))).sqrt()
        direction = mean / (spread + 1e-9)
    weights.mul_(1 - rate * _WEIGHT_DECAY * (weights.ndim == 2)).sub_(direction, alpha=rate)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """With its singular values brought near 1, by Newton-Schulz steps. torch's own Muon insists on bfloat16."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = (matrix / (matrix.norm() + 1e-20)).to(_precision()).contiguous()
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix.float()
