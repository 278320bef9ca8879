"""What decoding gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.written_evidence import with_greedy_spelling
from hierdecode.evidence.scorer import GreedyWord
from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.hypothesis import Hypothesis, Keyword, WordConfidence
from hierdecode.lattice.weights import Config
from hierdecode.search.search import Statistics

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice
    from hierdecode.lattice.rescorers import Rescorer
    from hierdecode.lattice.second_pass import SecondPass


@dataclass(frozen=True)
class DecodedLattice:
    """A lattice, and by key what it cannot store of its words."""

    lattice: "Lattice"
    words: Mapping[str, DecodedWord]


@dataclass(frozen=True, repr=False)
class Result(Hypothesis):
    """The best sentence, with its scores by tier."""

    words: tuple[DecodedWord, ...]
    duration: float = 0.0
    time_unit: str = "seconds"
    matched: bool = True  # False if a grammar allows nothing like the evidence
    statistics: Statistics = field(default_factory=Statistics, compare=False)
    id: str | None = field(default=None, compare=False)
    confidence: float | None = field(default=None, kw_only=True, compare=False)  # that a grammar's sentence was said
    tagged: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)  # JSGF's tags, each with its words
    span: tuple[float, float] | None = field(default=None, kw_only=True, compare=False)  # of what a grammar heard
    keywords: tuple[Keyword[DecodedWord], ...] | None = field(default=None, kw_only=True)  # if any were sought
    greedy_words: tuple[GreedyWord, ...] = field(default=(), kw_only=True, compare=False)  # as in a Segment
    context: tuple[str, ...] = field(default=(), kw_only=True, compare=False)  # its last sentences, as a prompt
    find_lattice: Callable[[], DecodedLattice] = field(kw_only=True, compare=False)
    find_nbest: "Callable[[Result, int], list[Hypothesis]] | None" = field(default=None, kw_only=True, compare=False)
    rescored_by: "tuple[SecondPass, ...]" = field(default=(), kw_only=True, compare=False)
    writing_steps: tuple[Callable[["Result"], "Result"], ...] = field(default=(), kw_only=True, compare=False)

    @property
    def spoken(self) -> str:
        """The text as it was said, without its written form."""
        return " ".join(word.key for word in self.words)

    @property
    def start(self) -> float:
        """Of the first word, or of the speech that a grammar refused."""
        return (self.words[0].start or 0) if self.words else self.span[0] if self.span else 0

    @property
    def end(self) -> float:
        return (self.words[-1].end or 0) if self.words else self.span[1] if self.span else self.duration

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(tag for tag, _ in self.tagged)

    @property
    def slots(self) -> dict[str, str]:
        """Each tag with all the words that it covers, as they were spoken."""
        slots: dict[str, str] = {}
        for tag, words in self.tagged:
            slots[tag] = f"{slots.get(tag, '')} {words}".strip()
        return slots

    @cached_property
    def decoded_lattice(self) -> DecodedLattice:
        found = self.find_lattice()
        return replace(found, lattice=found.lattice.named(self.id)) if self.id else found

    @property
    def lattice(self) -> "Lattice":
        """Unless it was asked for beforehand, the first use runs the search again to record it."""
        return self.decoded_lattice.lattice

    def confidences(self) -> list[WordConfidence]:
        """For each word, the probability that it is right, and its rivals. A grammar's rivals take their share."""
        if self.keywords is not None and self.confidence is None:
            return [each for keyword in self.keywords for each in keyword.confidences()]
        if not self.words:
            return []
        share = 1.0 if self.confidence is None else self.confidence
        return [
            WordConfidence(each.word, share * each.confidence, [(text, share * p) for text, p in each.alternatives])
            for each in self.lattice.confidences(self)
        ]

    def nbest(self, n: int) -> list[Hypothesis]:
        """The best sentences, scored as `Decoder.score` would. The search widens until it has `n`, within a limit.

        A stream's result, and a recording's of several sentences, list those of their lattice.
        """
        deep = self.find_nbest(self, n) if self.find_nbest and self.matched and n >= 1 else None
        return deep or [replace(each, words=self._as_decoded(each)) for each in self.lattice.nbest(n)]

    def rescore(self, model: "Rescorer", *, max_arcs: int | None = None, **options: Any) -> "Result":
        """The result after a second pass. The options are those of `Lattice.rescore`."""
        from hierdecode.lattice.second_pass import SecondPass

        if not self.matched:
            return self
        if model is None:
            return replace(self.reread(self.lattice.rescore(None, **options)), find_nbest=None).written()
        config = Config(*(options.pop(name, None) for name in ("lm_weight", "word_penalty", "interpolation")))
        second_pass = SecondPass(model, config, max_arcs=max_arcs, **options)
        return self.reread(second_pass([self.lattice], [self.context])[0], second_pass).written()

    def reread(self, lattice: "Lattice", *rescored_by: "SecondPass") -> "Result":
        """The best sentence of this result's lattice, now that it has new scores."""
        best, decoded = lattice.best(), DecodedLattice(lattice, self.decoded_lattice.words)
        changes: dict[str, Any] = vars(best) | {
            "words": with_greedy_spelling(self._as_decoded(best), self.greedy_words)
        }
        return replace(self, **changes, find_lattice=Known(decoded), rescored_by=self.rescored_by + rescored_by)

    def written(self) -> "Result":
        """After its `writing_steps`, which join compounds and give the written form."""
        return reduce(lambda result, step: step(result), self.writing_steps, self)

    def _as_decoded(self, hypothesis: Hypothesis) -> tuple[DecodedWord, ...]:
        known = self.decoded_lattice.words
        return tuple(replace(known[word.text], start=word.start, end=word.end) for word in hypothesis.words)

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process takes a lattice that exists, but not the search that would make one."""
        state = vars(self) | {"writing_steps": (), "find_nbest": None, "rescored_by": ()}
        if not isinstance(self.find_lattice, Known):
            state["find_lattice"] = no_lattice
        return state

    def __repr__(self) -> str:
        return f"<Result {self.text!r}>" if self.matched else "<Result: no match>"


@dataclass(frozen=True)
class Known:
    """Unlike a closure, it can be sent to another process."""

    decoded_lattice: DecodedLattice

    def __call__(self) -> DecodedLattice:
        return self.decoded_lattice


def no_lattice() -> DecodedLattice:
    raise HierdecodeError("no lattice was kept; ask for one with lattice=True")


def joined(parts: Sequence[Result], find_lattice: Callable[[], DecodedLattice], id: str | None = None) -> Result:
    """The sentences of one recording, end to end."""
    judged = [part for part in parts if part.matched] or parts
    spotted = [part.keywords for part in parts if part.keywords is not None]
    return Result(
        tuple(word for part in parts for word in part.words),
        sum(part.acoustic for part in parts),
        sum(part.pronunciation for part in parts),
        sum(part.language for part in parts),
        sum(part.total for part in parts),
        parts[-1].duration,
        parts[0].time_unit,
        any(part.matched for part in parts),
        sum((part.statistics for part in parts), Statistics()),
        id,
        confidence=min((part.confidence for part in judged if part.confidence is not None), default=None),
        tagged=tuple(tag for part in parts for tag in part.tagged),
        span=(parts[0].start, parts[-1].end),
        keywords=tuple(keyword for found in spotted for keyword in found) if spotted else None,
        greedy_words=tuple(word for part in parts for word in part.greedy_words),
        find_lattice=find_lattice,
        writing_steps=parts[0].writing_steps,
    )
