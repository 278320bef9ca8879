import compileall
import os
import subprocess
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run on every core already
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_sessionstart():
    """Hundreds of tests start the command. Where Python writes no bytecode, each would compile the package again."""
    compileall.compile_dir(Path(find_spec("hierdecode").origin).parent, quiet=2)


@pytest.fixture(scope="session")
def shared():
    """The folder of evaluation data and other tools' files, which lies beside the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the evaluation data in ../shared")
    return folder


@pytest.fixture(scope="session")
def program():
    return str(Path(sysconfig.get_path("scripts")) / "hierdecode")


@pytest.fixture
def run(program, tmp_path):
    """Runs the installed command in an empty folder; `ok` says whether it must succeed or fail."""

    def run(*arguments, stdin="", ok=True, **options):
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        assert done.returncode >= 0, "killed by a signal"
        return done

    return run
