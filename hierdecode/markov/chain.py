"""Markov chains of any order over any hashable symbols."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import format_suffix, read_line_batches, source_name
from hierdecode.markov.generation import Sampling, samples
from hierdecode.markov.ngram_table import FORMAT, NgramTable
from hierdecode.markov.probabilities import Rows, rows_of_matrix, table_of
from hierdecode.markov.samplers import ChainSampler
from hierdecode.markov.sequences import BOUNDARIES, END, END_ID, START, Sequences
from hierdecode.markov.states import FINISHED, StateGraph
from hierdecode.markov.table_reading import OPENING_LINES, holds_table, read_table
from hierdecode.markov.units import Unit, unit_named

if TYPE_CHECKING:
    from hierdecode.io.diagram import Diagram

__all__ = ["END", "START", "MarkovChain", "Transition", "TransitionMatrix"]


class Transition(NamedTuple):
    context: tuple[Any, ...]
    symbol: Any
    seen: int | None  # how often; None where the probabilities were given
    probability: float


class TransitionMatrix(NamedTuple):
    states: list[Any]
    probabilities: np.ndarray  # from the row's state to the column's


class MarkovChain:
    """Immutable and unsmoothed. `order` is the number of symbols of context: an n-gram's n, less one.

    A context or path is a list or tuple of symbols; in a chain made from text, it may be text.
    """

    def __init__(self, table: NgramTable, unit: Unit | None = None):
        self.table = table
        self.unit = unit
        self.graph = StateGraph(table)

    @classmethod
    def from_sequences(cls, sequences: Iterable[Iterable[Hashable]], order: int = 1) -> "MarkovChain":
        if isinstance(sequences, str):
            raise HierdecodeError("this is text, not a list of sequences; use MarkovChain.from_text")
        return cls(NgramTable.count(Sequences.of(sequences), order))

    @classmethod
    def from_text(cls, text: str, unit: str = "word", order: int | None = None, split: str = "auto") -> "MarkovChain":
        """`unit` is word, char or phoneme, for which the default orders are 1, 3 and 2."""
        kind = unit_named(unit)
        return cls(NgramTable.count(kind.read([text.splitlines()], split), kind.order_or_default(order)), kind)

    @classmethod
    def from_files(
        cls,
        paths: Path | str | Iterable[Path | str],
        unit: str | None = None,
        order: int | None = None,
        split: str = "auto",
    ) -> "MarkovChain":
        """From texts, saved chains and tables of transitions, added up. A saved chain sets the unit and the order."""
        files = [*map(Path, [paths] if isinstance(paths, Path | str) else paths)]
        saved = {path for path in files if path.suffix.lower() == ".hdm" or storage.is_stored(path)}
        chains, texts = [], []
        for path in sorted(files, key=lambda path: path not in saved):
            with located(source_name(path)):
                found = cls.load(path) if path in saved else cls._read(path, unit, split)
                if isinstance(found, Sequences):
                    texts.append(found)
                    continue
                its_unit = found.unit.name if found.unit else None
                if unit not in (None, its_unit) or order not in (None, found.order):
                    problem = f"this chain has the order {found.order}{f' and the unit {its_unit}' if its_unit else ''}"
                    raise HierdecodeError(f"{problem}, which cannot change; use the same, or train it again")
            unit, order = its_unit, found.order
            chains.append(found)
        with located(", ".join(map(source_name, files))):
            if texts or not chains:
                kind = unit_named(unit or "word")
                chains.append(
                    cls(
                        NgramTable.count(
                            texts.pop() if len(texts) == 1 else Sequences.joined(texts), kind.order_or_default(order)
                        ),
                        kind,
                    )
                )
            return reduce(cls.merged, chains)

    @classmethod
    def _read(cls, path: Path, unit: str | None, split: str) -> "MarkovChain | Sequences":
        if (suffix := format_suffix(path)) == ".toml":
            raise HierdecodeError("TOML is for a hidden Markov model; give it to `trellis`, or give a matrix as CSV")
        batches, opening = read_line_batches(path), []
        for batch in batches:
            opening += batch
            if len(opening) >= OPENING_LINES:
                break
        if holds_table(opening[:OPENING_LINES], suffix):
            return cls(*read_table([*opening, *chain.from_iterable(batches)], suffix, unit))
        return unit_named(unit or "word").read(chain([opening], batches), split)

    @classmethod
    def from_lexicon(cls, unit: str = "char", order: int | None = None) -> "MarkovChain":
        """The letters or phonemes of common English words. Any word of the lexicon counts as a copy."""
        from hierdecode.markov.english import word_table

        kind = unit_named(unit)
        return cls(word_table(unit, kind.order_or_default(order)), kind)

    @classmethod
    def from_probabilities(
        cls,
        rows: Rows | Sequence[Sequence[float]] | np.ndarray,
        states: Sequence[Hashable] | None = None,
        start: Mapping[Any, float] | None = None,
        order: int = 1,
    ) -> "MarkovChain":
        """From `{state: {next: probability}}` or a square matrix. Above order 1 a state is a tuple of symbols.

        A row may lead to END. Without `start`, every state is as likely to come first.
        """
        return cls(table_of(rows if isinstance(rows, Mapping) else rows_of_matrix(rows, states), start, order))

    @classmethod
    def load(cls, path: Path | str) -> "MarkovChain":
        with storage.load(Path(path), FORMAT) as stored:
            table, unit = NgramTable.from_stored(stored), stored.metadata["unit"]
            if unit and not all(isinstance(symbol, str) and symbol for symbol in table.symbols[len(BOUNDARIES) :]):
                raise ValueError("a chain of text holds other symbols")
            return cls(table, unit_named(unit) if unit else None)

    def save(self, path: Path | str) -> None:
        self.table.save(Path(path), self.unit.name if self.unit else None)

    def merged(self, other: "MarkovChain") -> "MarkovChain":
        """The chain of both corpora."""
        if type(self.unit) is not type(other.unit):
            raise HierdecodeError("the chains have different units; merge words with words, characters with characters")
        return MarkovChain(self.table.merged(other.table), self.unit)

    def updated(self, more: str | Iterable[Iterable[Hashable]]) -> "MarkovChain":
        """The chain that has also seen this text, or these sequences."""
        if isinstance(more, str):
            sequences = self._text_unit().read([more.splitlines()], "auto")
        else:
            sequences = Sequences.of(map(self.sampler.as_symbols, more))
        return MarkovChain(self.table.merged(NgramTable.count(sequences, self.order)), self.unit)

    @property
    def order(self) -> int:
        return self.table.order

    @property
    def symbols(self) -> list[Any]:
        return self.table.symbols[len(BOUNDARIES) :]

    def __repr__(self) -> str:
        return f"<MarkovChain of order {self.order} over {len(self.symbols):,} symbols>"

    def counts(self, context: Any = (START,)) -> dict[Any, int]:
        """What followed the context, commonest first. An unseen context backs off to its longest seen ending."""
        if not self.table.is_counted:
            raise HierdecodeError("a chain of given probabilities has no counts; ask for its probabilities")
        return self._weights(self._state(context))

    def probabilities(self, context: Any = (START,)) -> dict[Any, float]:
        """Of the next symbol, likeliest first, backing off as `counts` does."""
        state = self._state(context)
        return {symbol: weight / self.table.totals[state].item() for symbol, weight in self._weights(state).items()}

    def probability(self, path: Iterable[Hashable], finished: bool = True) -> float:
        """That a walk starts with this path, and then finishes if `finished` and the chain has an END."""
        return math.exp(self.log_probability(path, finished))

    def log_probability(self, path: Iterable[Hashable], finished: bool = True) -> float:
        table, symbols = self.table, [symbol for symbol in self.sampler.as_symbols(path) if symbol is not START]
        if finished and table.weights[END_ID] and symbols[-1:] != [END]:
            symbols.append(END)
        state, total = table.automaton.start, 0.0
        for symbol in symbols:
            arcs, number = table.arcs(state), table.ids.get(symbol, -1)
            arc = arcs.start + int(np.searchsorted(table.ngrams.symbol[arcs], np.int32(number)))
            if arc == arcs.stop or table.ngrams.symbol[arc] != number or not table.weights[arc]:
                return -math.inf
            total += math.log(table.weights[arc] / table.totals[state])
            state = table.automaton.start if symbol is END else int(table.arc_next[arc])
        return total

    def transitions(self) -> Iterator[Transition]:
        """The whole table, context by context. Near the start, a context is shorter and begins with START."""
        for state in self.graph.states[self.graph.states != FINISHED].tolist():
            context, total = self.graph.context(state), self.table.totals[state].item()
            for symbol, weight in self._weights(state).items():
                yield Transition(context, symbol, weight if self.table.is_counted else None, weight / total)

    def transition_matrix(self) -> TransitionMatrix:
        """A chain that can finish has the states START and END, and END leads back to START."""
        states, matrix = self.graph.matrix()
        return TransitionMatrix(list(map(self.graph.label, states.tolist())), matrix)

    def stationary_distribution(self) -> dict[Any, float]:
        """The long-run share of each state of `transition_matrix`."""
        states, shares = self.graph.stationary()
        return dict(zip(map(self.graph.label, states.tolist()), shares.tolist(), strict=True))

    def generate(self, count: int = 1, **options: Any) -> list[Any]:
        """Texts, or lists of symbols if the chain was not made from text. The options are those of `Sampling`."""
        return list(islice(samples(self.sampler, Sampling(**options)), count))

    @cached_property
    def sampler(self) -> ChainSampler:
        return ChainSampler(self.table, self.unit)

    def draw(self, max_arcs: int = 60) -> "Diagram":
        from hierdecode.markov.drawing import draw_chain

        return draw_chain(self.graph, self.unit, max_arcs)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return self.draw()._repr_mimebundle_()

    def _text_unit(self) -> Unit:
        if self.unit is None:
            raise HierdecodeError("this chain was not made from text; give lists of symbols")
        return self.unit

    def _state(self, context: Any) -> int:
        return self.table.state_after(self.sampler.as_symbols(context))

    def _weights(self, state: int) -> dict[Any, Any]:
        arcs = self.table.arcs(state)
        pairs = zip(self.table.weights[arcs].tolist(), self.table.ngrams.symbol[arcs].tolist(), strict=True)
        heaviest_first = sorted(pairs, key=itemgetter(0), reverse=True)
        return {self.table.symbols[symbol]: weight for weight, symbol in heaviest_first if weight}
