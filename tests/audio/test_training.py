import gc
import inspect
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hmmlearn.base import BaseHMM
from hmmlearn.hmm import GaussianHMM
from hypothesis import given
from hypothesis import strategies as st

from hierdecode import Decoder
from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.phone_reading import read_phones
from hierdecode.evidence.audio.sound import Audio
from hierdecode.evidence.audio.tying import Tying
from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.lexicon import Lexicon, Pronunciation
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.training.acoustic.aligning import even_spans, pause_chances
from hierdecode.training.acoustic.baum_welch import _PhoneModel, train_phone
from hierdecode.training.acoustic.corpus import Utterance, find_utterances
from hierdecode.training.acoustic.projection import mllt
from hierdecode.training.acoustic.recipe import Recipe
from hierdecode.training.acoustic.spans import SPAN, PhoneFrames, make_spans
from hierdecode.training.acoustic.trainer import train_acoustic

RATE = 16_000
# A toy language in which a phone is a tone. s is higher after i, as only a triphone can know.
HERTZ = {"s": 5000, "i": 2300, "a": 900, "S": 300, "s after i": 3600}
WORDS = {"си": "s i", "ша": "S a", "шас": "S a s", "ши": "S i", "ёж": "o Z"}
PHONES = PhoneSet(("S", "Z", "a", "i", "o", "s"))
LEXICON = Lexicon.from_entries(((word, [PHONES.ids[p] for p in WORDS[word].split()], 1.0) for word in WORDS), PHONES)


def spoken(words, random):
    phones = " ".join(WORDS[word] for word in words).split()
    sounds = [np.zeros(4000)]
    for before, phone in zip(["", *phones], phones, strict=False):
        hertz = HERTZ.get(f"{phone} after {before}", HERTZ[phone]) * random.uniform(0.97, 1.03)
        sounds.append(0.3 * np.sin(2 * np.pi * hertz * np.arange(random.integers(1600, 2800)) / RATE))
    samples = np.concatenate([*sounds, np.zeros(4000)])
    return samples + random.normal(0, 0.003, len(samples))


def sentence(random):
    while "шас си" in (text := " ".join(random.choice(list(WORDS)[:4], 6))):
        pass
    return text


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0)
    for number in range(40):
        text = sentence(random)
        soundfile.write(folder / f"{number}.wav", spoken(text.split(), random), RATE)
        (folder / f"{number}.{'txt' if number % 2 else 'lab'}").write_text(f"{text.capitalize()}. <NOISE>\n", "utf-8")
    (folder / "broken.wav").write_text("not audio")
    (folder / "broken.txt").write_text("ши", "utf-8")
    shutil.copy(folder / "0.wav", folder / "untranscribed.wav")
    shutil.copy(folder / "0.wav", folder / "wordy.wav")
    (folder / "wordy.txt").write_text("шас " * 200, "utf-8")
    return folder


