"""The tagger's trigram HMM. A state is a tag (UPOS and XPOS together), or a frequent word with one of its tags."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hierdecode.io import storage
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.markov.tagging import _trellis
from hierdecode.markov.tagging._emissions import Emissions
from hierdecode.markov.tagging.guesser import Guesser

FORMAT = storage.StoredFormat("tagger", 1)
TAG_MODEL_WEIGHT = 0.4
BEAM = 5.0
POSTERIOR_SCALE = 0.7  # an HMM ignores most of a word's context, which makes it too sure
_TABLES = ("own_states", "cased_counts", "folded_counts")
_AUTOMATA = ("state_model", "tag_model")


@dataclass(frozen=True, eq=False)
class WordTable:
    words: Vocabulary
    sizes: np.ndarray  # uint16[V]: the entries in each row
    tags: np.ndarray  # uint16[entries]
    values: np.ndarray  # int32[entries]
    tag_count: int

    def __post_init__(self) -> None:
        entries = (int(self.sizes.sum()),)
        layout = [(array.dtype, array.shape) for array in (self.sizes, self.tags, self.values)]
        expected = [(np.uint16, (len(self.words),)), (np.uint16, entries), (np.int32, entries)]
        if layout != expected or (self.tags >= self.tag_count).any() or (self.values <= 0).any():
            raise ValueError("a table of words and tags is inconsistent")

    @classmethod
    def from_entries(cls, entries: Mapping[tuple[str, int], int], tag_count: int) -> "WordTable":
        keys = sorted(entries)
        words = Vocabulary.from_words(word for word, _ in keys)
        row_of = {word: row for row, word in enumerate(words)}
        sizes = np.bincount(np.array([row_of[word] for word, _ in keys], int)).astype(np.uint16)
        tags = np.array([tag for _, tag in keys], np.uint16)
        return cls(words, sizes, tags, np.array([entries[key] for key in keys], np.int32), tag_count)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str, tag_count: int) -> "WordTable":
        sizes, tags, values = (arrays[f"{prefix}_{name}"] for name in ("sizes", "tags", "values"))
        return cls(Vocabulary.from_arrays(arrays, prefix), sizes, tags, values, tag_count)

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        columns = {f"{prefix}_{name}": getattr(self, name) for name in ("sizes", "tags", "values")}
        return self.words.to_arrays(prefix) | columns


@dataclass(frozen=True, eq=False, repr=False)
class TagModel:
    tags: list[tuple[str, str]]  # state number t is tag number t; the words' own states follow
    state_model: ArcTable  # trigrams of states
    tag_model: ArcTable  # trigrams of tags, which are seen more often
    state_counts: np.ndarray  # int64[states]
    own_states: WordTable  # lower case
    cased_counts: WordTable
    folded_counts: WordTable  # lower case
    guesser: Guesser

    def __post_init__(self) -> None:
        states, tags = len(self.state_counts), len(self.tags)
        if not (
            all(isinstance(name, str) for pair in self.tags for name in pair)
            and (self.state_counts.dtype, self.state_counts.ndim) == (np.int64, 1)
            and self.state_counts.min() > 0
            and self.own_states.values.max(initial=0) < states
            and 0 < tags == self.guesser.weights.shape[1] <= states
            and self.state_model.word_count == states + 2
            and self.tag_model.word_count == tags + 2
            and all(getattr(self, name).is_open for name in _AUTOMATA)
        ):
            raise ValueError("the tagger's parts do not fit together")

    @classmethod
    def load(cls, path: Path) -> "TagModel":
        with storage.load(path, FORMAT) as stored:
            arrays, tags = stored.arrays, [(upos, xpos) for upos, xpos in stored.metadata["tags"]]
            parts: dict[str, Any] = {}
            for name in _AUTOMATA:
                own = {key.removeprefix(f"{name}_"): array for key, array in arrays.items() if key.startswith(name)}
                parts[name] = ArcTable.from_stored(own, stored.metadata[name])
            for name in _TABLES:
                parts[name] = WordTable.from_arrays(arrays, name, len(tags))
            guesser = Guesser(arrays["features"], arrays["weights"])
            return cls(tags, state_counts=arrays["state_counts"], guesser=guesser, **parts)

    def save(self, path: Path) -> None:
        arrays = {"state_counts": self.state_counts, "features": self.guesser.features, "weights": self.guesser.weights}
        metadata: dict[str, Any] = {"tags": self.tags}
        for name in _AUTOMATA:
            own, metadata[name] = getattr(self, name).to_stored()
            arrays |= {f"{name}_{key}": array for key, array in own.items()}
        for name in _TABLES:
            arrays |= getattr(self, name).to_arrays(name)
        storage.save(path, FORMAT, arrays, metadata)

    def tag(self, sentences: list[list[str]], names: list[str], record: type) -> list[Any]:
        """A `record` of word, name and confidence for each token. `names` has each tag's, and may repeat them."""
        choices = self.emissions.choices(sentences)
        settings = TAG_MODEL_WEIGHT, BEAM, POSTERIOR_SCALE
        best, posteriors = _trellis.decode(self.state_model, self.tag_model, *settings, *choices)
        return _trellis.records(record, sentences, names, choices[2], choices[4], best, posteriors)

    @cached_property
    def emissions(self) -> Emissions:
        shares, own = self.state_counts / self.state_counts.sum(dtype=float), self.own_states
        tag_of = np.minimum(np.arange(len(shares)), len(self.tags) - 1)
        tag_of[own.values] = own.tags
        # The tag model scores a state's tag, so its part of the prior is the tag's.
        priors = shares ** (1 - TAG_MODEL_WEIGHT) * np.bincount(tag_of, shares)[tag_of] ** TAG_MODEL_WEIGHT
        tables = self.cased_counts, self.folded_counts, own
        return Emissions(self.guesser.features, self.guesser.weights, *tables, np.log(priors).astype(np.float32))
