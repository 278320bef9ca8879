"""Building a lexicon: CMUdict, the common words that it lacks, and the probabilities of variants."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_lines, source_name
from hierdecode.lexicon.coverage import derivable_words, guessable_words, initialisms
from hierdecode.lexicon.derivation import Phones, derive, spelt_out
from hierdecode.lexicon.entries import Entry, EntryLike, Pronunciation, headword
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.pronouncer import Pronouncer
from hierdecode.lexicon.pronouncer_training import train_pronouncer
from hierdecode.phones.notation import parse_phonemes
from hierdecode.phones.phone_set import CMUDICT, PHONE_IDS, PhoneSet
from hierdecode.phones.phonemes import STRESS_DIGITS

VariantCounts = Mapping[tuple[str, Phones], float]

_LATER_VARIANT = 0.5  # beside 1 for the variant listed first
# "a.m." and "worn-out" sound just like "a m" and "worn out", which are what a language model knows.
_PUNCTUATED = 1e-4
_EXPANSION = 4  # phones a letter: such a variant says another word, as "television" for "tv", and is made as unlikely
_GUESSES, _WORST_GUESS = 2, 1.5  # a second guess is kept within this cost of the first
# Recognisers and people often give a dictionary form whatever was said, so the prior keeps a share for good.
_PRIOR_SHARE = 0.3
_PRIOR_SIGHTINGS = 5


def cmudict_entries() -> Iterator[Entry]:
    """All of CMUdict in its own order, with the variants that differ only in stress merged."""
    import pronouncing  # slow, and brings in GPL code: only building needs it

    pronouncing.init_cmu()
    for word, variants in pronouncing.lookup.items():
        distinct: dict[Phones, list[int]] = {}
        for variant in variants:
            symbols = variant.partition("#")[0].split()
            stress = distinct.setdefault(
                tuple(PHONE_IDS[symbol.rstrip("012")] for symbol in symbols), [0] * len(symbols)
            )
            stress[:] = (mask | STRESS_DIGITS.get(symbol[-1], 0) for mask, symbol in zip(stress, symbols, strict=True))
        scale = _PUNCTUATED if "." in word or "-" in word else 1
        for rank, (phones, stress) in enumerate(distinct.items()):
            later = _LATER_VARIANT * (_PUNCTUATED if len(phones) >= _EXPANSION * len(word) else 1)
            yield Entry(word, phones, scale * (later if rank else 1), tuple(stress))


def source_entries(path: Path | None, english: bool = False) -> tuple[list[Entry], PhoneSet]:
    """A dictionary's entries, in CMUdict's phones if `english`; or CMUdict's own, without the shipped additions."""
    if path is None:
        return list(cmudict_entries()), CMUDICT
    lexicon = Lexicon.load(path).in_units(CMUDICT) if english else Lexicon.load(path)
    return list(lexicon.entries()), lexicon.phone_set


def overridden(entries: list[Entry], path: Path, phone_set: PhoneSet) -> list[Entry]:
    """With the words of another dictionary, whose pronunciations replace those that were listed."""
    given = Lexicon.load(path).in_units(phone_set)
    words = set(given.words)
    return [*(entry for entry in entries if entry.word not in words), *given.entries()]


def read_variant_counts(path: Path, phone_set: PhoneSet = CMUDICT) -> VariantCounts:
    """Lines of a word, its phones and a count."""
    counts: dict[tuple[str, Phones], float] = defaultdict(float)
    for number, line in enumerate(read_lines(path), 1):
        fields = re.split(r"[\s,;]+", line.replace('"', "").strip(" \t,;"))
        if fields == [""] or fields[0].startswith("#") or fields[-1].lower() == "count":
            continue
        with located(source_name(path), number):
            if len(fields) < 3 or not re.fullmatch(r"[0-9]{1,15}(\.[0-9]*)?", fields[-1]):
                raise HierdecodeError("not a word, its phones and a count; write lines like: the DH IY 120")
            counts[headword(fields[0]), parse_phonemes(fields[1:-1], phone_set=phone_set).likeliest_phones()] += float(
                fields[-1]
            )
    return counts


def build_lexicon(
    entries: Iterable[EntryLike],
    passages: Counter[str],
    variant_counts: VariantCounts,
    phone_set: PhoneSet = CMUDICT,
    pronouncer: Pronouncer | None = None,
) -> Lexicon:
    """Reweigh the variants by how often each was said, and add words that occur in enough `passages` of text.

    Without a `pronouncer`, English words are guessed by the shipped one, and others by one learnt from the entries.
    """
    rows = [Entry(*entry) for entry in entries]
    listed: dict[str, list[Pronunciation]] = defaultdict(list)
    for word, phones, probability, stress in rows:
        listed[word].append(Pronunciation(tuple(phones), -math.log(probability), tuple(stress)))
    known = {word: _reweighed(word, variants, variant_counts) for word, variants in listed.items()}
    is_english = phone_set == CMUDICT
    if pronouncer is None and passages:
        pronouncer = Pronouncer.load() if is_english else train_pronouncer(rows, phone_set)
    if pronouncer and pronouncer.phone_set != phone_set:
        raise HierdecodeError("the pronouncer has other phones than the lexicon; train it on that lexicon")

    def guesses(word: str) -> list[Pronunciation]:
        return (
            [guess for guess in pronouncer.pronounce(word, _GUESSES) if guess.cost <= _WORST_GUESS]
            if pronouncer
            else []
        )

    def variants_of(word: str) -> list[Pronunciation]:
        return known.get(word, [])

    if is_english:
        for word in initialisms(passages, known):  # a longer one may be said as a word, like NASA
            known[word] = (
                spelt_out(word, variants_of) + guesses(word)[: bool(re.search("[aeiou].", word)) and len(word) > 3]
            )
        derived = {word: derive(word, variants_of) for word in derivable_words(passages, known)}
        known |= {word: variants for word, variants in derived.items() if variants}
    for word in (
        guessable_words(passages, known) if is_english else [w for w in passages if w == w.lower() and w not in known]
    ):
        known[word] = guesses(word)
    built = (Entry(word, way.phones, math.exp(-way.cost), way.stress) for word, ways in known.items() for way in ways)
    return Lexicon.from_entries(built, phone_set)


def _reweighed(word: str, variants: list[Pronunciation], variant_counts: VariantCounts) -> list[Pronunciation]:
    counts = [variant_counts.get((word, phones), 0) for phones, _ in variants]
    if not any(counts):
        return variants
    priors = [math.exp(-cost) for _, cost in variants]
    prior_sightings = _PRIOR_SIGHTINGS + sum(counts) * _PRIOR_SHARE / (1 - _PRIOR_SHARE)
    weights = [count + prior_sightings * prior / sum(priors) for count, prior in zip(counts, priors, strict=True)]
    # The likeliest variant keeps the word's best cost: a word is not made rarer by having many variants.
    lowest = min(cost for _, cost in variants)
    return [
        replace(variant, cost=lowest + math.log(max(weights) / weight))
        for variant, weight in zip(variants, weights, strict=True)
    ]
