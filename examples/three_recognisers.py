"""Combine three noisy recognisers, rescore with a function of your own, and test whether the gain is real."""

import random

from hierdecode import Batched, Decoder, Lattice, Lexicon, SecondPass, wer

PHONE_ERROR_RATE = 0.15
DISHES = ["soup", "salad", "rice", "bread", "noodles", "pie", "beans", "toast", "eggs", "fish"]
ORDERS = ["could we have the {} please", "i would like some {}", "is there any {} left", "bring her the {} instead"]
sentences = [order.format(dish) for order in ORDERS for dish in DISHES]

lexicon, decoder = Lexicon.load(), Decoder()


def recognise(sentence, rng):
    """A simulated phoneme recogniser: it drops some phones, and replaces others."""
    phones = [
        phone for word in sentence.split() for phone in lexicon.phone_set.names(lexicon.pronunciations(word)[0].phones)
    ]
    heard = [rng.choice(["", *lexicon.phone_set.symbols]) if rng.random() < PHONE_ERROR_RATE else p for p in phones]
    return " ".join(heard)


systems = []
for seed in range(3):
    rng = random.Random(seed)
    systems.append(decoder.decode_many([recognise(sentence, rng) for sentence in sentences], lattice=True))
    print(f"Recogniser {seed + 1}: {wer(sentences, systems[-1]).rate:.1%} word errors")

combined = [Lattice.combine(result.lattice for result in results) for results in zip(*systems, strict=True)]
print(f"Combined: {wer(sentences, [lattice.best() for lattice in combined]).rate:.1%}")


@Batched
def names_a_dish(utterances):
    """Many utterances come in one call, as a GPU or a remote model would want them. Scores are natural logs."""
    return [[0.0 if set(text.split()) & set(DISHES) else -10.0 for text in each.sentences] for each in utterances]


errors = wer(sentences, [lattice.best() for lattice in SecondPass(names_a_dish)(combined)])
print(f"Combined and rescored: {errors.rate:.1%}")
for right, found, count in errors.confusions(3):
    print(f"  {count} x {right or '(nothing)'} -> {found or '(nothing)'}")

best_single = min((wer(sentences, results) for results in systems), key=lambda each: each.errors)
comparison = best_single.compare(errors)
verdict = "significant" if comparison.significant else "not significant"
print(
    f"Against the best recogniser: {100 * comparison.difference:+.1f} points, p = {comparison.p_value:.3f}, {verdict}"
)
