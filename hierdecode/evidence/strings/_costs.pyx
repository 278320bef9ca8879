"""The edit model's arithmetic. A symbol stands for one phone or a few, so only their rows of the tables are read."""

from libc.math cimport INFINITY, logf

import numpy as np

from hierdecode.evidence.strings import topology

# An observation has the symbol's chance of being each phone, and then these.
cdef enum:
    IS_BREAK = 0
    IS_ABSENT = 1
    IS_STUTTER = 2
    EXTRAS = 4  # the last is the history of stress

cdef int EXTRA_INSIDE = topology.EXTRA_INSIDE, EXTRA_BETWEEN = topology.EXTRA_BETWEEN, ABSENT = topology.ABSENT
cdef int BREAK = topology.BREAK, CONSONANT = topology.CONSONANT, RIGHT = topology.RIGHT


def observe(const float[:, ::1] meanings, const int[::1] kinds, const float[::1] absence, const float[:, ::1] stutters,
            const float[::1] before):
    """The observations of some Phonemes. `stutters[phone, next]` and `before`, the row before them, may be None."""
    cdef int phones = meanings.shape[1] - 1, step, phone, last
    if absence.shape[0] != kinds.shape[0] or (before is not None and before.shape[0] != phones + EXTRAS) or (
        stutters is not None and (stutters.shape[0] != phones or stutters.shape[1] != phones)
    ):
        raise ValueError("the phonemes do not fit the model")
    cdef float[:, ::1] rows = np.zeros((kinds.shape[0], phones + EXTRAS), np.float32)
    cdef const float* previous = NULL
    cdef float* row
    if before is not None:
        previous = &before[0]
    for step in range(kinds.shape[0]):
        if not 0 <= kinds[step] < meanings.shape[0]:
            raise ValueError("a symbol has no meaning")
        row = &rows[step, 0]
        for phone in range(phones + 1):
            row[phone] = meanings[kinds[step], phone] * (1 - absence[step])
        row[phones + IS_ABSENT] = absence[step]
        for last in range(phones if previous and stutters is not None else 0):
            if previous[last]:
                for phone in range(phones):
                    row[phones + IS_STUTTER] += previous[last] * stutters[last, phone] * row[phone]
        previous = row
    return rows.base


def edit_costs(const float[:, ::1] observations, const double[:, :] outcomes, const double[::1] extras,
               const float[::1] consonants):
    """`extras` is the chance of each phone as an insertion. The columns of the stress patterns are left at 0."""
    cdef int phones = observations.shape[1] - EXTRAS, step, written, said, column
    if not outcomes.shape[0] == outcomes.shape[1] - 1 == extras.shape[0] == consonants.shape[0] == phones:
        raise ValueError("the observations do not fit the model")
    cdef float[:, ::1] costs = np.zeros((observations.shape[0], RIGHT + 2 * phones), np.float32)
    cdef const float* seen
    cdef float* row
    with nogil:
        for step in range(observations.shape[0]):
            seen, row = &observations[step, 0], &costs[step, 0]
            for written in range(phones):
                if seen[written]:
                    row[RIGHT + written] = seen[written]
                    row[EXTRA_BETWEEN] += seen[written] * extras[written]
                    row[CONSONANT] += seen[written] * consonants[written]
                    for said in range(phones):
                        row[RIGHT + phones + said] += seen[written] * outcomes[said, written] * (said != written)
            row[EXTRA_INSIDE] = row[EXTRA_BETWEEN] + seen[phones + IS_STUTTER]
            row[ABSENT], row[BREAK] = seen[phones + IS_ABSENT], seen[phones + IS_BREAK]
            for column in range(EXTRA_INSIDE, RIGHT + 2 * phones):
                row[column] = -logf(row[column]) if row[column] > 0 else INFINITY
    return costs.base
