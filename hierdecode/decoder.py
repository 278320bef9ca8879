"""The Decoder: evidence in, the likeliest sentence out."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hierdecode.batch.items import Contexts, batch_items, share_contexts
from hierdecode.batch.journal import described
from hierdecode.batch.passes import Passes
from hierdecode.decoding import options
from hierdecode.decoding.boosts import BoostRequest
from hierdecode.decoding.options import AddedWords, File
from hierdecode.decoding.pipeline import Pipeline
from hierdecode.decoding.recognition import THRESHOLD
from hierdecode.decoding.results import Result
from hierdecode.decoding.word_graphs import WordGraphs
from hierdecode.evidence.dispatch import Scorers, choose_labels
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.evidence.strings.confusions import Confusions
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import good_items
from hierdecode.io.reads import registering
from hierdecode.io.storage import opened
from hierdecode.language.cache import ContextRequest
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.weights import Config, read_config
from hierdecode.lexicon.lexicon import Lexicon

if TYPE_CHECKING:
    from hierdecode.alignment.corpus import Transcripts
    from hierdecode.alignment.results import Alignment
    from hierdecode.decoding.bundle import LanguageBundle
    from hierdecode.decoding.rivals import Rival
    from hierdecode.decoding.streaming import Stream
    from hierdecode.evidence.dispatch import Acoustic
    from hierdecode.language.grammar.model import Grammar
    from hierdecode.lattice.rescorers import Rescorer
    from hierdecode.lattice.second_pass import SecondPass
    from hierdecode.lexicon.pronouncer import Pronouncer


class Decoder:
    """Decodes, scores and aligns. One Decoder may be used from several threads.

    Evidence is phonemes (a string or a list of symbols), CTC posteriors (an array or a tensor, which need `labels`),
    `Audio(samples, rate)`, or a file of any of these as a `Path`. Weights and the beam default to those tuned for
    each kind of evidence. With `written`, results have capitals, punctuation and digits. With `keywords`, they
    hold only those; with a grammar too, they are its wake words.
    A keyword or a grammar's sentence needs a confidence of `threshold`.

    The work is done by its `pipeline`: evidence, search, second pass, written form.
    """

    def __init__(
        self,
        lm: LanguageModel | File | Sequence[File] | None = None,
        lexicon: Lexicon | File | None = None,
        *,
        # Words and sentences
        model: "LanguageBundle | File | None" = None,
        add_words: AddedWords | None = None,
        guess: bool | None = None,
        pronouncer: "Pronouncer | File | None" = None,
        grammar: "Grammar | File | Iterable[str] | None" = None,
        keywords: File | Iterable[str] | Mapping[str, float] | None = None,
        threshold: float | None = None,
        # Evidence
        notation: str | None = None,
        exact: bool | None = None,
        confusions: Confusions | File | None = None,
        labels: Any = None,
        blank: int | str | None = None,
        frame_seconds: float | None = None,
        acoustic: "Acoustic | File | None" = None,
        scorer: Scorer | None = None,
        # Search
        config: Config | File | None = None,
        lm_weight: float | None = None,
        word_penalty: float | None = None,
        beam: float | None = None,
        # Second pass and written form
        rescore: "SecondPass | Rescorer | None" = None,
        written: bool = False,
    ):
        self.options = described(locals())  # by which a resumed batch knows its decoder
        options.check_combination(grammar, keywords, threshold, guess, beam, written)
        threshold, is_acoustic_given = THRESHOLD if threshold is None else threshold, acoustic is not None
        with registering() as files:
            config = (config if isinstance(config, Config) else read_config(config)).overridden(lm_weight, word_penalty)
            lm, lexicon, pronouncer, acoustic = options.with_parts(model, lm, lexicon, pronouncer, acoustic)
            dictionary, added_words = options.choose_dictionary(lexicon, pronouncer, add_words)
            guesses = (lexicon is None or pronouncer is not None) if guess is None else guess
            models, speech = options.choose_models(lm, grammar, dictionary, guesses, config)
            self.pipeline = Pipeline(
                Scorers(
                    *(scorer, notation, exact, opened(Confusions, confusions), choose_labels(labels, blank)),
                    *(frame_seconds, acoustic, dictionary.phone_set, is_acoustic_given),
                ),
                WordGraphs(models),
                speech=WordGraphs(speech) if speech and models.is_grammar else None,
                config=config,
                beam=beam,
                threshold=threshold,
                must_guess=bool(guess),
                second_pass=options.choose_second_pass(rescore, models, config),
                spotter=options.choose_spotter(keywords, speech, threshold),
                writing=options.choose_writing(models, added_words) if written else None,
            )
        self.files = sorted(files.values())  # which no output may replace, and a resumed batch must find unchanged

    def decode(
        self,
        evidence: Any,
        *,
        context: ContextRequest = None,
        prefix: str | Sequence[str] = "",
        boost: BoostRequest = None,
        lattice: bool = False,
    ) -> Result:
        """`context` is earlier text, `prefix` the words that the answer must begin with, and `boost` words to favour.

        `lattice=True` saves a second search if the lattice will be used.
        """
        return self.pipeline.decode(self.prepare(evidence), self.pipeline.bias(boost, context, prefix), lattice)

    def decode_many(
        self,
        evidence: Iterable[Any] | Path,
        *,
        lengths: Any = None,
        context: Contexts = None,
        conversation: bool = False,
        boost: BoostRequest = None,
        lattice: bool = False,
        jobs: int = 1,
        scheduler: Any = None,
        errors: Literal["raise", "return"] = "raise",
    ) -> list[Any]:
        """A Result for each of a list, of a mapping from ids, or of a file or folder, on threads or a Dask cluster.

        A padded batch of posteriors comes with the `lengths` of its utterances, in frames. `context` is one
        text for all, or a list or a mapping with one for each. In a `conversation`, each answer joins the context.
        The first bad item raises. With `errors="return"`, its HierdecodeError stands in its place instead.
        """
        shared, items = share_contexts(context, batch_items(self.pipeline.scorers, evidence, lengths))
        passes = Passes(self.pipeline, self.pipeline.bias(boost, shared), lattice, attrgetter("result"), conversation)
        return _collected(passes.results(items, jobs, scheduler), errors)

    def score(
        self,
        sentences: Sequence[str],
        evidence: Any = None,
        *,
        context: ContextRequest = None,
        boost: BoostRequest = None,
    ) -> "list[Rival]":
        """Rank rival sentences as `decode` would, best first. With no evidence, the language models alone rank them."""
        from hierdecode.decoding.rivals import rank

        if isinstance(sentences, str) or not sentences:
            raise HierdecodeError("score ranks a list of sentences; give one or more in a list")
        pipeline = self.pipeline
        prepared = pipeline.prepare("") if evidence is None else self.prepare(evidence)
        recogniser = pipeline.recogniser(prepared.scorer, pipeline.bias(boost, context).joined_by(prepared))
        return rank(sentences, recogniser, None if evidence is None else prepared, pipeline.second_pass)

    def align(
        self, evidence: Any, transcript: str | Path, *, trust: bool = False, language: str | None = None
    ) -> "Alignment":
        """The times of a transcript's words and phones. With `trust`, every word gets a time."""
        from hierdecode.alignment.aligner import TranscriptAligner

        prepared = self.prepare(evidence, to_align=True)
        return TranscriptAligner.of(self.pipeline.graphs, trust, language).align(prepared, transcript)

    def align_many(
        self,
        evidence: Iterable[Any] | Path,
        transcripts: "Transcripts" = None,
        *,
        trust: bool = False,
        language: str | None = None,
        jobs: int = 1,
        errors: Literal["raise", "return"] = "raise",
    ) -> list[Any]:
        """An Alignment for each of a batch, as `decode_many` takes it. Recordings in one subfolder share a speaker.

        `transcripts` is a list, a mapping from ids, a file with ids, or a folder. By default they lie beside the files.
        """
        from hierdecode.alignment.aligner import TranscriptAligner
        from hierdecode.alignment.corpus import Aligned, align_pairs, read_pairs

        pairs, _ = read_pairs(evidence, transcripts, partial(batch_items, self.pipeline.scorers))
        aligner = TranscriptAligner.of(self.pipeline.graphs, trust, language)
        outcomes = align_pairs(aligner, self.pipeline.for_alignment.prepare, pairs, jobs)
        return _collected((each.alignment if isinstance(each, Aligned) else each for each in outcomes), errors)

    def stream(
        self,
        rate: int | None = None,
        *,
        context: ContextRequest = None,
        conversation: bool = False,
        boost: BoostRequest = None,
        lattice: bool = True,
        pause: float | None = 0.7,
    ) -> "Stream":
        """Decode chunks as they come. With `rate`, they are arrays of audio samples.

        An utterance ends at a `pause` of so many seconds; with None, never. Without lattices there are no confidences.
        """
        from hierdecode.decoding.streaming import Stream

        return Stream(self.pipeline, self.pipeline.bias(boost, context), rate, lattice, pause, conversation)

    def prepare(self, evidence: Any, *, to_align: bool = False) -> Evidence:
        """The first half of `decode`, or of `align`. A report needs the evidence in this form."""
        return (self.pipeline.for_alignment if to_align else self.pipeline).prepare_alone(evidence)

    def decode_prepared(self, evidence: Evidence, *, lattice: bool = False) -> Result:
        """The second half of `decode`."""
        return self.pipeline.decode(evidence, lattice=lattice)


def _collected(outcomes: Iterable[Any], errors: str) -> list[Any]:
    if errors not in ("raise", "return"):
        raise HierdecodeError(f'errors is {errors!r}; give "raise" or "return"')
    return list(good_items(outcomes) if errors == "raise" else outcomes)
