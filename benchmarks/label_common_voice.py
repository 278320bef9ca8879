"""Make a training corpus of Common Voice clips: `python benchmarks/label_common_voice.py DATASET OUTPUT`.

Validated clips keep their prompts. The others are model-labelled by Whisper, and kept where it is sure. A stopped run
goes on where it was. It needs `pip install ctranslate2`.
"""

import csv
import re
import sys
import tempfile
from pathlib import Path

import ctranslate2
import numpy as np
import soxr
from transformers import WhisperProcessor

from hierdecode.evidence.audio.sound import read_audio
from hierdecode.evidence.audio.spectra import RATE, STEP

TEACHER = "openai/whisper-base"
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
LEAST_SCORE = -0.55  # a mean log probability
GROUP, BATCH = 384, 32
TOKENS_PER_SECOND = 4


def listed(path: Path) -> dict[str, str]:
    with path.open(encoding="utf-8") as file:
        return {row["path"]: row["sentence"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}


def trimmed(path: Path) -> np.ndarray:
    audio = read_audio(path)
    samples = soxr.resample(audio.samples, audio.rate, RATE)
    power = np.convolve(np.square(samples[: len(samples) // STEP * STEP]).reshape(-1, STEP).mean(axis=1), np.ones(15))
    loud = np.flatnonzero(power >= power.max() / 200)
    return samples[max(loud[0] - 30, 0) * STEP : (loud[-1] + 15) * STEP]


def first_sentence(text: str) -> str | None:
    """Given less than its 30 s, Whisper is quick but tends to repeat itself. A clip holds one sentence."""
    found = re.match(r"(.*?\w\w\w[\"']?[.?!])(\s|$)", text.strip())
    words = re.findall(r"\w+", found[1].lower()) if found else []
    triples = list(zip(words, words[1:], words[2:], strict=False))
    return found[1] if found and triples and len(set(triples)) == len(triples) else None


def transcribe(model, processor, clips: list[np.ndarray]) -> list[str | None]:
    length = (max(map(len, clips)) + RATE // 2) // (2 * STEP) * 2 * STEP
    features = processor.feature_extractor(clips, sampling_rate=RATE, max_length=length).input_features
    results = model.generate(
        ctranslate2.StorageView.from_array(np.ascontiguousarray(features, np.float32)),
        [processor.tokenizer.convert_tokens_to_ids(PROMPT)] * len(clips),
        beam_size=1,
        max_length=2 * min(6 + TOKENS_PER_SECOND * length // RATE, 32),
        return_scores=True,
    )
    texts = [processor.tokenizer.decode(result.sequences_ids[0]) for result in results]
    return [first_sentence(text) if r.scores[0] > LEAST_SCORE else None for text, r in zip(texts, results, strict=True)]


def main(dataset: Path, output: Path) -> None:
    def keep(folder: str, clip: Path, text: str) -> None:
        link = output / folder / clip.name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.with_suffix(".txt").write_text(text, encoding="utf-8")
        link.unlink(missing_ok=True)
        link.symlink_to(clip.resolve())

    validated, invalidated = listed(dataset / "validated.tsv"), listed(dataset / "invalidated.tsv")
    unlabelled = []
    for clip in sorted((dataset / "clips").glob("*.mp3")):
        if clip.name in validated:
            keep("validated", clip, validated[clip.name])
        elif clip.name not in invalidated:
            unlabelled.append(clip)
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(TEACHER).convert(folder, quantization="int8", force=True)
        model = ctranslate2.models.Whisper(folder, intra_threads=1)
    processor = WhisperProcessor.from_pretrained(TEACHER)
    groups = -(-len(unlabelled) // GROUP)
    for group in range(groups):
        if (done := output / f".done-{group}").exists():
            continue
        clips = sorted(((trimmed(clip), clip) for clip in unlabelled[group::groups]), key=lambda pair: len(pair[0]))
        for first in range(0, len(clips), BATCH):
            samples, paths = zip(*clips[first : first + BATCH], strict=True)
            for clip, text in zip(paths, transcribe(model, processor, list(samples)), strict=True):
                if text:
                    keep("model-labelled", clip, text)
        done.touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
