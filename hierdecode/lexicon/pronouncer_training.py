"""Training a pronouncer: an n-gram model over the graphones of a dictionary."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.counting import count_ngrams, framed
from hierdecode.language.ngram.estimation import kneser_ney
from hierdecode.language.ngram.pruning import prune
from hierdecode.lexicon.entries import Entry, EntryLike
from hierdecode.lexicon.graphones import GRAPHONE_LETTERS, GRAPHONE_PHONES, align_graphones
from hierdecode.lexicon.pronouncer import NOTHING, Pronouncer
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import PRIMARY

_ORDER, _LETTER_ORDER = 6, 7
_MAX_BYTES = 4_900_000
_WORDS_PER_SIGHTING = 40_000  # a graphone rarer than this comes from a misprint or an abbreviation


def train_pronouncer(
    entries: Iterable[EntryLike], phone_set: PhoneSet = CMUDICT, with_stress: bool = False
) -> Pronouncer:
    """Learns from the words that are made of letters and apostrophes. `with_stress`, it spells by stress too."""
    pairs = [(entry[0], _marked(Entry(*entry), with_stress)) for entry in entries if _is_letters(entry[0])]
    cuts = align_graphones(pairs)
    sightings = Counter(graphone for cut in cuts for graphone in cut)
    graphones = sorted(graphone for graphone, count in sightings.items() if count * _WORDS_PER_SIGHTING >= len(cuts))
    if not graphones:
        raise HierdecodeError("no word of letters to learn from; give ordinary words with at most two phones a letter")
    ids = {graphone: index for index, graphone in enumerate(graphones)}
    start, end = len(ids), len(ids) + 1
    kept = (cut for cut in cuts if all(graphone in ids for graphone in cut))
    symbols = framed(([ids[graphone] for graphone in reversed(cut)] for cut in kept), start, end)
    automaton = prune(kneser_ney(count_ngrams(symbols, _ORDER, end + 1, start, end)), start, _MAX_BYTES)
    letters = _padded([[ord(letter) for letter in letters] for letters, _ in graphones], GRAPHONE_LETTERS)
    marked = _padded([phones for _, phones in graphones], GRAPHONE_PHONES)
    stress = (marked > 0) & (marked % 2 > 0)
    return Pronouncer(letters, marked >> 1, automaton, phone_set, stress if stress.any() else None)


def with_letter_model(pronouncer: Pronouncer, words: Iterable[str]) -> Pronouncer:
    """It then prefers spellings that look like these words."""
    alphabet = pronouncer.alphabet
    start, end = len(alphabet), len(alphabet) + 1
    spelt = ([alphabet[letter] for letter in word] for word in words if all(map(alphabet.__contains__, word)))
    if not len(symbols := framed(spelt, start, end)):
        return pronouncer
    model = kneser_ney(count_ngrams(symbols, _LETTER_ORDER, end + 1, start, end))
    return replace(pronouncer, letter_model=prune(model, start, _MAX_BYTES))


def _marked(entry: Entry, with_stress: bool) -> tuple[int, ...]:
    """Twice each phone's id, plus 1 if it may have the main stress."""
    masks = entry.stress if with_stress and len(entry.stress) else [0] * len(entry.phones)
    return tuple(2 * int(phone) + bool(mask & PRIMARY) for phone, mask in zip(entry.phones, masks, strict=True))


def _is_letters(word: str) -> bool:
    """Many scripts write vowels as combining marks."""
    letters = word.replace("'", "")
    return letters.isalpha() or {unicodedata.category(letter)[0] for letter in letters} == {"L", "M"}


def _padded(sides: Sequence[Sequence[int]], width: int) -> np.ndarray:
    return np.array([[*reversed(side), *[NOTHING] * (width - len(side))] for side in sides], np.int32)
