"""From folders of speech to a model file."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import xxhash
from threadpoolctl import threadpool_limits

from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.spectra import SECONDS_PER_STEP
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.phones.inventory import CMUDICT
from hierdecode.training.acoustic.corpus import Utterance, find_utterances
from hierdecode.training.acoustic.extraction import extract
from hierdecode.training.acoustic.recipe import Recipe
from hierdecode.training.acoustic.scripts import Scripts
from hierdecode.training.acoustic.workspace import Workspace

Skip = Callable[[HierdecodeError], None]


@dataclass(frozen=True)
class Training:
    model: AcousticModel
    utterances: int
    hours: float
    variant_counts: Counter[tuple[str, str]]  # by word and phones


def train_acoustic(corpora: Iterable[Path], output: Path, lexicon: Lexicon, skip: Skip, jobs: int | None) -> Training:
    """Write a model to `output`. Until then a folder beside it holds the finished stages, which a new run takes up."""
    scripts = Scripts(lexicon)
    utterances, transcripts = _read_corpora(corpora, scripts, skip)
    work = output.with_name(f"{output.name}.work-{_fingerprint(utterances, scripts)}")
    workspace = Workspace(work, jobs or os.cpu_count() or 1)
    with threadpool_limits(1):
        recordings = extract(utterances, workspace, skip)
        pronounced = [[scripts.variants[word] for word in words] for words in transcripts]
        model, spans, variants = Recipe(CMUDICT, recordings, pronounced, workspace).run()
    aligned = np.unique(spans["utterance"])
    for index in np.setdiff1d(np.flatnonzero(recordings.lengths), aligned):
        skip(HierdecodeError("cannot be aligned with its transcript; check that they match", utterances[index].name))
    counts = scripts.count_variants((transcripts[index] for index in aligned), variants)
    model.save(output)
    shutil.rmtree(work)
    return Training(model, len(aligned), recordings.lengths[aligned].sum() * SECONDS_PER_STEP / 3600, counts)


def _read_corpora(corpora: Iterable[Path], scripts: Scripts, skip: Skip) -> tuple[list[Utterance], list[list[str]]]:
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
        remedy = "name a LibriSpeech folder, a Kaldi data folder, or one with a .txt or .lab file beside each recording"
        raise HierdecodeError(f"found no recording with a transcript; {remedy}")
    return utterances, transcripts


def _fingerprint(utterances: Sequence[Utterance], scripts: Scripts) -> str:
    """Changes whenever earlier stages would no longer fit."""
    digest = xxhash.xxh3_64(repr((version("hierdecode"), scripts.variants)).encode())
    for utterance in utterances:
        status = utterance.audio.stat() if os.path.isfile(utterance.audio) else None  # noqa: PTH113 (never raises)
        stamp = status and (status.st_size, status.st_mtime_ns)
        digest.update(repr((utterance.audio.name, utterance.text, utterance.start, utterance.end, stamp)).encode())
    return digest.hexdigest()
