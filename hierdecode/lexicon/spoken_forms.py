"""A lexicon learnt from a synthesiser's reading of a text: each word alone, and as it sounds among its neighbours."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.entries import MAX_PHONES, Entry
from hierdecode.lexicon.espeak import LONGEST_LINE, Espeak
from hierdecode.phones.conversion import matched_lengths
from hierdecode.phones.features import feature_distances
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.phones.phonemes import PRIMARY, UNSTRESSED
from hierdecode.phones.segments import STRESS_MARKS, UNNAMED, is_ipa_symbol, is_syllabic, segments_of, without_stress
from hierdecode.text.normalise import spoken_tokens

_LEAST_PHONE_SHARE = 2e-4
_ALONE = 0.5  # the sightings that a word's form alone counts as
_LEAST_STRESS_SHARE = 0.05  # of a form's sightings, for its stress to count
_LEAST_CHANGES, _LEAST_CHANGED_SHARE = 3, 0.02  # for a change at the edge of some words to be applied to all like them
_EDGE_SIGHTINGS = 2.0  # what those changes count as, beside a word's own sightings

Sounds = tuple[str, ...]


class Form(NamedTuple):
    sounds: Sounds
    stress: tuple[int, ...]


class SpokenForms(NamedTuple):
    entries: list[Entry]
    heard: list[Entry]  # those that the synthesiser itself gave
    phone_set: PhoneSet


def learn_forms(words: Sequence[str], lines: Iterable[str], language: str, espeak: Espeak) -> SpokenForms:
    """For these words, from `lines` of the text that they came from."""
    clauses = list(dict.fromkeys(_clauses(lines, language)))
    texts = [*(word[:LONGEST_LINE] for word in words), *(text for text, _ in clauses)]
    spoken = espeak.speak(texts)
    unnamed = [text for text, ipa in zip(texts[: len(words)], spoken, strict=False) if UNNAMED in ipa]
    name = espeak.name_of_unnamed(unnamed) if unnamed else ""
    spoken = [unicodedata.normalize("NFC", ipa).replace(UNNAMED, name) for ipa in spoken]
    alone = {word: segments_of(ipa) for word, ipa in zip(words, spoken, strict=False)}
    sightings: dict[str, Counter[Form]] = defaultdict(Counter)
    for (_, said), ipa in zip(clauses, spoken[len(words) :], strict=True):
        if all(map(alone.get, said)):
            for word, segments in _cut_into_words(said, ipa, alone):
                sightings[word][_form(segments)] += 1
    forms = {word: form for word, segments in alone.items() if 0 < len((form := _form(segments)).sounds) < MAX_PHONES}
    if not forms:
        raise HierdecodeError("espeak-ng can say no word of the text; check the language's code")
    ids, symbols = _phone_ids(forms, sightings, name)
    changes = _EdgeChanges(forms, sightings)
    entries, heard = list[Entry](), list[Entry]()
    for word, form in forms.items():
        for entry, is_heard in _entries(word, form, sightings[word], changes, ids):
            entries.append(entry)
            heard += [entry] * is_heard
    return SpokenForms(entries, heard, PhoneSet(symbols, language, name))


def _phone_ids(
    forms: Mapping[str, Form], sightings: Mapping[str, Counter[Form]], unnamed: str
) -> tuple[dict[str, int], tuple[str, ...]]:
    """The id of each sound, and the phones. A sound of a few foreign words becomes the language's nearest.

    Were it a phone, a recogniser that writes it for a common one would not be understood.
    """
    every = (each for word, form in forms.items() for each in {form, *sightings[word]})
    counts = Counter(sound for form in every for sound in form.sounds)
    own = Counter(
        sound for form in forms.values() if not unnamed or unnamed not in "".join(form.sounds) for sound in form.sounds
    )
    made_up = {sound for sound in segments_of(unnamed) if not own[sound]}
    is_rare = {
        sound: count < _LEAST_PHONE_SHARE * counts.total() or sound in made_up for sound, count in counts.items()
    }
    symbols = tuple(sorted(sound for sound in counts if not (is_rare[sound] and is_ipa_symbol(sound))))
    distances = np.nan_to_num(feature_distances(list(counts), symbols), nan=1)
    nearest = dict(zip(counts, distances.argmin(axis=1).tolist(), strict=True))
    return nearest | {symbol: at for at, symbol in enumerate(symbols)}, symbols


def _clauses(lines: Iterable[str], language: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Stretches without punctuation: the text to be read, and its words. Capitals and hyphens change how it is read."""
    for line in lines:
        texts, words = list[str](), list[str]()
        for written, spoken in [*spoken_tokens(line, language), (".", ())]:
            core = re.sub(r"^\W+|\W+$", "", written)
            is_plain = core.lower().replace("’", "'").split("-") == [*spoken]
            texts += [core if is_plain else " ".join(spoken)] * bool(spoken)
            words += spoken
            if words and (not written[-1].isalnum() or sum(map(len, texts)) + len(texts) > LONGEST_LINE):
                yield " ".join(texts), tuple(words)
                texts, words = [], []


