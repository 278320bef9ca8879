"""What it costs, and what it gains, to give each line three boosts of its own."""

import argparse
import random
import time

from measuring import SHARED

from hierdecode import Decoder, LanguageModel, Lexicon, wer
from hierdecode.evidence.inputs import read_inputs
from hierdecode.io.transcripts import read_transcripts

SETS = {
    "Phoneme strings": ("recognisers/dev.phonemes.txt", "speech/dev.ref.txt"),
    "Brain-to-text": ("recognisers/bci.phonemes.txt", "recognisers/bci.ref.txt"),
}
BOOSTS = 3


def choosers(model: LanguageModel, lexicon: Lexicon) -> dict:
    """Each makes a line's boosts from its reference words and a random generator."""
    words = [word for word in lexicon.words if word.isascii() and word.isalpha()]

    def rarest(said: list[str], count: int) -> list[int]:
        costs = model.unigram_costs[model.word_ids(said)]
        costs[[word not in model.vocabulary for word in said]] = costs.max() + 1
        return costs.argsort()[::-1][:count].tolist()

    return {
        "None": lambda said, chance: [],
        "Random words of the lexicon": lambda said, chance: chance.sample(words, BOOSTS),
        "The line's rarest words": lambda said, chance: [said[at] for at in rarest(said, BOOSTS)],
        "Phrases that end in those": lambda said, chance: [
            " ".join(said[max(at - 1, 0) : at + 1]) for at in rarest(said, BOOSTS)
        ],
        "Invented words": lambda said, chance: [
            a[:4] + b[-4:] for a, b in (chance.sample(words, 2) for _ in range(BOOSTS))
        ],
    }


def measured(lines: list, boosts: list[list[str]]) -> tuple[float, dict[str, str]]:
    decoder = Decoder()
    decoder.decode(lines[0].value, boost=["zorblax"])  # models are opened on first use
    started = time.process_time()
    texts = {line.id: decoder.decode(line.value, boost=own).text for line, own in zip(lines, boosts, strict=True)}
    return time.process_time() - started, texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="of each timing, of which the least counts")
    repeats, model = parser.parse_args().repeats, LanguageModel.load()
    ways = choosers(model, Lexicon.load())
    print("| Input | Boosts | WER | Seconds | Against none |\n|---|---|---|---|---|")
    for title, (source, reference) in SETS.items():
        lines, references = list(read_inputs([SHARED / source])), read_transcripts(SHARED / reference)
        chance = random.Random(0)
        boosts = [[choose(model.words_of(references[line.id]), chance) for line in lines] for choose in ways.values()]
        rounds = [[measured(lines, own) for own in boosts] for _ in range(repeats)]
        least = [min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True)]
        for name, (seconds, texts) in zip(ways, least, strict=True):
            rate = 100 * wer({id: references[id] for id in texts}, texts).rate
            print(f"| {title} | {name} | {rate:.2f} | {seconds:.2f} | {seconds / least[0][0]:.2f}× |", flush=True)


if __name__ == "__main__":
    main()
