import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.vocabulary import Vocabulary

WORD = st.text("ab\t é語😀", max_size=3)


@given(st.lists(WORD), st.lists(WORD), WORD)
def test_agrees_with_a_sorted_list(words, others, probe):
    vocabulary, expected = Vocabulary.from_words(words), sorted(set(words), key=str.encode)
    assert list(vocabulary) == [vocabulary[i] for i in range(len(vocabulary))] == expected
    assert vocabulary.id_of(probe) == (expected.index(probe) if probe in expected else -1)
    assert expected[slice(*vocabulary.prefix_range(probe))] == [word for word in expected if word.startswith(probe)]
    other = Vocabulary.from_words(others)
    assert vocabulary.ids_in(other).tolist() == [other.id_of(word) for word in expected]
    assert set(vocabulary.union(other)) == {*words, *others}


@pytest.mark.parametrize(
    ("blob", "offsets"),
    [
        (b"b\na\n", [0, 2, 4]),
        (b"a\na\n", [0, 2, 4]),
        (b"a\nb\n", [0, 4]),
        (b"a\nb\n", [0, 9, 4]),
        (b"a\nbb", [0, 2, 4]),
        (b"\xff\n", [0, 2]),
        (b"", []),
    ],
)
def test_inconsistent_arrays_are_refused(blob, offsets):
    with pytest.raises(ValueError):
        Vocabulary(np.frombuffer(blob, np.uint8), np.array(offsets, np.int32))


@pytest.mark.parametrize("word", ["a\nb", "\udc80"])
def test_words_that_cannot_be_stored_are_refused(word):
    with pytest.raises(HierdecodeError):
        Vocabulary.from_words([word])
