"""Growing the phonetic decision trees that tie the states of triphones."""

import heapq
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage

from hierdecode.evidence.audio.gaussians import expand
from hierdecode.evidence.audio.tying import LEAF, LEFT, POSITION, POSITIONS, RIGHT, STATES, Tying
from hierdecode.training.acoustic.baum_welch import VARIANCE_FLOOR
from hierdecode.training.acoustic.spans import Features
from hierdecode.training.acoustic.workspace import Workspace

_MIN_LEAF_FRAMES = 200  # of each take
_POSITION_CLASSES = ((1, 3), (2, 3), (0,), (1,), (2,), (3,))


@dataclass(frozen=True)
class _Cluster:
    contexts: np.ndarray  # [3, seen]: left, right and position
    moments: np.ndarray  # [seen, 2D + 1]: sums of expanded frames

    def where(self, chosen: np.ndarray) -> "_Cluster":
        return _Cluster(self.contexts[:, chosen], self.moments[chosen])


def sums_by(labels: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows that bear each label."""
    members = (np.ones(len(labels), values.dtype), labels, np.arange(len(labels) + 1))
    return (sparse.csc_array(members, (count, len(labels))) @ values).astype(float)


def grow_trees(features: Features, spans: np.ndarray, silence: int, columns: int, workspace: Workspace) -> Tying:
    """Always makes the split that gains most likelihood, in whichever tree. Silence is not split."""
    roots = list(workspace.map("Tying states", partial(_root_clusters, features, spans), range(silence + 1)))
    questions, min_frames = _questions(roots), _MIN_LEAF_FRAMES * features.takes
    node_roots = list(range(len(roots) * STATES))
    nodes = [[LEAF, 0] for _ in node_roots]
    answers: dict[int, np.ndarray] = {}
    splits: list[tuple[float, int, int, np.ndarray, _Cluster]] = []

    def consider(node: int, cluster: _Cluster) -> None:
        gain, asks, members = _best_question(cluster, questions, min_frames)
        if gain > 0:
            heapq.heappush(splits, (-gain, node, asks, members, cluster))

    for node, cluster in enumerate(cluster for clusters in roots[:silence] for cluster in clusters):
        consider(node, cluster)
    while splits and (len(nodes) + len(roots) * STATES) // 2 < columns:
        _, node, asks, members, cluster = heapq.heappop(splits)
        nodes[node], answers[node] = [asks, len(nodes)], members
        for answer in (0, 1):
            consider(len(nodes), cluster.where(members[cluster.contexts[asks]] == answer))
            nodes.append([LEAF, 0])
            node_roots.append(node_roots[node])

    table = np.array(nodes, np.int64)
    leaves = np.flatnonzero(table[:, 0] == LEAF)
    table[leaves[np.argsort(np.array(node_roots)[leaves], kind="stable")], 1] = np.arange(len(leaves))
    bits = np.zeros((len(nodes), max(len(roots), POSITIONS)), bool)
    for node, members in answers.items():
        bits[node, : len(members)] = members
    return Tying(table[:, 0].astype(np.uint8), np.packbits(bits, 1, bitorder="little"), table[:, 1].astype(np.int32))


def _questions(roots: list[list[_Cluster]]) -> dict[int, np.ndarray]:
    """For each thing that can be asked about, a row of 0 and 1 for each question.

    Neighbours are classed by their sound: as a whole, in their middle, and at the edge that touches the phone.
    """
    moments = np.array([[state.moments.sum(axis=0) for state in states] for states in roots])
    means = moments[..., : moments.shape[-1] // 2] / np.maximum(moments[..., -1:], 1)
    either = [_classes(means.reshape(len(means), -1)), _classes(means[:, 1])]
    left, right = (np.unique(np.vstack([*either, _classes(means[:, edge])]), axis=0) for edge in (-1, 0))
    positions = np.array([np.isin(range(POSITIONS), values) for values in _POSITION_CLASSES], float)
    return {LEFT: left, RIGHT: right, POSITION: positions}


def _classes(points: np.ndarray) -> np.ndarray:
    """The members of every cluster that Ward's method forms, from single points up."""
    classes = list(np.eye(len(points)))
    for first, second in linkage(points, "ward")[:-1, :2].astype(int):
        classes.append(classes[first] + classes[second])
    return np.array(classes)


def _root_clusters(features: Features, spans: np.ndarray, phone: int) -> list[_Cluster]:
    frames = features.of_phone(spans, phone)
    shape = (1 << 16, 1 << 16, POSITIONS)
    codes = np.ravel_multi_index([frames.spans[name] for name in ("left", "right", "position")], shape)
    seen, labels = np.unique(codes, return_inverse=True)
    moments = sums_by(
        np.repeat(labels, frames.lengths) * STATES + frames.states, expand(frames.features), len(seen) * STATES
    )
    return [_Cluster(np.array(np.unravel_index(seen, shape)), moments[state::STATES]) for state in range(STATES)]


def _best_question(
    cluster: _Cluster, questions: dict[int, np.ndarray], min_frames: int
) -> tuple[float, int, np.ndarray]:
    whole = cluster.moments.sum(axis=0, keepdims=True)
    best = (0.0, LEAF, np.zeros(0))
    if whole[0, -1] < 2 * min_frames:
        return best
    for asks, members in questions.items():
        yes = members @ sums_by(cluster.contexts[asks], cluster.moments, members.shape[1])
        gains = _likelihood(yes) + _likelihood(whole - yes) - _likelihood(whole)
        gains[np.minimum(yes, whole - yes)[:, -1] < min_frames] = 0
        if gains.max() > best[0]:
            best = (float(gains.max()), asks, members[gains.argmax()])
    return best


def _likelihood(moments: np.ndarray) -> np.ndarray:
    """Of each row's frames under their own Gaussian, but for a constant per frame."""
    means, squares = np.hsplit(moments[:, :-1] / np.maximum(moments[:, -1:], 1), 2)
    return -0.5 * moments[:, -1] * np.log(np.maximum(squares - means**2, VARIANCE_FLOOR)).sum(axis=1)