def _cut_into_words(words: Sequence[str], ipa: str, alone: Mapping[str, list[str]]) -> Iterator[tuple[str, list[str]]]:
    """It joins some words and splits others. Their forms alone then show where each begins."""
    parts = list(filter(None, map(segments_of, ipa.split())))
    if len(parts) != len(words):
        running = [segment for part in parts for segment in (*part, " ")]
        expected = [segment for word in words for segment in (*alone[word], " ")]
        reached = matched_lengths(expected, running)
        cuts = [reached[end] for end in accumulate((len(alone[word]) + 1 for word in words), initial=0)]
        cuts = [cut - (running[cut - 1] in STRESS_MARKS) if cut else 0 for cut in cuts]
        parts = [[segment for segment in running[first:end] if segment != " "] for first, end in pairwise(cuts)]
    for word, part in zip(words, parts, strict=True):
        ours, theirs = _form(alone[word]).sounds, _form(part).sounds
        if 0 < len(theirs) < MAX_PHONES and (len(ours) < 5 or 2 * Levenshtein.distance(ours, theirs) <= len(ours)):
            yield word, part


def _form(segments: Sequence[str]) -> Form:
    sounds, masks = without_stress(segments)
    weak = (mask or UNSTRESSED * is_syllabic(sound) for sound, mask in zip(sounds, masks, strict=True))
    return Form(tuple(sounds), tuple(weak))


class _EdgeChanges:
    """How the first and the last sound of words change, as Spanish "b" does to [β] after a vowel.

    A rare word has been seen beside few neighbours, so it gets the changes of all words with the same edge.
    """

    def __init__(self, forms: Mapping[str, Form], sightings: Mapping[str, Counter[Form]]):
        self._counts: dict[tuple[int, str, str], dict[Sounds, float]] = defaultdict(lambda: defaultdict(float))
        for word, (usual, _) in forms.items():
            for (sounds, _), count in sightings[word].items() if len(usual) > 2 else ():
                share = count / sightings[word].total()  # so that a common word's habits are not taken for the rule
                if sounds[1:2] == usual[1:2]:
                    self._counts[0, word[0], usual[0]][sounds[:1]] += share
                if sounds[1 : len(usual) - 1] == usual[1:-1]:
                    self._counts[-1, word[-1], usual[-1]][sounds[len(usual) - 1 :]] += share

    def of(self, word: str, usual: Sounds) -> Iterator[tuple[Sounds, Sounds, float]]:
        """What the first and the last sound may become, and how likely that is."""
        for first, first_share in self._outcomes(0, word, usual):
            for last, last_share in self._outcomes(-1, word, usual):
                yield first, last, first_share * last_share

    def _outcomes(self, edge: int, word: str, usual: Sounds) -> list[tuple[Sounds, float]]:
        counts = self._counts[edge, word[edge], usual[edge]]
        least = max(_LEAST_CHANGES, _LEAST_CHANGED_SHARE * (total := sum(counts.values())))
        changed = [(new, count / total) for new, count in counts.items() if count >= least and new != (usual[edge],)]
        return [((usual[edge],), max(1 - sum(share for _, share in changed), _LEAST_CHANGED_SHARE)), *changed]


def _entries(
    word: str, alone: Form, seen: Counter[Form], changes: _EdgeChanges, ids: Mapping[str, int]
) -> Iterator[tuple[Entry, bool]]:
    """Each with whether it was heard."""
    counts: dict[Form, float] = defaultdict(float, seen)
    counts[alone] += _ALONE
    heard, (usual, stress) = set(counts), alone
    for first, last, share in changes.of(word, usual) if len(usual) > 1 else ():
        masks = _edge_stress(first, stress[0]) + stress[1:-1] + _edge_stress(last, stress[-1])
        counts[Form(first + usual[1:-1] + last, masks)] += _EDGE_SIGHTINGS * share
    by_sounds: dict[Sounds, float] = defaultdict(float)
    for form, count in counts.items():
        by_sounds[form.sounds] += count
    most = max(by_sounds.values())
    for form, count in counts.items():
        if form.sounds and count >= _LEAST_STRESS_SHARE * by_sounds[form.sounds]:
            phones = [ids[sound] for sound in form.sounds]
            yield Entry(word, phones, by_sounds[form.sounds] / most, form.stress), form in heard


def _edge_stress(sounds: Sounds, mask: int) -> tuple[int, ...]:
    return tuple((mask or UNSTRESSED | PRIMARY) * is_syllabic(sound) for sound in sounds)
