"""A grammar: the set of sentences that may be said, in place of an n-gram model."""

import heapq
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_text, source_name
from hierdecode.language.automaton import WordAutomaton
from hierdecode.language.grammar.determinising import determinise
from hierdecode.language.grammar.expansions import Choice, Nfa, Rules, expand, phrase
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.text.normalise import language_code, spoken_words
from hierdecode.text.words import known_form

_LOOKS_LIKE_JSGF = r"(?i)#JSGF|<[^<>\n]+>\s*="
_LOOKS_LIKE_JSON = r"""\s*(?:\[\s*["'\]{[]|\{\s*")"""
_NOT_SPOKEN = r"<[^<>\n]*>|\{[^{}]*\}|//.*|\A\s*#JSGF[^;]*;(?:\s*grammar[^;]*;)?|\bpublic(?=\s*<)"
_AROUND_JSON = r"(?m)^[ \t]*(?:#|//|```).*"  # comments, and the fence of a pasted block
_VOSK_UNKNOWN = "[unk]"

_NEW_SENTENCE_COST = 100.0  # a long recording holds several

Tag = tuple[str, str]  # its text, and the words that it covers


@dataclass(frozen=True, eq=False)
class Grammar:
    vocabulary: Vocabulary  # lower case, with </s>
    automaton: WordAutomaton
    language: str | None = None  # the code by which text is normalised for it; None if unknown
    typed: tuple[str, ...] = ()  # the words that were always typed with capitals, for the written form
    tagged: Nfa | None = None  # the rules, if they have tags

    @classmethod
    def load(cls, path: str | Path, language: str | None = None) -> "Grammar":
        """A JSGF file, a JSON list of phrases, or one phrase a line, where a line that starts with `#` is a comment."""
        path = Path(path)
        text = read_text(path)
        with located(source_name(path)):
            if re.match(_LOOKS_LIKE_JSON, bare := re.sub(_AROUND_JSON, "", text)):
                return cls.from_phrases(_json_phrases(bare), language)
            if not re.search(_LOOKS_LIKE_JSGF, text):
                lines = (line for line in text.split("\n") if not re.match(r"\s*#(?!\d)", line))
                return cls.from_phrases(lines, language)
            from hierdecode.language.grammar.jsgf import read_jsgf  # its parser is slow to import

            rules = read_jsgf(path, text, language and language_code(language))
            nfa = expand(rules)
            return cls(*determinise(nfa), rules.language, _with_capitals(text), nfa if nfa.tags else None)

    @classmethod
    def from_phrases(cls, phrases: Iterable[str], language: str | None = None) -> "Grammar":
        """Exactly these phrases, as they are spoken. One that is listed twice is twice as likely."""
        if isinstance(phrases, str):
            raise HierdecodeError("phrases are a list of strings; put a single phrase in a list")
        language = language and language_code(language)
        phrases = list(phrases)
        counts = Counter(phrase(text.replace(_VOSK_UNKNOWN, " "), language) for text in phrases)
        sentence = Choice(tuple((count, series) for series, count in counts.items() if series.parts))
        return cls(*determinise(expand(Rules(sentence, {}))), language, _with_capitals(" ".join(phrases)))

    def words_of(self, text: str) -> list[str]:
        """Written text as the words that are said, each spelt as the grammar spells it if the grammar has it."""
        return [known_form(word, self.vocabulary) for word in spoken_words(text, self.language)]

    def score(self, sentence: str | Iterable[str]) -> float:
        """The natural log of the probability; minus infinity for a sentence outside the grammar."""
        words = self.words_of(sentence) if isinstance(sentence, str) else sentence
        ids = [self.vocabulary.id_of(known_form(word, self.vocabulary)) for word in words]
        return -self.automaton.sentence_cost(ids)

    def tags(self, sentence: str | Iterable[str]) -> tuple[str, ...]:
        """JSGF's tags on the parts that make this sentence, in order."""
        words = self.words_of(sentence) if isinstance(sentence, str) else list(sentence)
        return tuple(tag for tag, _ in self.tagged_words(words))

    def tagged_words(self, words: Sequence[str]) -> tuple[Tag, ...]:
        return tags_on_path(self.tagged, words) if self.tagged else ()


def _with_capitals(text: str) -> tuple[str, ...]:
    words = dict.fromkeys(re.findall(r"\w+(?:['’]\w+)*", re.sub(_NOT_SPOKEN, " ", text)))
    return tuple(word for word in words if word.lower() not in words)


def _json_phrases(text: str) -> list[str]:
    """Vosk's list of phrases, bare or in the configuration that its server takes."""
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        problem = 'not valid JSON; write the phrases as ["yes", "no"]'
        raise HierdecodeError(problem, None, getattr(error, "lineno", None)) from None
    for key in ("config", "phrase_list"):
        found = found.get(key, found) if isinstance(found, dict) else found
    if not (isinstance(found, list) and all(isinstance(text, str) for text in found)):
        raise HierdecodeError('this JSON is not a list of phrases; write them as ["yes", "no"]')
    return found


def tags_on_path(nfa: Nfa, words: Sequence[str]) -> tuple[Tag, ...]:
    """Those of the likeliest way to produce the words, in the order in which their parts end, if there is a way."""
    heap: list[tuple[float, int, int, tuple[Tag, ...], tuple[int, ...]]] = [(0.0, 0, 0, (), ())]
    reached = set()
    while heap:
        paid, position, node, tags, opened = heapq.heappop(heap)
        if (position, node) == (len(words), 1):
            return tags
        if (position, node) not in reached:
            reached.add((position, node))
            if node in nfa.openings:
                opened += (position,)
            elif node in nfa.tags:
                tags, opened = (*tags, (nfa.tags[node], " ".join(words[opened[-1] : position]))), opened[:-1]
            for word, cost, target in [(None, _NEW_SENTENCE_COST, 0)] if node == 1 else nfa.arcs[node]:
                if word is None or word in words[position : position + 1]:
                    heapq.heappush(heap, (paid + cost, position + (word is not None), target, tags, opened))
    return ()
