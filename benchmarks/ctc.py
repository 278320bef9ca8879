"""hierdecode beside the greedy reading and pyctcdecode on real CTC posteriors; slow frames; slow speakers.

Utterances alternate between a half for tuning and a half that is only measured.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np
from measuring import HIERDECODE, REPOSITORY, SHARED, run_timed

from hierdecode import Decoder, WordErrors, wer
from hierdecode.io.transcripts import read_transcripts

Matrices = dict[str, np.ndarray]
Texts = dict[str, str]

RECOGNISERS = SHARED / "recognisers"
PARTS = ("letters", "voices", "pieces", "frames", "pauses")
PEER_BEAM, PEER_TUNING_BEAM = 100, 15
PEER_GRID = {"alpha": (0.5, 0.7, 0.9), "beta": (0.0, 1.0, 2.0), "unk_score_offset": (-5.0, -10.0, -15.0)}
PHONE_BREAK, SPACES = 40, str.maketrans("|▁", "  ")
REFERENCES = read_transcripts(SHARED / "speech/dev.ref.txt") | read_transcripts(SHARED / "speech/voices.ref.txt")


def scored(texts: Texts, ids: list[str]) -> WordErrors:
    return wer({id: REFERENCES[id] for id in ids}, {id: texts[id] for id in ids})


def row(name: str, texts: Texts, seconds: float | None = None) -> None:
    ids = sorted(texts)
    scores = [scored(texts, part) for part in (ids[::2], ids[1::2], ids)]
    cells = [*(score.errors for score in scores), f"{100 * scores[2].rate:.2f}", scores[2].deletions]
    print("|", " | ".join(map(str, [name, *cells, f"{seconds:.1f}" if seconds else ""])), "|", flush=True)


def ours(name: str, decoder: Decoder, values: dict) -> None:
    decoder.decode(next(iter(values.values())))  # models are opened on first use
    started = time.process_time()
    texts = {result.id: result.text for result in decoder.decode_many(values)}
    row(name, texts, time.process_time() - started)


def greedy(matrix: np.ndarray, labels: list[str]) -> list[str]:
    return [labels[best] for best, _ in groupby(matrix.argmax(axis=1)) if not labels[best].startswith("<")]


def peer(python: Path, arpa: Path, matrices: Matrices, labels: list[str], folder: Path) -> None:
    """One round of descent over the grid, on the tuning half."""
    np.savez(folder / "peer.npz", **matrices)
    (folder / "peer.labels").write_text("\n".join(labels), "utf-8")
    command = [
        python,
        Path(__file__).with_name("decoding_worker.py"),
        "pyctcdecode",
        folder / "peer.npz",
        folder / "peer.labels",
        arpa,
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as worker:

        def run(**settings: object) -> dict:
            print(json.dumps(settings), file=worker.stdin, flush=True)
            return json.loads(worker.stdout.readline())

        tuning, errors = sorted(matrices)[::2], {}
        best = {name: values[1] for name, values in PEER_GRID.items()}
        for name, values in PEER_GRID.items():
            for weights in (best | {name: value} for value in values):
                if tuple(weights.values()) not in errors:
                    texts = run(beam=PEER_TUNING_BEAM, only=tuning, **weights)["texts"]
                    errors[tuple(weights.values())] = scored(texts, tuning).errors
            best = dict(zip(best, min(errors, key=errors.get), strict=True))
        answer = run(beam=PEER_BEAM, **best)
    row(f"pyctcdecode {tuple(best.values())}", answer["texts"], answer["seconds"])


def recogniser_output(part: str, folder: Path, training: Path | None) -> tuple[Matrices, list[str]]:
    letters = (RECOGNISERS / "letters.labels").read_text().split()
    if part == "letters":
        return dict(np.load(RECOGNISERS / "dev.letters.npz")), letters
    import posterior_inputs as inputs

    voices = sorted((SHARED / "speech/voices").iterdir())
    if part == "voices":
        return inputs.outputs(voices, folder / "feats/voices", "logits"), letters
    if not (folder / "pieces.json").exists():
        if not training:
            sys.exit("the word-piece head needs --training")
        features = inputs.outputs(
            sorted(training.rglob("*.flac"))[::3][: inputs.UTTERANCES], folder / "feats/train", "last"
        )
        texts = {id: text.lower() for file in training.rglob("*.txt") for id, text in read_transcripts(file).items()}
        head, labels = inputs.train_head(features, {id: texts[id] for id in features})
        np.savez(
            folder / "pieces.npz",
            **inputs.piece_posteriors(head, inputs.outputs(voices, folder / "feats/voices", "last")),
        )
        (folder / "pieces.json").write_text(json.dumps(labels))
    return dict(np.load(folder / "pieces.npz")), json.loads((folder / "pieces.json").read_text())


def one_frame_a_label(logs: np.ndarray) -> np.ndarray:
    """Each run of frames with one likeliest label becomes its surest frame."""
    runs = np.split(logs, np.flatnonzero(np.diff(logs.argmax(axis=1))) + 1)
    return np.array([run[run.max(axis=1).argmax()] for run in runs])


def with_pauses(logs: np.ndarray) -> np.ndarray:
    """With a second of blanks after each word break."""
    best, pause = logs.argmax(axis=1), np.full((50, logs.shape[1]), -14.0)
    pause[:, 0] = 0
    words = np.split(logs, np.flatnonzero((best[:-1] == PHONE_BREAK) & (best[1:] != PHONE_BREAK)) + 1)
    return np.vstack([part for word in words for part in (word, pause)])


def streamed(decoder: Decoder, matrices: Iterable[tuple[str, np.ndarray]], pause: float | None) -> Texts:
    texts = {}
    for id, matrix in matrices:
        stream = decoder.stream(lattice=False, pause=pause)
        stream.feed(matrix)
        texts[id] = stream.finish().text
    return texts


def phones(part: str, lm: str) -> None:
    matrices, labels = (
        dict(np.load(RECOGNISERS / "dev.phones.npz")),
        (RECOGNISERS / "phones.labels").read_text().split(),
    )
    if part == "frames":
        slow = {id: one_frame_a_label(matrix) for id, matrix in matrices.items()}
        ours(
            "Greedy phones as a string", Decoder(lm), {id: " ".join(greedy(each, labels)) for id, each in slow.items()}
        )
        for seconds in (0.02, 0.08):
            ours(f"`--frame-seconds {seconds}`", Decoder(lm, labels=labels, frame_seconds=seconds), slow)
        return
    slow, decoder = {id: with_pauses(matrix) for id, matrix in matrices.items()}, Decoder(lm, labels=labels)
    ours("Offline", decoder, slow)
    for pause in (0.7, None):
        row(f"Stream, `pause={pause}`", streamed(decoder, slow.items(), pause))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--folder", type=Path, default=REPOSITORY / "build/ctc", help="for what is computed once")
    parser.add_argument("--training", type=Path, help="a folder of LibriSpeech's FLAC files and transcripts")
    parser.add_argument("--lm", default="trigram")
    parser.add_argument("--pyctcdecode-python", type=Path, default=REPOSITORY / "build/pyctcdecode/bin/python")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    arpa = given.folder / "model.arpa"
    if given.pyctcdecode_python.exists():
        run_timed(HIERDECODE, "convert", given.lm, arpa)
    for part in given.parts:
        print(f"\n| {part} | Errors, tuning half | Other half | All | WER | Deletions | Seconds |\n{'|---' * 7}|")
        if part in ("frames", "pauses"):
            phones(part, given.lm)
            continue
        matrices, labels = recogniser_output(part, given.folder, given.training)
        row("Greedy", {id: "".join(greedy(each, labels)).translate(SPACES) for id, each in matrices.items()})
        ours("hierdecode", Decoder(given.lm, labels=labels, frame_seconds=0.04 if part == "pieces" else 0.02), matrices)
        if given.pyctcdecode_python.exists():
            peer(given.pyctcdecode_python, arpa, matrices, labels, given.folder)


if __name__ == "__main__":
    main()
