"""A lattice as a Graphviz picture."""

import graphviz
import numpy as np

from hierdecode.io.diagram import Diagram, literal
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.paths import best_path
from hierdecode.lattice.posteriors import arc_posteriors, arc_shortfalls, with_arcs

MAX_PATH_ARCS = 500
_BEST = {"color": "#c2410c", "fontcolor": "#c2410c", "penwidth": "2.5", "weight": "10"}


def draw(whole: LatticeData, max_arcs: int) -> Diagram:
    """Arcs show their word and their posterior among the arcs that are drawn; nodes show their time."""
    shortfalls = arc_shortfalls(whole)
    kept = np.zeros(whole.arc_count, bool)
    kept[np.argsort(shortfalls, kind="stable")[: max(max_arcs, 0)]] = True
    lattice = with_arcs(whole, kept)
    best = best_path(lattice)
    # A very long utterance is cut at a node of its best path.
    last_node = lattice.target[best[:MAX_PATH_ARCS][-1]]
    arcs = np.flatnonzero(lattice.target <= last_node).tolist()
    title = [whole.id] if whole.id else []
    if len(arcs) < whole.arc_count:
        part = "likeliest" if last_node == lattice.end else "first"
        title.append(f"the {part} {len(arcs):,} of {whole.arc_count:,} arcs")
    font = {"fontname": "Helvetica", "fontsize": "11"}
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "ranksep": "0.2", "nodesep": "0.2", "label": literal(": ".join(title)), **font},
        node_attr={"shape": "circle", "margin": "0.02", "width": "0.2", "color": "gray50", **font, "fontsize": "9"},
        edge_attr={"color": "gray55", "arrowsize": "0.6", **font},
    )
    for node in range(last_node + 1):
        time = "" if lattice.times is None else f"{round(lattice.times[node], 2):g}"
        graph.node(str(node), time, shape="doublecircle" if node == lattice.end else None)
    posteriors, on_best = arc_posteriors(lattice), set(best.tolist())
    for arc in arcs:
        style = dict(_BEST) if arc in on_best else {}
        if lattice.word[arc] == NO_WORD:
            style["style"] = "dashed"
        else:
            style["label"] = literal(f"{lattice.words[lattice.word[arc]]} {posteriors[arc]:.2f}")
        graph.edge(str(lattice.source[arc]), str(lattice.target[arc]), **style)
    return Diagram(graph)
