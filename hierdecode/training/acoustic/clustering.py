"""Growing the phonetic decision trees that tie the states of triphones."""

import heapq
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hierdecode.evidence.audio.gaussians import expand
from hierdecode.evidence.audio.model import MODEL_NAMES
from hierdecode.evidence.audio.tying import LEAF, LEFT, MODELS, POSITION, RIGHT, ROOTS, SILENCE, STATES, Tying
from hierdecode.training.acoustic.baum_welch import VARIANCE_FLOOR
from hierdecode.training.acoustic.spans import Features
from hierdecode.training.acoustic.workspace import Workspace

_MIN_LEAF_FRAMES = 200  # of each take
_CLASSES = (
    # Manner and voicing
    "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW", "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW L R W Y",
    "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW L R W Y M N NG", "P T K B D G", "P T K", "B D G", "P T K CH",
    "B D G JH", "P T K B D G CH JH", "P T K B D G CH JH SIL", "F TH S SH V DH Z ZH", "F TH S SH HH", "V DH Z ZH",
    "S Z SH ZH CH JH", "F TH V DH", "F TH", "V DH", "M N NG", "M N", "N NG", "L R W Y", "L R", "W Y", "HH SIL",
    "P T K CH F TH S SH HH", "P T K CH F TH S SH HH SIL", "B D G JH V DH Z ZH", "B D G V DH M N NG",
    # Place
    "P B", "P B M", "F V", "P B F V", "P B M F V", "P B M F V W", "TH DH", "T D", "T D N", "S Z", "T D S Z",
    "T D N S Z", "T D N S Z TH DH", "T D N S Z TH DH SH ZH CH JH", "CH JH", "SH ZH", "SH ZH CH JH", "SH ZH CH JH Y",
    "K G", "K G NG", "K G NG Y", "R ER", "L W", "L W OW AO", "W UW", "W UW OW AW", "L W UW OW AW UH", "Y IY",
    # Vowels, by how they start and by how they end
    "IY IH EY EH AE", "IY IH EY", "IY IH EY Y", "IY EY", "IY EY AY OY", "IY EY AY OY Y", "AY OY", "EH AE", "EH AE AW",
    "IH EH", "IH AH", "IH AH UH", "AH EH", "AH EH AE", "AA AO", "AA AY", "AA AY AW", "AA AE AY AW", "AA AO AH",
    "AA AE AH AO AW AY EH", "AO OY", "AO OW OY", "AO OW OY UH UW", "AO OW OY UH UW W L", "OW AW", "UW UH", "UW OW AW",
    "IY IH UW UH", "IY UW Y", "AH ER", "AA AO R ER",
)  # fmt: skip
_POSITION_CLASSES = ((1, 3), (2, 3), (0,), (1,), (2,), (3,))


def _questions() -> dict[int, np.ndarray]:
    """For each thing that can be asked about, a row of 0 and 1 for each question."""
    phones = np.array([np.isin(MODEL_NAMES, names.split()) for names in (*_CLASSES, *MODEL_NAMES)], float)
    positions = np.array([np.isin(np.arange(MODELS), values) for values in _POSITION_CLASSES], float)
    return {LEFT: phones, RIGHT: phones, POSITION: positions}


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


def grow_trees(features: Features, spans: np.ndarray, columns: int, workspace: Workspace) -> Tying:
    """Always makes the split that gains most likelihood, in whichever tree. Silence is not split."""
    roots = workspace.map("Tying states", lambda phone: _root_clusters(features, spans, phone), range(SILENCE))
    questions, min_frames = _questions(), _MIN_LEAF_FRAMES * features.takes
    nodes = [[LEAF, 0, 0] for _ in range(ROOTS)]
    node_roots = list(range(ROOTS))
    splits: list[tuple[float, int, int, np.ndarray, _Cluster]] = []

    def consider(node: int, cluster: _Cluster) -> None:
        gain, asks, members = _best_question(cluster, questions, min_frames)
        if gain > 0:
            heapq.heappush(splits, (-gain, node, asks, members, cluster))

    for node, cluster in enumerate(cluster for clusters in roots for cluster in clusters):
        consider(node, cluster)
    while splits and (len(nodes) + ROOTS) // 2 < columns:
        _, node, asks, members, cluster = heapq.heappop(splits)
        nodes[node] = [asks, sum(1 << int(value) for value in np.flatnonzero(members)), len(nodes)]
        for answer in (0, 1):
            consider(len(nodes), cluster.where(members[cluster.contexts[asks]] == answer))
            nodes.append([LEAF, 0, 0])
            node_roots.append(node_roots[node])

    table = np.array(nodes, np.int64)
    leaves = np.flatnonzero(table[:, 0] == LEAF)
    table[leaves[np.argsort(np.array(node_roots)[leaves], kind="stable")], 2] = np.arange(len(leaves))
    return Tying(table[:, 0].astype(np.uint8), table[:, 1], table[:, 2].astype(np.int32))


def _root_clusters(features: Features, spans: np.ndarray, phone: int) -> list[_Cluster]:
    frames = features.of_phone(spans, phone)
    shape = (MODELS,) * 3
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
        yes = members @ sums_by(cluster.contexts[asks], cluster.moments, MODELS)
        gains = _likelihood(yes) + _likelihood(whole - yes) - _likelihood(whole)
        gains[np.minimum(yes, whole - yes)[:, -1] < min_frames] = 0
        if gains.max() > best[0]:
            best = (float(gains.max()), asks, members[gains.argmax()])
    return best


def _likelihood(moments: np.ndarray) -> np.ndarray:
    """Of each row's frames under their own Gaussian, but for a constant per frame."""
    means, squares = np.hsplit(moments[:, :-1] / np.maximum(moments[:, -1:], 1), 2)
    return -0.5 * moments[:, -1] * np.log(np.maximum(squares - means**2, VARIANCE_FLOOR)).sum(axis=1)
