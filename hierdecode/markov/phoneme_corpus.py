"""The corpus of a chain of phonemes: a file of phonemes, or ordinary text to be pronounced."""

from itertools import chain, islice

from hierdecode.io.errors import HierdecodeError
from hierdecode.markov.english import pronunciations
from hierdecode.markov.sequences import Sequences
from hierdecode.phones.phoneme_files import Utterance, parse_phoneme_lines
from hierdecode.phones.phonemes import Phonemes
from hierdecode.text.normalise import spoken_words

_SAMPLE_LINES = 50


def phone_sequences(lines: list[str]) -> Sequences:
    """Among lines of phonemes, a bad one is an error: read as words, they would all be spelt out letter by letter."""
    items = parse_phoneme_lines([lines])
    sample = list(islice(items, _SAMPLE_LINES))
    if 2 * sum(isinstance(item, Utterance) and len(item.phonemes) > 0 for item in sample) <= len(sample):
        return pronunciations(chain.from_iterable(map(spoken_words, lines)))
    return Sequences.of(map(_line_phones, chain(sample, items))).without_empty()


def phone_names(phonemes: Phonemes) -> list[str]:
    return list(phonemes.phone_set.names(phonemes.likeliest_phones()))


def _line_phones(item: Utterance | HierdecodeError) -> list[str]:
    if isinstance(item, HierdecodeError):
        raise item
    return phone_names(item.phonemes)
