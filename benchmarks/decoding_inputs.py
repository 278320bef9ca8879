"""The files that every decoder is given: the same evidence, language model and lexicon."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from corruption import everyday_utterances
from measuring import HIERDECODE, SHARED, by_id, run_timed

from hierdecode.io.transcripts import read_transcripts
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.text.word_errors import wer

RECOGNISERS = SHARED / "recognisers"
TITLES = {
    "bci": "Brain-to-text phonemes",
    "phones": "Phone posteriors",
    "phonemes": "Phoneme strings",
    "breaks": "Phoneme strings with word breaks",
    "everyday": "Everyday sentences, 10% phone error",
    "letters": "Letter posteriors",
}
EVERYDAY_ERROR_RATE = 0.1


@dataclass(frozen=True)
class Task:
    name: str
    evidence: Path
    references: dict[str, str]
    labels: Path | None = None

    @property
    def arguments(self) -> list[object]:
        return [self.evidence, "--labels", self.labels] if self.labels else [self.evidence]

    def wer(self, texts: dict[str, str]) -> float:
        return 100 * wer(self.references, texts).rate


@dataclass(frozen=True)
class Inputs:
    """Writes what it is asked for into `folder`. With `sample`, a task has only so many utterances."""

    folder: Path
    sample: int | None = None

    def task(self, name: str, tuning: bool = False) -> Task:
        if name == "everyday":
            return self.strings(name, everyday_utterances(EVERYDAY_ERROR_RATE, tuning=tuning))
        if name == "bci":
            return self.recognised(name, "bci.phonemes.txt", read_transcripts(RECOGNISERS / "bci.ref.txt"))
        if name in ("phones", "letters"):
            return self._posteriors(name)
        return self.dev_strings(name, {"phonemes": "dev.phonemes.txt", "breaks": "dev.phonemes.breaks.txt"}[name])

    def dev_strings(self, name: str, file_name: str) -> Task:
        return self.recognised(name, file_name, self.dev_references)

    def recognised(self, name: str, file_name: str, references: dict[str, str]) -> Task:
        heard = by_id((RECOGNISERS / file_name).read_text("utf-8"))
        return self.strings(name, ((key, references[key], symbols) for key, symbols in heard.items()))

    def strings(self, name: str, utterances: Iterable[tuple[str, str, str]]) -> Task:
        """From (id, reference, phonemes)."""
        chosen = list(utterances)[: self.sample]
        path = self.folder / f"{name}.txt"
        path.write_text("".join(f"{key}\t{symbols}\n" for key, _, symbols in chosen), "utf-8")
        return Task(name, path, {key: reference for key, reference, _ in chosen})

    def _posteriors(self, name: str) -> Task:
        path, references = RECOGNISERS / f"dev.{name}.npz", dict(list(self.dev_references.items())[: self.sample])
        if self.sample:
            with np.load(path) as matrices:
                path = self.folder / f"{name}.npz"
                np.savez(path, **{key: matrices[key] for key in references})
        return Task(name, path, references, RECOGNISERS / f"{name}.labels")

    @cached_property
    def dev_references(self) -> dict[str, str]:
        return read_transcripts(SHARED / "speech/dev.ref.txt")

    @cached_property
    def arpa(self) -> Path:
        path = self.folder / "trigram.arpa"
        run_timed(HIERDECODE, "convert", "trigram", path)
        return path

    @cached_property
    def lexicon(self) -> Path:
        """Word, variant cost and phones, likeliest first, for each word that the language model knows."""
        lexicon, model = Lexicon.load(), LanguageModel.load("trigram")
        rows = []
        for word, in_model in zip(lexicon.words, lexicon.words.ids_in(model.vocabulary), strict=True):
            if in_model >= 0:
                unigram_cost = model.unigram_costs[in_model]
                rows += [(unigram_cost + way.cost, word, way.cost, str(way)) for way in lexicon.pronunciations(word)]
        path = self.folder / "lexicon.tsv"
        path.write_text("".join(f"{word}\t{cost:.4f}\t{phones}\n" for _, word, cost, phones in sorted(rows)), "utf-8")
        return path

    @cached_property
    def models_digest(self) -> str:
        return hashlib.sha256(self.arpa.read_bytes() + self.lexicon.read_bytes()).hexdigest()
