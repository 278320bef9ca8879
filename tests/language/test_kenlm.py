import pickle
import shutil
import sys
from pathlib import Path

import pytest

from hierdecode import Decoder, HierdecodeError, LanguageModel

# Both made by KenLM's `build_binary trie` from the ARPA file of `same_as_binary`; the second in capitals, with -v.
BINARY, WITHOUT_WORDS = (Path(__file__).with_name(name) for name in ("kenlm.binary", "kenlm-without-words.binary"))
TEXT = "I ate a pear. I ate a pear. We need a pair. We need a pair. Grüße. A pair of socks. We ate."
PEAR, PAIR = "AY EY T AH P EH R", "W IY N IY D AH P EH R"


@pytest.fixture(scope="module")
def same_as_binary():
    return LanguageModel.train(TEXT, order=3)


@pytest.fixture(scope="module")
def binary():
    pytest.importorskip("kenlm")
    return LanguageModel.load(BINARY)


def test_a_binary_scores_as_its_arpa_file(binary, same_as_binary):
    assert (binary.vocabulary, binary.order) == (same_as_binary.vocabulary, 3)
    for sentence in ("I ate a pear", "we need a pear of socks", "Grüße unheard of", ""):
        assert binary.score(sentence) == pytest.approx(same_as_binary.score(sentence), abs=1e-4)
    assert binary.perplexity(TEXT + " We swam.") == pytest.approx(same_as_binary.perplexity(TEXT + " We swam."))
    assert pickle.loads(pickle.dumps(binary)).score("we ate") == binary.score("we ate")


def test_decoding_uses_the_trigrams_that_the_first_pass_lacks(binary, same_as_binary):
    ours, theirs = Decoder(same_as_binary), Decoder(binary)
    assert [theirs.decode(phonemes).text for phonemes in (PEAR, PAIR)] == ["i ate a pear", "we need a pair"]
    for phonemes in (PEAR, PAIR, "AY EY T AH S AE N D W IH CH"):
        expected, stream = ours.decode(phonemes), theirs.stream()
        stream.feed(phonemes)
        for found in (theirs.decode(phonemes), stream.finish()):
            assert (found.text, found.total) == (expected.text, pytest.approx(expected.total, abs=1e-3))
    rivals = ["i ate a pair", "i ate a pear"]
    expected = [rival.language for rival in ours.score(rivals)]
    assert [rival.language for rival in theirs.score(rivals)] == pytest.approx(expected, abs=1e-4)


def test_a_binary_rescores(binary, same_as_binary):
    result = Decoder(LanguageModel.train(TEXT, order=1)).decode(PEAR, lattice=True)
    assert result.rescore(binary).total == pytest.approx(result.rescore(same_as_binary).total, abs=1e-3)


def test_a_binary_without_words_needs_a_list(binary, tmp_path):
    path = Path(shutil.copy(WITHOUT_WORDS, tmp_path))
    with pytest.raises(HierdecodeError, match=r"unigrams\.txt"):
        LanguageModel.load(path)
    (tmp_path / "unigrams.txt").write_text("I\r\nATE\r\nA\r\nPEAR\r\nABSENT\r\n")
    model = LanguageModel.load(path)
    assert "absent" not in model.vocabulary
    assert model.score("I ate a pear") == pytest.approx(binary.score("I ate a pear"))


def test_what_needs_the_ngrams_is_refused(binary, same_as_binary, tmp_path):
    for job in (
        lambda: binary.save(tmp_path / "copy.hdm"),
        lambda: binary.pruned(10**6),
        lambda: LanguageModel.mix([(binary, 1), (same_as_binary, 1)]),
    ):
        with pytest.raises(HierdecodeError, match="cannot list its n-grams"):
            job()


@pytest.mark.parametrize("size", [40, 200, -2])
def test_a_cut_binary_is_refused(binary, tmp_path, size):
    (tmp_path / "cut.bin").write_bytes(BINARY.read_bytes()[:size])
    with pytest.raises(HierdecodeError, match="copy it again"):
        LanguageModel.load(tmp_path / "cut.bin")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    with pytest.raises(HierdecodeError, match=r"\[kenlm\]"):
        LanguageModel.load(BINARY)
