"""Lattices that other programs wrote."""

import re

import pytest

from hierdecode.io.transcripts import read_transcripts
from hierdecode.lattice.formats.reading import is_lattice_file
from hierdecode.lattice.lattice import Lattice
from hierdecode.lattice.weights import Weights
from hierdecode.text.word_errors import wer


def test_best_paths_and_costs_equal_kaldis(shared):
    folder = shared / "formats/kaldi-lattice/ami"
    expected = read_transcripts(folder / "bestpath-acwt1.txt")
    costs = re.findall(r"best cost (\S+) \+ (\S+) = \S+ over (\d+)", (folder / "bestpath-acwt1.log").read_text())
    lattices = list(Lattice.read_all(folder / "1.lat.sym"))
    assert {lattice.id: lattice.best().text for lattice in lattices} == expected
    for lattice, logged in zip(lattices, costs, strict=True):
        found = -lattice.best().language, -lattice.best().acoustic, lattice.times[-1]
        assert found == pytest.approx(tuple(map(float, logged)), rel=1e-5)


def test_kaldis_lattices_equal_their_conversions_to_slf(shared):
    originals = Lattice.read_all(shared / "formats/kaldi-lattice/ami/1.lat")
    for kaldi, slf in zip(originals, Lattice.read_all(shared / "formats/slf/kaldi-converted-ami"), strict=True):
        assert (kaldi.id, kaldi.best().text) == (slf.id, slf.best().text)
        assert [each.total for each in kaldi.nbest(5)] == pytest.approx([each.total for each in slf.nbest(5)], abs=1e-3)


def test_theanolms_lattice_in_both_formats(shared):
    slf = Lattice.read(shared / "formats/slf/theanolm/lattice.slf")
    folder = shared / "formats/kaldi-lattice/theanolm"
    kaldi = Lattice.read(folder / "lattice.lat", folder / "words.txt")
    assert (slf.id, kaldi.id, slf.weights) == ("utterance 123", "utterance 123", Weights(12.3, -0.7))
    assert slf.best().text == kaldi.best().text == "it didn't elaborate"
    assert {each.text for each in slf.hypotheses()} == {each.text for each in kaldi.hypotheses()}


def test_htks_lattice(shared):
    (lattice,) = Lattice.read_all(shared / "formats/slf/htk-ami")
    assert lattice.best().text == "HERE WE GO"
    assert (lattice.best().words[0].start, lattice.best().words[0].end) == (0, 0.21)


def test_pocketsphinxs_lattices_hold_its_answers_and_rescore_as_well(shared):
    folder = shared / "formats/slf/pocketsphinx"
    rows = [line.split("\t") for line in (folder / "transcripts.tsv").read_text().splitlines()[1:]]
    _, references, answers = zip(*rows, strict=True)
    lattices = list(Lattice.read_all(folder))
    assert [lattice.oracle(answer).errors for lattice, answer in zip(lattices, answers, strict=True)] == [0] * 5
    rescored = [lattice.rescore("trigram").best() for lattice in lattices]
    assert wer(references, [best.text for best in rescored]).rate <= wer(references, answers).rate
    first = rescored[1].words[0]  # it follows a pause, at whose end the file puts the node "he"
    assert (first.text, first.start, first.end) == ("he", 0.2, 0.34)


def test_espnets_lists(shared):
    lattices = list(Lattice.read_all(shared / "formats/nbest/dev-clean.nbest.tsv.bz2"))
    references = read_transcripts(shared / "speech/dev-clean-all.ref.txt")
    assert len(lattices) == 2703
    rate = wer(references, {lattice.id: lattice.best().text for lattice in lattices}).rate
    assert rate == pytest.approx(0.0612, abs=5e-5)


def test_other_files_are_not_taken_for_lattices(shared):
    taken = [path for path in shared.glob("[frs][oep]*/**/*") if path.is_file() and is_lattice_file(path)]
    assert len(taken) == 21
    assert all({"slf", "kaldi-lattice", "nbest"} & set(path.parts) for path in taken)
