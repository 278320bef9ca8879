"""Rebuild the shipped n-gram models: `python benchmarks/train_language_models.py TEXT`, after modern_text.py."""

import re
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from everyday_text import held_out_sentences, tuning_sentences
from measuring import REPOSITORY, SHARED
from modern_text import reserved_sentences
from number_classes import NumberClasses, Shares
from training_text import read_source

from hierdecode.io.files import read_lines
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram.corpus import Corpus
from hierdecode.language.ngram.counting import NgramCounts, count_ngrams
from hierdecode.language.ngram.estimation import kneser_ney
from hierdecode.language.ngram.interpolation import Component, interpolate
from hierdecode.language.ngram.linking import build_automaton
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.ngram.ngrams import Ngrams
from hierdecode.language.ngram.pruning import prune
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.text.normalise import ENGLISH, spoken_words
from hierdecode.text.words import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD

# The chance that an utterance ends after a plain word, a comma, a dash, a full stop and a line. Recordings are cut at
# pauses, so some sentences run on and some start or end in the middle.
READ = (0.001, 0.05, 0.15, 0.7, 1)
SPOKEN = (0.001, 0.1, 0.5, 0.9, 1)


class Group(NamedTuple):
    sources: tuple[str, ...]
    weight: float
    least_counts: tuple[int, int]  # of a bigram and of a trigram; rarer ones would not survive pruning
    cuts: tuple[float, ...] = SPOKEN


GROUPS = {
    "chat": Group(("self-dialogue", "chitchat", "topical-chat", "synthetic-persona-chat", "casino"), 0.14, (1, 1)),
    "sentences": Group(("common-voice", "tatoeba"), 0.13, (1, 1)),
    "talk": Group(("cabnc", "ami-icsi-meetings"), 0.02, (1, 2)),
    "requests": Group(("taskmaster", "star", "hwu64", "banking77", "clinc150"), 0.01, (1, 2)),
    "podcasts": Group(("podcasts",), 0.06, (1, 2)),
    "briefings": Group(("briefings",), 0.03, (1, 2)),
    "hearings": Group(("hearings",), 0.01, (2, 2)),
    "wikipedia": Group(("wikipedia",), 0.13, (2, 2)),
    "books": Group(("books",), 0.47, (2, 2), READ),
}
HISTORY_WEIGHT = 0.85
MODELS = {"trigram": (3, 89_120_000), "bigram": (2, 11_120_000)}  # order, bytes of n-grams before packing
NUMBER_NGRAMS = {"trigram": 250_000, "bigram": 50_000}  # added for the class of numbers
MANTISSA_BITS = 7  # the costs then have so few values that each is stored in 12 bits
MIN_COUNT = 4
MIN_TYPED_COUNT = 40  # in chat, where a rarer word is likely to be a slip
CONTRACTIONS = (
    "i'm i've you're you've you'll they're they've we've he's she's that's what's there's don't doesn't didn't isn't "
    "aren't wasn't weren't haven't hasn't can't won't couldn't wouldn't shouldn't"
)
IN_FULL = {"gonna": "going to", "wanna": "want to", "alright": "all right"}  # the podcasts' house style hides these
BRITISH = {
    r"([aeiouy].*)our(s|ed|ing|ite|able|hood|al)?$": r"\1or\2",
    r"(...)is(e[sdr]?|ing|ations?)$": r"\1iz\2",
    r"(..)tre(s?)$": r"\1ter\2",
    r"(gram)me(s?)$": r"\1\2",
}


def respellings(counts: Mapping[str, Counter[str]]) -> dict[str, str]:
    """For the modern text: apostrophes that chat leaves out, and American spelling."""
    american = counts["podcasts"] + counts["briefings"]
    changed = ((word, re.sub(*rule, word)) for word in counts["hearings"] | counts["cabnc"] for rule in BRITISH.items())
    spellings = {word: other for word, other in changed if american[other] > 3 * american[word]}
    return spellings | {word.replace("'", ""): word for word in CONTRACTIONS.split()} | {"ok": "okay"}


def choose_words(counts: Mapping[str, Counter[str]], spellings: Mapping[str, str]) -> Vocabulary:
    edited: Counter[str] = Counter()
    typed: Counter[str] = Counter()
    for source, found in counts.items():
        (typed if source in GROUPS["chat"].sources + GROUPS["requests"].sources else edited).update(found)
    words = {word for word, count in edited.items() if count >= MIN_COUNT}
    words |= {word for word, count in typed.items() if count >= MIN_TYPED_COUNT}
    words = {word for word in words if re.fullmatch("[a-z']+", word)}
    return Vocabulary.from_words({*words, *Lexicon.load().words, SENTENCE_START, SENTENCE_END, UNKNOWN_WORD})


def unseen_sentences() -> list[list[str]]:
    return [spoken_words(text) for text in (*reserved_sentences(), *held_out_sentences(), *tuning_sentences())]


