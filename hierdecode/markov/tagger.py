"""Part-of-speech tagging with a trigram hidden Markov model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.storage import shipped_model
from hierdecode.markov.prose import split_items
from hierdecode.markov.sequences import END
from hierdecode.markov.tagging import _trellis
from hierdecode.markov.tagging.model import BEAM, POSTERIOR_SCALE, TAG_MODEL_WEIGHT, TagModel
from hierdecode.markov.tagging.tokens import sentence_tokens
from hierdecode.markov.tagging.training import read_treebank, train_model
from hierdecode.markov.trellis import Trellis

if TYPE_CHECKING:
    from hierdecode.markov.trellis import Trellis

TAGSETS = ("upos", "penn")
LONGEST_SENTENCE = 10_000  # tokens; a longer one is tagged in pieces, which bounds the trellis
LONGEST_TRELLIS = 200  # tokens
_BATCH_TOKENS = 50_000


class TaggedWord(NamedTuple):
    word: str
    tag: str
    confidence: float  # the tag's posterior probability, given the whole sentence


class Tagger:
    def __init__(self, model: TagModel):
        self.model = model
        self._names = {tagset: [pair[column] for pair in model.tags] for column, tagset in enumerate(TAGSETS)}

    @classmethod
    def load(cls, path: Path | str | None = None) -> "Tagger":
        """The shipped English tagger, or one that `save` wrote."""
        return cls(TagModel.load(shipped_model("tagger") if path is None else Path(path)))

    @classmethod
    def train(cls, treebanks: Path | str | Iterable[Path | str]) -> "Tagger":
        """Learn from CoNLL-U files."""
        paths = [treebanks] if isinstance(treebanks, Path | str) else treebanks
        return cls(train_model(sentence for path in paths for sentence in read_treebank(Path(path))))

    def save(self, path: Path | str) -> None:
        self.model.save(Path(path))

    def __repr__(self) -> str:
        return f"<Tagger of {len(self.model.state_counts):,} states and {len(self.model.cased_counts.words):,} words>"

    def tag(self, text: str | Sequence[str], tagset: str = "upos") -> list[TaggedWord]:
        """Tag one sentence's tokens, or plain text, which is first split into sentences and tokens."""
        if isinstance(text, str):
            sentences = [[*chain.from_iterable(sentence_tokens(item))] for item in split_items([text.splitlines()])]
            return [*chain.from_iterable(self.tag_many(sentences, tagset))]
        return next(self.tag_many([text], tagset))

    def tag_many(self, sentences: Iterable[Sequence[str]], tagset: str = "upos") -> Iterator[list[TaggedWord]]:
        """Tag tokenised sentences, in batches: faster than one at a time."""
        names = self._tag_names(tagset)
        batch: list[list[str]] = []
        tokens = 0
        for sentence in sentences:
            if isinstance(sentence, str):
                raise HierdecodeError("a sentence must be a list of tokens here; give plain text to `tag`")
            batch.append(list(map(str, sentence)))
            tokens += len(batch[-1]) + 1
            if tokens >= _BATCH_TOKENS:
                yield from self._tag_batch(batch, names)
                batch, tokens = [], 0
        yield from self._tag_batch(batch, names)

    def trellis(self, sentence: str | Sequence[str], tagset: str = "upos") -> "Trellis":
        """The Viterbi search that tags one sentence, given as text or as tokens."""
        from hierdecode.markov.tagger import tag_trellis

        words = [*(chain.from_iterable(sentence_tokens(sentence.split())) if isinstance(sentence, str) else sentence)]
        if not 0 < len(words) <= LONGEST_TRELLIS:
            raise HierdecodeError(
                f"a trellis shows 1 to {LONGEST_TRELLIS} tokens, not {len(words):,}; give one sentence"
            )
        return tag_trellis(self.model, words, self._tag_names(tagset))

    def _tag_names(self, tagset: str) -> list[str]:
        if tagset not in TAGSETS:
            raise HierdecodeError(f"there is no tagset {tagset!r}; choose upos or penn")
        if not any(name != "_" for name in self._names[tagset]):
            raise HierdecodeError("this tagger's treebank had no XPOS tags; use the tagset upos")
        return self._names[tagset]

    def _tag_batch(self, batch: list[list[str]], names: list[str]) -> list[list[TaggedWord]]:
        step = LONGEST_SENTENCE
        pieces = [sentence[start : start + step] for sentence in batch for start in range(0, len(sentence), step)]
        tagged = iter(self.model.tag(pieces, names, TaggedWord))
        return [list(islice(tagged, len(sentence))) for sentence in batch]


def tag_trellis(model: TagModel, words: list[str], names: list[str]) -> Trellis:
    """A cell shows its best node; on the best path, that path's node, so that the back-pointers lead along it."""
    counts, states, tags, costs, tokens, _ = model.emissions.choices([words])
    settings = model.state_model, model.tag_model, TAG_MODEL_WEIGHT, BEAM, POSTERIOR_SCALE
    nodes, arcs, firsts = _trellis.trellis_of(*settings, counts, states, tags, costs, tokens)
    _, *layers = (range(*bounds) for bounds in pairwise([*firsts, len(nodes)]))
    reached = [(step, node) for step, layer in enumerate(layers) for node in layer if nodes[node]["best_source"] >= 0]
    tag_of = {
        node: names[tags[tokens[step], nodes[node]["choice"]]] if step < len(words) else END for step, node in reached
    }
    best = [min(layers[-1], key=lambda node: nodes[node]["best_cost"])]
    while source := nodes[best[-1]]["best_source"]:
        best.append(source)
    best.reverse()

    rows = list(dict.fromkeys(tag_of.values()))
    scores, pointers = np.full((len(layers), len(rows)), np.nan), np.full((len(layers), len(rows)), -1)
    for step, node in [*sorted(reached, key=lambda each: -nodes[each[1]]["best_cost"]), *enumerate(best)]:
        cell = step, rows.index(tag_of[node])
        scores[cell] = -nodes[node]["best_cost"]
        pointers[cell] = rows.index(tag_of[nodes[node]["best_source"]]) if step else -1

    # The forward sum over the paths that have the winner's tags, as a share of that over all paths.
    forward = {0: 1.0} | {node: 0.0 for step, node in reached if tag_of[node] == tag_of[best[step]]}
    for arc in arcs:
        if arc["target"] in forward:
            forward[arc["target"]] += forward.get(arc["source"], 0) * arc["weight"]
    share = sum(forward.get(node, 0) for node in layers[-1]) / sum(nodes[node]["forward"] for node in layers[-1])
    return Trellis([*words, END], rows, scores, pointers, math.log(share), conditional=True)
