import json
import subprocess
import sys
from pathlib import Path

import pytest

from hierdecode.lattice.lattice import Lattice

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLE, REFERENCE, SLF = (EXAMPLES / "data" / name for name in ("nbest.tsv", "nbest.ref.txt", "parking.slf"))
RESCORED = "a1\tPLEASE TURN OFF THE LIGHT\na2\tI MET OKONKWO YESTERDAY\na3\tWE NEED A PIECE OF PAPER\n"


def test_rescoring_a_table_mends_words_and_keeps_names(run):
    assert run("rescore", TABLE).stdout == RESCORED
    assert "TURN OF THE" in run("rescore", "-", "--lm-weight", 0, stdin=TABLE.read_text()).stdout


def test_json_nbest_and_kept_lattices(run, tmp_path):
    record = json.loads(run("rescore", SLF, "--format", "json", "--nbest", 2, "--lattices", "kept").stdout)
    assert (record["id"], record["text"], len(record["nbest"])) == ("parking", "they left their car outside", 2)
    car = record["words"][3]
    assert (car["start"], car["end"], car["alternatives"][0]["text"]) == (0.75, 1.1, "cart")
    assert car["confidence"] + car["alternatives"][0]["confidence"] == pytest.approx(1, abs=1e-3)
    assert Lattice.read(tmp_path / "kept/parking.slf") == Lattice.read(SLF).rescore("trigram")
    assert run("rescore", "kept", "--mbr").stdout == "parking\tthey left their car outside\n"


def test_good_inputs_are_delivered_and_an_old_output_survives_a_total_failure(run, tmp_path):
    done = run("rescore", "absent.slf", TABLE, "-o", "out.txt", ok=False)
    assert done.stderr == "Error: absent.slf: no such file; check the path\n"
    run("rescore", "absent.slf", "-o", "out.txt", ok=False)
    assert (tmp_path / "out.txt").read_text() == RESCORED


def test_tuned_weights_reach_rescore(run):
    done = run("tune", TABLE, "--reference", REFERENCE, "--lm-weight", 0.01, "-o", "weights.json")
    assert done.stderr == "WER 13.33% before, 0.00% after, on 15 words\n"
    assert run("rescore", TABLE, "--config", "weights.json").stdout == RESCORED


@pytest.mark.parametrize("second_pass", [(), ("--lm", "bigram", "--rescore", "trigram")])
def test_tuned_weights_reach_decode(run, tmp_path, second_pass):
    (tmp_path / "in.txt").write_text("AY W AA N T T UW G OW HH OW N\nQQ\nDH EH R K AA R IH Z B L UW\n")
    (tmp_path / "ref.txt").write_text("I want to go home.\nlost\nTheir car is blue.\n")
    options = ["--reference", "ref.txt", "--lm-weight", 0.1, "-o", "weights.json", *second_pass]
    done = run("tune", "in.txt", *options, ok=False)
    assert done.stderr.count("QQ") == 1
    before, after = (float(word.rstrip("%")) for word in done.stderr.split() if word.endswith("%"))
    assert after < before
    decoded = run("decode", "in.txt", "--config", "weights.json", *second_pass, ok=False).stdout
    (tmp_path / "ref.txt").write_text("I want to go home.\nTheir car is blue.\n")
    assert run("wer", "ref.txt", "-", stdin=decoded).stdout.startswith(f"WER {after:.2f}%")


def test_tune_needs_matching_references(run, tmp_path):
    (tmp_path / "ref.txt").write_text("b1\thello\n")
    assert "match none" in run("tune", TABLE, "--reference", "ref.txt", ok=False).stderr


def test_the_example(tmp_path):
    command = [sys.executable, EXAMPLES / "rescore_lattice.py"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line.split(":")[1].strip() for line in lines if ":" in line] == [
        "they left there car out side",
        "they left their car outside",
        "they left their cart outside",
    ]
    assert (tmp_path / "parking.dot").read_text().startswith("digraph")


def test_wer_compares_two_outputs(run, tmp_path):
    for name, text in {"ref": "go on", "one": "go in", "two": "go on"}.items():
        (tmp_path / name).write_text(f"{text}\n" * 20)
    last = run("wer", "ref", "one", "--compare", "two").stdout.splitlines()[-1]
    assert last.startswith("The second differs by -50.00 points") and last.endswith(": significant")
    record = json.loads(run("wer", "ref", "one", "--compare", "one", "--format", "json").stdout)
    assert (record["comparison"]["significant"], record["by_utterance"]["20"]["substitutions"]) == (False, 1)
