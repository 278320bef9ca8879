"""A decoder that tries every sentence, written for clarity. It shares no code with the search."""

import itertools
import math

from hierdecode.search.topology import NO_COLUMN, NO_EPSILON, NO_JUNCTION


def evidence_cost(topology, costs, spellings, guessed=(), end_columns=None):
    """The cheapest way for the topology to read all the costs as exactly these words' units."""
    states, arcs = topology.states, topology.arcs.tolist()
    best = {(0, 0): 0.0}  # (steps read, state)

    def with_stays(reached):
        for step in range(len(costs)):
            for (at, state, *rest), cost in list(reached.items()):
                if at == step:
                    for target, column, price in arcs[states[state]["first_stay"] : states[state]["end_stay"]]:
                        _keep(reached, (step + 1, target, *rest), cost + price + costs[step][column])
        return reached

    for position, units in enumerate(spellings):
        inside = {}
        for (step, state), cost in with_stays(best).items():
            if _next_units(topology, state) >> units[0] & 1:
                _keep(inside, (step, state + int(states[state]["guess_offset"]) * (position in guessed), step), cost)
        for unit in units:
            entered = {}
            for (step, state, began), cost in inside.items():
                if _next_units(topology, state) >> unit & 1:
                    context, cost = states[state]["context"], cost + float(states[state]["exit_cost"])
                    if topology.epsilon_targets[state] != NO_EPSILON:
                        _keep(entered, (step, int(topology.epsilon_targets[state]), began), cost)
                    for target, column, price in arcs[slice(*topology.entries[context, unit])]:
                        if step < len(costs):
                            _keep(entered, (step + 1, target, began), cost + price + costs[step][column])
                    for target, column, price in arcs[slice(*topology.deletions[context, unit])]:
                        if column == NO_COLUMN:
                            _keep(entered, (step, target, began), cost + price)
                        elif step > 0:
                            _keep(entered, (step, target, began), cost + price + costs[step - 1][column])
            inside = with_stays(entered)
        best = {}
        for (step, state, began), cost in inside.items():
            if step > began and states[state]["junction"] != NO_JUNCTION:
                ending = float(states[state]["junction_cost"]) + (
                    costs[step - 1][end_columns[units]] if end_columns else 0
                )
                _keep(best, (step, int(states[state]["junction"])), cost + ending)
    ends = [
        cost + float(states[state]["final_cost"])
        for (step, state), cost in with_stays(best).items()
        if step == len(costs)
    ]
    return min(ends, default=math.inf)


def sentence_totals(topology, costs, pronunciations, language_score, weights, longest, end_columns=None):
    """The best total of each sentence of up to `longest` words. `pronunciations` maps a word to (units, cost) pairs."""
    costs, totals = costs.tolist(), {}
    for length in range(longest + 1):
        for words in itertools.product(pronunciations, repeat=length):
            total = weights.lm_weight * language_score(words) - weights.word_penalty * length
            guessed = [position for position, word in enumerate(words) if word == "<unk>"]
            total -= min(
                evidence_cost(topology, costs, [units for units, _ in variants], guessed, end_columns)
                + weights.lm_weight * sum(cost for _, cost in variants)
                for variants in itertools.product(*(pronunciations[word] for word in words))
            )
            if total > -math.inf:
                totals[" ".join(words)] = total
    return totals


def _next_units(topology, state):
    if topology.units <= 63:
        return int(topology.states[state]["next_groups"])
    return int.from_bytes(topology.next_units[state].tobytes(), "little")


def _keep(table, key, cost):
    if cost < table.get(key, math.inf):
        table[key] = cost
