"""How often a grammar of one sentence accepts speech that is that sentence, or nearly.

python benchmarks/near_misses.py [--fit] [SET...]

--fit prints the Verification that suits the sets together. It sees half of the utterances.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pronouncing
from measuring import SHARED
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from hierdecode import Decoder
from hierdecode.decoding import verification
from hierdecode.decoding.boosts import NO_BIAS
from hierdecode.decoding.models import Models
from hierdecode.decoding.recognition import THRESHOLD, Recogniser
from hierdecode.decoding.word_graphs import WordGraphs
from hierdecode.evidence.inputs import read_inputs
from hierdecode.evidence.scorer import Verification
from hierdecode.io.transcripts import read_transcripts
from hierdecode.language.grammar.model import Grammar
from hierdecode.text.normalise import spoken_words

SPEECH, HEARD = SHARED / "speech", SHARED / "recognisers"
BOOKS, VOICES = SPEECH / "dev.ref.txt", SPEECH / "voices.ref.txt"
SETS = {
    "audiobooks": (SPEECH / "dev", BOOKS, {}),
    "voices": (SPEECH / "voices", VOICES, {}),
    "gaussian": (SPEECH / "dev", BOOKS, {"acoustic": "gaussian"}),
    "phones": (HEARD / "dev.phones.npz", BOOKS, {"labels": HEARD / "phones.labels"}),
    "letters": (HEARD / "dev.letters.npz", BOOKS, {"labels": HEARD / "letters.labels"}),
    "strings": (HEARD / "dev.phonemes.txt", BOOKS, {}),
    "breaks": (HEARD / "dev.phonemes.breaks.txt", BOOKS, {}),
    "bci": (HEARD / "bci.phonemes.txt", HEARD / "bci.ref.txt", {}),
}
SPOKEN = "As spoken"
LEAST_LETTERS, BINS = 5, 10


class Trial(NamedTuple):
    change: str
    is_tuning: bool
    confidence: float
    comparisons: list[tuple]  # the arguments of `against_speech`


def variants(words: list[str], pool: list[str], chance: random.Random) -> dict[str, list[str]]:
    least = min(LEAST_LETTERS, max(map(len, words)))
    at = chance.choice([at for at, word in enumerate(words) if len(word) >= least])
    other = next(word for word in chance.sample(pool, 2) if word != words[at])
    anywhere = chance.randrange(len(words))
    short = next(
        word for word in chance.sample(pool, len(pool)) if len(word) == LEAST_LETTERS and word != words[anywhere]
    )
    return {
        SPOKEN: words,
        "A word replaced": [*words[:at], other, *words[at + 1 :]],
        "Any word replaced by a short one": [*words[:anywhere], short, *words[anywhere + 1 :]],
        "Without its first two words": words[2:],
        "Without its last word": words[:-1],
    }


def trials(name: str) -> Iterator[Trial]:
    """The grammars share one Decoder's other models, which are slow to open for each."""
    source, references, options = SETS[name]
    decoder, chance = Decoder(**options), random.Random(1)
    said = {id: spoken_words(text) for id, text in read_transcripts(references).items()}
    known = {word for words in said.values() for word in words if pronouncing.phones_for_word(word)}
    pool = sorted(word for word in known if len(word) >= LEAST_LETTERS)
    for number, item in enumerate(read_inputs([source])):
        evidence = decoder.prepare(item)
        segments, scorer = list(evidence.segments()), evidence.scorer
        if name == "gaussian" and number % 3:  # it is slow
            continue
        for change, words in variants(said[item.id], pool, chance).items() if len(said[item.id]) > 2 else ():
            models = Models(Grammar.from_phrases([" ".join(words)]), decoder.pipeline.models.dictionary, False)
            models.units = decoder.pipeline.models.units
            graphs, weights = WordGraphs(models), scorer.defaults.weights
            recogniser = Recogniser.of(
                graphs, scorer, NO_BIAS, weights, may_guess=False, speech=decoder.pipeline.graphs
            )
            with patch.object(verification, "against_speech", wraps=verification.against_speech) as compared:
                confidence = recogniser.decode(replace(evidence, segments=segments.copy), False).confidence
            yield Trial(change, number % 4 < 2, confidence, [call.args for call in compared.call_args_list])


def balanced(found: list[Trial]) -> tuple[np.ndarray, np.ndarray]:
    """Which are right, and weights that make right and wrong sentences equally common."""
    right = np.array([trial.change == SPOKEN for trial in found])
    return right, np.where(right, 0.5 / right.sum(), 0.5 / (~right).sum())


def calibration_error(found: list[Trial]) -> float:
    (right, weights), confidences = balanced(found), np.array([trial.confidence for trial in found])
    bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
    return abs(np.bincount(bins, weights * (confidences - right))).sum()


def fit(found: list[Trial]) -> Verification:
    found = [trial for trial in found if trial.is_tuning and trial.comparisons]
    (right, weights), slack = balanced(found), found[0].comparisons[0][2].verification.slack

    def loss(values: np.ndarray) -> float:
        tried, compared = Verification(*values, slack), (trial.comparisons[0] for trial in found)
        sure = [verification.against_speech(a, b, replace(tuned, verification=tried)) for a, b, tuned in compared]
        return -weights @ np.log(0.002 + 0.996 * np.where(right, sure, 1 - np.array(sure)))

    return Verification(*minimize(loss, [0.4, 0.2, 1.0]).x.round(2).tolist(), slack)


def main(arguments: list[str]) -> None:
    everything: list[Trial] = []
    for name in [each for each in arguments if each != "--fit"] or SETS:
        found, accepted = list(trials(name)), defaultdict(list)
        for trial in found:
            accepted[trial.change].append(trial.confidence >= THRESHOLD)
        if not everything:
            print(f"| Evidence | {' | '.join(accepted)} | Calibration error |\n{'|---' * (len(accepted) + 2)}|")
        shares = " | ".join(f"{np.mean(each):.1%}" for each in accepted.values())
        print(f"| {name} | {shares} | {calibration_error(found):.3f} |", flush=True)
        everything += found
    if "--fit" in arguments:
        print(fit(everything))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
