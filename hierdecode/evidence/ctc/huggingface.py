"""Audio through a Hugging Face CTC model, in overlapping windows. Needs the `neural` extra."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soxr

from hierdecode.evidence.audio.sound import Audio, checked_rate, read_blocks, samples_at
from hierdecode.evidence.ctc.label_files import split_language
from hierdecode.evidence.ctc.label_list import UNUSED, LabelList
from hierdecode.evidence.ctc.labels import Labels
from hierdecode.evidence.ctc.scorer import CtcModel, PosteriorFeeder
from hierdecode.evidence.scorer import Evidence, Feeder, Segment, concatenated
from hierdecode.io.errors import HierdecodeError, needs_extra
from hierdecode.io.hub import PREFIX, in_memory, loading, repository_file, require_safetensors
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.text.words import UNKNOWN_WORD


class _Window(NamedTuple):
    """In seconds: the frames that are kept, and the sound on either side that is only their context."""

    before: float
    kept: float
    after: float


_OFFLINE, _LIVE = _Window(2, 18, 2), _Window(3, 2, 1)
_SHORTEST_SECONDS, _PROBE_SECONDS = 0.32, 0.96  # whole numbers of frames at all usual rates
_SEGMENT_SECONDS = 60.0  # a longer recording is cut at the longest pause in the second half of each such span
_KEPT_BYTES = 32 << 20  # of a recording's costs, so that a lattice or an alignment need not run the network again
_BLOCK_FRAMES = 250
_LANGUAGE_FOLDER = "language_model"  # as pyctcdecode saves it


class HuggingFaceModel:
    """A CTC model of the hub or in a folder; NAME:LANGUAGE chooses an adapter. No pickle is read and no code is run."""

    def __init__(self, name: str, device: str | None = None):
        with needs_extra("neural"):
            import torch
            import transformers

        self.name, self._device = name, device
        self._repository, self._adapter = split_language(name)
        adapter = {"target_lang": self._adapter} if self._adapter else {}
        options: dict[str, Any] = {"trust_remote_code": False}
        with loading(name, "CTC"):
            self._extractor = transformers.AutoFeatureExtractor.from_pretrained(self._repository, **options)
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self._repository, do_phonemize=False, **options, **adapter
            )
            require_safetensors(self._repository)
            model, report = transformers.AutoModelForCTC.from_pretrained(
                self._repository, use_safetensors=True, output_loading_info=True, **options
            )
            if adapter:  # `from_pretrained` would fall back on a pickle
                model.load_adapter(self._adapter, use_safetensors=True)
            elif any("head" in key for key in report["missing_keys"]):
                raise ValueError("it has no trained CTC head")
            self._model = in_memory(model).float().to(device or ("cuda" if torch.cuda.is_available() else "cpu")).eval()
            self.rate: int = self._extractor.sampling_rate
            self._shortest, more = round(_SHORTEST_SECONDS * self.rate), round(_PROBE_SECONDS * self.rate)
            short, long = (self._run(np.ones(size, np.float32)) for size in (self._shortest, self._shortest + more))
            self.hop = round(more / (len(long) - len(short)))  # models state it in several ways, or not at all
        (names,), width = LabelList.of(tokenizer).languages.values(), short.shape[1]
        names = (*names, *[UNUSED] * width)[:width]  # a head may lack added tokens, or be padded
        blank = tokenizer.pad_token_id if model.config.pad_token_id is None else model.config.pad_token_id
        if adapter:  # the config's column is that of the language that was trained last
            blank = tokenizer.pad_token
        self.labels = LabelList({"": names}, blank)

    def __reduce__(self) -> tuple[Any, ...]:
        return HuggingFaceModel, (self.name, self._device)

    def logits(self, samples: np.ndarray) -> np.ndarray:
        """[frames, labels], for samples at the model's own `rate`."""
        padded = np.pad(samples, (0, max(self._shortest - len(samples), 0)))
        return self._run(padded)[: math.ceil(len(samples) / self.hop)]

    def hear(self, recording: Audio | Path) -> Iterator[np.ndarray]:
        """The logits of a recording of any length, a part at a time."""
        blocks = iter(read_blocks(recording) if isinstance(recording, Path) else [recording])
        first = next(blocks)
        windows = _Windows(self, first.rate, _OFFLINE)
        for audio in chain([first], blocks):
            yield from windows.add(audio.samples)
        yield from windows.rest()

    def greedy_labels(self, recording: Audio | Path) -> Iterator[tuple[float, float, str]]:
        """Each with its start and its end, in seconds."""
        (names, blank, _), done = self.labels.columns(), 0
        best = chain.from_iterable(logits.argmax(axis=1).tolist() for logits in self.hear(recording))
        for label, run in groupby(best):
            first, done = done, done + len(list(run))
            if label != blank:
                yield (
                    round(first * self.hop / self.rate, 6),
                    round(done * self.hop / self.rate, 6),
                    names[label].strip() or "|",
                )

    def language_model(self) -> Path | LanguageModel | None:
        """The one that the repository brings. Failing that, one of no words if English would be the wrong language."""
        return self._language_file() or (LanguageModel.train([[UNKNOWN_WORD]], order=2) if self._is_foreign() else None)

    def _language_file(self) -> Path | None:
        from huggingface_hub import snapshot_download

        with loading(self.name, "CTC"):
            if not (listed := repository_file(self._repository, f"{_LANGUAGE_FOLDER}/attrs.json")):
                return None
            if not Path(self._repository).is_dir():
                root = snapshot_download(self._repository, allow_patterns=f"{_LANGUAGE_FOLDER}/*")
                listed = Path(root, _LANGUAGE_FOLDER, listed.name)
        found = sorted(file for file in listed.parent.iterdir() if file.suffix in (".arpa", ".bin", ".binary"))
        if len(found) != 1:
            raise HierdecodeError(f"{_LANGUAGE_FOLDER} holds {len(found)} models; give one as --lm", PREFIX + self.name)
        return found[0]

    def _is_foreign(self) -> bool:
        """Whether its adapter or its card names a language, and that is not English."""
        from huggingface_hub import metadata_load
        from yaml import YAMLError

        languages: Any = self._adapter
        if not languages and (card := repository_file(self._repository, "README.md")):
            with suppress(ValueError, YAMLError):  # a card that cannot be read names no language
                languages = (metadata_load(card) or {}).get("language")
        codes = [str(code).lower()[:3].rstrip("-_") for code in np.ravel(languages or [])]
        return bool(codes) and not {"en", "eng", "mul"} & set(codes)

    def _run(self, samples: np.ndarray) -> np.ndarray:
        import torch

        inputs = self._extractor(samples, sampling_rate=self.rate, return_tensors="pt").to(self._model.device)
        with torch.inference_mode():
            return self._model(**inputs).logits[0].float().cpu().numpy()


