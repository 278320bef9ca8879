"""Forced alignment against the times at which a synthesiser placed its words, beside PocketSphinx's aligner.

Needs `pip install pocketsphinx`, and Festival with two voices (Debian: festival festvox-kallpc16k festvox-us-slt-hts).
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pocketsphinx
from measuring import SHARED
from pocketsphinx_peer import word_times

from hierdecode import Decoder
from hierdecode.io.transcripts import read_transcripts

VOICES = ("kal_diphone", "cmu_us_slt_arctic_hts")
SENTENCES = 40
SAY = """
(define (say text file)
  (let ((utterance (utt.synth (eval (list 'Utterance 'Text text)))))
    (utt.save.wave utterance file 'riff)
    (mapcar (lambda (word)
              (format t "%f %f " (item.feat word "R:SylStructure.daughter1.daughter1.segment_start")
                                 (item.feat word "R:SylStructure.daughtern.daughtern.end")))
            (utt.relation.items utterance 'Word))
    (format t "\\n")))
"""


def synthesise(voice: str, sentences: dict[Path, str], folder: Path) -> list[np.ndarray]:
    """Writes each sentence's file, and gives the start and end of each of its words."""
    script = folder / "say.scm"
    script.write_text(f"(voice_{voice}){SAY}" + "".join(f'(say "{text}" "{path}")' for path, text in sentences.items()))
    lines = subprocess.run(["festival", "-b", script], capture_output=True, text=True, check=True).stdout.splitlines()
    return [np.array(line.split(), float).reshape(-1, 2) for line in lines]


def main(folder: Path) -> None:
    ours, theirs = Decoder(), pocketsphinx.Decoder(loglevel="FATAL", bestpath=False)
    aligners = {
        "hierdecode": lambda path, text: [(word.start, word.end) for word in ours.align(path, text).words],
        "PocketSphinx": lambda path, text: word_times(theirs, path, text),
    }
    # Festival splits words at apostrophes, and PocketSphinx aligns only words that it knows.
    texts = read_transcripts(SHARED / "speech" / "dev.ref.txt").values()
    plain = [text for text in texts if "'" not in text and all(map(theirs.lookup_word, text.split()))]
    sentences = {folder / f"{number}.wav": text for number, text in enumerate(plain[::4][:SENTENCES])}
    for voice in VOICES:
        errors: dict[str, list[np.ndarray]] = {name: [] for name in aligners}
        for (path, text), true in zip(sentences.items(), synthesise(voice, sentences, folder), strict=True):
            found = {name: np.array(aligner(path, text)) for name, aligner in aligners.items()}
            if all(times.shape == true.shape for times in found.values()):
                for name, times in found.items():
                    errors[name].append(np.abs(times - true).ravel())
        for name, parts in errors.items():
            joined = np.concatenate(parts) * 1000
            print(
                f"{voice}, {name}: {len(parts)} sentences, {len(joined)} times, mean error {joined.mean():.1f} ms, "
                f"{(joined <= 25).mean():.0%} within 25 ms, {(joined <= 50).mean():.0%} within 50 ms"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
