"""Which states may emit each word, and at what cost. Compiled, because most of tagging's time would go here."""

import numpy as np

from cpython.unicode cimport Py_UNICODE_ISDIGIT, Py_UNICODE_ISUPPER
from cython.operator cimport dereference
from libc.math cimport expf, logf, sqrtf
from libc.stdint cimport uint16_t, uint32_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

cdef enum:
    FEATURES = 12
    MOST_CHOICES = 8
    LONGEST_SHAPE = 6

cdef float LEAST_SHARE = 0.007  # of the likeliest tag's probability
cdef float ENOUGH_OCCURRENCES = 8  # to need no guess
cdef float OTHER_CASE_WEIGHT = 0.5  # in occurrences: "Bill" says little about "bill"


cdef inline uint32_t hashed(uint32_t key, uint32_t value) noexcept:
    return (key ^ value) * 16777619u  # FNV-1a


cdef uint32_t with_letters(uint32_t key, str text, Py_ssize_t start, Py_ssize_t stop) except? 0:
    cdef Py_ssize_t index
    for index in range(max(start, 0), min(stop, len(text))):
        key = hashed(key, <Py_UCS4>text[index])
    return key


cdef uint32_t with_shape(uint32_t key, str word) except? 0:
    """Aa-9 for Apollo-11."""
    cdef Py_UCS4 char, last = 0
    cdef int length = 0
    for char in word:
        char = "A" if Py_UNICODE_ISUPPER(char) else "9" if Py_UNICODE_ISDIGIT(char) else "a" if char.isalpha() else char
        if char != last and length < LONGEST_SHAPE:
            key, last, length = hashed(key, char), char, length + 1
    return key


cdef bint has_capital(str word) except -1:
    return len(word) > 0 and Py_UNICODE_ISUPPER(word[0])


cdef int describe(str word, str lower, bint opens, uint32_t* keys) except -1:
    """Hashes of the word's capitals, length, suffixes, prefixes and shape. Stored models depend on them."""
    cdef uint32_t case = 3 if word.isupper() else 2 if opens else has_capital(word)
    cdef Py_ssize_t end = len(lower)
    cdef int index
    for index in range(FEATURES):
        keys[index] = hashed(2166136261u, index)
    keys[1] = hashed(keys[1], case)
    keys[2] = hashed(hashed(keys[2], case), min(end, 8))
    keys[3] = with_shape(keys[3], word)
    for index in range(4):
        keys[4 + index] = with_letters(keys[4 + index], lower, end - index - 1, end)
    for index in range(2):
        keys[8 + index] = with_letters(hashed(keys[8 + index], case), lower, end - index - 1, end)
        keys[10 + index] = with_letters(keys[10 + index], lower, 0, index + 2)


def features(list forms):
    """uint32[forms, FEATURES]."""
    keys = np.empty((len(forms), FEATURES), np.uint32)
    cdef uint32_t[:, ::1] view = keys
    for row, (word, opens) in enumerate(forms):
        describe(word, word.lower(), opens, &view[row, 0])
    return keys


cdef inline float largest(const vector[float]& values) noexcept:
    cdef float highest = values[0]
    for index in range(values.size()):
        highest = max(highest, values[index])
    return highest


cdef class _Table:
    cdef dict rows
    cdef const int[::1] starts, values
    cdef const uint16_t[::1] tags

    def __init__(self, table):
        self.rows = {word: row for row, word in enumerate(table.words)}
        self.starts = np.insert(np.cumsum(table.sizes, dtype=np.int32), 0, 0)
        self.tags, self.values = table.tags, table.values

    cdef (int, int) entries(self, str word):
        cdef int row = self.rows.get(word, -1), first = 0, stop = 0
        if row >= 0:
            first, stop = self.starts[row], self.starts[row + 1]
        return first, stop

    cdef float total(self, (int, int) entries) noexcept:
        cdef float total = 0
        for entry in range(entries[0], entries[1]):
            total += self.values[entry]
        return total

    cdef void add(self, (int, int) entries, float weight, float* by_tag) noexcept:
        for entry in range(entries[0], entries[1]):
            by_tag[self.tags[entry]] += weight * self.values[entry]


