"""The Decoder: evidence in, the likeliest sentence out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hierdecode.batch.mapping import map_in_order
from hierdecode.decoding import choosing
from hierdecode.decoding.boosts import BoostRequest, Boosts, read_boosts
from hierdecode.decoding.choosing import AddedWords, File
from hierdecode.decoding.guessing import is_babble
from hierdecode.decoding.models import Choices, Models
from hierdecode.decoding.noise import MOST_FORGONE_GAIN, marking_exact_files
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import Result, Rivalry
from hierdecode.evidence import inputs
from hierdecode.evidence.scorer import Evidence, Feeder, Scorer
from hierdecode.evidence.strings.confusions import Confusions
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.phones.phonemes import Phonemes

if TYPE_CHECKING:
    from hierdecode.alignment.aligner import Alignment
    from hierdecode.decoding.rivals import Rival
    from hierdecode.decoding.streaming import Stream
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.language.grammar.model import Grammar


class Decoder:
    """Decodes, scores and aligns. One Decoder may be used from several threads.

    Evidence is phonemes (a string or a list of symbols), CTC posteriors (an array or a tensor, which need `labels`),
    `Audio(samples, rate)`, or a file of any of these as a `Path`. Weights and the beam default to those tuned for
    each kind of evidence.
    """

    def __init__(
        self,
        lm: LanguageModel | File | Sequence[File] | None = None,
        lexicon: Lexicon | File | None = None,
        *,
        grammar: "Grammar | File | Iterable[str] | None" = None,
        add_words: AddedWords | None = None,
        guess: bool | None = None,
        labels: File | Sequence[str] | Mapping[str, int] | None = None,
        frame_seconds: float | None = None,
        acoustic: "AcousticModel | File | None" = None,
        confusions: Confusions | File | None = None,
        notation: str | None = None,
        exact: bool | None = None,
        lm_weight: float | None = None,
        word_penalty: float | None = None,
        beam: float | None = None,
    ):
        Weights().overridden(lm_weight, word_penalty)
        if beam is not None and not beam > 0:
            raise HierdecodeError(f"the beam is {beam}; give a positive number")
        self.notation, self.lm_weight, self.word_penalty, self.beam = notation, lm_weight, word_penalty, beam
        self.exact = False if exact is None and confusions else exact
        self.models = Models(
            Choices(
                choosing.choose_language(lm, grammar),
                choosing.opened(Lexicon, lexicon),
                choosing.choose_added(add_words),
                lexicon is None if guess is None else guess,
                choosing.choose_acoustic(acoustic),
                choosing.opened(Confusions, confusions),
                choosing.choose_labels(labels, notation),
                frame_seconds,
            )
        )

    def decode(self, evidence: Any, *, boost: BoostRequest = None, lattice: bool = False) -> Result:
        """`boost` favours words and phrases. `lattice=True` saves a second search if the lattice will be used."""
        return self.decode_prepared(self.prepare(evidence), read_boosts(boost), lattice)

    def decode_many(
        self,
        evidence: Iterable[Any] | Path,
        *,
        boost: BoostRequest = None,
        lattice: bool = False,
        jobs: int = 1,
        scheduler: Any = None,
    ) -> list[Result]:
        """Decode each item, or each utterance of a file or folder, on `jobs` threads or on a Dask cluster."""
        if isinstance(evidence, str):
            raise HierdecodeError("decode_many takes a list of evidence, or a Path; use decode for one utterance")
        if jobs < 1:
            raise HierdecodeError(f"jobs is {jobs}; give 1 or more")
        items = inputs.values_of(self.read([evidence])) if isinstance(evidence, Path) else evidence
        boosts = read_boosts(boost)
        if scheduler is None:
            return list(map_in_order(partial(self._decode_item, boosts, lattice), items, jobs))
        kept = list(items)
        sent = (inputs.portable(item, self.notation) for item in kept)
        results = list(map_in_order(partial(self._decode_item, boosts, lattice), sent, scheduler=scheduler))
        if lattice:
            return results
        return [
            replace(result, find_rivals=partial(self._rivalry, boosts, item))
            for result, item in zip(results, kept, strict=True)
        ]

    def score(self, sentences: Sequence[str], evidence: Any = None) -> "list[Rival]":
        """Rank rival sentences, best first. With no evidence, the language model alone ranks them."""
        from hierdecode.decoding.rivals import rank

        if isinstance(sentences, str) or not sentences:
            raise HierdecodeError("score ranks a list of sentences; give one or more in a list")
        prepared = self.prepare("" if evidence is None else evidence)
        return rank(sentences, self.recogniser(prepared.scorer), None if evidence is None else prepared)

    def align(self, evidence: Any, transcript: str | Path) -> "Alignment":
        """The times of a transcript's words and phones."""
        from hierdecode.alignment.aligner import align

        return align(self.models, self.prepare(evidence), transcript)

    def stream(self, rate: int | None = None, *, boost: BoostRequest = None, lattice: bool = False) -> "Stream":
        """Decode chunks as they come. With `rate`, they are arrays of audio samples."""
        from hierdecode.decoding.streaming import Stream

        return Stream(partial(self._start_stream, rate, read_boosts(boost)), lattice)

    def read(self, paths: Sequence[Path], column: str | None = None) -> Iterator[inputs.Item | HierdecodeError]:
        """The utterances of files and folders, or what is wrong with each. A file may turn out to be exact."""
        items = inputs.read_inputs(paths, self.notation, column)
        if self.exact is not None or self.models.is_grammar:
            return items
        return marking_exact_files(items, self._error_gain)

    def prepare(self, evidence: Any) -> Evidence:
        """Check evidence of any kind, and pair it with its tier 1 model."""
        value = inputs.single_value(evidence, self.notation)
        kind = inputs.kind_of(value)
        if kind == "phonemes":
            exact = self.exact or (value.exact and self._error_gain(value) <= MOST_FORGONE_GAIN)
            return self.models.edit_model(value.break_probability, exact).evidence(value)
        return self.models.speech.evidence(value) if kind == "audio" else self.models.ctc.evidence(value)

    def decode_prepared(self, evidence: Evidence, boosts: Boosts = (), lattice: bool = False) -> Result:
        result = self.recogniser(evidence.scorer, boosts).decode(evidence, lattice)
        if not evidence.scorer.spells_letters and any(map(is_babble, result.words)):
            return self.recogniser(evidence.scorer, boosts, guess=False).decode(evidence, lattice)
        return result

    def recogniser(self, scorer: Scorer, boosts: Boosts = (), guess: bool = True) -> Recogniser:
        weights = scorer.defaults.weights.overridden(self.lm_weight, self.word_penalty)
        return Recogniser.of(self.models, scorer, self.models.word_graph(scorer, boosts, guess), weights, self.beam)

    def _error_gain(self, phonemes: Phonemes) -> float:
        """How much better the best sentence scores if the phonemes may have errors."""
        models = (self.models.edit_model(phonemes.break_probability, exact) for exact in (False, True))
        noisy, exact = (self.decode_prepared(model.evidence(phonemes)).total for model in models)
        return max(0, noisy - exact)

    def _decode_item(self, boosts: Boosts, lattice: bool, item: Any) -> Result:
        return self.decode_prepared(self.prepare(item), boosts, lattice)

    def _rivalry(self, boosts: Boosts, item: Any) -> Rivalry:
        return self._decode_item(boosts, True, item).rivalry

    def _start_stream(self, rate: int | None, boosts: Boosts, chunk: Any) -> tuple[Recogniser, Feeder]:
        if isinstance(chunk, Path):
            raise HierdecodeError("a stream takes values, not files; use decode for a file")
        kind = "audio" if rate else inputs.kind_of(chunk)
        if kind == "audio":
            from hierdecode.evidence.audio.scorer import AudioFeeder

            return self.recogniser(self.models.speech, boosts), AudioFeeder(self.models.speech, rate or chunk.rate)
        if kind == "posteriors":
            from hierdecode.evidence.ctc.scorer import PosteriorFeeder

            return self.recogniser(self.models.ctc, boosts), PosteriorFeeder(self.models.ctc)
        from hierdecode.evidence.strings.scorer import PhonemeFeeder

        model = self.models.edit_model(0.0, bool(self.exact))  # whether every word will have a break is not yet known
        return self.recogniser(model, boosts), PhonemeFeeder(model, self.notation)
