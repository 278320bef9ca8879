import re
import subprocess
import sys
from pathlib import Path

import pytest

from hierdecode import Lattice


def output_of(example, folder):
    script = Path(__file__).parents[2] / "examples" / example
    return subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True, check=True).stdout


def test_the_continuation_overturns_james(tmp_path):
    small, default = output_of("james.py", tmp_path).split("The default model")
    assert re.findall("-> (.*)", small) == ["james's school", "james is cool because he plays the guitar"]
    assert re.findall(r"->.*\n.*%  (.*)", small) == ["James's school", "James is cool because he plays the guitar"]
    assert default.count("->") == 2


def test_tomato(tmp_path):
    output = output_of("tomato.py", tmp_path)
    assert output.count("-> i like tomato juice") == 3
    assert re.findall(r"JH UW S: I like (\w+)", output) == ["apple", "tomato"]


def test_wav2vec2(tmp_path):
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    try:
        transformers.AutoConfig.from_pretrained("facebook/wav2vec2-base-960h")
    except OSError:
        pytest.skip("needs facebook/wav2vec2-base-960h")
    text, *timed = output_of("wav2vec2.py", tmp_path).splitlines()
    assert text == "she bought three apples at the market and walked home along the river"
    assert [line.split()[2] for line in timed] == text.split()
    assert Lattice.read(tmp_path / "speech.slf").best().text == text


def test_communication_aid(tmp_path):
    lines = dict(line.split(": ") for line in output_of("communication_aid.py", tmp_path).splitlines())
    assert (lines["Alone"], lines["As an answer"]) == ("See?", "Sea.")
    assert (lines["Offered"], lines["Said"]) == ("baclofen", "I need my baclofen.")
    assert lines["First try"] != lines["Corrected"] == lines["Next time"]


def test_three_recognisers(tmp_path):
    output = output_of("three_recognisers.py", tmp_path)
    *single, combined, rescored = map(float, re.findall(r"([\d.]+)%", output))
    assert rescored < combined < 0.6 * min(single)
    assert output.endswith(", significant\n")
