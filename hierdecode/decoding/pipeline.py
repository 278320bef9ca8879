"""The one path of decoding: evidence, search, second pass, written form."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from hierdecode.decoding.boosts import NO_BIAS, Bias, BoostRequest, read_boosts, typed_words
from hierdecode.decoding.models import Models
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import Result
from hierdecode.decoding.word_graphs import WordGraphs
from hierdecode.decoding.written_evidence import with_words_as_units
from hierdecode.evidence.dispatch import Scorers
from hierdecode.evidence.inputs import Item, possible_kinds
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.language.cache import ContextRequest, read_context
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.recent import Recent
from hierdecode.lattice.weights import Config

if TYPE_CHECKING:
    from hierdecode.decoding.keywords import Spotter
    from hierdecode.decoding.writing import Writing
    from hierdecode.lattice.hypothesis import Hypothesis
    from hierdecode.lattice.second_pass import SecondPass

_RECOGNISERS_KEPT = 8


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A Decoder's models and settings. A copy made by `replace` shares the models that it does not change."""

    scorers: Scorers
    graphs: WordGraphs
    speech: WordGraphs | None  # of the ordinary speech that a grammar competes with
    config: Config
    beam: float | None
    threshold: float
    must_guess: bool
    second_pass: "SecondPass | None"
    spotter: "Spotter | None"
    writing: "Writing | None"
    _recognisers: Recent[Any, Recogniser] = field(init=False, default_factory=partial(Recent, _RECOGNISERS_KEPT))

    def prepare(self, value: Any) -> Evidence:
        """Check evidence of any kind, or an item of a batch, and pair it with its scorer."""
        evidence = with_words_as_units(self.scorers.prepare(value), self.models)
        return replace(evidence, context=value.context) if isinstance(value, Item) and value.context else evidence

    def prepare_alone(self, value: Any) -> Evidence:
        """Outside a batch, every option must apply to this one utterance."""
        evidence = self.prepare(value)
        self.scorers.check_options(possible_kinds(value))
        return evidence

    def decode(self, evidence: Evidence, bias: Bias = NO_BIAS, lattice: bool = False) -> Result:
        return self.finish([self.search(evidence, bias, lattice)])[0]

    def search(self, evidence: Evidence, bias: Bias = NO_BIAS, lattice: bool = False) -> Result:
        """The first pass."""
        recogniser = self.recogniser(evidence.scorer, bias := bias.joined_by(evidence))
        if self.spotter and self.models.is_grammar:
            from hierdecode.decoding.wake_words import decode_commands

            return self.unfinished(decode_commands(evidence, self.spotter, recogniser), recogniser)
        result = recogniser.decode(evidence, lattice := lattice or self.needs_lattices)
        if recogniser.has_glued_words(result):
            recogniser = replace(recogniser, may_guess=False)
            result = recogniser.decode(evidence, lattice)
        result = replace(result, find_nbest=partial(_deep_list, recogniser.without_graph, evidence))
        return self.unfinished(result, recogniser)

    def unfinished(self, result: Result, recogniser: Recogniser) -> Result:
        """A search's result, with exact language scores and with what `finish` needs to know of its call."""
        bias = recogniser.bias
        if result.matched and (model := self._approximated):
            from hierdecode.lattice.rescoring import corrected

            result = result.reread(corrected(result.lattice, model))
        joiner = None if self.spotter or bias.prefix else recogniser.joiner
        steps = tuple(filter(None, [joiner, self.writing.step(bias) if self.writing else None]))
        if steps or bias.context:
            result = replace(result, context=bias.prompt, writing_steps=steps)
        return result

    def finish(self, results: Sequence[Result]) -> list[Result]:
        """The second pass, which is quicker on many results at once; then keywords, tags and the written form."""
        if self.second_pass:
            matched = [result for result in results if result.matched]
            second_pass = self.second_pass.configured(self.second_pass.config, is_thorough=False)
            lattices = iter(second_pass([each.lattice for each in matched], [each.context for each in matched]))
            results = [each.reread(next(lattices), self.second_pass) if each.matched else each for each in results]
        if isinstance(language := self.models.language, LanguageModel):
            results = list(map(self.spotter.spotted, results)) if self.spotter else results
        elif language.tagged:
            results = [replace(r, tagged=language.tagged_words([k for w in r.words for k in w.keys])) for r in results]
        return [result.written() for result in results]

    def bias(
        self, boost: BoostRequest = None, context: ContextRequest = None, prefix: str | Sequence[str] = ""
    ) -> Bias:
        """One call's options, as the language model's words."""
        words_of = self.models.language.words_of
        confirmed = typed_words(prefix if isinstance(prefix, str) else " ".join(prefix), words_of) if prefix else ()
        return Bias(read_boosts(boost, words_of), read_context(context), confirmed)

    def recogniser(self, scorer: Scorer, bias: Bias = NO_BIAS) -> Recogniser:
        return self._recognisers.get((scorer, bias), lambda: self._new_recogniser(scorer, bias))

    def check_conversation(self) -> None:
        if self.spotter or self.models.is_grammar:
            raise HierdecodeError("a conversation needs whole sentences of free speech; leave out keywords and grammar")

    @property
    def models(self) -> Models:
        return self.graphs.models

    @property
    def needs_lattices(self) -> bool:
        return bool(self.second_pass or self._approximated or self.spotter)

    @property
    def for_alignment(self) -> "Pipeline":
        return replace(self, scorers=self.scorers.for_alignment)

    @property
    def _approximated(self) -> LanguageModel | None:
        """The language model, if the search has only an approximation of it, as of a KenLM binary."""
        model = self.models.language
        return model if isinstance(model, LanguageModel) and model.exact else None

    def _new_recogniser(self, scorer: Scorer, bias: Bias) -> Recogniser:
        if self.must_guess and scorer.defaults.guess_cost is None:
            raise SetupError("this acoustic model cannot spell unknown words; leave out --guess")
        if self.spotter and not self.models.is_grammar:  # a grammar's wake words have a search of their own
            bias = bias._replace(boosts=bias.boosts + self.spotter.boosts)
        return Recogniser.of(
            self.graphs,
            scorer,
            bias,
            scorer.defaults.weights.overridden(self.config.lm_weight, self.config.word_penalty),
            beam=self.beam,
            is_rescored=bool(self.second_pass and not isinstance(self.second_pass.model, LanguageModel)),
            threshold=self.threshold,
            speech=self.speech,
        )


def _deep_list(recogniser: Recogniser, evidence: Evidence, result: Result, n: int) -> "list[Hypothesis]":
    from hierdecode.decoding.nbest import deep_list

    return deep_list(recogniser.with_graph(), evidence, result, n)
