"""An option that does nothing is an error."""

from pathlib import Path

import numpy as np
import pytest

from hierdecode import Audio, Confusions, Decoder, HierdecodeError, Lattice, SecondPass

LABELS, SLF = ["_", "N", "OW"], Path(__file__).parents[2] / "examples/data/parking.slf"
EVIDENCE = {"phonemes": "N OW", "posteriors": np.eye(3)[[0, 1, 2, 0]], "audio": Audio(np.zeros(8000), 16000)}
OPTIONS = {
    "confusions": (Confusions.typical(0.1), {"phonemes"}),
    "exact": (True, {"phonemes"}),
    "notation": ("arpabet", {"phonemes", "posteriors"}),
    "labels": (LABELS, {"posteriors"}),
    "frame_seconds": (0.04, {"posteriors"}),
    "acoustic": ("neural", {"audio"}),
    "guess": (True, {"phonemes", "posteriors"}),
}


@pytest.mark.parametrize("kind", EVIDENCE)
@pytest.mark.parametrize("option", OPTIONS)
def test_each_option_with_each_kind_of_evidence(option, kind):
    (value, kinds), evidence = OPTIONS[option], EVIDENCE[kind]
    decoder = Decoder("bigram", **({"labels": LABELS} if kind == "posteriors" else {}) | {option: value})
    if kind in kinds:
        assert decoder.decode(evidence).text == ("" if kind == "audio" else "no")
        return
    calls = [lambda: decoder.decode(evidence), lambda: decoder.decode_many([evidence], errors="return")]
    calls += [lambda: decoder.score(["no"], evidence), lambda: decoder.stream().feed(evidence)]
    for call in calls + [lambda: decoder.align(evidence, "no")] * (option != "guess"):
        with pytest.raises(HierdecodeError, match=f"--{option.replace('_', '-')}"):
            call()


def test_in_a_batch_one_utterance_is_enough():
    results = Decoder("bigram", labels=LABELS, exact=True).decode_many(["N OW"] * 1200 + [EVIDENCE["posteriors"]])
    assert {result.text for result in results} == {"no"}
    assert len(results) == 1201


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Decoder(blank=0), "--blank"),
        (lambda: Decoder(exact=True, confusions=Confusions.typical(0.1)), "no confusions"),
        (lambda: Decoder(grammar=["no"], guess=True), "--guess"),
        (lambda: Decoder(keywords=["no"], written=True), "--written"),
        (lambda: SecondPass("bigram", sentences=5), "--sentences"),
        (lambda: SecondPass(len, beam=5), "beam does nothing"),
        (lambda: Lattice.read(SLF, frame_seconds=0.01), "Kaldi's"),
        (lambda: Lattice.read(SLF).write("a.json", words="words.txt"), "Kaldi's"),
    ],
)
def test_options_that_exclude_each_other(make, message):
    with pytest.raises(HierdecodeError, match=message):
        make()


def test_the_commands_refuse_before_they_write(run, tmp_path):
    (tmp_path / "p.txt").write_text("N OW\n")
    np.save(tmp_path / "m.npy", EVIDENCE["posteriors"])
    (tmp_path / "labels.txt").write_text("\n".join(LABELS))
    for line in (
        "decode p.txt --acoustic gaussian",
        "decode m.npy --labels labels.txt --noisy",
        "decode m.npy --labels labels.txt --column phones",
        "score no --exact",
        f"tune {SLF} --reference p.txt --exact",
    ):
        option = [word for word in line.split() if word.startswith("--")][-1]
        assert option in run(*line.split(), "-o", "out.txt", ok=False).stderr
    assert not list(tmp_path.glob("out*"))
