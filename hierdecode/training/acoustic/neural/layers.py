"""The network in torch, for its gradients. It computes what `NetworkStream` does."""

from collections.abc import Mapping

import numpy as np
import torch
from torch.nn import functional

from hierdecode.evidence.audio.neural.network import EPSILON, FIRST_KERNEL, FRAMES_PER_STEP, SECOND_KERNEL, TAPS, Shape

Weights = Mapping[str, torch.Tensor]


def first_weights(shape: Shape, columns: int) -> dict[str, np.ndarray]:
    """With those of `guide`, a second output layer that learns by cross-entropy."""
    random = np.random.default_rng(0)
    sizes = shape.weights(columns) | {"guide": (shape.width, columns), "guide_bias": (columns,)}
    weights = {name: random.normal(0, size[0] ** -0.5, size).astype(np.float32) for name, size in sizes.items()}
    for name, array in weights.items():
        array *= 0 if name.endswith("_bias") else 0.2 if name.startswith(("output", "guide", "back")) else 1
    for block, ahead in enumerate(shape.steps_ahead):
        weights[f"filter{block}"][TAPS - 1 - ahead] += 0.5
    return weights


def features(weights: Weights, shape: Shape, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """[steps, width] from [frames, bands, channels]. Steps outside the `mask` are as the padding at the ends."""
    maps = _convolved(weights, "first", inputs, FIRST_KERNEL, (FRAMES_PER_STEP, 1), (1, FIRST_KERNEL[1] // 2)).relu_()
    maps = _convolved(weights, "second", maps * mask[:, None, None], SECOND_KERNEL, (1, 2), (1, 1)).relu_()
    rows = layer(weights, "merge", maps.flatten(1))
    for block, ahead in enumerate(shape.steps_ahead):
        padded = functional.pad(rows * mask[:, None], (0, 0, TAPS - 1 - ahead, ahead))
        taps, bias = weights[f"filter{block}"].T[:, None, :, None], weights[f"filter{block}_bias"]
        filtered = _from_image(functional.conv2d(_as_image(padded[:, None]), taps, bias, groups=shape.width))
        filtered = functional.layer_norm(filtered.flatten(1), (shape.width,), eps=EPSILON)
        hidden = layer(weights, f"gate{block}", filtered).relu_() * layer(weights, f"value{block}", filtered)
        rows = rows + layer(weights, f"back{block}", hidden)
    return functional.layer_norm(rows, (shape.width,), eps=EPSILON)


def layer(weights: Weights, name: str, rows: torch.Tensor) -> torch.Tensor:
    return torch.addmm(weights[f"{name}_bias"], rows, weights[name])


def _convolved(
    weights: Weights,
    name: str,
    maps: torch.Tensor,
    kernel: tuple[int, int],
    stride: tuple[int, int],
    padding: tuple[int, int],
) -> torch.Tensor:
    filters = weights[name].view(*kernel, maps.shape[2], -1).permute(3, 2, 0, 1)
    return _from_image(functional.conv2d(_as_image(maps), filters, weights[f"{name}_bias"], stride, padding))


def _as_image(maps: torch.Tensor) -> torch.Tensor:
    return maps.view(1, *maps.shape).permute(0, 3, 1, 2)


def _from_image(image: torch.Tensor) -> torch.Tensor:
    return image.permute(0, 2, 3, 1).squeeze(0)
