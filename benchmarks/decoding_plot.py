"""WER against CPU time, one panel an input."""

from pathlib import Path

from decoding_inputs import TITLES
from decoding_tables import Results, curves
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

STYLES = {
    "hierdecode": {"color": "#0072b2", "marker": "o"},
    "flashlight": {"color": "#d55e00", "marker": "s"},
    "Kaldi": {"color": "#009e73", "marker": "^"},
    "pyctcdecode": {"color": "#cc79a7", "marker": "D"},
}
WHOLE_PROCESS = "hierdecode's whole process, with default options"


def draw(results: Results, path: Path) -> None:
    figure = Figure(figsize=(11, 6.6), layout="constrained")
    panels = figure.subplots(2, 3, sharex=True).flat
    marks = {}
    for panel, (task, title) in zip(panels, TITLES.items(), strict=True):
        for name, points in curves(results, task):
            seconds, wers = ([point[field] for point in points] for field in ("seconds", "wer"))
            [marks[name]] = panel.plot(seconds, wers, markersize=4.5, **STYLES[name])
        if run := results.get("defaults", {}).get(task):
            [marks[WHOLE_PROCESS]] = panel.plot(run["seconds"], run["wer"], "k*", markersize=11)
        panel.set(title=title, xscale="log", xlabel="CPU seconds", ylabel="Word error rate (%)")
        panel.xaxis.set(major_formatter=FuncFormatter(lambda value, _: f"{value:g}"), minor_formatter=NullFormatter())
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelbottom=True)
        panel.grid(alpha=0.25)
    caption = "Lines: decoding alone, as the beam widens. Lower and further left is better."
    names = [name for name in (*STYLES, WHOLE_PROCESS) if name in marks]
    figure.legend(
        [marks[name] for name in names], names, loc="outside lower center", ncols=5, frameon=False, title=caption
    )
    figure.savefig(path, dpi=120)
