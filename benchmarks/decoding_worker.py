"""One decoder in a process of its own, which decodes the same utterances with each line of settings it is sent.

pyctcdecode's environment runs this too, so hierdecode and the peers are imported only where they are used.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Utterances = dict[str, Any]
Search = Callable[[], list[str]]  # the part that is timed
Configure = Callable[..., Search]

BREAK = "|"
TOKENS_PER_FRAME = 10  # as accurate as all 41 on the posteriors, and faster
SIMILAR_WITHIN = 0.4  # of hierdecode's own phone distances
SYMBOL_FRAME = {"similar": -4.5, "other": -8.0, "blank": -6.0}
GAP_FRAME = {"phone": -7.0, "break": -5.0}


def peak_megabytes(process: int | str = "self") -> float:
    """Unlike getrusage's figure, this one does not start at the parent's size."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) * 1024 / 1e6


def load_hierdecode(utterances: Utterances, labels: list[str] | None) -> Configure:
    from hierdecode.decoder import Decoder

    evidence = list(utterances.values())

    def configure(beam: float) -> Search:
        decoder = Decoder(labels=labels, beam=beam)
        decoder.decode(evidence[0])  # models are opened on first use
        return lambda: [result.text for result in decoder.decode_many(evidence)]

    return configure


def load_pyctcdecode(utterances: Utterances, labels: list[str], arpa: str) -> Configure:
    from pyctcdecode import build_ctcdecoder

    decoder = build_ctcdecoder([label.lower() for label in labels], arpa)

    def configure(beam: int, only: list[str] | None = None, **weights: float) -> Search:
        decoder.reset_params(**weights)
        return lambda: [
            decoder.decode(each, beam_width=beam) if id in (only or [id]) else "" for id, each in utterances.items()
        ]

    return configure


def load_flashlight(
    utterances: Utterances, labels: list[str] | None, arpa: str, lexicon: str, phones: Any = None
) -> Configure:
    from flashlight.lib.text import decoder as flashlight
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

    matrices = list(utterances.values())
    has_breaks = labels is not None or any(BREAK in symbols for symbols in matrices)
    tokens = TOKENS_PER_FRAME
    if labels is None:
        labels, matrices = _as_matrices(matrices, has_breaks, phones)
        tokens = len(labels)  # all but a few tie
    column = {label: index for index, label in enumerate(labels)}
    rows = [line.split("\t") for line in Path(lexicon).read_text("utf-8").splitlines()]
    words = Dictionary([*dict.fromkeys(word for word, _, _ in rows), "<unk>"])
    model = KenLM(arpa, words)
    trie, no_history = flashlight.Trie(len(labels), column[BREAK]), model.start(True)
    for word, _, said in rows:
        spelling = [column[phone] for phone in said.split() + [BREAK] * has_breaks]
        trie.insert(spelling, words.get_index(word), model.score(no_history, words.get_index(word))[1])
    trie.smear(flashlight.SmearingMode.MAX)

    def configure(beam: int, threshold: float, lm_weight: float, word_score: float) -> Search:
        options = flashlight.LexiconDecoderOptions(
            beam, tokens, threshold, lm_weight, word_score, -np.inf, 0, False, flashlight.CriterionType.CTC
        )
        decoder = flashlight.LexiconDecoder(options, trie, model, column[BREAK], 0, words.get_index("<unk>"), [], False)

        def decode(matrix: np.ndarray) -> str:
            decoder.decode_begin()  # not `decode`, which would trace back every hypothesis in the beam
            decoder.decode_step(matrix.ctypes.data, *matrix.shape)
            decoder.decode_end()
            return " ".join(words.get_entry(word) for word in decoder.get_best_hypothesis(0).words if word >= 0)

        return lambda: [decode(matrix) for matrix in matrices]

    return configure


def _as_matrices(strings: list[str], has_breaks: bool, phones: Any) -> tuple[list[str], list[np.ndarray]]:
    """A frame for each symbol, and one on either side of it in which a missing symbol can be supplied."""
    from hierdecode.phones.phone_set import CMUDICT
    from hierdecode.phones.similarity import phone_distances

    phones = phones or CMUDICT
    labels = ["<blank>", *phones.symbols, BREAK]
    frames = np.full((len(labels), len(labels)), SYMBOL_FRAME["other"], np.float32)
    frames[1:-1, 1:-1][phone_distances(phones) <= SIMILAR_WITHIN] = SYMBOL_FRAME["similar"]
    frames[:, 0] = SYMBOL_FRAME["blank"]
    frames[0, :-1], frames[0, -1] = GAP_FRAME["phone"], GAP_FRAME["break"]
    np.fill_diagonal(frames, 0)
    matrices = []
    for string in strings:
        symbols = string.strip(f" {BREAK}").split() + [BREAK] * has_breaks
        rows = np.zeros(2 * len(symbols) + 1, int)
        rows[1::2] = [labels.index(symbol) for symbol in symbols]
        matrices.append(frames[rows])
    return labels, matrices


def _read(path: Path) -> Utterances:
    if path.suffix == ".npz":
        with np.load(path) as matrices:
            return {key: np.ascontiguousarray(matrices[key], np.float32) for key in matrices}
    return dict(line.split("\t") for line in path.read_text("utf-8").splitlines())


def main(system: str, evidence: str, labels: str, *models: str) -> None:
    load = {"hierdecode": load_hierdecode, "flashlight": load_flashlight, "pyctcdecode": load_pyctcdecode}[system]
    utterances = _read(Path(evidence))
    started = time.process_time()
    configure = load(utterances, Path(labels).read_text().split() if labels else None, *models)
    loading = None
    for line in sys.stdin:
        search = configure(**json.loads(line))
        loading = loading or time.process_time() - started
        started = time.process_time()
        texts = dict(zip(utterances, search(), strict=True))
        seconds = time.process_time() - started
        answer = {"texts": texts, "seconds": seconds, "loading_seconds": loading, "megabytes": peak_megabytes()}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
