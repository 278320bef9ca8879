"""Labels as toolkits write them, in any script, and matrices on any scale."""

import itertools
import json
import math
import tracemalloc

import numpy as np
import pytest
from posteriors import LETTER_LABELS, frames, sharp, spelt

from hierdecode import Decoder, HierdecodeError, LanguageModel

ALPHABET = [*"abcdefghijklmnopqrstuvwxyz'"]


def arpa(folder, *words):
    lines = ["\\data\\", f"ngram 1={len(words) + 2}", "", "\\1-grams:", "-99\t<s>", "-1\t</s>"]
    (folder / "words.arpa").write_text(
        "\n".join([*lines, *(f"-1\t{word}" for word in words), "", "\\end\\", ""]), "utf-8"
    )
    return folder / "words.arpa"


def said(symbols, columns, blank, chance=0.999):
    """`columns` names each column of the matrix, whatever the label file says."""
    return sharp([each for symbol in symbols for each in (symbol, blank)], columns, chance)


@pytest.mark.parametrize(
    ("pieces", "others"),
    [
        ("▁now ▁here ▁a ▁no ▁where ▁zor b lax", "s now here"),
        ("Ġnow Ġhere Ġa Ġno Ġwhere Ġzor b lax", "s now here Ġ"),
        ("now</w> here</w> a</w> no</w> where</w> zor b lax</w>", "now no s</w>"),
        ("now here a no where zor@@ b@@ lax", "now@@ no@@ s"),
        ("now here a no where zor ##b ##lax", "##here ##where [UNK] [CLS]"),
    ],
)
def test_each_way_of_marking_words(pieces, others):
    labels = ["<blank>", *dict.fromkeys([*pieces.split(), *others.split()])]
    result = Decoder(labels=labels).decode(said(pieces.split(), labels, "<blank>"))
    assert result.text == "now here a no where zorblax"


def test_an_unknown_name_in_unsure_pieces_keeps_its_neighbours():
    pieces = ["▁ask", "▁zh", "ur", "qu", "ib", "ek", "▁today"]
    labels = ["<blk>", *pieces, "▁the", "▁a", "s", "ing", "▁to", "▁my", "ed"]
    assert Decoder(labels=labels).decode(said(pieces, labels, "<blk>", 0.9)).text == "ask zhurquibek today"


@pytest.mark.parametrize(
    ("labels", "pieces"),
    [
        (["<pad>", "Ġun", "Ġcaf", "Ã©", "Ġ", "âĤ", "¬", "s"], ["Ġun", "Ġcaf", "Ã©", "Ġ", "âĤ", "¬"]),
        (["<pad>", "▁un", "▁caf", "▁", "<0xC3>", "<0xA9>", "€"], ["▁un", "▁caf", "<0xC3>", "<0xA9>", "▁", "€"]),
    ],
)
def test_pieces_of_bytes(labels, pieces):
    assert Decoder(labels=labels).decode(said(pieces, labels, "<pad>")).text == "un café €"


def test_a_piece_that_lasts_two_frames_is_read_once():
    labels = ["<blk>", "▁ha", "▁he", "l", "lo", "o"]
    assert Decoder(labels=labels).decode(sharp(["▁he", "l", "l", "o", "▁ha", "▁ha"], labels)).text == "helo ha"


def numbered(labels, form="{} {}"):
    return "".join(f"{form.format(label, column)}\n" for column, label in enumerate(labels))


FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>", "|", *ALPHABET]
ADDED = ["|", *ALPHABET, "[UNK]", "[PAD]"]
VOCABULARY = {label: column for column, label in enumerate(LETTER_LABELS)}
TOOLKITS = {  # the file, the matrix's columns, its blank and its space
    "nemo": (json.dumps([" ", *ALPHABET]), [" ", *ALPHABET, "?"], "?", " "),
    "nemo with a hyphen": (json.dumps([" ", "-", *ALPHABET]), [" ", "-", *ALPHABET, "?"], "?", " "),
    "icefall": (numbered(["<blk>", "▁", *ALPHABET, "#0", "#1"]), ["<blk>", "▁", *ALPHABET], "<blk>", "▁"),
    "sherpa-onnx": (numbered([" ", *ALPHABET, "<blk>"]), [" ", *ALPHABET, "<blk>"], "<blk>", " "),
    "speechbrain": (
        numbered([*ALPHABET, " ", "nil"], "{!r} => {}")
        + "=" * 16
        + "\n'starting_index' => 0\n'blank_label' => 'nil'\n",
        [*ALPHABET, " ", "nil"],
        "nil",
        " ",
    ),
    "fairseq's dictionary": (
        "".join(f"{label} {900 - n}\n" for n, label in enumerate(FAIRSEQ[4:])),
        FAIRSEQ,
        "<s>",
        "|",
    ),
    "fairseq's labels": ("\n".join(FAIRSEQ), FAIRSEQ, "<s>", "|"),
    "sentencepiece": (numbered(["<unk>", "▁", *ALPHABET], "{}\t-{}.5"), ["<unk>", "▁", *ALPHABET, "?"], "?", "▁"),
    "mms": (json.dumps({"fra": {"<pad>": 0, "é": 1}, "eng": VOCABULARY}), LETTER_LABELS, "<pad>", "|"),
    "no added tokens": (json.dumps(ADDED), [*ADDED, "<s>", "</s>"], "[PAD]", "|"),
    "pyctcdecode": (json.dumps({"labels": ["", " ", *ALPHABET], "is_bpe": False}), ["", " ", *ALPHABET], "", " "),
    "torchaudio": (json.dumps(["-", "|", *map(str.upper, ALPHABET)]), ["-", "|", *ALPHABET], "-", "|"),
}


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_label_files_of_toolkits(tmp_path, toolkit):
    text, columns, blank, space = TOOLKITS[toolkit]
    (tmp_path / "labels").write_text(text, "utf-8")
    matrix = said("it's all good".replace(" ", space), columns, blank)
    decoder = Decoder("bigram", labels=tmp_path / "labels")
    assert decoder.decode(matrix).text == "it's all good"
    stream = decoder.stream()
    for frame in matrix:
        stream.feed(frame)
    assert stream.finish().text == "it's all good"


def test_a_language_is_named_where_several_fit(run, tmp_path):
    backwards = {label: column for column, label in enumerate(LETTER_LABELS[::-1])}
    (tmp_path / "vocab.json").write_text(json.dumps({"abc": backwards, "eng": VOCABULARY}))
    np.save(tmp_path / "hello.npy", spelt("hello"))
    assert ":abc (of abc, eng)" in run("decode", "hello.npy", "--labels", "vocab.json", ok=False).stderr
    assert run("decode", "hello.npy", "--labels", "vocab.json:eng").stdout == "hello\n"


def test_blank_settles_what_cannot_be_told(run, tmp_path):
    matrix = spelt("hello world")
    with pytest.raises(HierdecodeError, match=r"28 labels, but 29 columns.*--blank 0"):
        Decoder(labels=LETTER_LABELS[1:]).decode(matrix)
    with pytest.raises(HierdecodeError, match=r"none of the 29 labels.*--blank"):
        Decoder(labels=["*", *LETTER_LABELS[1:]]).decode(matrix)
    for labels, blank in [
        (LETTER_LABELS[1:], 0),
        (["*", *LETTER_LABELS[1:]], "*"),
        (["<unk>", *LETTER_LABELS[1:]], -29),
    ]:
        assert Decoder(labels=labels, blank=blank).decode(matrix).text == "hello world"
    np.save(tmp_path / "hello.npy", matrix)
    (tmp_path / "labels").write_text("\n".join(LETTER_LABELS[1:]))
    assert run("decode", "hello.npy", "--labels", "labels", "--blank", "0").stdout == "hello world\n"


def test_unlisted_columns_that_are_in_use_are_refused():
    with pytest.raises(HierdecodeError, match="27 labels, but 29 columns"):
        Decoder(labels=LETTER_LABELS[:-2]).decode(spelt("lazy"))


