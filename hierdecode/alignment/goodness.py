"""A path's words and phones, each with its times, its states and how well it fits.

A phone's goodness is a likelihood ratio: the phone against whatever fits each of its steps best, as a mean over them.
A word's misfit compares it with a rival path, that of the recogniser. Unclear speech suits both paths badly, so a
misfit says that some other words fit better.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hierdecode.alignment.results import AlignedPhone
from hierdecode.alignment.steps import CostBlocks
from hierdecode.evidence.scorer import Scorer
from hierdecode.phones.phonemes import PRIMARY, SECONDARY, UNSTRESSED
from hierdecode.search.forced import EXTRA_SPEECH, Aligner, Path
from hierdecode.search.pruning import Pruning
from hierdecode.search.topology import NO_COLUMN

_WORST_REGRET = 100.0
_PAUSE_LEAD = 1.0  # a column that is no unit must lead by this: some of the edit model's are free beside any symbol
_GAP_STEPS = 3  # beside a word: a sound that the word lacks may have been taken for a pause


class Placed(NamedTuple):
    """A word on the path."""

    position: int  # in the aligner's transcript, or EXTRA_SPEECH
    start: float
    end: float
    phones: tuple[AlignedPhone, ...]


def find_path(aligner: Aligner, scorer: Scorer, pruning: Pruning, costs: Iterable[np.ndarray]) -> tuple[Path, bool]:
    """Also whether it is complete. If the evidence stops where its transcript cannot, it has the words up to there."""
    outcome = aligner.search.run(scorer.topology, pruning, costs, alignment=True)
    return aligner.path(outcome), outcome.complete


def place_words(
    aligner: Aligner, scorer: Scorer, pruning: Pruning, cost_blocks: Iterable[np.ndarray], edges: np.ndarray
) -> list[Placed]:
    costs = list(cost_blocks)
    return words_on(find_path(aligner, scorer, pruning, costs)[0], aligner, scorer, costs.copy, edges)


def words_on(path: Path, aligner: Aligner, scorer: Scorer, costs: CostBlocks, edges: np.ndarray) -> list[Placed]:
    phones = list(_phones(path, scorer, *_regrets(path, scorer, costs), edges.tolist(), _stresses(path, aligner)))
    bounds = np.searchsorted(path.units["word"], np.arange(len(path.words) + 1))
    return [
        Placed(position, edges.item(start), edges.item(end), tuple(phones[first:last]))
        for (position, _, start, end), first, last in zip(path.words.tolist(), bounds, bounds[1:], strict=False)
    ]


def misfits(path: Path, rival: Path, scorer: Scorer, costs: CostBlocks, steps: int) -> np.ndarray:
    """For each word: the sum over its phones of how much more each pays for a step than the rival does."""
    excess = np.hstack(
        [0, np.cumsum(_excess_costs(path, scorer, costs, steps) - _excess_costs(rival, scorer, costs, steps))]
    )
    word, starts, ends = (path.units[name].copy() for name in ("word", "start", "end"))
    is_unit = np.hstack([0, np.cumsum(scorer.column_units[path.columns] < len(scorer.phone_set))])
    lengths = np.maximum(is_unit[ends] - is_unit[starts], 1)
    firsts, lasts = np.diff(word, prepend=-1) > 0, np.diff(word, append=len(path.words)) > 0
    starts[firsts] = np.maximum(path.words["start"] - _GAP_STEPS, np.hstack([0, path.words["end"]])[:-1])
    ends[lasts] = np.minimum(path.words["end"] + _GAP_STEPS, np.hstack([path.words["start"], steps])[1:])
    sums = np.bincount(word, (excess[ends] - excess[starts]) / lengths, len(path.words))
    return np.maximum(sums, 0) / np.sqrt(np.bincount(word, minlength=len(path.words)) + 1)


def _along(columns: np.ndarray, costs: CostBlocks) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each block of costs, with the columns that a path reads in it."""
    done = 0
    for block in costs():
        read = columns[done : done + len(block)]
        yield block[: len(read)], read
        done += len(block)


def _scaled(regrets: Iterable[np.ndarray], scorer: Scorer) -> np.ndarray:
    return np.minimum(scorer.defaults.alignment.cost_scale * np.concatenate([np.zeros(0), *regrets]), _WORST_REGRET)


