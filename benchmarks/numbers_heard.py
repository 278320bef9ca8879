"""Numbers from error-free phonemes: runs of digits, and numerals beside the words that sound like them.

python benchmarks/numbers_heard.py [MODEL] [SEED]
"""

import random
import sys
from functools import cache

import pronouncing
from measuring import SHARED

from hierdecode import Decoder, wer
from hierdecode.io.files import read_lines
from hierdecode.text.normalise import spoken_words

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
OPENINGS = ["", "", "my number is", "the code is", "call", "my pin is", "please dial", "it is"]
PREPOSITIONS = ["change it to", "ask for"]  # which could as well be the first digit
NUMERALS, HOMOPHONES = {"two", "four", "eight"}, {"to", "too", "for", "ate", "won"}
RUNS, SENTENCES = 200, 1000


def phonemes(words: list[str], is_marked: bool) -> str:
    """CMUdict's first pronunciations, with word breaks and stress or with neither."""
    text = (" | " if is_marked else " ").join(pronouncing.phones_for_word(word)[0] for word in words)
    return text if is_marked else "".join(sign for sign in text if not sign.isdigit())


def digit_runs(seed: int, openings: list[str]) -> list[tuple[list[str], list[str]]]:
    """PINs and telephone numbers, each after its opening words."""
    chance, runs = random.Random(seed), []
    for _ in range(RUNS):
        names = [chance.choice(["zero", "oh"]), *DIGITS[1:]]
        runs.append((chance.choice(openings).split(), chance.choices(names, k=chance.choice([4, 6, 7, 10]))))
    return runs


def is_right(text: str, run: list[str]) -> bool:
    """The text ends with the run, and has no other digit."""
    words = text.split()
    return words[-len(run) :] == run and set(DIGITS).isdisjoint(words[: -len(run)])


@cache
def web_sentences() -> list[list[str]]:
    lines = read_lines(SHARED / "tagging/en_ewt-ud-train.conllu.bz2")
    sentences = (spoken_words(line.removeprefix("# text =")) for line in lines if line.startswith("# text ="))
    return [words for words in sentences if 3 < len(words) < 25 and all(map(pronouncing.phones_for_word, words))]


def main(model: str = "trigram", seed: str = "2") -> None:
    """Tuning used other seeds."""
    decoder = Decoder(model)
    print('| Phonemes | Runs right | After "to" or "for" | WER, with a numeral | WER, with a homophone |')
    print("|---|---|---|---|---|")
    for is_marked in (True, False):
        cells = ["With breaks and stress" if is_marked else "Without"]
        for openings in (OPENINGS, PREPOSITIONS):
            runs = digit_runs(int(seed), openings)
            heard = decoder.decode_many([phonemes(opening + run, is_marked) for opening, run in runs])
            right = sum(is_right(each.text, run) for each, (_, run) in zip(heard, runs, strict=True))
            cells.append(f"{right} of {len(runs)}")
        for wanted in (NUMERALS, HOMOPHONES):
            said = [words for words in web_sentences() if wanted.intersection(words)][:SENTENCES]
            heard = decoder.decode_many([phonemes(words, is_marked) for words in said])
            errors = wer([" ".join(words) for words in said], [each.text for each in heard])
            cells.append(f"{errors.rate:.2%} ({errors.errors} of {errors.words:,})")
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