cdef class Emissions:
    """By Bayes' rule, a word's probability in a state is proportional to P(state | word) / P(state)."""

    cdef _Table cased_counts, folded_counts, own_states
    cdef unordered_map[uint32_t, int] feature_rows
    cdef const float[:, ::1] weights
    cdef const float[::1] state_priors

    def __init__(self, features, weights, cased_counts, folded_counts, own_states, state_priors):
        self.cased_counts, self.folded_counts = _Table(cased_counts), _Table(folded_counts)
        self.own_states, self.state_priors = _Table(own_states), state_priors
        self.feature_rows = {key: row for row, key in enumerate(features.tolist())}
        self.weights = weights.astype(np.float32)

    def choices(self, list sentences):
        """The last six arguments of `_trellis.decode`. Tokens of one form share a row of choices."""
        lengths = np.array([len(sentence) for sentence in sentences], np.int32)
        cdef Py_ssize_t size = lengths.sum(), token = 0
        numbers, table = np.zeros((2, size), np.int32), np.zeros((2, size, MOST_CHOICES), np.int32)
        cost_array = np.zeros((size, MOST_CHOICES), np.float32)
        cdef int[::1] counts = numbers[0], tokens = numbers[1]
        cdef int[:, ::1] states = table[0], tags = table[1]
        cdef float[:, ::1] costs = cost_array
        cdef vector[float] odds = vector[float](self.weights.shape[1])
        cdef dict inside = {}, opening = {}, rows
        cdef int position, row, used = 0
        cdef str word, lower
        cdef bint opens
        cdef list sentence
        for sentence in sentences:
            for position in range(len(sentence)):
                word = sentence[position]
                opens = position == 0 and has_capital(word)
                rows = opening if opens else inside
                row = rows.get(word, -1)
                if row < 0:
                    rows[word] = row = used
                    used += 1
                    word = word.replace("’", "'")
                    lower = word.lower()
                    self.weigh(word, lower, opens, odds)
                    counts[row] = self.choose(lower, odds, &states[row, 0], &tags[row, 0], &costs[row, 0])
                tokens[token] = row
                token += 1
        return numbers[0], table[0], table[1], cost_array, numbers[1], lengths

    cdef int guess(self, str word, str lower, bint opens, vector[float]& odds) except -1:
        """Turn `odds` from zeros into the guesser's probabilities."""
        cdef uint32_t keys[FEATURES]
        cdef uint32_t key
        cdef Py_ssize_t tag, count = odds.size()
        cdef float highest, total = 0
        cdef float* scores = odds.data()
        cdef const float* weights
        describe(word, lower, opens, keys)
        for key in keys:
            found = self.feature_rows.find(key)
            if found != self.feature_rows.end():
                weights = &self.weights[dereference(found).second, 0]
                for tag in range(count):
                    scores[tag] += weights[tag]
        highest = largest(odds)
        for tag in range(count):
            scores[tag] = expf(scores[tag] - highest)
            total += scores[tag]
        total = 1 / total
        for tag in range(count):
            scores[tag] *= total

    cdef int weigh(self, str word, str lower, bint opens, vector[float]& odds) except -1:
        """The guess and the word in other letter cases are together worth one occurrence of this very form."""
        cdef _Table table = self.folded_counts if opens else self.cased_counts  # a first capital says nothing
        cdef (int, int) own, folded
        own, folded = table.entries(lower if opens else word), self.folded_counts.entries(lower)
        cdef float others = max(self.folded_counts.total(folded) - table.total(own), 0)
        cdef float weight = OTHER_CASE_WEIGHT * sqrtf(min(others, 3)), each = weight / max(others, 1)
        odds.assign(odds.size(), 0)
        if table.total(own) < ENOUGH_OCCURRENCES:
            self.guess(word, lower, opens, odds)
        self.folded_counts.add(folded, each, odds.data())
        table.add(own, 1 + weight - each, odds.data())

    cdef int choose(self, str lower, vector[float]& odds, int* states, int* tags, float* costs) except -1:
        """Write the likeliest choices, and return how many: at least one."""
        cdef (int, int) own = self.own_states.entries(lower)
        cdef float highest = largest(odds)
        cdef int tag, choice, entry
        cdef vector[pair[float, int]] ranked
        ranked.reserve(4 * MOST_CHOICES)
        for tag in range(<int>odds.size()):
            if odds[tag] > LEAST_SHARE * highest or odds[tag] == highest:
                ranked.push_back(pair[float, int](-odds[tag], tag))
        sort(ranked.begin(), ranked.end())
        cdef int count = min(<int>ranked.size(), MOST_CHOICES)
        for choice in range(count):
            states[choice] = tags[choice] = tag = ranked[choice].second
            for entry in range(own[0], own[1]):
                if self.own_states.tags[entry] == tag:
                    states[choice] = self.own_states.values[entry]
            costs[choice] = self.state_priors[states[choice]] - logf(odds[tag] / highest)
        return count
