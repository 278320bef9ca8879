"""The one place that asks what kind a piece of evidence is, and so which scorer takes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hierdecode.evidence import inputs
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.evidence.strings.confusions import USUAL_ERROR_RATE, Confusions
from hierdecode.io.errors import HierdecodeError, SetupError

if TYPE_CHECKING:
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.scorer import SpeechScorer
    from hierdecode.evidence.ctc.labels import Labels
    from hierdecode.evidence.ctc.scorer import CtcModel
    from hierdecode.evidence.strings.scorer import EditModel

_EXACT_ERROR_RATE = 1e-4  # not 0: what no words can explain still needs an answer


@dataclass(frozen=True, eq=False)
class Scorers:
    """A Decoder's tier 1 models. Each is opened, and its code imported, when evidence first needs it."""

    own: Scorer | None = None  # the user's, which takes all evidence
    notation: str | None = None
    exact: bool = False
    confusions: Confusions | None = None
    labels: "Labels | None" = None
    frame_seconds: float | None = None
    acoustic: "AcousticModel | None" = None
    _edit_models: "dict[float, EditModel]" = field(default_factory=dict, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the shipped models for itself."""
        return Scorers, tuple(getattr(self, given.name) for given in fields(self) if given.init)

    def prepare(self, evidence: Any) -> Evidence:
        id, value = (evidence.id, evidence.value) if isinstance(evidence, inputs.Item) else (None, evidence)
        if self.own:
            return replace(self.own.evidence(value), id=id)
        value = inputs.single_value(value, self.notation)
        kind = inputs.kind_of(value)
        scorer = self.edit_model(value.break_probability) if kind == "phonemes" else self._for_kind(kind)
        return replace(scorer.evidence(value), id=id)

    def for_stream(self, chunk: Any, rate: int | None) -> Scorer:
        if isinstance(chunk, Path):
            raise HierdecodeError("a stream takes values, not files; use decode for a file")
        return self.own or self._for_kind("audio" if rate else inputs.kind_of(chunk))

    def _for_kind(self, kind: str) -> Scorer:
        if kind == "phonemes":
            return self.edit_model(0.0)  # whether every word will have a break is not yet known
        return self.speech if kind == "audio" else self.ctc

    @cached_property
    def speech(self) -> "SpeechScorer":
        from hierdecode.evidence.audio.model import AcousticModel
        from hierdecode.evidence.audio.scorer import SpeechScorer

        return SpeechScorer(self.acoustic or AcousticModel.load())

    @cached_property
    def ctc(self) -> "CtcModel":
        from hierdecode.evidence.ctc.scorer import FRAME_SECONDS, CtcModel

        if self.labels is None:
            remedy = "give --labels FILE (in Python, Decoder(labels=...), or Audio(samples, rate) for sound)"
            raise SetupError(f"posteriors need the label of each column; {remedy}")
        return CtcModel(self.labels, FRAME_SECONDS if self.frame_seconds is None else self.frame_seconds)

    def edit_model(self, break_probability: float) -> "EditModel":
        from hierdecode.evidence.strings.scorer import EditModel

        if break_probability not in self._edit_models:
            usual = self.confusions or Confusions.typical(USUAL_ERROR_RATE)
            confusions = Confusions.typical(_EXACT_ERROR_RATE) if self.exact else usual
            self._edit_models[break_probability] = EditModel(confusions, break_probability, self.notation)
        return self._edit_models[break_probability]


def choose_labels(
    labels: str | Path | Sequence[str] | Mapping[str, int] | None, notation: str | None
) -> "Labels | None":
    if labels is None:
        return None
    from hierdecode.evidence.ctc.label_files import read_labels
    from hierdecode.evidence.ctc.labels import Labels

    return read_labels(Path(labels), notation) if isinstance(labels, str | Path) else Labels.of(labels, notation)


def choose_acoustic(acoustic: "AcousticModel | str | Path | None") -> "AcousticModel | None":
    if not isinstance(acoustic, str | Path):
        return acoustic
    from hierdecode.evidence.audio.model import AcousticModel

    return AcousticModel.load(acoustic)
