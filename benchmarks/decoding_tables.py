"""The results of decoding.py as Markdown tables. A table whose parts have not been run is left out."""

from collections.abc import Iterable, Iterator
from typing import Any

from decoding_checks import TIMES_LONGER
from decoding_inputs import TITLES
from decoding_sweeps import Point

Results = dict[str, Any]
Rows = Iterator[tuple[str, ...]]

NAMES = {"hierdecode": "hierdecode", "flashlight": "flashlight", "pyctcdecode": "pyctcdecode", "kaldi": "Kaldi"}


def tables(results: Results) -> Iterator[str]:
    for part, rows_of in (
        ("defaults", _whole_process),
        ("hierdecode", _equal_wer),
        ("hierdecode", _loading),
        ("kaldi", _kaldi_graph),
        ("other-input", _other_input),
        ("scaling", _scaling),
        ("wall-clock", _wall_clock),
    ):
        if part in results:
            header, *rows = rows_of(results)
            yield "\n".join([_line(header), "|---" * len(header) + "|", *map(_line, rows)])


def curves(results: Results, task: str) -> Iterator[tuple[str, list[Point]]]:
    """Each decoder that was run on the task, with its points from the narrowest beam to the widest."""
    return ((name, results[system][task]) for system, name in NAMES.items() if task in results.get(system, {}))


def _peer_curves(results: Results) -> Iterator[tuple[str, str, list[Point]]]:
    return ((task, name, points) for task in TITLES for name, points in curves(results, task) if name != "hierdecode")


def _whole_process(results: Results) -> Rows:
    yield "Input", "Peer, beam", "Its WER", "Our WER", "Errors", "Its seconds", "Our seconds", "Speed"
    for task, name, points in _peer_curves(results):
        peer, ours = points[-1], results["defaults"][task]
        errors = f"{peer['wer']:.2f}", f"{ours['wer']:.2f}", f"{ours['wer'] / peer['wer'] - 1:+.0%}"
        times = f"{peer['seconds']:.2f}", f"{ours['seconds']:.2f}", f"{peer['seconds'] / ours['seconds']:.1f}×"
        yield TITLES[task], f"{name}, {peer['settings']['beam']}", *errors, *times


def _equal_wer(results: Results) -> Rows:
    yield "Input", "Peer, beam", "Its WER", "Its seconds", "Our `--beam`", "Our WER", "Our seconds", "Speed"
    for task, name, points in _peer_curves(results):
        for peer in points:
            as_good = [point for point in results["hierdecode"][task] if point["wer"] <= peer["wer"]]
            ours = ("not reached", "", "", "")
            if as_good:
                speed = f"{peer['seconds'] / as_good[0]['seconds']:.1f}×"
                ours = str(as_good[0]["settings"]["beam"]), *_wer_and_seconds(as_good[0]), speed
            yield TITLES[task], f"{name}, {peer['settings']['beam']}", *_wer_and_seconds(peer), *ours


def _loading(results: Results) -> Rows:
    yield "Input", "Decoder", "Loading, seconds", "Peak MB, narrowest beam", "Peak MB, widest beam"
    for task, title in TITLES.items():
        for name, points in curves(results, task):
            sizes = (f"{point['megabytes']:,.0f}" for point in (points[0], points[-1]))
            yield title, name, f"{min(point['loading_seconds'] for point in points):.2f}", *sizes


def _kaldi_graph(results: Results) -> Rows:
    graph = results["kaldi"]["phones"][0]["graph"]
    yield "Seconds to build Kaldi's graph", "Peak MB of the largest step", "File MB"
    yield tuple(f"{graph[key]:,.0f}" for key in ("seconds", "megabytes", "file_megabytes"))


def _other_input(results: Results) -> Rows:
    yield "Input", "Utterances", "WER", "Seconds"
    for title, run in results["other-input"].items():
        yield title, str(run["utterances"]), *_wer_and_seconds(run)


def _scaling(results: Results) -> Rows:
    yield "Input", "Seconds, once", f"Seconds, {TIMES_LONGER} times", "Ratio", "MB, once", f"MB, {TIMES_LONGER} times"
    for title, (short, long) in results["scaling"].items():
        times = f"{short['seconds']:.2f}", f"{long['seconds']:.2f}", f"{long['seconds'] / short['seconds']:.1f}"
        yield title, *times, f"{short['megabytes']:.0f}", f"{long['megabytes']:.0f}"


def _wall_clock(results: Results) -> Rows:
    run = results["wall-clock"]
    one, two = run["thread_seconds"]
    yield "Measure", "Result"
    yield "Cold start to one sentence", f"{run['cold_seconds']:.2f} s, {run['cold_megabytes']:.0f} MB"
    yield "`--jobs 1`, then `--jobs 2`", f"{one:.2f} s, {two:.2f} s: {one / two:.2f}×"


def _wer_and_seconds(point: Point) -> tuple[str, str]:
    return f"{point['wer']:.2f}", f"{point['seconds']:.2f}"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
