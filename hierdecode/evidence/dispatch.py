"""The one place that asks what kind a piece of evidence is, and so which scorer takes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hierdecode.evidence import inputs
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.evidence.strings.confusions import Confusions
from hierdecode.evidence.strings.scorer import EditModel, LineKind
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.phones.inventory import CMUDICT
from hierdecode.phones.phone_set import PhoneSet

if TYPE_CHECKING:
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.scorer import SpeechScorer
    from hierdecode.evidence.ctc.labels import Labels
    from hierdecode.evidence.ctc.scorer import CtcModel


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
    phone_set: PhoneSet = CMUDICT  # the lexicon's, in which phonemes are read
    _edit_models: dict[LineKind, EditModel] = field(default_factory=dict, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the shipped models for itself."""
        return Scorers, tuple(getattr(self, given.name) for given in fields(self) if given.init)

    def prepare(self, evidence: Any) -> Evidence:
        id, value = (evidence.id, evidence.value) if isinstance(evidence, inputs.Item) else (None, evidence)
        if self.own:
            return replace(self.own.evidence(value), id=id)
        value = inputs.single_value(value, self.notation, self.phone_set)
        kind = inputs.kind_of(value)
        scorer = self.edit_model(LineKind.of(value)) if kind == "phonemes" else self._for_kind(kind)
        return replace(scorer.evidence(value), id=id)

    def for_stream(self, chunk: Any, rate: int | None) -> Scorer:
        if isinstance(chunk, Path):
            raise HierdecodeError("a stream takes values, not files; use decode for a file")
        if self.own:
            return self.own
        if (kind := "audio" if rate else inputs.kind_of(chunk)) != "phonemes":
            return self._for_kind(kind)
        first = LineKind.of(inputs.single_value(chunk, self.notation, self.phone_set))
        return self.edit_model(LineKind(first.phone_set))  # whether breaks and stress run throughout is not yet known

    def _for_kind(self, kind: str) -> Scorer:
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

    def edit_model(self, line: LineKind) -> EditModel:
        if line not in self._edit_models:
            self._edit_models[line] = EditModel(line, self.confusions, self.exact, self.notation)
        return self._edit_models[line]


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
