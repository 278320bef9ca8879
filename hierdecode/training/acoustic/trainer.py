"""From folders of speech to a model file."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import xxhash
from threadpoolctl import threadpool_limits

from hierdecode.decoding.choosing import File
from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.spectra import SECONDS_PER_STEP
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import Report
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.pronouncer import Pronouncer
from hierdecode.text.normalise import language_code
from hierdecode.training.acoustic.corpus import Utterance, find_utterances
from hierdecode.training.acoustic.extraction import extract
from hierdecode.training.acoustic.recipe import Recipe
from hierdecode.training.acoustic.scripts import Scripts
from hierdecode.training.acoustic.workspace import Workspace


@dataclass(frozen=True)
class Training:
    model: AcousticModel
    utterances: int
    hours: float
    variant_counts: Counter[tuple[str, str]]  # by word and phones
    unheard_phones: tuple[str, ...]  # of the lexicon, in no recording: they get one broad Gaussian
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
) -> Training:
    """Write a model with the lexicon's phones to `output`. `report` hears of each utterance that is left out.

    Until the end a folder beside `output` holds the finished stages, which a new run takes up.
    """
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
    folders = map(Path, [corpora] if isinstance(corpora, str | os.PathLike) else corpora)
    utterances, transcripts = _read_corpora(folders, scripts, skip)
    work = output.with_name(f"{output.name}.work-{_fingerprint(utterances, scripts, lexicon)}")
    workspace = Workspace(work, jobs or os.cpu_count() or 1)
    with threadpool_limits(1):
        recordings = extract(utterances, workspace, skip)
        lengths, pronounced = recordings.lengths, [[scripts.variants[word] for word in words] for words in transcripts]
        model, spans, variants = Recipe(lexicon.phone_set, recordings, pronounced, workspace).run()
    del recordings  # the last view of a mapped file, which Windows would not let us delete
    aligned = np.unique(spans["utterance"])
    for index in np.setdiff1d(np.flatnonzero(lengths), aligned):
        skip(HierdecodeError("cannot be aligned with its transcript; check that they match", utterances[index].name))
    counts = scripts.count_variants((transcripts[index] for index in aligned), variants)
    unheard = model.phone_set.names(np.setdiff1d(np.arange(model.silence), spans["phone"]))
    model.save(output)
    shutil.rmtree(work)
    hours = lengths[aligned].sum() * SECONDS_PER_STEP / 3600
    return Training(model, len(aligned), hours, counts, unheard, tuple(skipped))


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
