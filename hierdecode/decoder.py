"""The Decoder: evidence in, the likeliest sentence out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial, reduce
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hierdecode.batch.contexts import Contexts, share_contexts
from hierdecode.batch.journal import described
from hierdecode.batch.passes import Decoded, Passes
from hierdecode.decoding import choosing
from hierdecode.decoding.bias import NO_BIAS, Bias
from hierdecode.decoding.boosts import SPELT_BOOST, BoostRequest, read_boosts, typed_words
from hierdecode.decoding.choosing import AddedWords, File
from hierdecode.decoding.compatibility import check_languages
from hierdecode.decoding.models import Models
from hierdecode.decoding.recent import Recent
from hierdecode.decoding.recognition import THRESHOLD, Recogniser
from hierdecode.decoding.results import Result, no_lattice
from hierdecode.decoding.word_graphs import WordGraphs
from hierdecode.decoding.word_units import Dictionary
from hierdecode.evidence import inputs
from hierdecode.evidence.dispatch import Scorers, choose_acoustic, choose_labels
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.evidence.strings.confusions import Confusions
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.io.failures import good_items
from hierdecode.io.reads import registering
from hierdecode.language.cache import PROMPT_SENTENCES, ContextRequest, read_context
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.config import Config, read_config
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.phones.inventory import CMUDICT

if TYPE_CHECKING:
    from hierdecode.alignment.corpus import Transcripts
    from hierdecode.alignment.results import Alignment
    from hierdecode.decoding.bundle import LanguageBundle
    from hierdecode.decoding.rivals import Rival
    from hierdecode.decoding.streaming import Stream
    from hierdecode.evidence.dispatch import Acoustic
    from hierdecode.language.grammar.model import Grammar
    from hierdecode.lattice.hypothesis import Hypothesis
    from hierdecode.lattice.rescorers import Rescorer
    from hierdecode.lattice.second_pass import SecondPass
    from hierdecode.lexicon.pronouncer import Pronouncer

_WIDENING = 1.25  # of the beams, for a first pass that has only a KenLM binary's bigrams
_RECOGNISERS_KEPT = 8
_MOST_GUESSED_PHONES = 15  # of English; in very noisy input, one long guess can swallow several words


class Decoder:
    """Decodes, scores and aligns. One Decoder may be used from several threads.

    Evidence is phonemes (a string or a list of symbols), CTC posteriors (an array or a tensor, which need `labels`),
    `Audio(samples, rate)`, or a file of any of these as a `Path`. Weights and the beam default to those tuned for
    each kind of evidence. With `written`, results have capitals, punctuation and digits. With `keywords`, they
    hold only those; with a grammar too, they are its wake words.
    A keyword or a grammar's sentence needs a confidence of `threshold`.
    """

    def __init__(
        self,
        lm: LanguageModel | File | Sequence[File] | None = None,
        lexicon: Lexicon | File | None = None,
        *,
        model: "LanguageBundle | File | None" = None,
        grammar: "Grammar | File | Iterable[str] | None" = None,
        keywords: File | Iterable[str] | Mapping[str, float] | None = None,
        threshold: float | None = None,
        add_words: AddedWords | None = None,
        guess: bool | None = None,
        pronouncer: "Pronouncer | File | None" = None,
        scorer: Scorer | None = None,
        labels: Any = None,
        blank: int | str | None = None,
        frame_seconds: float | None = None,
        acoustic: "Acoustic | File | None" = None,
        confusions: Confusions | File | None = None,
        notation: str | None = None,
        exact: bool | None = None,
        rescore: "SecondPass | Rescorer | None" = None,
        config: Config | File | None = None,
        lm_weight: float | None = None,
        word_penalty: float | None = None,
        beam: float | None = None,
        written: bool = False,
    ):
        self.options = described(locals())  # by which a resumed batch knows its decoder
        if beam is not None and not beam > 0:
            raise HierdecodeError(f"the beam is {beam}; give a positive number")
        if threshold is not None and (not 0 <= threshold <= 1 or (grammar is None and keywords is None)):
            raise HierdecodeError("a threshold goes with a grammar or keywords, and is a probability from 0 to 1")
        if guess and grammar is not None:
            raise HierdecodeError("a grammar allows no unknown words; leave out --guess")
        if written and keywords is not None and grammar is None:
            raise HierdecodeError("keywords have no written form; leave out --written")
        self._must_guess = bool(guess)
        self.notation, self.beam, self.threshold = notation, beam, THRESHOLD if threshold is None else threshold
        with registering() as files:
            self.config = (config if isinstance(config, Config) else read_config(config)).overridden(
                lm_weight, word_penalty
            )
            given_acoustic = acoustic
            if model is not None:
                parts = choosing.with_parts(model, lm=lm, lexicon=lexicon, pronouncer=pronouncer, acoustic=acoustic)
                lm, lexicon, pronouncer, acoustic = parts.values()
            words, acoustic = choosing.opened(Lexicon, lexicon), choose_acoustic(acoustic)
            if lm is None and acoustic is not None and hasattr(acoustic, "language_model"):
                lm = acoustic.language_model()
            phone_set = Dictionary(words).phone_set
            added = choosing.list_added(add_words, phone_set)
            dictionary = Dictionary(words, choosing.choose_added(added), choosing.choose_pronouncer(pronouncer))
            if grammar is None:
                guess = (lexicon is None or pronouncer is not None) if guess is None else guess
                self.models = Models(choosing.choose_language(lm, self.config.mixture), dictionary, guess)
                speech: Models | None = self.models
            else:
                self.models = Models(sentences := choosing.choose_grammar(grammar), dictionary, False)
                speech = choosing.choose_speech(lm, sentences, dictionary)
            self.graphs = WordGraphs(self.models)
            self._speech = WordGraphs(speech) if speech and self.models.is_grammar else None
            self._recognisers = Recent[Any, Recogniser](_RECOGNISERS_KEPT)
            self.scorers = Scorers(
                scorer,
                notation,
                exact,
                choosing.opened(Confusions, confusions),
                choose_labels(labels, blank),
                frame_seconds,
                acoustic,
                phone_set,
                self.models.spoken,
                is_acoustic_given=given_acoustic is not None,
            )
            self.second_pass = choosing.choose_second_pass(rescore, self.config)
            if self.second_pass and isinstance(second := self.second_pass.model, LanguageModel):
                check_languages("language model", self.models.language.language, "second pass", second.language)
            self.spotter = choosing.choose_spotter(keywords, speech, self.threshold)
            self._writing = choosing.choose_writing(self.models, added) if written else None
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
        return self.decode_prepared(self._prepare_alone(evidence), self.bias(boost, context, prefix), lattice)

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
        if errors not in ("raise", "return"):
            raise HierdecodeError(f'errors is {errors!r}; give "raise" or "return"')
        shared, items = share_contexts(context, self.batch(evidence, lengths))
        bias, outcomes = self.bias(boost, shared), []
        passes = self.passes(bias, lattice, attrgetter("result"), conversation)
        for item, outcome in passes.run(items, jobs, scheduler):
            if isinstance(outcome, HierdecodeError):
                if errors == "raise":
                    raise outcome
            elif scheduler is not None:  # the search stayed on another machine
                again = cache(partial(self._decoded_again, bias, item))
                outcome = replace(outcome, find_nbest=lambda _, n, again=again: again().nbest(n))
                if outcome.find_lattice is no_lattice:
                    outcome = replace(outcome, find_lattice=lambda again=again: again().decoded_lattice)
            outcomes.append(outcome)
        return outcomes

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
        prepared = self.prepare("") if evidence is None else self._prepare_alone(evidence)
        bias = self._bias_for(prepared, self.bias(boost, context))
        recogniser = self.recogniser(prepared.scorer, bias)
        passes, context = [self.second_pass] if self.second_pass else [], bias.context[-PROMPT_SENTENCES:]
        return rank(sentences, recogniser, None if evidence is None else prepared, passes, context)

    def align(
        self, evidence: Any, transcript: str | Path, *, trust: bool = False, language: str | None = None
    ) -> "Alignment":
        """The times of a transcript's words and phones. With `trust`, every word gets a time."""
        from hierdecode.alignment.aligner import TranscriptAligner

        return TranscriptAligner.of(self.graphs, trust, language).align(self._prepare_alone(evidence, True), transcript)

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
        from hierdecode.alignment.corpus import align_pairs, read_pairs

        if errors not in ("raise", "return"):
            raise HierdecodeError(f'errors is {errors!r}; give "raise" or "return"')
        pairs, _ = read_pairs(evidence, transcripts, self.batch)
        prepare = partial(self.prepare, to_align=True)
        outcomes = align_pairs(TranscriptAligner.of(self.graphs, trust, language), prepare, pairs, jobs)
        kept = good_items(outcomes) if errors == "raise" else outcomes
        return [outcome if isinstance(outcome, HierdecodeError) else outcome.alignment for outcome in kept]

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
        from hierdecode.decoding.streaming import Steps, Stream

        self._check_conversation(conversation)
        steps = Steps(self.scorers.for_stream, self.recogniser, self._finish_stream, self.spotter)
        return Stream(steps, self.bias(boost, context), rate, lattice or self._reads_lattices, pause, conversation)

    def with_confusions(self, confusions: Confusions) -> "Decoder":
        """A decoder that shares this one's other models."""
        other = copy(self)
        other.scorers = replace(self.scorers, confusions=confusions)
        return other

    def with_language(self, language: LanguageModel) -> "Decoder":
        """A decoder that shares this one's other models."""
        other = copy(self)
        other.models = Models(language, self.models.dictionary, self.models.guesses)
        other.graphs, other._recognisers = WordGraphs(other.models), Recent(_RECOGNISERS_KEPT)
        return other

    def read(self, paths: Sequence[Path], column: str | None = None) -> Iterator[inputs.Item | HierdecodeError]:
        """The utterances of files and folders, or what is wrong with each."""
        return inputs.read_inputs(paths, self.notation, column, phone_set=self.scorers.phone_set)

    def batch(
        self, evidence: Iterable[Any] | Path, lengths: Any = None, column: str | None = None
    ) -> Iterator[inputs.Item | HierdecodeError]:
        """The numbered utterances of what `decode_many` takes. An option that applies to none of them is an error."""
        is_uniform = isinstance(evidence, Path) and not evidence.is_dir()
        if lengths is not None or getattr(evidence, "ndim", 0) > 1:
            from hierdecode.evidence.ctc.matrices import unbatched

            evidence = unbatched(evidence, lengths)
        items = inputs.items_of(self.read([evidence], column) if isinstance(evidence, Path) else evidence)
        return self.scorers.checking_options(items, is_uniform)

    def bias(
        self, boost: BoostRequest = None, context: ContextRequest = None, prefix: str | Sequence[str] = ""
    ) -> Bias:
        words_of, confirmed = (
            self.models.language.words_of,
            prefix if isinstance(prefix, str) else " ".join(prefix or ()),
        )
        return Bias(
            read_boosts(boost, words_of), read_context(context), typed_words(confirmed, words_of) if prefix else ()
        )

    def prepare(self, evidence: Any, to_align: bool = False) -> Evidence:
        """Check evidence of any kind, or an item that `read` gave, and pair it with its scorer."""
        ready = (self.scorers.for_alignment if to_align else self.scorers).prepare(evidence)
        if getattr(ready.source, "spelt", ()):  # words among the phonemes that came as letters
            say = self.models.units(ready.scorer).pronunciations
            said = ready.source.with_spelt_words(lambda word: next((way.phones for way in say(word)[0]), ()))
            ready = replace(ready.scorer.evidence(said), id=ready.id)
        context = evidence.context if isinstance(evidence, inputs.Item) else ()
        return replace(ready, context=context) if context else ready

    def decode_prepared(self, evidence: Evidence, bias: Bias = NO_BIAS, lattice: bool = False) -> Result:
        return self.finish([self.first_pass(evidence, bias, lattice)])[0]

    def first_pass(self, evidence: Evidence, bias: Bias = NO_BIAS, lattice: bool = False) -> Result:
        lattice = lattice or self._reads_lattices
        bias = self._bias_for(evidence, bias)
        recogniser = self.recogniser(evidence.scorer, bias)
        if self.spotter and self.models.is_grammar:
            from hierdecode.decoding.wake_words import decode_commands

            return self._to_be_finished(bias, recogniser, decode_commands(evidence, self.spotter, recogniser))
        result = recogniser.decode(evidence, lattice)
        longest_guess = max((len(word.phones) for word in result.words if word.guessed), default=0)
        if longest_guess > _MOST_GUESSED_PHONES and evidence.scorer.phone_set == CMUDICT:
            recogniser = self.recogniser(evidence.scorer, bias, guess=False)
            result = recogniser.decode(evidence, lattice)
        result = replace(result, find_nbest=partial(_deep_list, recogniser.without_graph, evidence))
        return self._to_be_finished(bias, recogniser, result)

    def finish(self, results: Sequence[Result]) -> list[Result]:
        """The second pass, which is quicker on many results at once, and then keywords, tags and the written form."""
        if self.second_pass:
            matched = [result for result in results if result.matched]
            second_pass = self.second_pass.configured(self.second_pass.config, is_thorough=False)
            lattices = iter(second_pass([each.lattice for each in matched], [each.context for each in matched]))
            results = [each.reread(next(lattices), self.second_pass) if each.matched else each for each in results]
        if self.spotter and self._only_spots:
            results = list(map(self.spotter.spotted, results))
        if not isinstance(grammar := self.models.language, LanguageModel) and grammar.tagged:
            results = [replace(r, tagged=grammar.tagged_words([k for w in r.words for k in w.keys])) for r in results]
        return [result.write(result) for result in results]

    def passes(
        self, bias: Bias, lattice: bool, deliver: Callable[[Decoded], Any], conversation: bool = False
    ) -> Passes:
        self._check_conversation(conversation)
        first_pass = partial(self.first_pass, bias=bias, lattice=lattice)
        group_size = self.second_pass.batch_size if self.second_pass else 1
        portable = partial(inputs.portable, notation=self.notation, phone_set=self.scorers.phone_set)
        return Passes(self.prepare, first_pass, self.finish, deliver, group_size, portable, conversation)

    def recogniser(self, scorer: Scorer, bias: Bias = NO_BIAS, guess: bool = True) -> Recogniser:
        key = (scorer, bias, guess, self.config, self.beam, self.threshold)  # `tune` changes a copy's config
        return self._recognisers.get(key, lambda: self._new_recogniser(scorer, bias, guess))

    def _prepare_alone(self, evidence: Any, to_align: bool = False) -> Evidence:
        prepared = self.prepare(evidence, to_align)
        self.scorers.check_options(inputs.possible_kinds(evidence))
        return prepared

    def _bias_for(self, evidence: Evidence, bias: Bias) -> Bias:
        spelt = tuple(((word,), SPELT_BOOST) for _, word in getattr(evidence.source, "spelt", ()))
        return bias.with_more(spelt, evidence.context)

    def _new_recogniser(self, scorer: Scorer, bias: Bias, guess: bool) -> Recogniser:
        if self._must_guess and scorer.defaults.guess_cost is None:
            raise SetupError("this acoustic model cannot spell unknown words; leave out --guess")
        weights = scorer.defaults.weights.overridden(self.config.lm_weight, self.config.word_penalty)
        if self.spotter and self._only_spots:
            bias = bias.with_more(self.spotter.boosts)
        recogniser = Recogniser.of(self.graphs, scorer, bias, guess, weights, self.beam, self.threshold, self._speech)
        if self._rescores and self.beam is None:
            widening = max(self.second_pass.widening if self.second_pass else 1, _WIDENING if self._approximated else 1)
            return replace(recogniser, pruning=recogniser.pruning.widened(widening))
        return recogniser

    @property
    def _approximated(self) -> LanguageModel | None:
        """The language model, if the search has only an approximation of it."""
        model = self.models.language
        return model if isinstance(model, LanguageModel) and model.exact else None

    @property
    def _only_spots(self) -> bool:
        """With a grammar, keywords are wake words and the result is the command."""
        return bool(self.spotter) and not self.models.is_grammar

    @property
    def _rescores(self) -> bool:
        return bool(self.second_pass or self._approximated)

    @property
    def _reads_lattices(self) -> bool:
        return self._rescores or bool(self.spotter)

    def _corrected(self, result: Result) -> Result:
        if not (result.matched and (model := self._approximated)):
            return result
        from hierdecode.lattice.correction import corrected

        return result.reread(corrected(result.lattice, model))

    def _to_be_finished(self, bias: Bias, recogniser: Recogniser, result: Result) -> Result:
        result = self._corrected(result)
        if bias.context:
            result = replace(result, context=bias.context[-PROMPT_SENTENCES:])
        joiner = None if self.spotter or bias.prefix else recogniser.joiner
        steps = [*filter(None, [joiner, self._writing and self._writing.step(bias)])]
        return replace(result, write=partial(reduce, lambda done, step: step(done), steps)) if steps else result

    def _finish_stream(self, bias: Bias, recogniser: Recogniser, results: Sequence[Result]) -> list[Result]:
        return self.finish([self._to_be_finished(bias, recogniser, result) for result in results])

    def _decoded_again(self, bias: Bias, item: Any) -> Result:
        return self.decode_prepared(self.prepare(item), bias, True)

    def _check_conversation(self, conversation: bool) -> None:
        if conversation and (self.spotter or self.models.is_grammar):
            raise HierdecodeError("a conversation needs whole sentences of free speech; leave out keywords and grammar")


def _deep_list(recogniser: Recogniser, evidence: Evidence, result: Result, n: int) -> "list[Hypothesis]":
    from hierdecode.decoding.nbest import deep_list

    return deep_list(recogniser.with_graph(), evidence, result, n)
