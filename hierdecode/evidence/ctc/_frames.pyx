"""Passes over a matrix of frames that NumPy makes slowly, since its rows are short."""

from libc.math cimport INFINITY, logf

import numpy as np


cdef inline float highest_of(const float* row, int size) noexcept nogil:
    """Four maxima are kept at once, so that none waits for the last."""
    cdef float a = row[0], b = row[0], c = row[0], d = row[size - 1]
    cdef int at = 0
    while at + 4 <= size:
        a, b, c, d = max(a, row[at]), max(b, row[at + 1]), max(c, row[at + 2]), max(d, row[at + 3])
        at += 4
    for at in range(at, size):
        a = max(a, row[at])
    return max(max(a, b), max(c, d))


def to_relative_logs(float[:, ::1] frames, int blank, float most_probability):
    """In place, each frame becomes logs whose highest is 0. Returns the first that is no numbers, or -1.

    A frame that could be probabilities is taken as such, whatever its sum: as logits it would say next to nothing.
    """
    cdef int size = frames.shape[1], frame, at, negatives, faults
    cdef float* row
    cdef float highest
    if not 0 <= blank < size:
        raise ValueError("the blank is no column")
    for frame in range(frames.shape[0]):
        row, negatives, faults = &frames[frame, 0], 0, 0
        for at in range(size):
            negatives, faults = negatives | (row[at] < 0), faults | (row[at] != row[at])
        highest = highest_of(row, size)
        if faults or not -INFINITY < highest < INFINITY:
            return frame
        if highest <= most_probability and not negatives:
            if highest == 0:  # padding
                row[blank] = highest = 1
            for at in range(size):
                row[at] = logf(row[at])
            highest = logf(highest)
        for at in range(size):
            row[at] -= highest
    return -1


def choose_steps(const float[:, ::1] chances, float threshold, int blank, bint merges_labels, int last_label):
    """The frames that begin a step: a run of confident blanks, and perhaps of one confident label, is one step.

    Also each frame's likeliest label and its probability, and the last frame's label if a run of it may go on, or -1.
    """
    cdef int count = chances.shape[0], size = chances.shape[1], kept = 0, frame, label
    cdef Py_ssize_t[::1] frames = np.empty(count, np.intp), best = np.empty(count, np.intp)
    cdef float[::1] highest = np.empty(count, np.float32)
    for frame in range(count):
        highest[frame], label = highest_of(&chances[frame, 0], size), 0
        while label < size - 1 and chances[frame, label] != highest[frame]:
            label += 1
        best[frame], frames[kept] = label, frame
        if not (highest[frame] > threshold and (merges_labels or label == blank)):
            label = -1
        kept += label < 0 or label != last_label
        last_label = label
    return frames.base[:kept], best.base, highest.base, last_label