class HuggingFaceScorer(CtcModel):
    kind = "audio"

    def __init__(self, model: HuggingFaceModel, labels: Labels):
        super().__init__(labels, model.hop / model.rate)
        self.model = model

    def evidence(self, recording: Audio | Path) -> Evidence:
        kept: list[Segment] = []

        def segments() -> Iterator[Segment]:
            if kept:
                yield from kept
                return
            made: list[Segment] = []
            size = 0
            for segment in self._cut_at_pauses(self._steps(recording)):
                size += segment.observations.nbytes
                made = [*made, segment] if size <= _KEPT_BYTES else []
                yield segment
            kept[:] = made

        return Evidence(self, segments, recording)

    def feeder(self, chunk: Audio | np.ndarray, rate: int | None) -> Feeder:
        rate = chunk.rate if rate is None and isinstance(chunk, Audio) else rate or 0
        return _LiveFeeder(_Windows(self.model, checked_rate(rate), _LIVE), super().feeder(chunk, None))

    def posteriors(self, source: Any) -> None:
        """The recording is shown instead."""

    def _steps(self, recording: Audio | Path) -> Iterator[Segment]:
        feeder = PosteriorFeeder(self, _BLOCK_FRAMES)
        for logits in self.model.hear(recording):
            yield from feeder.feed(logits)
        yield from feeder.finish()

    def _cut_at_pauses(self, parts: Iterable[Segment]) -> Iterator[Segment]:
        waiting: list[Segment] = []
        for part in parts:
            waiting.append(part)
            if part.edges[-1] - waiting[0].edges[0] > _SEGMENT_SECONDS:
                costs, edges, greedy = concatenated(waiting)
                sounds = np.flatnonzero(costs.argmin(axis=1) < len(self.labels.spellings))
                firsts, ends = np.hstack([0, sounds + 1]), np.hstack([sounds, len(costs)])  # of pauses
                lengths = (edges[ends] - edges[firsts]) * (edges[ends] > edges[-1] - _SEGMENT_SECONDS / 2)
                cut = (firsts + ends + 1)[lengths.argmax()] // 2 if lengths.any() else len(costs)
                words = sum(word.start < edges[cut] for word in greedy)
                yield Segment(costs[:cut], edges[: cut + 1], greedy[:words])
                waiting = [Segment(costs[cut:], edges[cut:], greedy[words:])]
        yield concatenated(waiting)


class _Windows:
    """Samples in, logits out, the same wherever the samples were cut."""

    def __init__(self, model: HuggingFaceModel, rate: int, window: _Window):
        self.rate, self._model = rate, model
        self._resampler = soxr.ResampleStream(rate, model.rate, 1)
        self._before, self._kept, self._after = (round(seconds * model.rate / model.hop) for seconds in window)
        self._samples, self._given = np.zeros(0, np.float32), 0  # and how many of their frames are already out

    def add(self, samples: np.ndarray) -> Iterator[np.ndarray]:
        for first in range(0, len(samples), self.rate):
            yield from self._advance(samples[first : first + self.rate], is_last=False)

    def rest(self) -> Iterator[np.ndarray]:
        yield from self._advance(np.zeros(0, np.float32), is_last=True)
        if len(self._samples):
            yield self._model.logits(self._samples)[self._given :]

    def _advance(self, samples: np.ndarray, is_last: bool) -> Iterator[np.ndarray]:
        more, hop = self._resampler.resample_chunk(np.ascontiguousarray(samples), is_last), self._model.hop
        self._samples = np.concatenate([self._samples, more])
        while len(self._samples) > (size := ((end := self._given + self._kept) + self._after) * hop):
            yield self._model.logits(self._samples[:size])[self._given : end]
            self._given = min(end, self._before)
            self._samples = self._samples[(end - self._given) * hop :]


class _LiveFeeder(Feeder):
    def __init__(self, windows: _Windows, feeder: Feeder):
        self._windows, self._feeder = windows, feeder

    def feed(self, chunk: Audio | np.ndarray) -> Iterable[Segment]:
        return self._fed(self._windows.add(samples_at(chunk, self._windows.rate)))

    def finish(self) -> Iterable[Segment]:
        return [*self._fed(self._windows.rest()), *self._feeder.finish()]

    def _fed(self, blocks: Iterable[np.ndarray]) -> list[Segment]:
        return [segment for logits in blocks for segment in self._feeder.feed(logits)]
