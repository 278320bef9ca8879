"""How often espeak-ng's IPA for a word can be read as one of CMUdict's pronunciations of it."""

import subprocess
from collections import Counter, defaultdict

from measuring import SHARED

from hierdecode.lexicon.building import cmudict_entries
from hierdecode.phones.notation import parse_phonemes

WORDS = 3000


def can_be(phonemes, phones):
    reached = {0}
    for weights, optional in zip(phonemes.weights, phonemes.optional, strict=True):
        matched = {done + 1 for done in reached if done < len(phones) and weights[phones[done]] > 0}
        reached = matched | reached if optional or weights[-1] else matched
    return len(phones) in reached


def main():
    listed = defaultdict(list)
    for word, phones, *_ in cmudict_entries():
        listed[word].append(phones)
    text = (SHARED / "speech" / "dev-clean-all.ref.txt").read_text().lower()
    counts = Counter(word for word in text.split() if word in listed and len(word) > 1)
    words = sorted(counts)[:: len(counts) // WORDS]
    for voice in ("en-us", "en-gb"):
        lines = "".join(f"{word}.\n\n" for word in words)
        said = subprocess.check_output(["espeak-ng", "-q", "--ipa", "-v", voice], input=lines, text=True)
        read = (parse_phonemes(f"/{line}/", "ipa") for line in said.splitlines() if line.strip())
        missed = [
            word for word, ipa in zip(words, read, strict=True) if not any(can_be(ipa, way) for way in listed[word])
        ]
        running = sum(map(counts.get, missed)) / sum(map(counts.get, words))
        share = len(missed) / len(words)
        print(f"{voice}: no reading for {share:.1%} of {len(words):,} words, {running:.1%} by frequency")


if __name__ == "__main__":
    main()
