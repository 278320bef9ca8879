"""Everyday sentences as an imperfect phoneme recogniser might hear them.

Nothing here comes from the decoder's own edit model or variant probabilities, so that neither is favoured.
"""

import random
from functools import cache
from itertools import islice

import pronouncing
from everyday_text import held_out_sentences, tuning_sentences

from hierdecode.phones.phone_set import PHONES

ERROR_RATES = (0.0, 0.05, 0.1, 0.2)
MOST_WORDS = 15
BREAK = "|"
SHARES = {"near": 0.35, "any": 0.25, "deletion": 0.25, "insertion": 0.15}  # of all errors
BROAD_CLASSES = (
    "IY IH EY EH AE",
    "AA AO AH ER AY AW",
    "UW UH OW OY",
    "P B T D K G",
    "F V TH DH HH",
    "S Z SH ZH CH JH",
    "M N NG",
    "L R W Y",
)
NEAR = {phone: [p for p in group.split() if p != phone] for group in BROAD_CLASSES for phone in group.split()}


def everyday_utterances(
    error_rate: float, count: int = 300, seed: int = 0, *, breaks: bool = False, tuning: bool = False
) -> list[tuple[str, str, str]]:
    """(id, reference, phoneme string). `tuning` gives other sentences, so that weights are not fitted to these."""
    generator = random.Random(seed)
    utterances = []
    for number, sentence in enumerate(islice(_pronounceable(tuning), count)):
        symbols = f" {BREAK} ".join(map(_pronounce, sentence.split())).split()
        spoken = symbols if breaks else [symbol for symbol in symbols if symbol != BREAK]
        heard = [each for symbol in spoken for each in _hear(symbol, error_rate, generator, breaks)]
        utterances.append((f"everyday-{number:04}", sentence, " ".join(heard)))
    return utterances


def _hear(symbol: str, error_rate: float, generator: random.Random, breaks: bool) -> list[str]:
    if generator.random() >= error_rate:
        return [symbol]
    others = [other for other in ((*PHONES, BREAK) if breaks else PHONES) if other != symbol]
    match generator.choices(list(SHARES), list(SHARES.values()))[0]:
        case "deletion":
            return []
        case "insertion":
            return [symbol, generator.choice(others)]
        case "near" if symbol in NEAR:
            return [generator.choice(NEAR[symbol])]
        case _:
            return [generator.choice(others)]


def _pronounce(word: str) -> str:
    """CMUdict's first entry, which is what most phoneme recognisers are trained to emit."""
    return " ".join(phone.rstrip("012") for phone in pronouncing.phones_for_word(word)[0].split())


@cache
def _pronounceable(tuning: bool) -> list[str]:
    sentences = tuning_sentences() if tuning else held_out_sentences()
    short = (sentence for sentence in sentences if len(sentence.split()) <= MOST_WORDS)
    return [sentence for sentence in short if all(map(pronouncing.phones_for_word, sentence.split()))]