def _excess_costs(path: Path, scorer: Scorer, costs: CostBlocks, steps: int) -> np.ndarray:
    """How much worse the path fits each step than the best column does. A dropped unit is paid for beside its place."""
    excess = np.zeros(steps + 1)
    blocks = (block[np.arange(len(read)), read] - block.min(axis=1) for block, read in _along(path.columns, costs))
    excess[: len(path.columns)] = _scaled(blocks, scorer)
    starts = path.units["start"]
    np.add.at(excess, np.maximum(starts - 1, path.words["start"][path.units["word"]]), _dropping_costs(path, scorer))
    return excess[:-1]


def _regrets(path: Path, scorer: Scorer, costs: CostBlocks) -> tuple[np.ndarray, list[int]]:
    """How much worse the path's unit, in any of its columns, fits each step than the best one; and which is best."""
    units, regrets, best_units = scorer.column_units, [], []
    handicaps = np.float32(_PAUSE_LEAD) * (units == len(scorer.phone_set))
    for block, read in _along(path.columns, costs):
        regrets.append(block.min(axis=1, where=units == units[read, None], initial=np.inf) - block.min(axis=1))
        best_units += units[(block + handicaps).argmin(axis=1)].tolist()
    return _scaled(regrets, scorer), best_units


def _dropping_costs(path: Path, scorer: Scorer) -> np.ndarray:
    """Of each unit: 0 unless it was passed with no trace. That is free for the later units of one long label."""
    deletions, prices = scorer.topology.deletion_arcs, np.full(len(scorer.phone_set), np.inf)
    traceless = deletions.records["column"] == NO_COLUMN
    np.minimum.at(prices, deletions.units[traceless], deletions.records["cost"][traceless])
    prices = scorer.defaults.alignment.cost_scale * np.nan_to_num(prices, posinf=0)
    return np.where(path.units["column"] == NO_COLUMN, prices[path.units["unit"]], 0)


def _stresses(path: Path, aligner: Aligner) -> list[int | None]:
    digits: list[int | None] = []
    for (position, variant, _, _), size in zip(path.words.tolist(), np.bincount(path.units["word"]), strict=True):
        masks = () if position == EXTRA_SPEECH else aligner.words[position][variant].stress
        digits += _stress_digits(masks) or [None] * size
    return digits


def _stress_digits(masks: Sequence[int]) -> list[int | None]:
    """Where the lexicon allows several, the weakest, as in "the". But a longer word keeps a primary stress."""
    rising = ((UNSTRESSED, 0), (SECONDARY, 2), (PRIMARY, 1))
    digits = [next((digit for bit, digit in rising if mask & bit), None) for mask in masks]
    strong = [at for at, mask in enumerate(masks) if mask & PRIMARY]
    if strong and 1 not in digits and sum(map(bool, masks)) > 1:
        digits[strong[0]] = 1
    return digits


def _phones(
    path: Path, scorer: Scorer, regrets: np.ndarray, best: list[int], edges: list[float], stresses: list[int | None]
) -> Iterator[AlignedPhone]:
    columns, read, regret = path.columns.tolist(), scorer.column_units[path.columns].tolist(), regrets.tolist()
    rows = zip(path.units.tolist(), _dropping_costs(path, scorer).tolist(), stresses, strict=True)
    names = [*scorer.phone_set.symbols, ""]
    for (unit, start, end, _, _), dropping, stress in rows:
        steps = [step for step in range(start, end) if read[step] == read[start]]  # not blanks
        own = [dropping] if dropping else [regret[step] for step in steps] or regret[start - 1 : start] or [0]
        entered = (step for step in range(start, end) if step == start or columns[step] != columns[step - 1])
        states = tuple((columns[step], edges[step]) for step in entered)
        leads: dict[int, float] = defaultdict(float)
        for step in steps:
            if best[step] != unit and regret[step] > 0:
                leads[best[step]] += regret[step]
        rival = names[max(leads, key=leads.__getitem__)] if leads else None
        goodness = round(math.exp(-sum(own) / len(own)), 3)
        yield AlignedPhone(names[unit], edges[start], edges[end], goodness, states, stress, rival)
