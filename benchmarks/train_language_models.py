"""Rebuild models/trigram.hdm and models/bigram.hdm from the text in ../shared, and print their quality."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from everyday_text import held_out_sentences, modern_sentences, tuning_sentences
from measuring import REPOSITORY, SHARED

from hierdecode.io.files import read_lines
from hierdecode.language.ngram.corpus import Corpus
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.ngram.training import choose_vocabulary, estimate
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.text.normalise import spoken_words
from hierdecode.text.sentences import split_sentences

MODELS = {"trigram": (3, 46_000_000), "bigram": (2, 9_000_000)}  # order, bytes
MODERN_GROUPS = {
    "sentences": ("common-voice", "tatoeba"),
    "conversation": ("self-dialogue", "synthetic-persona-chat", "casino", "ami-icsi-meetings"),
    "requests": ("taskmaster", "star", "hwu64", "banking77", "clinc150"),
}
WEIGHTS = {"books": 0.7, "sentences": 0.11, "conversation": 0.16, "requests": 0.03}
MIN_COUNT = 3
MANTISSA_BITS = 7  # the low half of each cost is then zero, which the wheel's compression removes

# Recordings are cut at pauses, not at full stops, so some sentences run on and some start or end in the middle.
JOINED = 0.3
CUT_AT_COMMA = 0.08
CUT_ANYWHERE = 0.02
LONGEST_STOCK_PARAGRAPH = 60  # characters
LONGEST_STOCK_PHRASE = 5  # words; a longer sentence that recurs is a copy or a template
PRONOUNS = {"tom": ("he", "him", "his"), "mary": ("she", "her", "her")}
KEPT_WITH_NAME = 0.02


def book_utterances(unseen: set[str], chance: random.Random) -> Iterator[list[str]]:
    seen = set()
    for path in [*sorted((SHARED / "text").glob("books-*.bz2")), SHARED / "text" / "sonnets.txt"]:
        for paragraph in read_lines(path):
            is_index_entry = paragraph.rstrip(".")[-1:].isdigit()
            if not is_index_entry and (len(paragraph) <= LONGEST_STOCK_PARAGRAPH or paragraph not in seen):
                seen.add(paragraph)
                yield from filter(None, cut_at_pauses(split_sentences(paragraph), unseen, chance))


def cut_at_pauses(sentences: list[str], unseen: set[str], chance: random.Random) -> Iterator[list[str]]:
    utterance: list[str] = []
    for sentence in sentences:
        words = spoken_words(sentence)
        if not words or " ".join(words) in unseen:
            continue
        commas = [comma.end() for comma in re.finditer("[,;:] ", sentence)] if chance.random() < CUT_AT_COMMA else []
        if commas or chance.random() < CUT_ANYWHERE:
            cut = len(spoken_words(sentence[: chance.choice(commas)])) if commas else chance.randrange(len(words))
            yield utterance + words[:cut]
            utterance, words = [], words[cut:]
        utterance += words
        if chance.random() >= JOINED:
            yield utterance
            utterance = []
    yield utterance


def modern_utterances(sources: Iterable[str], unseen: set[str], chance: random.Random) -> Iterator[list[str]]:
    for source in sources:
        sentences = (sentence.split() for sentence in modern_sentences(source))
        excluded = set(unseen)
        for words in without_stock_names(sentences, chance) if source == "tatoeba" else sentences:
            if (sentence := " ".join(words)) not in excluded:
                yield words
                if len(words) > LONGEST_STOCK_PHRASE:
                    excluded.add(sentence)


def without_stock_names(sentences: Iterable[list[str]], chance: random.Random) -> Iterator[list[str]]:
    """Tatoeba's Tom and Mary become pronouns where the case is plain. Few of their other sentences are kept."""
    for words in sentences:
        for name, (subject, object_, possessive) in PRONOUNS.items():
            if words[0] == name and words[1:2] != ["and"]:
                words[0] = subject
            elif words[-1] == name and words[-2:-1] not in (["and"], ["is"]):
                words[-1] = object_
            words[1:-1] = [possessive if word == f"{name}'s" else word for word in words[1:-1]]
        if not any(word.removesuffix("'s") in PRONOUNS for word in words) or chance.random() < KEPT_WITH_NAME:
            yield words


def read_groups() -> dict[str, Corpus]:
    chance = random.Random(0)
    unseen = {*held_out_sentences(), *tuning_sentences()}
    groups = {"books": book_utterances(unseen, chance)}
    groups |= {name: modern_utterances(sources, unseen, chance) for name, sources in MODERN_GROUPS.items()}
    return {name: Corpus.from_sentences(utterances) for name, utterances in groups.items()}


def rounded(costs: np.ndarray) -> np.ndarray:
    unit = 1 << (23 - MANTISSA_BITS)
    return ((costs.view(np.uint32) + unit // 2) // unit * unit).view(np.float32)


def report(name: str, model: LanguageModel) -> None:
    references = [line.split("\t")[1] for line in read_lines(SHARED / "speech" / "dev-clean-all.ref.txt")]
    print(f"{name}: {model.size_in_bytes / 1e6:.1f} MB, n-grams {model.ngram_counts}")
    for title, text in {"LibriSpeech dev-clean": references, "everyday": held_out_sentences()}.items():
        found = model.perplexity(text, verbatim=True)
        print(
            f"  {title}: perplexity {found.known_perplexity:.1f}, unknown words {found.unknown_words / found.words:.2%}"
        )


def main() -> None:
    groups = read_groups()
    vocabulary = choose_vocabulary(list(groups.values()), MIN_COUNT, Lexicon.load().words)
    print({name: len(corpus.ids) - 2 * corpus.sentence_count for name, corpus in groups.items()}, "words")
    weighted = [(groups[name], weight) for name, weight in WEIGHTS.items()]
    for name, (order, size) in MODELS.items():
        model = LanguageModel(vocabulary, estimate(weighted, vocabulary, order), order)
        report(f"{name}, unpruned", model)
        automaton = model.pruned(size).automaton
        costs = {"arc_cost": rounded(automaton.arc_cost), "backoff_cost": rounded(automaton.backoff_cost)}
        model = replace(model, automaton=replace(automaton, **costs))
        model.save(REPOSITORY / "models" / f"{name}.hdm")
        report(name, model)


if __name__ == "__main__":
    main()
