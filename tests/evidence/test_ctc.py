import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from posteriors import LETTER_LABELS, PHONE_LABELS, frames, said, spelt

from hierdecode import Decoder, HierdecodeError
from hierdecode.evidence.ctc.label_files import read_labels
from hierdecode.evidence.ctc.labels import Labels
from hierdecode.evidence.ctc.matrices import read_matrices

HELLO = "HH AH L OW | W ER L D"


@pytest.fixture(scope="module")
def phones():
    return Decoder(labels=PHONE_LABELS)


@pytest.fixture(scope="module")
def letters():
    return Decoder(labels=LETTER_LABELS)


@pytest.mark.parametrize(
    ("symbols", "words"),
    [
        ("B UH K _ K IY P ER", "bookkeeper"),
        ("B UH K K IY P ER", "bookeeper"),
        ("B L AE K _ K AE T", "black cat"),
        ("B L AE K K AE T", "black at"),
    ],
)
def test_a_repeat_needs_a_blank(tmp_path, symbols, words):
    entries = ["bookkeeper B UH K K IY P ER", "bookeeper B UH K IY P ER", "black B L AE K", "cat K AE T", "at AE T"]
    (tmp_path / "words.dict").write_text("\n".join(entries))
    labels = PHONE_LABELS[:-1]
    decoder = Decoder(lexicon=tmp_path / "words.dict", labels=labels, lm_weight=0.01)
    assert decoder.decode(frames(symbols.split(), labels)).text == words


def test_logits_logs_and_probabilities_give_the_same(phones):
    logits = said(HELLO, sureness=7) + 3
    logs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    padded = np.pad(np.exp(logs), ((0, 9), (0, 0)))
    expected = phones.decode(logits)
    assert expected.text == "hello world"
    for form in (logs, np.exp(logs), padded, logs.astype(np.float16), logs[None], logs[:, None], logs.tolist()):
        result = phones.decode(form)
        assert (result.words, result.total) == (expected.words, pytest.approx(expected.total, abs=0.1))


def test_a_torch_tensor(phones):
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    assert phones.decode(torch.tensor(said(HELLO)[None], requires_grad=True).bfloat16()).text == "hello world"


def test_times_count_the_blanks_that_were_skipped():
    matrix = np.vstack([frames("_" * 50, PHONE_LABELS), said(HELLO)])
    words = Decoder(labels=PHONE_LABELS, frame_seconds=0.04).decode(matrix).words
    assert [(word.start, word.end) for word in words] == [(2.0, 2.4), (2.6, 3.0)]


@pytest.mark.parametrize("blank", ["<pad>", "<blank>", "<blk>", "BLANK", "_", ""])
@pytest.mark.parametrize("last", [False, True])
def test_the_blank_by_any_name_first_or_last(tmp_path, blank, last):
    labels = np.roll([blank, *PHONE_LABELS[1:]], -last).tolist()
    (tmp_path / "labels").write_text("".join(f"{label}\n" for label in labels))
    assert Decoder("bigram", labels=tmp_path / "labels").decode(np.roll(said(HELLO), -last, 1)).text == "hello world"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + "\r\n".join(PHONE_LABELS) + "\r\n\r\n",
        "\n\n".join(PHONE_LABELS).lower(),
        "\n".join(PHONE_LABELS).replace("|", "' | '"),
        "\n".join(PHONE_LABELS).replace("|", " ") + "\n",
        "\n".join(PHONE_LABELS).replace("|", "SIL"),
        "\n".join(f"{label} {column}" for column, label in enumerate(PHONE_LABELS)),
        "\n".join(f"{column}\t{label}" for column, label in enumerate(PHONE_LABELS)),
        ", ".join(PHONE_LABELS),
        str([*PHONE_LABELS[:-1], " | "]),
        json.dumps(PHONE_LABELS),
        json.dumps(dict(sorted((label, column) for column, label in enumerate(PHONE_LABELS)))),
    ],
)
def test_label_files_as_people_save_them(phones, tmp_path, text):
    (tmp_path / "labels").write_text(text, "utf-8", newline="")
    assert (
        Labels.of(read_labels(tmp_path / "labels").columns(41)).readings
        == phones.pipeline.scorers.ctc().labels.readings
    )


def test_ipa_labels_with_two_phones_in_one():
    labels = ["<pad>", "ð", "ə", "k", "ɑːɹ", "ɪ", "z", "ɹ", "ɛ", "d", "ʃ"]
    symbols = ["ð", "ə", "_", "k", "ɑːɹ", "ɑːɹ", "_", "ɪ", "z", "ɹ", "ɛ", "d"]
    assert Decoder(labels=labels).decode(frames(symbols, labels)).text == "the car is red"


