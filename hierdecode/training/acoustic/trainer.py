"""From folders of speech to a model file."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Generic

import numpy as np
import xxhash
from threadpoolctl import threadpool_limits

from hierdecode.decoding.options import File
from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.scorer import Model
from hierdecode.evidence.audio.spectra import SECONDS_PER_STEP
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import Report
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.pronouncer import Pronouncer
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.text.normalise import language_code
from hierdecode.training.acoustic.aligning import UNALIGNED, Script
from hierdecode.training.acoustic.corpus import Utterance, find_utterances
from hierdecode.training.acoustic.extraction import extract
from hierdecode.training.acoustic.recipe import Recipe
from hierdecode.training.acoustic.scripts import Scripts
from hierdecode.training.acoustic.workspace import Workspace


@dataclass(frozen=True)
class Training(Generic[Model]):
    model: Model
    utterances: int
    hours: float
    variant_counts: Counter[tuple[str, str]]  # by word and phones
    unheard_phones: tuple[str, ...]  # of the lexicon, in no recording
    skipped: tuple[HierdecodeError, ...]  # why each utterance that was left out could not be used


def train_acoustic(
    corpora: File | Iterable[File],
    output: File,
    lexicon: Lexicon | File | None = None,
    report: Report | None = None,
    jobs: int | None = None,
    *,
    pronouncer: Pronouncer | File | None = None,
    language: str | None = None,
) -> Training[AcousticModel]:
    """Write a model with the lexicon's phones to `output`. `report` hears of each utterance that is left out.

    Until the end a folder beside `output` holds the finished stages, which a new run takes up.
    """
    job = Job.of(corpora, output, lexicon, report, jobs, pronouncer, language)
    with threadpool_limits(1):
        model, spans, variants = job.gaussians(job.skip)
    return job.finish(model, spans, variants)


@dataclass(frozen=True)
class Job:
    """What the training of either kind of model starts from."""

    utterances: list[Utterance]
    transcripts: list[list[str]]
    scripts: Scripts
    phone_set: PhoneSet
    workspace: Workspace
    output: Path
    skip: Report
    skipped: list[HierdecodeError]

    @classmethod
    def of(
        cls,
        corpora: File | Iterable[File],
        output: File,
        lexicon: Lexicon | File | None,
        report: Report | None,
        jobs: int | None,
        pronouncer: Pronouncer | File | None,
        language: str | None,
    ) -> "Job":
        output, skipped = Path(output), []
        if output.suffix.lower() != ".hdm" or output.is_dir():  # which would otherwise fail when all the work is done
            raise HierdecodeError("cannot hold an acoustic model; name a file that ends in .hdm", output)
        if not output.parent.is_dir():
            raise HierdecodeError("no such folder; create it first", output.parent)

        def skip(error: HierdecodeError) -> None:
            skipped.append(error)
            if report:
                report(error)

        lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon.load(lexicon and Path(lexicon))
        pronouncer = pronouncer if isinstance(pronouncer, Pronouncer | None) else Pronouncer.load(Path(pronouncer))
        scripts = Scripts(lexicon, pronouncer, language and language_code(language))
        utterances, transcripts = _read_corpora(paths_of(corpora), scripts, skip)
        work = output.with_name(f"{output.name}.work-{_fingerprint(utterances, scripts, lexicon)}")
        workspace = Workspace(work, jobs or os.cpu_count() or 1)
        return cls(utterances, transcripts, scripts, lexicon.phone_set, workspace, output, skip, skipped)

    @property
    def pronounced(self) -> list[Script]:
        return [[self.scripts.variants[word] for word in words] for words in self.transcripts]

    def gaussians(self, skip: Report) -> tuple[AcousticModel, np.ndarray, np.ndarray]:
        """The model, the spans that it was trained on, and the variant chosen for each of their words."""
        recordings = extract(self.utterances, self.workspace, skip)
        model, spans, variants = Recipe(self.phone_set, recordings, self.pronounced, self.workspace).run()
        for index in np.setdiff1d(np.flatnonzero(recordings.lengths), spans["utterance"]):
            skip(HierdecodeError(UNALIGNED, self.utterances[index].name))
        return model, spans, variants

    def finish(self, model: Model, spans: np.ndarray, variants: np.ndarray) -> Training[Model]:
        """No view of a file in the workspace may be left, or Windows would not let us delete it."""
        aligned = np.unique(spans["utterance"])
        counts = self.scripts.count_variants((self.transcripts[index] for index in aligned), variants)
        unheard = self.phone_set.names(np.setdiff1d(np.arange(len(self.phone_set)), spans["phone"]))
        model.save(self.output)
        shutil.rmtree(self.workspace.folder)
        hours = spans["durations"].sum() * SECONDS_PER_STEP / 3600
        return Training(model, len(aligned), hours, counts, unheard, tuple(self.skipped))


def paths_of(given: File | Iterable[File]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _read_corpora(corpora: Iterable[Path], scripts: Scripts, skip: Report) -> tuple[list[Utterance], list[list[str]]]:
    utterances, transcripts = [], []
    for found in find_utterances(corpora):
        if isinstance(found, HierdecodeError):
            skip(found)
            continue
        try:
            with located(found.name):
                transcripts.append(scripts.read(found.text))
            utterances.append(found)
        except HierdecodeError as error:
            skip(error)
    if not utterances:
        remedy = "name a LibriSpeech folder, a Kaldi data folder, or one with a transcript beside each recording"
        raise HierdecodeError(f"found no recording with a transcript; {remedy}")
    return utterances, transcripts


def _fingerprint(utterances: Sequence[Utterance], scripts: Scripts, lexicon: Lexicon) -> str:
    """Changes whenever earlier stages would no longer fit."""
    digest = xxhash.xxh3_64(repr((version("hierdecode"), lexicon.phone_set.symbols, scripts.variants)).encode())
    for utterance in utterances:
        status = utterance.audio.stat() if os.path.isfile(utterance.audio) else None  # noqa: PTH113 (never raises)
        stamp = status and (status.st_size, status.st_mtime_ns)
        digest.update(repr((utterance.audio.name, utterance.text, utterance.start, utterance.end, stamp)).encode())
    return digest.hexdigest()
