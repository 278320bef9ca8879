"""The n-gram language model: loading, training, mixing, scoring and saving."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, format_suffix
from hierdecode.io.storage import shipped_model
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.automaton import MAX_ORDER, WordAutomaton
from hierdecode.language.ngram.packing import PackedNgrams, most_record_bytes
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.language.written.sample import DEFAULT_WORDS, LineSample
from hierdecode.text.words import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD, known_form

# The methods import what they need, so that loading a model to decode with imports nothing else.
if TYPE_CHECKING:
    from hierdecode.language.ngram.corpus import Corpus, Text
    from hierdecode.language.ngram.kenlm import KenlmModel
    from hierdecode.language.written.model import WrittenModel

FORMAT = storage.StoredFormat("language model", 3)
SHIPPED_NAMES = ("trigram", "bigram")
ARPA_SUFFIXES = (".arpa", ".lm", ".arpabo")

Parts: TypeAlias = "tuple[tuple[LanguageModel | str, float], ...]"


class Perplexity(NamedTuple):
    """Each sentence's end counts as a word."""

    perplexity: float
    known_perplexity: float  # leaving out the words that the model lacks
    sentences: int
    words: int
    unknown_words: int


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """A back-off n-gram model of lower-case words."""

    vocabulary: Vocabulary
    automaton: WordAutomaton
    order: int
    language: str | None = None  # the code by which text is normalised for it; None if unknown
    exact: "KenlmModel | None" = None  # a KenLM binary, for which the automaton is only a first approximation
    written: "tuple[WrittenModel, ...]" = ()  # the capitals and marks of the texts behind it
    parts: Parts = ()  # of a mixture: each model, or its name, and its weight. They are not saved

    def __post_init__(self) -> None:
        automaton = self.automaton
        if not (
            type(self.order) is int
            and isinstance(self.language, str | None)
            and 1 <= self.order <= MAX_ORDER
            and len(self.vocabulary) == automaton.word_count
            and automaton.is_open
            and automaton.end_word == self.vocabulary.id_of(SENTENCE_END)
            and min(self.start_word, self.unknown_word) >= 0
        ):
            raise ValueError("the vocabulary and the automaton are not those of one n-gram model")

    @classmethod
    def load(cls, name_or_path: str | Path = "trigram") -> "LanguageModel":
        """A shipped model by name, a .hdm file, an ARPA file (plain, .gz, .bz2 or .xz), or a KenLM binary."""
        is_shipped = isinstance(name_or_path, str) and name_or_path in SHIPPED_NAMES
        path = shipped_model(str(name_or_path)) if is_shipped else Path(name_or_path)
        if path.suffix.lower() == ".hdm" or storage.is_stored(path):
            with storage.load(path, FORMAT) as stored:
                kind = ArcTable if stored.version < 3 else PackedNgrams
                automaton = kind.from_stored(stored.arrays, stored.metadata)
                vocabulary = Vocabulary.from_arrays(stored.arrays, "words")
                order, language = stored.metadata["order"], stored.metadata.get("language")
                return cls(vocabulary, automaton, order, language, written=_written_from(stored))
        if path != STANDARD_STREAM and not path.exists():
            raise HierdecodeError(f"no such language model; name {', '.join(SHIPPED_NAMES)} or a file", path)
        from hierdecode.language.ngram.arpa import read_arpa
        from hierdecode.language.ngram.kenlm import KenlmModel, is_kenlm

        if is_kenlm(path):
            exact = KenlmModel(path)
            return cls(*exact.first_pass(), exact.order, exact=exact)
        return cls(*read_arpa(path))

    @classmethod
    def train(
        cls,
        texts: "Text | Iterable[Text]",
        order: int = 3,
        *,
        min_count: int = 1,
        verbatim: bool = False,
        language: str | None = None,
        written_words: int = DEFAULT_WORDS,
    ) -> "LanguageModel":
        """Estimate from files (as `Path`), lines of prose, or lists of words. Words below `min_count` are <unk>.

        The written form is learnt from a sample of at most `written_words` words.
        """
        from hierdecode.language.ngram.corpus import Corpus
        from hierdecode.language.ngram.training import choose_vocabulary, estimate
        from hierdecode.language.written.training import train_written
        from hierdecode.text.normalise import language_code

        language = None if language is None else language_code(language)
        sample = LineSample(written_words)
        corpus = Corpus.read(texts, verbatim, language, sample)
        vocabulary, written = choose_vocabulary([corpus], min_count), train_written(sample.lines, language)
        return cls(vocabulary, estimate([(corpus, 1)], vocabulary, order), order, language, written=written)

    @classmethod
    def mix(cls, weighted: Iterable[tuple["LanguageModel", float]]) -> "LanguageModel":
        """Interpolate models into one that knows the words of all. Only the ratios of the weights matter."""
        from hierdecode.language.ngram.interpolation import Component, interpolate

        parts = pairs = tuple(weighted)
        if not all(0 <= weight < math.inf for _, weight in pairs) or not any(weight for _, weight in pairs):
            raise HierdecodeError("the models' weights must be 0 or more, and not all 0; give weights such as 0.2")
        pairs = tuple((model, weight) for model, weight in pairs if weight)
        if len(pairs) == 1:
            return pairs[0][0]
        for model, _ in pairs:
            model._require_ngrams("mixed")
        vocabulary = reduce(Vocabulary.union, (model.vocabulary for model, _ in pairs))
        components = [
            Component(ArcTable.of(model.automaton), weight, model.vocabulary.ids_in(vocabulary), model.unknown_word)
            for model, weight in pairs
        ]
        mixed = interpolate(components, len(vocabulary), *map(vocabulary.id_of, (SENTENCE_START, SENTENCE_END)))
        languages = {model.language for model, _ in pairs} - {None}
        language = languages.pop() if len(languages) == 1 else None
        written = tuple(each for model, _ in pairs for each in model.written)
        return cls(vocabulary, mixed, max(model.order for model, _ in pairs), language, written=written, parts=parts)

    @staticmethod
    def mixing_weights(models: "Sequence[LanguageModel]", texts: "Text | Iterable[Text]") -> tuple[float, ...]:
        """Those with which their mixture gives the lowest perplexity to text that is read as `train` reads it."""
        from hierdecode.language.ngram.corpus import Corpus
        from hierdecode.language.ngram.interpolation import fit_weights

        corpus = Corpus.read(texts, False, next(filter(None, (model.language for model in models)), None))
        if not corpus.sentence_count:
            raise HierdecodeError("there are no words to fit to; give text with a sentence or a paragraph a line")
        return fit_weights(np.array([model._probabilities(corpus) for model in models]))

    def pruned(self, max_bytes: int) -> "LanguageModel":
        """The closest model whose .hdm file fits the size. It keeps every word."""
        from hierdecode.language.ngram.pruning import prune

        self._require_ngrams("pruned")
        if self.size_in_bytes <= max_bytes:
            return self
        fixed_bytes = self._bytes_beside_ngrams()
        record_bytes = most_record_bytes(len(self.vocabulary), max_bytes - fixed_bytes)
        least = fixed_bytes + record_bytes[0] * len(self.vocabulary) + record_bytes[1]
        if max_bytes < least:
            raise HierdecodeError(f"the words alone take {least / 1e6:.3g} MB; allow more, or leave out rare words")
        prune_for = partial(prune, ArcTable.of(self.automaton), self.start_word, max_bytes - fixed_bytes)
        fitting = PackedNgrams.of(prune_for(record_bytes))
        if fitting.record_bytes != record_bytes:  # its records came out narrower, so more of them may fit
            larger = replace(self, automaton=PackedNgrams.of(prune_for(fitting.record_bytes)), parts=())
            if larger.size_in_bytes <= max_bytes:
                return larger
        return replace(self, automaton=fitting, parts=())

    def save(self, path: str | Path) -> None:
        """As ARPA if the name ends in .arpa or .lm (perhaps compressed) or is `-`; otherwise in our own format."""
        self._require_ngrams("converted")
        path = Path(path)
        if path == STANDARD_STREAM or format_suffix(path) in ARPA_SUFFIXES:
            from hierdecode.language.ngram.arpa import write_arpa

            write_arpa(path, self.vocabulary, self.automaton, self.order)
        else:
            (arrays, metadata), ngrams = self._stored_beside_ngrams(), PackedNgrams.of(self.automaton).to_stored()
            storage.save(path, FORMAT, arrays | ngrams[0], metadata | ngrams[1])

    @property
    def unknown_word(self) -> int:
        return self.vocabulary.id_of(UNKNOWN_WORD)

    @property
    def start_word(self) -> int:
        return self.vocabulary.id_of(SENTENCE_START)

    @property
    def ngram_counts(self) -> list[int]:
        """How many unigrams, bigrams and so on there are."""
        from hierdecode.language.ngram.linking import ngrams_of

        spans = map(ngrams_of(ArcTable.of(self.automaton)).span, range(1, self.order + 1))
        return [span.stop - span.start for span in spans]

    @property
    def size_in_bytes(self) -> int:
        """Of the .hdm file, rounded up by less than a kilobyte."""
        arrays, _ = PackedNgrams.of(self.automaton).to_stored()
        return self._bytes_beside_ngrams() + sum(array.nbytes for array in arrays.values())

    @cached_property
    def unigram_costs(self) -> np.ndarray:
        """Each word's negative natural log, with no history."""
        return self.automaton.successors(0)[1]

    def __repr__(self) -> str:
        sizes = f"{len(self.vocabulary):,} words, {self.automaton.arc_count:,} n-grams"
        return f"<LanguageModel of order {self.order}: {sizes}>"

    def words_of(self, text: str) -> list[str]:
        """Written text as the words that are said, each spelt as the model spells it if the model has it."""
        from hierdecode.text.normalise import spoken_words

        return [known_form(word, self.vocabulary) for word in spoken_words(text, self.language)]

    def word_ids(self, words: Iterable[str]) -> list[int]:
        """In any letter case, and without accents if need be; the unknown word's id for those that the model lacks."""
        ids = (self.vocabulary.id_of(known_form(word, self.vocabulary)) for word in words)
        return [word if word >= 0 else self.unknown_word for word in ids]

    def costs(self, ids: Iterable[int] | np.ndarray) -> np.ndarray:
        """Each word's negative natural log, from the start of a sentence. After the end marker a new one starts."""
        return self.exact.costs([self.vocabulary[id_] for id_ in ids]) if self.exact else self.automaton.walk(ids)[0]

    def score(self, sentence: str | Iterable[str]) -> float:
        """The natural log of the probability, with start and end. Text is normalised; a list of words is not."""
        ids = self.word_ids(self.words_of(sentence) if isinstance(sentence, str) else sentence)
        if self.exact:
            return 0 - float(self.costs([*ids, self.automaton.end_word]).sum())
        return 0 - self.automaton.sentence_cost(ids)

    def perplexity(self, texts: "Corpus | Text | Iterable[Text]", *, verbatim: bool = False) -> Perplexity:
        """On text that is read as `train` reads it."""
        from hierdecode.language.ngram.corpus import Corpus

        corpus = texts if isinstance(texts, Corpus) else Corpus.read(texts, verbatim, self.language)
        if not (sentences := corpus.sentence_count):
            raise HierdecodeError("there are no words to measure on; give text with a sentence or a paragraph a line")
        ids = corpus.ids_in(self.vocabulary)
        ids = ids[ids != self.start_word]
        costs, known = self.costs(ids), ids != self.unknown_word
        with np.errstate(over="ignore"):
            of_all, of_known = np.exp([part.mean(dtype=np.float64) for part in (costs, costs[known])]).tolist()
        return Perplexity(of_all, of_known, sentences, len(ids) - sentences, int(np.count_nonzero(~known)))

    def _probabilities(self, corpus: "Corpus") -> np.ndarray:
        """Of each word and each sentence's end. As in a mixture, a word that the model lacks has none."""
        ids = corpus.ids_in(self.vocabulary)
        ids = ids[ids != self.start_word]
        return np.where(ids == self.unknown_word, 0, np.exp(-self.costs(ids).astype(float)))

    def _bytes_beside_ngrams(self) -> int:
        arrays, metadata = self._stored_beside_ngrams()
        written = len(json.dumps(metadata.get("written", ""))) + 1000 * len(self.written)
        return 1000 + written + sum(array.nbytes for array in arrays.values())

    def _stored_beside_ngrams(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        arrays = self.vocabulary.to_arrays("words")
        metadata: dict[str, Any] = {"order": self.order, "language": self.language}
        for number, model in enumerate(self.written):
            more_arrays, more_metadata = model.to_stored(f"written{number}_")
            arrays |= more_arrays
            metadata.setdefault("written", []).append(more_metadata)
        return arrays, metadata

    def _require_ngrams(self, done: str) -> None:
        if self.exact:
            problem = f"a KenLM binary cannot list its n-grams, so it cannot be {done}; use the ARPA file behind it"
            raise HierdecodeError(problem, self.exact.path)


def _written_from(stored: storage.Stored) -> "tuple[WrittenModel, ...]":
    if "written" not in stored.metadata:
        return ()
    from hierdecode.language.written.model import WrittenModel

    listed = enumerate(stored.metadata["written"])
    return tuple(WrittenModel.from_stored(stored.arrays, metadata, f"written{number}_") for number, metadata in listed)
