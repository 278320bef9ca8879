"""The two conditional random fields (CRFs) of the written form, and their features. Stored models depend on them."""

from collections.abc import Iterator, Sequence

import numpy as np

from hierdecode.language.written._crf import Crf

NO_MARK, COMMA, FULL_STOP, QUESTION_MARK = range(4)
LOWER, CAPITAL, SPECIAL = range(3)  # special: "NASA", "iPhone"

# A template names attributes of the words at offsets from this one: the Word, its Ending, its Class, and its Share
# of capitals. Its role says which arcs collect its weights.
_ATTRIBUTES = "wecs"
_CLOSES, _IS_INSIDE, _OPENS_SENTENCE, _OPENS_CLAUSE, _CLOSES_FIRST, _CLOSES_SECOND = range(6)
_MARK_TEMPLATES = (
    "; w0; w1; w0 w1; w-1 w0; w1 w2; w-1 w0 w1; w0 w1 w2; w-2 w-1 w0; c0 c1; c-1 c0 c1; c0 c1 c2; c-2 c-1 c0; c1 c2 c3;"
    "w0 c1 c2; c-1 c0 w1; c0 w1 c2; c-1 w0 c1; e0 s0 s1; e1 s1 s2",
    "w0; w0 w1; c0 c1",
    "w0; w0 w1; w0 w1 w2; w0 c1 c2; c0 c1 c2 c3",
    "w0; w0 w1; c0 c1 c2",
    "; w0; w0 w1; c0 c1; w0 c1 c2",
    "; w-1 w0; c-1 c0 c1",
)
_CASE_TEMPLATES = (
    "w0; w-1 w0; w0 w1; w-1 w0 w1; w-2 w-1 w0; w0 w1 w2; w-1 s0; s0 w1; c-1 w0; w0 c1; s0 e0; s-1 s0 s1; c-1 c0 c1;"
    "w-2 w-1 s0; s0 w1 w2",
    "w0; w-1 w0; s-1 s0 s1; c0 c1",
)

# The kinds of clause, by their last mark and that of their sentence. They are the columns of the marks' scores.
CLAUSE_MARKS = (COMMA, COMMA, FULL_STOP, QUESTION_MARK)
_STATEMENT_CLAUSES, _QUESTION_CLAUSES = (0, 2), (1, 3)


def _mark_arcs() -> Iterator[tuple[int, ...]]:
    """The state knows how the clause and the sentence will end, so that "where" can call for a distant "?"."""
    sentence_start, statement_goes_on, question_goes_on = range(3)
    for kind, mark in enumerate(CLAUSE_MARKS):
        second_word, later_word = 3 + 2 * kind, 4 + 2 * kind
        after = (statement_goes_on, question_goes_on, sentence_start, sentence_start)[kind]
        closes, is_inside, opens_sentence, opens_clause, closes_first, closes_second = range(kind, 24, 4)
        clause_start = question_goes_on if kind in _QUESTION_CLAUSES else statement_goes_on
        for start, opens in ((sentence_start, opens_sentence), (clause_start, opens_clause)):
            yield start, second_word, NO_MARK, opens
            yield start, after, mark, opens, closes, closes_first
        yield second_word, later_word, NO_MARK, is_inside
        yield second_word, after, mark, is_inside, closes, closes_second
        yield later_word, later_word, NO_MARK, is_inside
        yield later_word, after, mark, is_inside, closes


def _case_arcs() -> Iterator[tuple[int, ...]]:
    """The state says whether the last word had capitals: names come in runs."""
    for case in (LOWER, CAPITAL, SPECIAL):
        yield 0, int(case != LOWER), case, case
        yield 1, int(case != LOWER), case, case, 4 + case


def _compiled(roles: Sequence[str]) -> np.ndarray:
    rows = []
    for role, templates in enumerate(roles):
        for parts in map(str.split, templates.split(";")):
            row = [role, len(parts), *(n for part in parts for n in (int(part[1:]), _ATTRIBUTES.index(part[0])))]
            rows.append(row + [0] * (10 - len(row)))
    return np.array(rows, np.int32)


MARKS = Crf(_mark_arcs(), _compiled(_MARK_TEMPLATES), final_states=1)
CASES = Crf(_case_arcs(), _compiled(_CASE_TEMPLATES), final_states=2)
