"""What all benchmarks share: where the data is, and how a process is timed."""

import os
import subprocess
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
SHARED = REPOSITORY.parent / "shared"
HIERDECODE = str(Path(sysconfig.get_path("scripts")) / "hierdecode")
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Timed:
    stdout: str
    stderr: str
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def run_timed(*command: object, stdin: str = "") -> Timed:
    """Run a whole process under GNU time, whose small size keeps this process out of the child's peak memory."""
    with tempfile.NamedTemporaryFile("r") as peak:
        arguments = ["time", "--format=%M", f"--output={peak.name}", *map(str, command)]
        before, started = os.times(), time.perf_counter()
        done = subprocess.run(arguments, input=stdin, capture_output=True, text=True, env=os.environ | ONE_THREAD)
        wall, after = time.perf_counter() - started, os.times()
        if done.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Timed(done.stdout, done.stderr, cpu, wall, int(peak.read()) * 1024 / 1e6)


def by_id(text: str) -> dict[str, str]:
    return dict(line.partition("\t")[::2] for line in text.splitlines())
