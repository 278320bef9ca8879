"""A chain as a Graphviz picture."""

import heapq

import graphviz
import numpy as np

from hierdecode.io.diagram import Diagram, literal
from hierdecode.markov.sequences import END, START
from hierdecode.markov.states import FINISHED, StateGraph
from hierdecode.markov.units import Unit, shown

Arc = tuple[int, int, int, float]  # as in StateGraph.arcs_from
_FONT = {"fontname": "Helvetica", "fontsize": "11"}


def graph_of_boxes(title: str, colour: str, **layout: str) -> graphviz.Digraph:
    """An empty graph in the style that all pictures of models share."""
    return graphviz.Digraph(
        graph_attr={"label": literal(title), "ranksep": "0.3", **layout, **_FONT},
        node_attr={"shape": "box", "style": "rounded,filled", "fillcolor": colour, "height": "0.3", **_FONT},
        edge_attr={"color": "gray45", "arrowsize": "0.6", **_FONT, "fontsize": "10"},
    )


def draw_chain(chain: StateGraph, unit: Unit | None, max_arcs: int) -> Diagram:
    """States are contexts. An arc shows its probability, and is the thicker for it."""
    arcs, total = _busiest(chain, max_arcs)
    title = f"the likeliest {len(arcs):,} of {total:,} transitions" if len(arcs) < total else ""
    graph = graph_of_boxes(title, "#eff6ff", rankdir="LR")
    for state in dict.fromkeys(state for arc in arcs for state in arc[1:3]):
        context = (END,) if state == FINISHED else chain.context(state)
        if context in ((START,), (END,)):
            graph.node(str(state), context[0].name.lower(), shape="ellipse", fillcolor="gray90")
        else:
            graph.node(str(state), literal(shown(context, unit)))
    table = chain.table
    for arc, source, target, probability in arcs:
        # With no context, the target does not show the symbol.
        symbol = "" if table.order else shown([table.symbols[table.ngrams.symbol[arc]]], unit) + " "
        graph.edge(
            str(source), str(target), literal(f"{symbol}{probability:.2g}"), penwidth=f"{0.6 + 2 * probability:.1f}"
        )
    return Diagram(graph)


def _busiest(chain: StateGraph, max_arcs: int) -> tuple[list[Arc], int]:
    """A connected part, grown from the start, and the number of all arcs.

    Arcs are ranked by count times probability: by count alone, the picture is a fan of first words.
    """
    table, states = chain.table, chain.states[chain.states != FINISHED]
    columns = chain.arcs_from(states)
    total = len(columns[0])
    if total <= max_arcs:
        return list(zip(*(column.tolist() for column in columns), strict=True)), total
    chosen: list[Arc] = []
    frontier: list[tuple[float, Arc]] = []
    state, reached = table.automaton.start, {FINISHED}
    while len(chosen) < max_arcs:
        if state not in reached:
            reached.add(state)
            columns = chain.arcs_from(np.array([state]))
            best = np.argsort(-columns[3], kind="stable")[:max_arcs]
            for arc in zip(*(column[best].tolist() for column in columns), strict=True):
                heapq.heappush(frontier, (-float(table.weights[arc[0]]) * arc[3], arc))
        if not frontier:
            break
        chosen.append(heapq.heappop(frontier)[1])
        state = chosen[-1][2]
    return chosen, total