def test_subword_labels():
    labels = ["<blk>", "▁the", "▁cat", "s", "▁s", "at", "▁", "o", "n", "▁zor", "blax"]
    symbols = ["▁the", "▁cat", "▁cat", "s", "▁s", "at", "_", "▁", "o", "n", "▁zor", "blax"]
    assert Decoder(labels=labels).decode(frames(symbols, labels, 20)).text == "the cats sat on zorblax"


def test_unknown_names_are_spelt_as_heard_and_not_glued(letters):
    result = letters.decode(spelt("i met zorblax quintavius today"))
    assert result.text == "i met zorblax quintavius today"
    assert [word.guessed for word in result.words] == [False, False, True, True, False]


def test_another_decoders_sample(shared):
    logits = shared / "formats" / "ctc" / "libri_logits.json"
    assert Decoder(labels=[*" abcdefghijklmnopqrstuvwxyz'", ""]).decode(logits).text == (
        "i have a good deal of will you remember and what i have set my mind upon no doubt i shall some day achieve"
    )


def with_nan():
    matrix = said(HELLO)
    matrix[7, 3] = np.nan
    return matrix


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.zeros((9, 42)), "41 labels, but 42 columns"),
        (said(HELLO).T, "41 labels, but 27 columns.*transpose"),
        (with_nan(), "frame 7: holds NaN"),
        (np.zeros((2, 9, 41)), "one utterance"),
        (np.broadcast_to(np.float32(0), (5_000_000, 41)), "split"),
    ],
)
def test_bad_matrices(phones, matrix, message):
    with pytest.raises(HierdecodeError, match=message):
        phones.decode(matrix)


def test_no_frames_no_words(phones):
    assert phones.decode(np.zeros((0, 41))).text == ""


@pytest.mark.parametrize(
    ("labels", "message"), [(PHONE_LABELS[1:], "blank"), (["_", *"?!"], "no label is a letter"), (7, "no labels")]
)
def test_bad_labels(labels, message):
    with pytest.raises(HierdecodeError, match=message):
        Decoder(labels=labels).decode(np.zeros((5, np.size(labels))))


def test_a_bad_member_spoils_no_other(run, tmp_path):
    np.savez(tmp_path / "batch.npz", nan=with_nan(), pickled=np.array([{}]), good=said(HELLO))
    with zipfile.ZipFile(tmp_path / "batch.npz", "a") as archive, archive.open("huge.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f4", "fortran_order": False, "shape": (10**12, 41)})
    (tmp_path / "labels").write_text("\n".join(PHONE_LABELS))
    done = run("decode", "batch.npz", "--labels", "labels", ok=False)
    assert done.stdout == "good\thello world\n"
    assert [line.split(":")[1] for line in done.stderr.splitlines()] == [
        " batch.npz, key nan, frame 7",
        " batch.npz, key pickled",
        " batch.npz, key huge",
    ]
    assert run("decode", "batch.npz", ok=False).stderr.count("--labels") == 1


@pytest.mark.parametrize("suffix", [".npy", ".npz"])
def test_damaged_files_are_refused(tmp_path, suffix):
    path, rng = tmp_path / f"damaged{suffix}", np.random.default_rng(0)
    (np.save if suffix == ".npy" else np.savez_compressed)(path, said("AH"))
    whole, refused = np.fromfile(path, np.uint8), 0
    for _ in range(300):
        damaged = whole[: rng.integers(len(whole))] if rng.random() < 0.2 else whole.copy()
        damaged[rng.random(len(damaged)) < 0.01] = rng.integers(256)
        damaged.tofile(path)
        try:
            refused += any(isinstance(matrix, HierdecodeError) for _, matrix in read_matrices(path))
        except HierdecodeError:
            refused += 1
    assert refused > 100


@given(st.lists(st.sampled_from(["<pad>", "", " ", "AH", "a", "ə", "ʃ", "|", "▁a", "1", '"', "[", "{", "x 0", ","])))
def test_any_label_file_is_read_or_refused(tmp_path_factory, lines):
    path = tmp_path_factory.mktemp("labels") / "labels"
    path.write_text("\n".join(lines), "utf-8")
    with suppress(HierdecodeError):
        labels = Labels.of(read_labels(path).columns())
        assert labels.merged(np.eye(len(labels.readings))).sum(axis=1).min() > 0.9


def test_slow_frames_get_lower_weights_and_may_lack_a_phone(phones):
    slow = Decoder(labels=PHONE_LABELS, frame_seconds=0.08)
    matrix = frames("G UH D M AO N IH NG".split(), PHONE_LABELS)  # noqa: SIM905
    assert slow.decode(matrix).text == "good morning" != phones.decode(matrix).text
    assert slow.decode(matrix).lattice.weights.lm_weight < 0.6 * phones.decode(matrix).lattice.weights.lm_weight
    assert [word.end for word in slow.align(matrix, "good morning").words] == pytest.approx([0.24, 0.64])
