"""Next-word prediction with the shipped models, on everyday sentences that they never saw."""

import time

import numpy as np
from everyday_text import held_out_sentences

from hierdecode import LanguageModel
from hierdecode.markov.prediction import Predictor

SENTENCES, SHOWN = 1000, 3


def measure(name, sentences):
    """A typist sees three suggestions after each letter. One key takes a suggestion, with the space after it."""
    predictor, seconds, ranks, keys, characters = Predictor(LanguageModel.load(name)), [], [], 0, 0

    def suggested(method, text):
        started = time.thread_time()
        predictions = method(text, SHOWN)
        seconds.append(time.thread_time() - started)
        return [prediction.word for prediction in predictions]

    for sentence in sentences:
        before = ""
        for word in sentence.split():
            shown, typed = suggested(predictor.predict, before), 0
            ranks.append([*shown, word].index(word))
            while word not in shown and typed < len(word):
                typed += 1
                shown = suggested(predictor.complete, before + word[:typed])
            keys, characters, before = keys + typed + 1, characters + len(word) + 1, f"{before}{word} "
    median, slow = np.percentile(seconds, [50, 99]) * 1000
    top1, top3 = (np.mean(np.array(ranks) < count) for count in (1, SHOWN))
    print(
        f"{name}: {len(ranks):,} words, top-1 {top1:.1%}, top-3 {top3:.1%}, "
        f"keystrokes saved {1 - keys / characters:.1%}, median {median:.2f} ms, 99th percentile {slow:.2f} ms"
    )


if __name__ == "__main__":
    chosen = held_out_sentences()[:SENTENCES]
    for model in ("trigram", "bigram"):
        measure(model, chosen)
