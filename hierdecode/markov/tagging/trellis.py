"""The tagger's trellis, whose nodes are pairs of states, with one row for each tag."""

import math
from itertools import pairwise

import numpy as np

from hierdecode.markov.sequences import END
from hierdecode.markov.tagging import _trellis
from hierdecode.markov.tagging.model import BEAM, POSTERIOR_SCALE, TAG_MODEL_WEIGHT, TagModel
from hierdecode.markov.trellis import Trellis


def tag_trellis(model: TagModel, words: list[str], names: list[str]) -> Trellis:
    """A cell shows its best node; on the best path, that path's node, so that the back-pointers lead along it."""
    counts, states, tags, costs, tokens, _ = model.emissions.choices([words])
    settings = model.state_model, model.tag_model, TAG_MODEL_WEIGHT, BEAM, POSTERIOR_SCALE
    nodes, arcs, firsts = _trellis.trellis_of(*settings, counts, states, tags, costs, tokens)
    _, *layers = (range(*bounds) for bounds in pairwise([*firsts, len(nodes)]))
    reached = [(step, node) for step, layer in enumerate(layers) for node in layer if nodes[node]["best_source"] >= 0]
    tag_of = {
        node: names[tags[tokens[step], nodes[node]["choice"]]] if step < len(words) else END for step, node in reached
    }
    best = [min(layers[-1], key=lambda node: nodes[node]["best_cost"])]
    while source := nodes[best[-1]]["best_source"]:
        best.append(source)
    best.reverse()

    rows = list(dict.fromkeys(tag_of.values()))
    scores, pointers = np.full((len(layers), len(rows)), np.nan), np.full((len(layers), len(rows)), -1)
    for step, node in [*sorted(reached, key=lambda each: -nodes[each[1]]["best_cost"]), *enumerate(best)]:
        cell = step, rows.index(tag_of[node])
        scores[cell] = -nodes[node]["best_cost"]
        pointers[cell] = rows.index(tag_of[nodes[node]["best_source"]]) if step else -1

    # The forward sum over the paths that have the winner's tags, as a share of that over all paths.
    forward = {0: 1.0} | {node: 0.0 for step, node in reached if tag_of[node] == tag_of[best[step]]}
    for arc in arcs:
        if arc["target"] in forward:
            forward[arc["target"]] += forward.get(arc["source"], 0) * arc["weight"]
    share = sum(forward.get(node, 0) for node in layers[-1]) / sum(nodes[node]["forward"] for node in layers[-1])
    return Trellis([*words, END], rows, scores, pointers, math.log(share), conditional=True)
