"""The whole `hierdecode decode` process, with default options unless a check is about one."""

import statistics
from typing import Any

import numpy as np
from corruption import ERROR_RATES, everyday_utterances
from decoding_inputs import RECOGNISERS, TITLES, Inputs, Task
from measuring import HIERDECODE, Timed, by_id, run_timed

from hierdecode.lexicon.lexicon import Lexicon

TIMES_LONGER = 10
THREADED_COPIES = 4  # enough that start-up, which is not threaded, counts for little
REPEATS = 3  # of each timing, whose median is kept


def defaults(inputs: Inputs) -> dict[str, Any]:
    tasks = [inputs.task(name) for name in TITLES]
    return {task.name: _measured(task, [_decode(task) for _ in range(REPEATS)]) for task in tasks}


def other_input(inputs: Inputs) -> dict[str, Any]:
    tasks = {
        "Dev references in the lexicon, error-free, no breaks": inputs.strings("clean", _pronounced(inputs)),
        "Dev references as espeak-ng pronounces them": inputs.dev_strings("espeak", "espeak-ipa.txt"),
    }
    for breaks in (False, True):
        for rate in ERROR_RATES:
            title = f"Everyday sentences, {rate:.0%} phone error, {'with' if breaks else 'no'} breaks"
            tasks[title] = inputs.strings(f"everyday-{rate}-{breaks}", everyday_utterances(rate, breaks=breaks))
    rows = (RECOGNISERS / "pocketsphinx-allphone.tsv").read_text().splitlines()[1:]
    tasks["PocketSphinx's phone recogniser"] = inputs.strings("pocketsphinx", (row.split("\t") for row in rows))
    return {title: _measured(task, [_decode(task)]) for title, task in tasks.items()}


def scaling(inputs: Inputs) -> dict[str, Any]:
    strings, posteriors = inputs.task("phonemes"), inputs.task("phones")
    pairs = {
        "Phoneme strings": (strings, _repeated(inputs, strings)),
        "Phoneme strings joined into one utterance": [_joined(inputs, strings, times) for times in (1, TIMES_LONGER)],
        "Phone posteriors": (_repeated(inputs, posteriors, 1), _repeated(inputs, posteriors)),
    }
    return {title: [_measured(task, [_decode(task)]) for task in pair] for title, pair in pairs.items()}


def wall_clock(inputs: Inputs) -> dict[str, Any]:
    """Needs two idle cores."""
    _, _, symbols = _pronounced(inputs)[0]
    starts = [run_timed(HIERDECODE, "decode", "-", stdin=symbols) for _ in range(3 * REPEATS)]
    batch = _repeated(inputs, inputs.task("phonemes"), THREADED_COPIES)
    rounds = [[_decode(batch, "--jobs", jobs).wall_seconds for jobs in (1, 2)] for _ in range(REPEATS)]
    return {
        "cold_seconds": statistics.median(run.wall_seconds for run in starts),
        "cold_megabytes": max(run.peak_megabytes for run in starts),
        "thread_seconds": np.median(rounds, axis=0).tolist(),
    }


def _decode(task: Task, *options: object) -> Timed:
    return run_timed(HIERDECODE, "decode", *task.arguments, *options)


def _measured(task: Task, runs: list[Timed]) -> dict[str, float]:
    return {
        "utterances": len(task.references),
        "wer": task.wer(by_id(runs[0].stdout)),
        "seconds": statistics.median(run.cpu_seconds for run in runs),
        "megabytes": max(run.peak_megabytes for run in runs),
    }


def _pronounced(inputs: Inputs) -> list[tuple[str, str, str]]:
    """The dev references that the lexicon covers, each word in its likeliest pronunciation."""
    lexicon = Lexicon.load()
    return [
        (key, text, " ".join(str(min(ways, key=lambda way: way.cost)) for ways in words))
        for key, text in inputs.dev_references.items()
        if all(words := [lexicon.pronunciations(word) for word in text.split()])
    ]


def _repeated(inputs: Inputs, task: Task, times: int = TIMES_LONGER) -> Task:
    originals = {f"{key}-{copy}": key for copy in range(times) for key in task.references}
    path = inputs.folder / f"{task.name}-{times}-times{task.evidence.suffix}"
    if task.labels:
        with np.load(task.evidence) as stored:
            matrices = dict(stored)
        np.savez(path, **{key: matrices[original] for key, original in originals.items()})
    else:
        heard = by_id(task.evidence.read_text())
        path.write_text("".join(f"{key}\t{heard[original]}\n" for key, original in originals.items()))
    return Task(task.name, path, {key: task.references[original] for key, original in originals.items()}, task.labels)


def _joined(inputs: Inputs, task: Task, times: int) -> Task:
    sides = (task.references, by_id(task.evidence.read_text()))
    reference, symbols = (" ".join([*side.values()] * times) for side in sides)
    return inputs.strings(f"joined-{times}-times", [("all", reference, symbols)])
