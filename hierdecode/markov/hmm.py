"""A small hidden Markov model that is written by hand."""

import json
import math
import re
import tomllib
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_text, source_name, write_text
from hierdecode.markov.generation import LONGEST
from hierdecode.markov.probabilities import Rows, distribution, listed
from hierdecode.markov.sequences import END
from hierdecode.markov.trellis import Trellis

MAX_STATES = 1000
MAX_CELLS = 5_000_000  # of the emissions, and of a trellis
_TABLES = ("start", "transitions", "emissions", "end")
_FIRST_SAMPLE = 16


class Sample(NamedTuple):
    states: list[Any]
    observations: list[Any]


class HiddenMarkovModel:
    """Immutable. What a table leaves out has the probability 0. A state's transitions and its `end` sum to 1.

    Observations and paths are lists, or text with spaces between the names.
    """

    def __init__(
        self, start: Mapping[Any, float], transitions: Rows, emissions: Rows, end: Mapping[Any, float] | None = None
    ):
        tables: dict[str, Any] = dict(
            zip(_TABLES, (start, transitions, emissions, {} if end is None else end), strict=True)
        )
        for name, table in tables.items():
            if not isinstance(table, Mapping) or not (table or name in ("end", "transitions")):
                raise HierdecodeError(f"`{name}` is no table of states; give each state's name and its probabilities")
        self.states = list(emissions)
        self.emissions = {
            state: distribution(row, f"in the emissions of {state!r}") for state, row in emissions.items()
        }
        self.observations = list(dict.fromkeys(symbol for row in emissions.values() for symbol in row))
        if len(self.states) > MAX_STATES or len(self.states) * len(self.observations) > MAX_CELLS:
            raise HierdecodeError(f"over {MAX_STATES:,} states or {MAX_CELLS:,} emissions; use hmmlearn itself")
        self.start, self.transitions, self.end = distribution(start, "at the start"), {}, {}
        self._check_states([*start, *transitions, *tables["end"]])
        for state in self.states:
            row, where = transitions.get(state, {}), f"in the transitions of {state!r}"
            if isinstance(row, Mapping):
                row = {END if name == "end" and name not in emissions else name: value for name, value in row.items()}
                if state in tables["end"]:
                    row, where = row | {END: tables["end"][state]}, f"{where}, with its end,"
            self.transitions[state] = distribution(row, where)
            if END in self.transitions[state]:
                self.end[state] = self.transitions[state].pop(END)
            self._check_states(name for name in row if name is not END)
        # An end is one more state, which emits only END and is never left.
        self._all_states, self._all_symbols = (
            names + [END] * bool(self.end) for names in (self.states, self.observations)
        )
        moves = {state: row | {END: self.end.get(state, 0)} for state, row in self.transitions.items()}
        self._start = np.array([self.start.get(state, 0.0) for state in self._all_states])
        self._transitions = _matrix(moves, self._all_states, self._all_states)
        self._emissions = _matrix(self.emissions, self._all_states, self._all_symbols)

    @classmethod
    def load(cls, path: Path | str) -> "HiddenMarkovModel":
        """From a TOML file with the tables `start`, `transitions`, `emissions` and, if it has one, `end`."""
        with located(source_name(Path(path))):
            text = read_text(Path(path))
            try:
                found = tomllib.loads(text)
            except (ValueError, RecursionError) as error:
                remedy = 'write rows as `name = { a = 0.5, "b c" = "1/2" }`'
                raise HierdecodeError(f"not TOML: {error}; {remedy}") from None
            tables = {name.lower(): table for name, table in found.items() if name.lower() != "title"}
            if unknown := [name for name in tables if name not in _TABLES]:
                raise HierdecodeError(f"a model has no part `{unknown[0]}`; its parts are {', '.join(_TABLES)}")
            if missing := [name for name in _TABLES[:3] if name not in tables]:
                raise HierdecodeError(f"the table [{missing[0]}] is missing; add it")
            return cls(**tables)

    def save(self, path: Path | str) -> None:
        """As TOML, in which every name is text."""
        with write_text(Path(path)) as stream:
            stream.write(f"{self}\n")

    def __str__(self) -> str:
        tables = [(name, table) for name in _TABLES if (table := getattr(self, name))]
        return "\n\n".join("\n".join([f"[{name}]", *_toml_pairs(table)]) for name, table in tables)

    def __repr__(self) -> str:
        return f"<HiddenMarkovModel of {len(self.states):,} states over {len(self.observations):,} observations>"

    def to_hmmlearn(self) -> Any:
        """A `CategoricalHMM` that numbers `states` and `observations` in order. An end is one more of each."""
        from hmmlearn.hmm import CategoricalHMM  # takes a second or two

        model = CategoricalHMM(len(self._all_states), n_features=len(self._all_symbols), init_params="")
        model.startprob_, model.transmat_ = self._start.copy(), self._transitions.copy()
        model.emissionprob_ = self._emissions.copy()
        return model

    def trellis(self, observations: Iterable[Hashable]) -> Trellis:
        """Viterbi's table, which hmmlearn does not keep."""
        symbols, states = self._symbols(observations), np.arange(len(self._all_states))
        if len(symbols) * len(states) > MAX_CELLS:
            raise HierdecodeError(f"the trellis would have over {MAX_CELLS:,} cells; give fewer observations")
        emitted, transitions = self._emissions[:, symbols].T, _log(self._transitions)
        scores, pointers = _log(emitted), np.full(emitted.shape, -1)
        scores[0] += _log(self._start)
        for step in range(1, len(symbols)):
            arrivals = scores[step - 1, :, None] + transitions
            pointers[step] = arrivals.argmax(axis=0)
            scores[step] += arrivals[pointers[step], states]
        observed, impossible = [self._all_symbols[symbol] for symbol in symbols], np.isneginf(scores)
        if impossible[-1].all():
            step = int(impossible.all(axis=1).argmax())
            where = "the end" if observed[step] is END else f"observation {step + 1} ({observed[step]!r})"
            raise HierdecodeError(f"every path has the probability 0 at {where}; check the observations and the zeros")
        entered = np.vstack([self._start, self._transitions[pointers[1:], states]])
        best, pointers[impossible] = float(scores[-1].max()), -1
        if self.end:
            scores[:-1, -1] = scores[-1, :-1] = np.nan
        return Trellis(observed, self._all_states, scores, pointers, best, np.dstack([entered, emitted]))

    def best_path(self, observations: Iterable[Hashable]) -> list[Any]:
        return self.trellis(observations).path

    def probability(self, observations: Iterable[Hashable], path: Iterable[Hashable] | None = None) -> float:
        """Of the observations together with this path of states; with no path, the forward total over all paths."""
        return math.exp(self.log_probability(observations, path))

    def log_probability(self, observations: Iterable[Hashable], path: Iterable[Hashable] | None = None) -> float:
        symbols = self._symbols(observations)
        if path is None:
            return float(self.to_hmmlearn().score(symbols[:, None]))
        states = self._numbers(path, self.states, "state")
        if len(states) != len(symbols):
            raise HierdecodeError("the path and the observations differ in length; give one state for each")
        steps = [self._start[states[:1]], self._transitions[states[:-1], states[1:]], self._emissions[states, symbols]]
        return float(_log(np.concatenate(steps)).sum())

    def sample(self, length: int | None = None, seed: int | None = None) -> Sample:
        """`length` states and what they emit, or fewer if the end comes first."""
        if not (self.end if length is None else 1 <= length <= LONGEST):
            raise HierdecodeError(f"give a length from 1 to {LONGEST:,}; only a model with an end needs none")
        model, random = self.to_hmmlearn(), np.random.RandomState(np.random.MT19937(seed))
        states: list[int] = []
        symbols: list[int] = []
        while len(states) < (length or LONGEST) and states[-1:] != [len(self.states)]:
            # hmmlearn goes on from a given state, which it gives back as the first.
            count = min(max(_FIRST_SAMPLE, len(states)), (length or LONGEST) - len(states))
            emitted, visited = model.sample(count + bool(states), random, states[-1] if states else None)
            symbols += emitted[-count:, 0].tolist()
            states += visited[-count:].tolist()
        if length is None and states[-1] != len(self.states):
            raise HierdecodeError(f"no end came in {LONGEST:,} steps; give a length")
        walked = [self.states[state] for state in states if state < len(self.states)]
        return Sample(walked, [self.observations[symbol] for symbol in symbols[: len(walked)]])

    def baum_welch(self, sequences: Iterable[Iterable[Hashable]], steps: int = 1) -> "HiddenMarkovModel":
        """The model after so many steps of re-estimation. A row that the sequences say nothing about is kept."""
        if isinstance(sequences, str) or not (encoded := list(map(self._symbols, sequences))):
            raise HierdecodeError("give a list of sequences, each a list of observations or a text")
        model = self.to_hmmlearn()
        for number, symbols in enumerate(encoded, 1):
            if model.score(symbols[:, None]) == -math.inf:
                raise HierdecodeError(f"sequence {number} has the probability 0; a zero in the model never grows")
        for _ in range(steps):
            # `fit` would leave such a row all zeros, and warn that a classroom's data is too little.
            counts, _ = model._do_estep(np.concatenate(encoded)[:, None], list(map(len, encoded)))
            for name, key in (("startprob_", "start"), ("transmat_", "trans"), ("emissionprob_", "obs")):
                totals = counts[key].sum(axis=-1, keepdims=True)
                np.divide(counts[key], totals, out=getattr(model, name), where=totals > 0)
        return HiddenMarkovModel(
            dict(zip(self.states, model.startprob_.tolist(), strict=False)),
            _rows(model.transmat_, self.states, self._all_states),
            _rows(model.emissionprob_, self.states, self.observations),
        )

    def _check_states(self, names: Iterable[Any]) -> None:
        for name in names:
            if name not in self.emissions:
                raise HierdecodeError(f"the state {name!r} has no emissions; add them, or use {listed(self.states)}")

    def _symbols(self, observations: Iterable[Hashable]) -> np.ndarray:
        return self._numbers(observations, self.observations, "observation")

    def _numbers(self, given: Iterable[Hashable], names: list[Any], kind: str) -> np.ndarray:
        """With the end's number last, if there is an end."""
        ids = {str(name): number for number, name in enumerate(names)}  # a file's names are text: 3 finds "3"
        texts = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        pieces = re.compile(r"[^\s,]" if all(len(name) == 1 for name in ids) else r"[^\s,]+")  # HHT is three
        found = [name for text in map(str, texts) for name in ([text] if text in ids else pieces.findall(text))]
        if unknown := [name for name in found if name not in ids]:
            raise HierdecodeError(f"the model has no {kind} {unknown[0][:40]!r}; use {listed(names)}")
        if not found:
            raise HierdecodeError(f"there are no {kind}s; give at least one of {listed(names)}")
        return np.array([*map(ids.__getitem__, found), *[len(names)] * bool(self.end)])


def _log(probabilities: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def _matrix(rows: Rows, states: list[Any], columns: list[Any]) -> np.ndarray:
    return np.array([[rows.get(state, {END: 1}).get(name, 0) for name in columns] for state in states], float)


def _rows(matrix: np.ndarray, states: list[Any], columns: list[Any]) -> Rows:
    return {state: dict(zip(columns, row, strict=False)) for state, row in zip(states, matrix.tolist(), strict=False)}


def _toml_pairs(table: Mapping[Any, Any]) -> Iterable[str]:
    for name, value in table.items():
        key = str(name) if re.fullmatch(r"[\w-]+", str(name), re.ASCII) else json.dumps(str(name), ensure_ascii=False)
        yield f"{key} = {{ {', '.join(_toml_pairs(value))} }}" if isinstance(value, Mapping) else f"{key} = {value!r}"
