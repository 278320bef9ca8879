"""A real cluster of worker processes, on this machine's loopback address."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hierdecode import Decoder
from hierdecode.batch.mapping import map_in_order

distributed = pytest.importorskip("distributed", reason="needs the dask extra")
SENTENCES = ["HH AH L OW W ER L D", "TH AE NG K Y UW", "G UH D M AO R N IH NG"]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


def test_the_cluster_gives_what_one_thread_gives(client, decoder):
    results = decoder.decode_many(SENTENCES * 9, scheduler=client.scheduler.address, boost=["mourning"])
    assert results == decoder.decode_many(SENTENCES * 9, boost=["mourning"])
    assert results[0].lattice.best().text == "hello world"


def test_a_killed_worker_loses_and_doubles_nothing(client, decoder):
    def task(number):
        time.sleep(0.005)
        return number, decoder.decode(SENTENCES[number % 3]).text, os.getpid()

    done = []
    for outcome in map_in_order(task, range(300), scheduler=client):
        done.append(outcome)
        if len(done) == 20:
            os.kill(outcome[2], 9)
    texts = [decoder.decode(phonemes).text for phonemes in SENTENCES]
    assert [outcome[:2] for outcome in done] == [(number, texts[number % 3]) for number in range(300)]
    assert done[19][2] not in {pid for _, _, pid in done[-100:]}


def test_the_command_on_a_cluster(client, run):
    lines = "".join(f"u{number}\t{phonemes}\n" for number, phonemes in enumerate(SENTENCES * 5)) + "bad\tK QQ\n"
    remote = run("decode", "-", "--scheduler", client.scheduler.address, stdin=lines, ok=False)
    assert remote.stdout == run("decode", "-", stdin=lines, ok=False).stdout
    assert "line 16" in remote.stderr


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.fixture
def manuals_cluster(tmp_path):
    """Started by the manual's commands, on free ports. Gives its address and its processes."""
    import psutil

    manual = (Path(__file__).parents[2] / "docs/guides/batches.md").read_text()
    scheduler, worker = re.findall(r"^dask (.*) &$", manual, re.MULTILINE)
    assert all("--host 127.0.0.1 --dashboard-address 127.0.0.1:" in line for line in (scheduler, worker))
    started, file = [], tmp_path / "scheduler.json"

    def start(line):
        started.append(psutil.Popen([sys.executable, "-m", "dask", *line.split()], stderr=subprocess.DEVNULL))

    try:
        start(f"{scheduler.replace('8787', '0')} --port 0 --scheduler-file {file}")
        address = wait_until(lambda: file.exists() and re.search(r"tcp://[\d.:]+", file.read_text()))[0]
        start(worker.replace("tcp://127.0.0.1:8786", address).replace("--nworkers 4", "--nworkers 1"))
        with distributed.Client(address) as client:
            client.wait_for_workers(1, 120)
        started += started[1].children()
        yield address, started
    finally:
        for process in filter(psutil.Process.is_running, started):
            process.kill()


@pytest.mark.parametrize(("lost", "message"), [(slice(0, 1), "scheduler is lost"), (slice(1, None), "no workers")])
def test_a_lost_cluster_gives_one_line_and_a_batch_to_resume(manuals_cluster, program, run, tmp_path, lost, message):
    address, processes = manuals_cluster
    sockets = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    (tmp_path / "in.txt").write_text(f"{SENTENCES[1]}\n" * 1500)
    arguments, partial = ["decode", "in.txt", "-o", "out.txt"], tmp_path / "out.txt.partial"
    with subprocess.Popen([program, *arguments, "--scheduler", address], cwd=tmp_path, stderr=subprocess.PIPE) as batch:
        try:
            wait_until(lambda: partial.exists() and partial.stat().st_size)
            for process in processes[lost]:
                process.kill()
            (line,) = batch.communicate(timeout=90)[1].decode().splitlines()
        finally:
            batch.kill()
    assert (message in line, batch.returncode, partial.exists()) == (True, 1, True)
    run(*arguments, "--resume")
    assert (tmp_path / "out.txt").read_text() == "thank you\n" * 1500
