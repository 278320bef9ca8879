"""The CTC rule as a topology over the labels' merged columns."""

from collections import Counter

from hierdecode.evidence.ctc.labels import Labels
from hierdecode.search.topology import Topology, TopologyBuilder

_INSIDE, _AFTER_BREAK, _AFTER_WORD = range(3)  # contexts; the last is after a word that no break has followed yet


def ctc_topology(labels: Labels, misplaced: float, deletion: float | None = None) -> Topology:
    """`misplaced` is the cost of a break inside a word or none between two; `deletion`, of a unit with no frame."""
    blank, word_break = len(labels.spellings), len(labels.spellings) + 1
    units = range(len(labels.phone_set))
    builder = TopologyBuilder(len(units), 3)
    after_break = builder.add_state(units, context=_AFTER_BREAK, final_cost=0)
    after_word = builder.add_state(units, context=_AFTER_WORD, final_cost=0)
    inside = builder.add_state(units)

    def add_gaps(state: int, on_blank: int, on_break: int, break_cost: float = 0) -> None:
        builder.add_stay(state, on_blank, blank)
        builder.add_stay(state, on_break, word_break, break_cost)

    add_gaps(after_break, after_break, after_break)
    add_gaps(after_word, after_word, after_break)
    add_gaps(inside, inside, inside, misplaced)
    labels_starting = Counter(spelling.units[0] for spelling in labels.spellings)
    for column, spelling in enumerate(labels.spellings):
        # The same label twice needs a blank between. States bar units, so one that starts other labels stays open.
        first = spelling.units[0]
        barred = [first] if labels_starting[first] == 1 else []
        needs_no_break = spelling.ends_word or spelling.unspaced
        junction = builder.add_state(
            units, _AFTER_BREAK if needs_no_break else _AFTER_WORD, final_cost=0, barred=barred
        )
        add_gaps(junction, after_break if needs_no_break else after_word, after_break)
        state = builder.add_state(units, exit_cost=misplaced * spelling.ends_word, junction=junction, barred=barred)
        builder.add_stay(state, state, column)
        builder.add_stay(state, inside, blank, misplaced * spelling.ends_word)
        builder.add_stay(state, inside, word_break, misplaced)
        for unit in spelling.units[:0:-1]:  # a label of several units is read once, on its first
            state = builder.add_epsilon_state(unit, state)
        joined = misplaced if labels.marks_words and not (spelling.starts_word or spelling.unspaced) else 0
        for context, cost in enumerate((misplaced * spelling.starts_word, 0, joined)):
            builder.add_entry(context, first, state, column, cost)
            if deletion is not None and column < len(units):
                builder.add_deletion(context, first, state, cost + deletion)
    return builder.build()