def read_group(
    group: Group, folder: Path, vocabulary: Vocabulary, spellings: dict[str, str], unseen: list[list[str]]
) -> Corpus:
    parts = []
    for source in group.sources:
        text = read_source(source, folder).without(unseen)
        if source != "books":
            text = text.respelt(spellings | IN_FULL if source == "podcasts" else spellings).without(unseen)
        parts.append(text.utterances(vocabulary, group.cuts).ids)
    return Corpus(vocabulary, np.concatenate(parts))


def train_group(name: str, folder: Path, vocabulary: Vocabulary, spellings: dict[str, str]) -> None:
    """Keep the group's Kneser-Ney model of each order without the rarest n-grams, in the folder."""
    if (folder / f"{name}.3.hdm").exists():
        return
    ids = read_group(GROUPS[name], folder, vocabulary, spellings, unseen_sentences()).ids
    start, end = map(vocabulary.id_of, (SENTENCE_START, SENTENCE_END))
    counted = count_ngrams(ids, 3, len(vocabulary), start, end)
    for order in (2, 3):
        spans = counted.ngrams.spans[:order]
        within = slice(spans[-1].stop)
        ngrams, counts = Ngrams(counted.ngrams.context[within], counted.ngrams.symbol[within]), counted.counts[within]
        costs = kneser_ney(NgramCounts(ngrams, counts, start, end)).arc_cost
        kept = counts >= np.repeat((0, *GROUPS[name].least_counts)[:order], [s.stop - s.start for s in spans])
        automaton = build_automaton(ngrams.subset(kept), costs[kept], start, end)
        LanguageModel(vocabulary, automaton, order).save(folder / f"{name}.{order}.hdm")


def mixture(folder: Path, order: int) -> LanguageModel:
    models = [LanguageModel.load(folder / f"{name}.{order}.hdm") for name in GROUPS]
    vocabulary = models[0].vocabulary
    ids, markers = np.arange(len(vocabulary), dtype=np.int32), map(vocabulary.id_of, (SENTENCE_START, SENTENCE_END))
    parts = [
        Component(ArcTable.of(model.automaton), group.weight, ids, model.unknown_word)
        for model, group in zip(models, GROUPS.values(), strict=True)
    ]
    return LanguageModel(vocabulary, interpolate(parts, len(vocabulary), *markers, HISTORY_WEIGHT), order, ENGLISH)


def rounded(automaton: ArcTable) -> ArcTable:
    unit = 1 << (23 - MANTISSA_BITS)
    costs = {name: getattr(automaton, name).view(np.uint32) for name in ("arc_cost", "backoff_cost")}
    return replace(automaton, **{name: ((c + unit // 2) // unit * unit).view(np.float32) for name, c in costs.items()})


def with_number_classes(name: str, model: LanguageModel) -> LanguageModel:
    classes = NumberClasses(ArcTable.of(model.automaton), model.vocabulary, Shares())
    return replace(model, automaton=rounded(classes.mixed_in(NUMBER_NGRAMS[name])))


def report(name: str, model: LanguageModel) -> None:
    def references(path: str) -> list[str]:
        return [line.split("\t")[1] for line in read_lines(SHARED / path)]

    texts = {
        "brain-to-text, even lines": references("recognisers/bci.ref.txt")[::2],
        "brain-to-text, odd lines": references("recognisers/bci.ref.txt")[1::2],
        "everyday": held_out_sentences(),
        "Common Voice, odd lines": references("speech/voices.ref.txt")[1::2],
        "LibriSpeech dev-clean": references("speech/dev-clean-all.ref.txt"),
    }
    print(f"{name}: {model.size_in_bytes / 1e6:.1f} MB, n-grams {model.ngram_counts}")
    for title, text in texts.items():
        found = model.perplexity(map(spoken_words, text))
        unknown = found.unknown_words / found.words
        print(f"  {title} ({len(text)}): perplexity {found.known_perplexity:.1f}, unknown words {unknown:.2%}")


def build(name: str, folder: Path) -> None:
    order, size = MODELS[name]
    model = mixture(folder, order)
    report(f"{name}, unpruned", model)
    automaton = rounded(prune(ArcTable.of(model.automaton), model.start_word, size))
    model = with_number_classes(name, replace(model, automaton=automaton))
    model.save(REPOSITORY / "models" / f"{name}.hdm")
    report(name, model)


def main(folder: Path) -> None:
    counts = {source: read_source(source, folder).counts() for group in GROUPS.values() for source in group.sources}
    spellings = respellings(counts)
    vocabulary = choose_words(counts, spellings)
    print({name: sum(counts[source].total() for source in group.sources) for name, group in GROUPS.items()}, "words")
    del counts
    for name in GROUPS:
        train_group(name, folder, vocabulary, spellings)
    for name in MODELS:
        build(name, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
