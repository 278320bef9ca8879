"""A real cluster of worker processes, on this machine's loopback address."""

import os
import time

import pytest

from hierdecode.batch.mapping import map_in_order

distributed = pytest.importorskip("distributed", reason="needs the dask extra")
SENTENCES = ["HH AH L OW W ER L D", "TH AE NG K Y UW", "G UH D M AO R N IH NG"]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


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