@pytest.mark.parametrize(
    ("letters", "words", "text"),
    [
        ("acdehinorstßö", "die straße ist schön schon", "die straße ist schön"),
        ("деиймоыё", "мы идём идем домой", "мы идём домой"),
        ("αεηκλμοράέ", "καλημέρα καλό", "καλημέρα"),
        ("नमस्तेदुिया", "नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("-eprtuvê", "peut-être peut être", "peut-être"),
    ],
)
def test_any_script_as_the_model_spells_it(tmp_path, letters, words, text):
    labels = ["<pad>", "|", *letters]
    result = Decoder(arpa(tmp_path, *words.split()), labels=labels).decode(
        said(text.replace(" ", "|"), labels, "<pad>", 0.9)
    )
    assert [(word.text, word.key, word.guessed) for word in result.words] == [(w, w, False) for w in text.split()]


def test_a_script_that_the_model_lacks_comes_out_as_heard():
    labels = ["<pad>", "|", *"деиймоыё"]
    assert Decoder(labels=labels).decode(said("мы|и|идём", labels, "<pad>", 0.7)).text == "мы и идём"


def test_phone_labels_of_a_lexicons_own_set(tmp_path):
    (tmp_path / "sampa.dict").write_text("tür t y: 6\nschön S 2: n\nsöhn s 2: n\n", "utf-8")
    labels = ["<blank>", "S", "s", "t", "y:", "2:", "6", "n", "x", "|"]
    decoder = Decoder(arpa(tmp_path, "tür", "schön", "söhn"), tmp_path / "sampa.dict", labels=labels)
    assert decoder.decode(said(["t", "y:", "6", "|", "S", "2:", "n"], labels, "<blank>")).text == "tür schön"


def test_ten_thousand_characters_and_pieces_need_no_square_table():
    characters = [chr(0x4E00 + at) for at in range(5000)]
    pieces = ["▁" + "".join(letters) for letters in itertools.islice(itertools.product("etaoinshr", repeat=4), 4998)]
    labels = ["<blank>", "。", *characters, *pieces]
    words = ["".join(characters[at : at + 2]) for at in range(0, 5000, 2)]
    matrix = said([*words[7], *words[2400], "▁test", characters[9], "。"], labels, "<blank>")
    matrix[2, labels.index(characters[0])] = matrix[2].max() + 0.2  # only the model can put this one right
    model = LanguageModel.train([[word, "test"] for word in words], order=2)
    tracemalloc.start()
    result = Decoder(model, labels=labels).decode(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.text == f"{words[7]} {words[2400]} test {characters[9]}。"
    assert peak < 4 * len(characters) ** 2


@pytest.mark.parametrize("chance", [0.6, 0.999])
def test_scaled_probabilities_and_other_logs(chance):
    logs = said("the|cat|sat", LETTER_LABELS, "<pad>", chance)
    decoder = Decoder(labels=LETTER_LABELS)
    expected = decoder.decode(logs)
    for form in (0.95 * np.exp(logs), -logs, (-logs).astype(np.float16), logs / math.log(10), 0.05 - logs, logs + 20):
        result = decoder.decode(form)
        assert (result.text, result.total) == ("the cat sat", pytest.approx(expected.total, abs=0.1))


def test_padded_batches_with_either_axis_first():
    texts, decoder = ["hello there", "yes", "not today"], Decoder(labels=LETTER_LABELS)
    lengths = [2 * len(text) for text in texts]
    batch = np.stack([np.vstack([spelt(text), frames("x" * 22, LETTER_LABELS)])[:22] for text in texts])
    for padded, given in [(batch, lengths), (batch.swapaxes(0, 1), lengths), (batch, np.array(lengths) / 22)]:
        assert [result.text for result in decoder.decode_many(padded, lengths=given)] == texts
    assert decoder.decode_many(batch)[0].text == "hello there"
    for padded, given, message in [
        (batch.swapaxes(0, 1), None, "time first"),
        (batch, [7040] * 3, "not samples"),
        (batch, [3], "one for each"),
    ]:
        with pytest.raises(HierdecodeError, match=message):
            decoder.decode_many(padded, lengths=given)
