"""Each decoder over a range of beams, and the search for the peers' best weights."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from decoding_inputs import TITLES, Inputs, Task
from decoding_kaldi import Kaldi
from measuring import ONE_THREAD

Settings = dict[str, float]
Point = dict[str, Any]  # settings, WER, seconds, loading_seconds, megabytes
Decode = Callable[..., dict[str, Any]]


def _beams(*beams: float) -> list[Settings]:
    return [{"beam": beam} for beam in beams]


def _flashlight_beams(*pairs: tuple[int, int]) -> list[Settings]:
    return [{"beam": beam, "threshold": threshold} for beam, threshold in pairs]


BEAMS: dict[str, dict[str, list[Settings]]] = {
    "flashlight": {
        "bci": _flashlight_beams((25, 15), (100, 20), (500, 25)),
        "phones": _flashlight_beams((15, 20), (50, 25), (200, 30), (800, 40)),
        "phonemes": _flashlight_beams((25, 15), (100, 20), (400, 25)),
        "breaks": _flashlight_beams((25, 15), (100, 20), (500, 25)),
        "everyday": _flashlight_beams((25, 15), (100, 20), (400, 25)),
    },
    "pyctcdecode": {"letters": _beams(3, 10, 100)},
    "kaldi": {"phones": _beams(4, 8, 10, 13, 16)},
    "hierdecode": {
        "phones": _beams(6, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20),
        **dict.fromkeys(("bci", "phonemes", "breaks", "everyday"), _beams(6, 7, 8, 9, 10, 11, 12, 13, 15)),
        "letters": _beams(4, 6, 8, 16, 25, 56),
    },
}
# What --tune finds.
WEIGHTS: dict[str, dict[str, Settings]] = {
    "flashlight": {
        "bci": {"lm_weight": 2.2, "word_score": -1.0},
        "phones": {"lm_weight": 3.6, "word_score": -2.0},
        "phonemes": {"lm_weight": 2.2, "word_score": -1.0},
        "breaks": {"lm_weight": 1.9, "word_score": -2.0},
        "everyday": {"lm_weight": 1.9, "word_score": 0.0},
    },
    "pyctcdecode": {"letters": {"alpha": 0.6, "beta": -1.0, "unk_score_offset": -12.5}},
    "kaldi": {"phones": {"lm_weight": 1.9, "word_cost": 2.5}},
    "hierdecode": {name: {} for name in TITLES},
}
STEPS = {"lm_weight": 0.3, "word_score": 1, "word_cost": 0.5, "alpha": 0.1, "beta": 1, "unk_score_offset": 2.5}
TUNING_BEAMS = {
    "flashlight": {"beam": 25, "threshold": 25},  # a lower threshold would itself favour low weights
    "pyctcdecode": {"beam": 10},
    "kaldi": {"beam": 13, "lattice_beam": 6},
}


def sweep(system: str, inputs: Inputs, python: str = sys.executable) -> dict[str, list[Point]]:
    curves: dict[str, list[Point]] = {}
    for name, beams in BEAMS[system].items():
        task = inputs.task(name)
        for beam in beams:
            with _started(system, inputs, task, python) as decode:  # afresh, so that no cache has seen the task
                point = decode(**beam, **WEIGHTS[system][name])
            point |= {"wer": task.wer(point.pop("texts")), "settings": beam}
            curves.setdefault(name, []).append(point)
            print(system, name, beam, f"{point['wer']:.2f}% {point['seconds']:.2f} s", file=sys.stderr)
    return curves


def tune(system: str, inputs: Inputs, python: str = sys.executable) -> dict[str, Settings]:
    return {name: _tune(system, inputs, inputs.task(name, tuning=True), python) for name in BEAMS[system]}


def _tune(system: str, inputs: Inputs, task: Task, python: str) -> Settings:
    start, beam = WEIGHTS[system][task.name], TUNING_BEAMS[system]
    if system == "kaldi":
        kaldi = Kaldi(inputs, task, start["word_cost"])
        kaldi.search(lm_weight=start["lm_weight"], **beam)
        return _descend(start, lambda weights: task.wer(kaldi.best_paths(**weights)))
    with _started(system, inputs, task, python) as decode:
        return _descend(start, lambda weights: task.wer(decode(**beam, **weights)["texts"]))


def _descend(start: Settings, wer_of: Callable[[Settings], float]) -> Settings:
    """Steps along one weight at a time, until no step lowers the WER."""

    @cache
    def wer(*values: float) -> float:
        weights = dict(zip(start, values, strict=True))
        found = wer_of(weights)
        print(weights, f"{found:.2f}%", file=sys.stderr)
        return found

    best, before = start, None
    while best != before:
        before = best
        for name in start:
            for step in (STEPS[name], -STEPS[name]):
                while wer(*(moved := best | {name: round(best[name] + step, 2)}).values()) < wer(*best.values()):
                    best = moved
    return best


@contextmanager
def _started(system: str, inputs: Inputs, task: Task, python: str) -> Iterator[Decode]:
    if system == "kaldi":
        yield Kaldi(inputs, task, WEIGHTS[system][task.name]["word_cost"]).decode
        return
    models = [] if system == "hierdecode" else [inputs.arpa] + [inputs.lexicon] * (system == "flashlight")
    command = [python, Path(__file__).with_name("decoding_worker.py"), system, task.evidence, task.labels or ""]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (inputs.folder / f"{system}.log").open("w") as log,
        subprocess.Popen([*command, *models], stderr=log, env=os.environ | ONE_THREAD, **pipes) as worker,
    ):

        def decode(**settings: float) -> dict[str, Any]:
            print(json.dumps(settings), file=worker.stdin, flush=True)
            if not (answer := worker.stdout.readline()):
                raise RuntimeError(f"{system} stopped; see {log.name}")
            return json.loads(answer)

        yield decode
