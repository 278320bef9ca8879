"""Text to train or test on, as sentences of word ids."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from hierdecode.io.progress import with_progress
from hierdecode.io.transcripts import read_without_ids
from hierdecode.language.ngram.counting import framed
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.language.written.sample import LineSample
from hierdecode.text.normalise import spoken_words, verbatim_words
from hierdecode.text.sentences import split_sentences
from hierdecode.text.words import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD, known_form

# A file, a line of text, or a sentence that is already a list of words.
Text = Path | str | Sequence[str]


def read_sentences(
    texts: Iterable[Text], verbatim: bool = False, language: str | None = None, sample: LineSample | None = None
) -> Iterator[list[str]]:
    """The words of each sentence. A line's end always ends one; with `verbatim`, nothing else does."""
    for text in texts:
        if isinstance(text, Path):
            lines = with_progress(read_without_ids(text), f"Reading {text.name}")
            yield from read_sentences(lines, verbatim, language, sample)
        elif not isinstance(text, str):
            yield from read_sentences([" ".join(text)], verbatim=True)
        elif verbatim:
            yield from filter(None, map(verbatim_words, text.splitlines()))
        else:
            for line in text.splitlines():
                if sample:
                    sample.add(line)
                yield from filter(None, (spoken_words(sentence, language) for sentence in split_sentences(line)))


@dataclass(frozen=True, eq=False)
class Corpus:
    """Sentences as ids in one int32 array, each between the start and the end marker."""

    vocabulary: Vocabulary
    ids: np.ndarray

    @classmethod
    def read(
        cls,
        texts: Text | Iterable[Text],
        verbatim: bool = False,
        language: str | None = None,
        sample: LineSample | None = None,
    ) -> "Corpus":
        """`sample` is given the lines as they are written."""
        listed = [texts] if isinstance(texts, str | Path) else texts
        return cls.from_sentences(read_sentences(listed, verbatim, language, sample))

    @classmethod
    def from_sentences(cls, sentences: Iterable[Iterable[str]]) -> "Corpus":
        first_seen: dict[str, int] = defaultdict(count().__next__)
        start, end = first_seen[SENTENCE_START], first_seen[SENTENCE_END]
        ids = framed((map(first_seen.__getitem__, sentence) for sentence in sentences), start, end)
        sorted_ids = np.argsort([first_seen[word] for word in sorted(first_seen)]).astype(np.int32)
        return cls(Vocabulary.from_words(first_seen), sorted_ids[ids])

    @property
    def sentence_count(self) -> int:
        return int(np.count_nonzero(self.ids == self.vocabulary.id_of(SENTENCE_END)))

    def ids_in(self, vocabulary: Vocabulary) -> np.ndarray:
        """The text in another vocabulary, whose unknown word stands for all that it lacks."""
        new_ids = self.vocabulary.ids_in(vocabulary)
        for word in self.vocabulary.non_ascii():
            new_ids[self.vocabulary.id_of(word)] = vocabulary.id_of(known_form(word, vocabulary))
        new_ids[new_ids < 0] = vocabulary.id_of(UNKNOWN_WORD)
        return new_ids[self.ids]

    def split(self, every: int) -> tuple["Corpus", "Corpus"]:
        """The sentences without each `every`-th one, and those."""
        numbers = np.cumsum(self.ids == self.vocabulary.id_of(SENTENCE_START), dtype=np.int32)
        held_out = numbers % every == 0
        return Corpus(self.vocabulary, self.ids[~held_out]), Corpus(self.vocabulary, self.ids[held_out])
