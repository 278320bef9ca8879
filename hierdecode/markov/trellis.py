"""A Viterbi trellis, as a table and as a picture."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from hierdecode.io.diagram import Diagram, literal
from hierdecode.io.errors import HierdecodeError
from hierdecode.markov.drawing import graph_of_boxes
from hierdecode.markov.sequences import END
from hierdecode.markov.units import shown

MAX_DRAWN_CELLS = 1000
_LINE_WIDTH = 100
_BEST_CELL = {"fillcolor": "#fde68a", "penwidth": "2"}
_BEST_POINTER = {"color": "#b45309", "penwidth": "2.5"}


@dataclass(frozen=True, eq=False, repr=False)
class Trellis:
    """Each cell has the score of the best path that ends in that state at that observation, and where it came from.

    The arrays have a row for each observation and a column for each state. A model's end is one more of each: END.
    """

    observations: list[Any]
    states: list[Any]
    log_scores: np.ndarray  # NaN where the state was no candidate
    backpointers: np.ndarray  # the state before, or -1
    log_probability: float  # of the best path
    factors: np.ndarray | None = None  # [..., 2]: the transition and the emission by which each score grew
    conditional: bool = False  # whether the probability is given the observations, not together with them

    @property
    def path(self) -> list[Any]:
        """The best state for each observation."""
        return [self.states[state] for state in self._best_cells() if self.states[state] is not END]

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    def __repr__(self) -> str:
        return "\n".join([*self._table_lines(), *self._answer()])

    def draw(self) -> Diagram:
        """Arrows are back-pointers. The best path is coloured."""
        steps, count = self.log_scores.shape
        if steps * count > MAX_DRAWN_CELLS:
            raise HierdecodeError(f"a picture holds {MAX_DRAWN_CELLS:,} cells, not {steps * count:,}; print the table")
        graph = graph_of_boxes("\n" + "\n".join(self._answer()), "#eff6ff", rankdir="LR", ranksep="0.6", splines="line")
        heading, best = {"shape": "plaintext", "style": "", "fontname": "Helvetica-Bold"}, self._best_cells()
        for step in range(-1, steps):
            column = [f"{step}_{state}" for state in range(-1, count)]
            with graph.subgraph(graph_attr={"rank": "same"}) as nodes:
                for state, node in enumerate(column, -1):
                    if step < 0 or state < 0:
                        name = self.observations[step] if step >= 0 else self.states[state] if state >= 0 else None
                        style = heading | {"label": "" if step == state else literal(_name(name))}
                    elif np.isnan(self.log_scores[step, state]):
                        style = {"label": "", "style": "invis"}
                    else:
                        style = {"label": self._working(step, state), **(_BEST_CELL if state == best[step] else {})}
                    nodes.node(node, group=str(state), width="0.8", **style)
                nodes.edge_attr["style"] = "invis"
                nodes.edges(pairwise(column))
            for state in range(-1, count) if step >= 0 else ():  # these keep the rows straight
                graph.edge(f"{step - 1}_{state}", f"{step}_{state}", style="invis", weight="1000")
        for step, state in np.argwhere(self.backpointers >= 0).tolist():
            source, style = f"{step - 1}_{self.backpointers[step, state]}", _BEST_POINTER if state == best[step] else {}
            graph.edge(f"{source}:e", f"{step}_{state}:w", dir="back", constraint="false", **style)
        return Diagram(graph)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        picture = self.draw()._repr_mimebundle_() if self.log_scores.size <= MAX_DRAWN_CELLS else {}
        return picture | {"text/plain": repr(self)}

    def _best_cells(self) -> list[int]:
        cells = [int(np.nanargmax(self.log_scores[-1]))]
        for pointers in self.backpointers[:0:-1]:
            cells.append(int(pointers[cells[-1]]))
        return cells[::-1]

    def _answer(self) -> list[str]:
        kind = "probability, given the words" if self.conditional else "probability"
        return [f"best path: {' '.join(map(_name, self.path))}", f"{kind}: {self._number(self.log_probability)}"]

    def _table_lines(self) -> Iterator[str]:
        """In blocks that fit a terminal, each followed by a blank line."""
        names = _padded(["", *map(_name, self.states)])
        blocks, width = [[names]], _width(names[0])
        for step, best in enumerate(self._best_cells()):
            cells = [" *"[state == best] + self._cell(step, state) for state in range(len(self.states))]
            column = _padded([f" {_name(self.observations[step])}", *cells])
            width += _width(column[0])
            if width > _LINE_WIDTH and step:
                blocks.append([names])
                width = _width(names[0] + column[0])
            blocks[-1].append(column)
        for block in blocks:
            header, *rows = zip(*block, strict=True)
            yield from ("".join(row).rstrip() for row in [header, *(row for row in rows if "".join(row[1:]).strip())])
            yield ""

    def _cell(self, step: int, state: int) -> str:
        if np.isnan(score := self.log_scores[step, state]):
            return ""
        source = self.backpointers[step, state]
        return self._number(score) + (f" <- {_name(self.states[source])}" if source >= 0 else "")

    def _working(self, step: int, state: int) -> str:
        score, source = self.log_scores[step, state], self.backpointers[step, state]
        if self.factors is None or score == -math.inf:
            return self._number(score)
        before = [self._number(self.log_scores[step - 1, source])] if step else []
        factors = self.factors[step, state, : 1 if self.states[state] is END else 2]
        return literal(" × ".join([*before, *(f"{factor:g}" for factor in factors)]) + f"\n= {self._number(score)}")

    def _number(self, log: float) -> str:
        """To as many digits as one would check by hand. A long path's is too small for a float."""
        digits, value = 3 if self.conditional else 6, math.exp(min(log, 700))
        return f"{value:.{digits}g}" if log == -math.inf or abs(log) < 700 else f"{Decimal(log).exp():.{digits - 1}e}"


def _name(symbol: Any) -> str:
    return "(end)" if symbol is END else shown([symbol], None)


def _width(text: str) -> int:
    """In a terminal, where Chinese takes two places and a combining mark none."""
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def _padded(cells: list[str]) -> list[str]:
    width = max(map(_width, cells)) + 2
    return [cell + " " * (width - _width(cell)) for cell in cells]
