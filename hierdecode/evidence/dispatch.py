"""The one place that asks what kind a piece of evidence is, and so which scorer takes it."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from hierdecode.evidence import inputs
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.evidence.strings.confusions import Confusions
from hierdecode.evidence.strings.scorer import EditModel, LineKind
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.io.hub import PREFIX
from hierdecode.io.storage import BUNDLE, bundled_kinds, stored_kind
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import Phonemes

if TYPE_CHECKING:
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.neural.model import NeuralAcousticModel
    from hierdecode.evidence.ctc.huggingface import HuggingFaceModel
    from hierdecode.evidence.ctc.label_list import Columns, LabelList
    from hierdecode.evidence.ctc.labels import Labels
    from hierdecode.evidence.ctc.scorer import CtcModel

    Acoustic = AcousticModel | NeuralAcousticModel | HuggingFaceModel

AnyItem = TypeVar("AnyItem")

NEURAL, GAUSSIAN = "neural", "gaussian"
_OPENING_CHARACTERS = 32  # of a stream of phonemes, which show whether it has word breaks and stress
_LOOKED_AHEAD = 1000  # items of a batch, for one that an option applies to
_KIND_OF_OPTION = {
    "confusions": {"phonemes"},
    "exact": {"phonemes"},
    "notation": {"phonemes", "posteriors"},
    "labels": {"posteriors"},
    "frame_seconds": {"posteriors"},
    "acoustic": {"audio"},
}


@dataclass(frozen=True, eq=False)
class Scorers:
    """A Decoder's tier 1 models. Each is opened, and its code imported, when evidence first needs it."""

    own: Scorer | None = None  # the user's, which takes all evidence
    notation: str | None = None
    exact: bool | None = None
    confusions: Confusions | None = None
    labels: "LabelList | None" = None
    frame_seconds: float | None = None
    acoustic: "Acoustic | str | None" = None  # a string names a shipped model
    phone_set: PhoneSet = CMUDICT  # the lexicon's, in which phonemes are read
    is_acoustic_given: bool = True  # as an option, and not only as a part of a language
    _ctc_models: "dict[int | None, CtcModel]" = field(default_factory=dict, init=False)
    _edit_models: dict[LineKind, EditModel] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if self.exact and self.confusions:
            raise SetupError("exact phonemes have no confusions; leave out --exact or --confusions")
        if self.own and self._options:
            raise SetupError(f"{next(iter(self._options))} does nothing with a scorer of your own; leave it out")

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the shipped models for itself."""
        return Scorers, tuple(getattr(self, given.name) for given in fields(self) if given.init)

    def check_options(self, kinds: Collection[str]) -> None:
        """Each option must apply to one of these kinds of evidence."""
        for name in self._unused(kinds):
            wanted, given = " or ".join(sorted(self._options[name])), " and ".join(sorted(kinds)) or "no evidence"
            option = "--noisy" if name == "exact" and not self.exact else f"--{name.replace('_', '-')}"
            raise SetupError(f"{option} is for {wanted}, and does nothing for {given}; leave it out")

    def checking_options(self, items: Iterable[AnyItem], is_uniform: bool = False) -> Iterator[AnyItem]:
        """The items, with an error as soon as it is known that an option applies to none."""
        items, kinds, ahead = iter(items), set[str](), []
        for item in items:
            ahead.append(item)
            kinds |= inputs.possible_kinds(item)
            if not self._unused(kinds) or (is_uniform and kinds):
                break
            if len(ahead) >= _LOOKED_AHEAD or not kinds:
                yield from ahead
                ahead.clear()
        if kinds:
            self.check_options(kinds)
        yield from ahead
        yield from items

    def _unused(self, kinds: Collection[str]) -> list[str]:
        return [name for name, wanted in self._options.items() if wanted.isdisjoint(kinds)]

    @cached_property
    def _options(self) -> dict[str, set[str]]:
        """Those that were given, each with the evidence that it is for."""
        given = {name: kinds for name, kinds in _KIND_OF_OPTION.items() if getattr(self, name) is not None}
        if not self.is_acoustic_given:
            given.pop("acoustic", None)
        if "notation" in given and hasattr(self.acoustic, "labels"):  # a CTC model's labels are written in it
            given["notation"] = {*given["notation"], "audio"}
        return given

    def prepare(self, evidence: Any) -> Evidence:
        id, value = (evidence.id, evidence.value) if isinstance(evidence, inputs.Item) else (None, evidence)
        if self.own:
            return replace(self.own.evidence(value), id=id)
        value = inputs.single_value(value, self.notation, self.phone_set)
        kind = inputs.kind_of(value)
        scorer = self.edit_model(LineKind.of(value)) if kind == "phonemes" else self._for_kind(kind, value)
        return replace(scorer.evidence(value), id=id)

    def for_stream(self, chunks: Sequence[Any], rate: int | None) -> tuple[Scorer, bool]:
        """For a stream that begins so, and whether later chunks can no longer change it."""
        chunk = chunks[0]
        if any(isinstance(each, Path) for each in chunks):
            raise HierdecodeError("a stream takes values, not files; use decode for a file")
        if self.own:
            return self.own, True
        is_frame = self.labels and isinstance(chunk, np.ndarray | list) and len(chunk) and not isinstance(chunk[0], str)
        self.check_options([kind := "audio" if rate else "posteriors" if is_frame else inputs.kind_of(chunk)])
        if kind != "phonemes":
            return self._for_kind(kind, chunk), True
        if any(inputs.kind_of(each) != "phonemes" for each in chunks):
            raise HierdecodeError("this stream began with phonemes; start another for other evidence")
        if isinstance(chunks[-1], Phonemes):
            return self.edit_model(LineKind.of(chunks[-1])._replace(has_times=False)), True
        # Only the opening counts, so that it does not matter where the chunks were cut.
        tokens = [token for each in chunks for token in (each if isinstance(each, str) else " ".join(each)).split()]
        count = bisect_left(list(accumulate(map(len, tokens))), _OPENING_CHARACTERS)
        opening = inputs.single_value(" ".join(tokens[: count + 1]), self.notation, self.phone_set)
        return self.edit_model(LineKind.of(opening)), count < len(tokens)

    def _for_kind(self, kind: str, value: Any) -> Scorer:
        from hierdecode.evidence.ctc.matrices import as_matrix

        return self.speech if kind == "audio" else self.ctc(*as_matrix(value).shape)

    @cached_property
    def for_alignment(self) -> "Scorers":
        """The Gaussian model has the finer steps."""
        return self if self.acoustic or self.own else replace(self, acoustic=GAUSSIAN, is_acoustic_given=False)

    @cached_property
    def speech(self) -> Scorer:
        from hierdecode.evidence.audio.model import AcousticModel
        from hierdecode.evidence.audio.neural.model import NeuralAcousticModel
        from hierdecode.evidence.audio.scorer import GaussianScorer, NeuralScorer

        model = self.acoustic or NEURAL
        if isinstance(model, str):
            model = AcousticModel.load() if model == GAUSSIAN else NeuralAcousticModel.load()
        if isinstance(model, AcousticModel):
            return GaussianScorer(model)
        if isinstance(model, NeuralAcousticModel):
            return NeuralScorer(model)
        from hierdecode.evidence.ctc.huggingface import HuggingFaceScorer

        return HuggingFaceScorer(model, self._labels(model.labels.columns()))

    def ctc(self, frames: int | None = None, columns: int | None = None) -> "CtcModel":
        """For a matrix of this shape: some toolkits list more labels than there are columns, and some fewer."""
        from hierdecode.evidence.ctc.scorer import FRAME_SECONDS, CtcModel

        if self.labels is None:
            remedy = "give --labels FILE (in Python, Decoder(labels=...), or Audio(samples, rate) for sound)"
            raise SetupError(f"posteriors need the label of each column; {remedy}")
        if columns not in self._ctc_models:
            seconds = FRAME_SECONDS if self.frame_seconds is None else self.frame_seconds
            labels = self._labels(self.labels.columns(columns, frames))
            self._ctc_models[columns] = CtcModel(labels, seconds)
        return self._ctc_models[columns]

    def _labels(self, columns: "Columns") -> "Labels":
        from hierdecode.evidence.ctc.labels import Labels

        return Labels.of(columns, self.notation, self.phone_set)

    def edit_model(self, line: LineKind) -> EditModel:
        if line not in self._edit_models:
            self._edit_models[line] = EditModel(line, self.confusions, bool(self.exact), self.notation)
        return self._edit_models[line]


def choose_labels(labels: Any, blank: int | str | None) -> "LabelList | None":
    if labels is None:
        if blank is not None:
            raise SetupError("--blank names one of the labels of posteriors; give --labels too, or leave it out")
        return None
    from hierdecode.evidence.ctc.label_files import read_labels
    from hierdecode.evidence.ctc.label_list import LabelList

    return read_labels(labels, blank) if isinstance(labels, str | Path) else LabelList.of(labels, blank)


def choose_acoustic(acoustic: "Acoustic | str | Path | None") -> "Acoustic | str | None":
    if not isinstance(acoustic, str | Path) or acoustic in (NEURAL, GAUSSIAN):
        return acoustic
    if str(acoustic).startswith(PREFIX):
        from hierdecode.evidence.ctc.huggingface import HuggingFaceModel

        return HuggingFaceModel(str(acoustic).removeprefix(PREFIX))
    return load_acoustic(acoustic)


def load_acoustic(acoustic: str | Path) -> "AcousticModel | NeuralAcousticModel":
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.neural.model import FORMAT, NeuralAcousticModel

    if not Path(acoustic).exists():
        raise HierdecodeError(f"no such model; name a file, {NEURAL}, {GAUSSIAN} or {PREFIX}MODEL", acoustic)
    kinds = bundled_kinds(Path(acoustic)) if (kind := stored_kind(Path(acoustic))) == BUNDLE.kind else [kind]
    return (NeuralAcousticModel if FORMAT.kind in kinds else AcousticModel).load(acoustic)
