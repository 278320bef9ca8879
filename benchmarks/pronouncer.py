"""Trains the pronouncer on nine tenths of CMUdict's words, and measures it in both directions on the rest."""

import time
import zlib
from collections import defaultdict

from rapidfuzz.distance import Levenshtein

from hierdecode.lexicon.building import cmudict_entries
from hierdecode.lexicon.pronouncer_training import train_pronouncer


def is_held_out(word):
    return zlib.crc32(word.encode()) % 10 == 0


def measure(name, guess, answers):
    """`answers` gives all the right outputs for each input."""
    for n in (1, 10):
        started = time.process_time()
        guesses = {item: [output for output, _ in guess(item, n)] for item in answers}
        milliseconds = 1000 * (time.process_time() - started) / len(answers)
        missed = sum(right.isdisjoint(guesses[item]) for item, right in answers.items())
        print(f"{name}, n={n}: {missed / len(answers):.1%} of {len(answers):,} wrong, {milliseconds:.3f} ms each")
        if n == 1:
            nearest = [
                min((Levenshtein.distance(output, next(iter(guesses[item]), ())), len(output)) for output in right)
                for item, right in answers.items()
            ]
            print(f"  symbol error {sum(edits for edits, _ in nearest) / sum(length for _, length in nearest):.1%}")


def main():
    entries = [entry for entry in cmudict_entries() if entry[0].replace("'", "").isalpha()]
    started = time.process_time()
    pronouncer = train_pronouncer(entry for entry in entries if not is_held_out(entry[0]))
    print(f"training: {time.process_time() - started:.1f} s")
    pronunciations, spellings = defaultdict(set), defaultdict(set)
    for word, phones, *_ in entries:
        if is_held_out(word):
            pronunciations[word].add(phones)
            spellings[phones].add(word)
    measure("pronounce", pronouncer.pronounce, pronunciations)
    measure("spell", pronouncer.spell, spellings)


if __name__ == "__main__":
    main()
