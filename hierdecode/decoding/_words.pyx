"""Makes a sentence's DecodedWords without running Python code for each."""

from hierdecode.decoding.decoded_word import DecodedWord


def read_words(spans, list edges, dict known, describe):
    """The words, and the cost of each. `describe(span)` gives fields and a cost, unless `known` has them."""
    cdef list words = [], costs = []
    cdef dict fields
    for span in spans:
        pronunciation, start, end = span
        described = known.get(pronunciation)
        fields, cost = describe(span) if described is None else described
        fields = fields.copy()
        fields["start"], fields["end"] = edges[start], edges[end]
        word = object.__new__(DecodedWord)
        object.__setattr__(word, "__dict__", fields)
        words.append(word)
        costs.append(cost)
    return tuple(words), costs
