"""PocketSphinx with its own models and defaults. As a program: FOLDER [GRAMMAR] prints `id<TAB>words`."""

import sys
from pathlib import Path

import numpy as np
import pocketsphinx
import soundfile
import soxr

RATE = 16_000
FRAMES_PER_SECOND = 100


def hear(decoder: pocketsphinx.Decoder, path: Path) -> None:
    samples, rate = soundfile.read(path)
    samples = samples if rate == RATE else soxr.resample(samples, rate, RATE)
    decoder.start_utt()
    decoder.process_raw((samples * 32768).clip(-32768, 32767).astype(np.int16).tobytes(), full_utt=True)
    decoder.end_utt()


def word_times(decoder: pocketsphinx.Decoder, path: Path, text: str) -> list[tuple[float, float]]:
    """Start and end of each word; nothing if the aligner fails."""
    decoder.set_align_text(text)
    hear(decoder, path)
    words = [segment for segment in decoder.seg() or [] if segment.word[0].isalpha()]
    return [(word.start_frame / FRAMES_PER_SECOND, (word.end_frame + 1) / FRAMES_PER_SECOND) for word in words]


def spot(keywords: list[str], paths: list[Path], folder: Path) -> list[tuple[str, str, float]]:
    """File, keyword and score of every candidate, however poor."""
    (listed := folder / "keywords.list").write_text("".join(f"{keyword} /1e-40/\n" for keyword in keywords))
    decoder, found = pocketsphinx.Decoder(loglevel="FATAL", kws=str(listed)), []
    for path in paths:
        hear(decoder, path)
        found += [(path.stem, segment.word.strip(), segment.prob) for segment in decoder.seg() or []]
    return found


def main(folder: str, grammar: str | None = None) -> None:
    decoder = pocketsphinx.Decoder(loglevel="FATAL", **({"jsgf": grammar} if grammar else {}))
    for path in sorted(Path(folder).iterdir()):
        if path.suffix in (".wav", ".flac", ".mp3", ".ogg", ".opus"):
            hear(decoder, path)
            print(path.stem, decoder.hyp().hypstr if decoder.hyp() else "", sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