def test_training_learns_a_toy_language_and_resumes(corpus, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Recipe, "adapted", stop)
        train_acoustic([corpus], tmp_path / "toy.hdm", LEXICON, print, 1)
    assert not (tmp_path / "toy.hdm").exists()

    for finished in ("monophones", "align", "triphones"):
        monkeypatch.setattr(Recipe, finished, stop)
    skipped = []
    training = train_acoustic([corpus], tmp_path / "toy.hdm", LEXICON, skipped.append, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["toy.hdm"]
    assert {str(error.source) for error in skipped} == {
        str(corpus / f"{name}.wav") for name in ("broken", "untranscribed", "wordy")
    }
    assert training.variant_counts.total() == 6 * training.utterances == 240
    assert training.unheard_phones == ("Z", "o")

    model, random = AcousticModel.load(tmp_path / "toy.hdm"), np.random.default_rng(1)
    words = sentence(random).split()
    assert read_phones(model, [Audio(spoken(words, random), RATE)]) == " ".join(WORDS[word] for word in words).split()
    aligned = Decoder(lexicon=LEXICON, acoustic=model).align(
        Audio(spoken(words, random), RATE), " ".join(words).title()
    )
    assert [" ".join(phone.text for phone in word.phones) for word in aligned.words] == [WORDS[word] for word in words]
    assert not aligned.doubts
    assert set(model.phone_columns("s", "i", "i", True)) != set(model.phone_columns("s", "a", "i", True))


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mapped files")
def test_no_file_is_still_mapped_when_it_is_deleted(examples, tmp_path, monkeypatch):
    for name in ("speech.wav", "speech.txt"):
        shutil.copy(examples / "data" / name, tmp_path)
    mapped, run = [], Recipe.run

    def note(*_):
        mapped.append(f"{tmp_path}/one.hdm.work" in Path("/proc/self/maps").read_text())

    monkeypatch.setattr(Recipe, "run", lambda recipe: note() or run(recipe))
    monkeypatch.setattr(shutil, "rmtree", note)
    gc.disable()  # the files must not wait for a collection
    try:
        train_acoustic(tmp_path, tmp_path / "one.hdm")
    finally:
        gc.enable()
    assert mapped == [True, False]


def test_hmmlearn_still_has_the_private_hooks_that_training_overrides():
    hooks = {
        "_init": ["X", "lengths"],
        "_compute_likelihood": ["X"],
        "_accumulate_sufficient_statistics": ["stats", "X", "lattice", "posteriors", "fwdlattice", "bwdlattice"],
        "_do_mstep": ["stats"],
    }
    assert {name for name in vars(_PhoneModel) if name[0] == "_" and name[1] != "_" and name in dir(BaseHMM)} >= set(
        hooks
    )
    assert {name: list(inspect.signature(getattr(BaseHMM, name)).parameters)[1:] for name in hooks} == hooks


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_the_spanish_example(examples, tmp_path):
    command = [sys.executable, "-X", "utf8", examples / "another_language.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True).stdout
    _, decoded, *aligned = printed.splitlines()
    assert decoded == "mañana la niña compra tres naranjas y jamón en la plaza"
    assert aligned[4].split()[2:] == ["3", "t", "ɾ", "e", "s"]
    times = [float(time) for line in aligned for time in line.split()[:2]]
    assert times == sorted(times)
    assert all(start < end for start, end in zip(times[::2], times[1::2], strict=True))


def test_the_command_trains_on_one_recording(run, examples, tmp_path):
    for name in ("speech.wav", "speech.txt"):
        shutil.copy(examples / "data" / name, tmp_path)
    shutil.copy(tmp_path / "speech.wav", tmp_path / "alone.wav")
    done = run("train", "acoustic", ".", "-o", "one.hdm", "--variant-counts", "counts.tsv")
    assert "Skipped alone.wav: has no transcript" in done.stderr
    assert "river\tR IH V ER\t1\n" in (tmp_path / "counts.tsv").read_text()
    assert run("phones", "speech.wav", "--acoustic", "one.hdm").stdout.strip()
    assert "ends in .hdm" in run("train", "acoustic", ".", "-o", "model.bin", ok=False).stderr


def test_an_empty_corpus_is_an_error(tmp_path):
    with pytest.raises(HierdecodeError, match="found no recording"):
        train_acoustic([tmp_path], tmp_path / "none.hdm", LEXICON, print, 1)


def test_baum_welch_recovers_the_model_that_made_the_data():
    source = GaussianHMM(4, init_params="", random_state=0)
    source.startprob_, source.means_, source.covars_ = np.eye(4)[0], np.array([[-3.0], [0], [3], [99]]), np.ones((4, 1))
    source.transmat_ = np.array([[0.6, 0.4, 0, 0], [0, 0.2, 0.8, 0], [0, 0, 0.5, 0.5], [1, 0, 0, 0]])
    values, states = source.sample(8000)
    exits = np.flatnonzero(states == 3)
    lengths = np.diff(exits, prepend=-1) - 1
    features = np.delete(values[: exits[-1] + 1], exits, axis=0).astype(np.float32)
    thirds = np.concatenate([np.arange(length) * 3 // length for length in lengths])
    frames = PhoneFrames(np.zeros(len(lengths), SPAN), lengths, features, thirds)
    mixtures, stays = train_phone(0, frames, Tying.monophones(39), np.ones(120, int), 15)
    assert stays == pytest.approx([0.6, 0.2, 0.5], abs=0.03)
    assert mixtures.means.ravel() == pytest.approx([-3, 0, 3], abs=0.1)
    assert mixtures.variances.ravel() == pytest.approx([1, 1, 1], abs=0.15)


def test_mllt_finds_the_axes_that_all_classes_share():
    random = np.random.default_rng(0)
    mixing = random.normal(size=(4, 4))
    covariances = np.array([mixing @ np.diag(random.uniform(0.2, 5, 4)) @ mixing.T for _ in range(10)])
    rotation = mllt(np.ones(10), covariances)
    turned = rotation @ covariances @ rotation.T
    assert np.abs(turned * (1 - np.eye(4))).max() < 0.01


@pytest.mark.parametrize(("before", "after", "phones"), [(20, 0, [5, 1, 2]), (0, 9, [1, 2, 5]), (1, 2, [1, 2])])
def test_the_flat_start_has_pauses_only_where_the_recording_has_them(before, after, phones):
    spans = even_spans(0, [[Pronunciation((1, 2), 0.0)]], np.pad(np.full(30, 10.0), (before, after)), silence=5)
    assert spans["phone"].tolist() == phones
    assert spans["durations"].sum() == before + 30 + after
    assert spans["start"][phones.index(1)] == (before if before > 2 else 0)


def test_pauses_are_counted_by_the_phone_before_them():
    spans = make_spans(0, np.array([1, 4, 2, 3]), np.ones((4, 3), int), ([0, 6, 9], [3, 9, 12]), silence=4)
    many = np.tile(spans, 1000)
    many["utterance"] = np.repeat(np.arange(1000), 4)
    assert pause_chances(many, 4)[1:4] == pytest.approx([1, 0, 0.15], abs=0.02)


def test_a_librispeech_folder_is_read_once(tmp_path):
    chapter = tmp_path / "19" / "198"
    chapter.mkdir(parents=True)
    (chapter / "19-198-0000.flac").touch()
    (chapter / "19-198.trans.txt").write_bytes(b"\xef\xbb\xbf19-198-0000 HELLO THERE\r\n\r\n19-198-0001\tGONE\r\n")
    found, missing = find_utterances([tmp_path, chapter])
    assert (found.audio, found.text) == (chapter / "19-198-0000.flac", "HELLO THERE")
    assert "19-198-0001: has a transcript but no recording" in str(missing)


def test_a_kaldi_folder_is_read_and_its_commands_are_not_run(tmp_path):
    (tmp_path / "a b.wav").touch()
    (tmp_path / "wav.scp").write_text(f"a a b.wav\nb flac -c -d -s /data/b.flac |\nc touch {tmp_path}/ran |\n")
    (tmp_path / "segments").write_text("a1 a 0.5 2\nb1 b 1 -1\nc1 c 0 1\nd1 d 2 1\n")
    (tmp_path / "text").write_text("a1 one\nb1 two\nc1 three\nd1 four\n")
    first, second, command, backwards = find_utterances([tmp_path])
    assert (first.audio, first.text, first.start, first.end) == (tmp_path / "a b.wav", "one", 0.5, 2)
    assert (str(second.audio), second.end) == ("/data/b.flac", np.inf)
    assert "utterance c1: wav.scp gives a command" in str(command)
    assert "utterance d1: has no usable line in segments" in str(backwards)
    assert not (tmp_path / "ran").exists()


LINES = st.lists(st.lists(st.sampled_from(["a", "b", "1", "-1", "nan", "|", "flac", "é", "x" * 300]), max_size=4))


@given(st.fixed_dictionaries({"wav.scp": LINES, "text": LINES, "segments": LINES}))
def test_any_kaldi_folder_is_read_or_refused(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("kaldi")
    for name, lines in files.items():
        (folder / name).write_text("\n".join(map(" ".join, lines)), encoding="utf-8")
    try:
        found = list(find_utterances([folder]))
    except HierdecodeError as error:
        assert "two different lines" in error.problem
    else:
        assert all(0 <= each.start < each.end for each in found if isinstance(each, Utterance))
