"""The shipped tagger beside NLTK's TnT on the dev split of UD English EWT. Needs `pip install nltk`."""

import gc
import statistics
import time
from itertools import chain, pairwise

import numpy as np
from measuring import SHARED
from nltk.tag.tnt import TnT

from hierdecode import Tagger
from hierdecode.io.files import read_lines
from hierdecode.markov.tagging.conllu import FORM, parse_conllu
from hierdecode.markov.tagging.tokens import sentence_tokens
from hierdecode.markov.tagging.training import read_treebank

TRAIN, DEV = (SHARED / "tagging" / f"en_ewt-ud-{split}.conllu.bz2" for split in ("train", "dev"))
ROUNDS = 7


def timed(function):
    gc.collect()
    started = time.process_time()
    return function(), time.process_time() - started


def token_spans(tokens):
    return set(pairwise(np.cumsum([0, *map(len, tokens)]).tolist()))


def tokeniser_f1():
    right = total = 0
    for sentence in parse_conllu(read_lines(DEV), str(DEV)):
        text = next(line for line in sentence.lines if line.startswith("# text = ")).removeprefix("# text = ")
        ours, gold = token_spans(chain(*sentence_tokens(text.split()))), token_spans(sentence.column(FORM))
        right, total = right + len(ours & gold), total + len(ours) + len(gold)
    return 2 * right / total


def main():
    train, dev = list(read_treebank(TRAIN)), list(read_treebank(DEV))
    sentences = [[word for word, _, _ in sentence] for sentence in dev]
    words, upos, xpos = map(np.array, zip(*chain(*dev), strict=True))
    unknown = ~np.isin(words, list({word for word, _, _ in chain(*train)}))
    tagger = Tagger.load()
    runs = {
        "hierdecode tag_many": lambda: list(tagger.tag_many(sentences)),
        "hierdecode tag": lambda: [tagger.tag(sentence) for sentence in sentences],
        "NLTK TnT": lambda: peer.tagdata(sentences),
        "NLTK TnT, the same text again": lambda: peer.tagdata(sentences),
    }
    seconds, results = {name: [] for name in runs}, {}
    for _ in range(ROUNDS):
        peer = TnT()  # a new one, since it remembers the words that it has tagged
        peer.train([[(word, tag) for word, tag, _ in sentence] for sentence in train])
        for name, run in runs.items():
            tagged, taken = timed(run)
            seconds[name].append(taken)
            results[name] = np.array([word[1] for word in chain(*tagged)]) == upos
    print(f"{len(words):,} tokens, {unknown.mean():.1%} unknown")
    for name, right in results.items():
        median = statistics.median(seconds[name])
        ratio = statistics.median(seconds["NLTK TnT"]) / median
        accuracy = f"UPOS {right.mean():.2%}, unknown words {right[unknown].mean():.1%}"
        print(f"{name}: {accuracy}, {len(words) / median:,.0f} tokens/s ({ratio:.1f} x TnT)")

    print(f"XPOS {np.mean(np.array([word.tag for word in chain(*tagger.tag_many(sentences, 'penn'))]) == xpos):.2%}")
    confidence = np.array([word.confidence for word in chain(*tagger.tag_many(sentences))])
    right = results["hierdecode tag_many"]
    for low, high in pairwise([0, 0.7, 0.9, 0.99, 1.01]):
        inside = (low <= confidence) & (confidence < high)
        shares = (
            f"{inside.mean():.1%} of tokens, mean {confidence[inside].mean():.3f}, right {right[inside].mean():.3f}"
        )
        print(f"confidence from {low}: {shares}")
    print(f"tokeniser F1 {tokeniser_f1():.2%}")


if __name__ == "__main__":
    main()
