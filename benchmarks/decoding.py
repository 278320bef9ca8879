"""hierdecode beside flashlight, pyctcdecode and Kaldi, on phoneme strings and CTC posteriors.

Each part keeps its results in the work folder. The tables and the plot are made from all that are there.
"""

import argparse
import json
import sys
from pathlib import Path

import decoding_checks
import decoding_sweeps
from decoding_inputs import Inputs
from decoding_plot import draw
from decoding_tables import tables
from measuring import REPOSITORY

PEERS = ("flashlight", "pyctcdecode", "kaldi")
SYSTEMS = ("hierdecode", *PEERS)
CHECKS = {
    "defaults": decoding_checks.defaults,
    "other-input": decoding_checks.other_input,
    "scaling": decoding_checks.scaling,
    "wall-clock": decoding_checks.wall_clock,
}
PARTS = (*SYSTEMS, *CHECKS)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS, help="default: all; none only reports")
    parser.add_argument("--work", type=Path, default=REPOSITORY / "build/decoding", help="default: build/decoding")
    parser.add_argument("--plot", type=Path, help="default: decoding.png in the work folder")
    parser.add_argument("--pyctcdecode-python", default=REPOSITORY / "build/pyctcdecode/bin/python", metavar="PATH")
    parser.add_argument("--sample", type=int, metavar="N", help="use only N utterances of each input")
    parser.add_argument("--tune", action="store_true", help="only find and print the peers' best weights")
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    inputs = Inputs(given.work.resolve() / (f"sample-{given.sample}" if given.sample else ""), given.sample)
    inputs.folder.mkdir(parents=True, exist_ok=True)
    for part in given.parts:
        python = given.pyctcdecode_python if part == "pyctcdecode" else sys.executable
        if not given.tune:
            result = CHECKS[part](inputs) if part in CHECKS else decoding_sweeps.sweep(part, inputs, python)
            (inputs.folder / f"{part}.json").write_text(json.dumps(result, indent=1))
        elif part in PEERS:
            print(part, decoding_sweeps.tune(part, inputs, python), flush=True)
    if not given.tune:
        results = {path.stem: json.loads(path.read_text()) for path in inputs.folder.glob("*.json")}
        print(*tables(results), sep="\n\n")
        draw(results, given.plot or inputs.folder / "decoding.png")


if __name__ == "__main__":
    main()
