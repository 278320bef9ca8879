"""Files as other tools write them give what a clean file gives, or a message that names the cause."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from posteriors import LETTER_LABELS, sharp

from hierdecode import Decoder, HierdecodeError, LanguageModel, Lattice, Lexicon, wer
from hierdecode.alignment.transcript import Transcript
from hierdecode.decoding.boosts import read_boosts
from hierdecode.evidence.audio.sound import read_audio
from hierdecode.evidence.ctc.label_files import read_labels
from hierdecode.lattice.lattice import read_lattices
from hierdecode.phones.notation import parse_phonemes
from hierdecode.phones.phone_set import PHONES
from hierdecode.phones.phoneme_files import read_phoneme_file
from hierdecode.text.normalise import spoken_words

SPEECH = Path(__file__).parents[1] / "examples/data/speech.wav"
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="file.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    "row",
    [
        "{id}|{speaker}|{phones}",
        "{id}|7|{phones}",
        "{id}|{phones}|{speaker}",
        "{speaker}|{id}|EN|{phones}",
        "{phones}|{id}",
        "{id}|Some words, as they are written.|{phones}",
    ],
)
@pytest.mark.parametrize("lines", [("wiː nˈiːd mˈoːɹ", "ðə bˈʌs"), ("W IY N IY D", "DH AH B AH S")])
def test_file_lists_for_speech_synthesis(saved, row, lines):
    fields = zip(("a/1.wav", "a/2.wav"), ("ann", "bob"), lines, strict=True)
    path = saved("".join(row.format(id=id, speaker=speaker, phones=phones) + "\n" for id, speaker, phones in fields))
    found = [(each.id, str(each.phonemes)) for each in read_phoneme_file(path)]
    assert found == [(f"a/{number}.wav", str(parse_phonemes(line))) for number, line in enumerate(lines, 1)]


@pytest.mark.parametrize("separator", "|;,")
def test_lists_with_a_title_and_another_separator(saved, separator):
    path = saved("My list\n\na1.wav|3|HH AY\n||\na2.wav|4|G OW\n".replace("|", separator))
    assert [(each.id, str(each.phonemes)) for each in read_phoneme_file(path)] == [
        ("a1.wav", "HH AY"),
        ("a2.wav", "G OW"),
    ]
    path = saved("My list\n\nu|-1.5|a b|\nu|-2.5|a c|\n".replace("|", separator))
    assert [each.text for each in Lattice.read(path).nbest(3)] == ["a b", "a c"]


def test_bars_between_words_are_no_columns(saved):
    path = saved("a1.wav|HH AY|AY\na2.wav|G OW|IH N\n")
    assert [str(each.phonemes) for each in read_phoneme_file(path)] == ["HH AY | AY", "G OW | IH N"]


def test_festivals_phones_without_gaps():
    found = parse_phonemes("wiy thihngk ax grae1shhaaper", "arpabet")
    assert str(found) == "W IY | TH IH NG K | AX | G R AE S HH AA P ER"
    with pytest.raises(HierdecodeError, match="--notation arpabet"):
        parse_phonemes("wiy niyd maor brehd")


@pytest.mark.parametrize(
    "text",
    [
        "id\ttext\tscore\nu\ta b\t-3.1\nu\ta c\t-3.3\n",
        "Score,Hypothesis\n-3.1,a b\n-3.3,a c\n",
        "u\t-3.1\ta b\nu\t-3.3\ta c\n",
        "a b\t-3.1\na c\t-3.3\n",
        '{\n "partial" : "a"\n}\n{\n "alternatives" : [{"confidence": -3.1, "text": " a b"},\n'
        '{"confidence": -3.3, "text": " a c"}]\n}',
    ],
)
def test_nbest_lists_without_ranks(saved, text):
    found = Lattice.read(saved(text)).nbest(5)
    assert [(each.text, each.acoustic) for each in found] == [
        ("a b", pytest.approx(-3.1)),
        ("a c", pytest.approx(-3.3)),
    ]


def test_lists_of_several_utterances_are_not_run_together(saved):
    (error,) = read_lattices([saved("a b\t-3.1\na c\t-3.3\nd e\t-1.5\nd f\t-1.9\n")])
    assert "line 3" in str(error)
    assert "id" in str(error)
    results = [{"alternatives": [{"confidence": 1, "text": text}]} for text in ("a", "b")]
    first, bad, last = read_lattices([saved("\n".join(map(json.dumps, [results[0], {"text": "c"}, results[1]])))])
    assert (first.best().text, last.best().text, bad.place) == ("a", "b", 2)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("text", "1089-134686-0001 THE CAT SAT\n1089-134686-0002 THE DOG RAN\n"),
        ("a.trn", "the cat sat (utt_1)\nthe dog ran (utt_2)\n"),
        ("a.csv", 'id,sentence\nfirst,"The cat sat."\nsecond,The dog ran.\n'),
        ("a.jsonl", '{"id": "a", "text": "the cat sat"}\n{"id": "b", "text": "the dog ran"}\n'),
        ("a.txt", "u1\tthe cat sat\nthe dog ran\n\n"),
        ("a.txt", "The cat\tsat.\nThe\tdog ran.\n"),
    ],
)
def test_ids_are_no_words_to_train_on(saved, name, text):
    model = LanguageModel.train(saved(text, name), written_words=0)
    assert set(model.vocabulary) == {"<s>", "</s>", "<unk>", "the", "cat", "sat", "dog", "ran"}
    assert model.perplexity(saved(text, name)).words == 6


def test_numbers_that_begin_sentences_stay(saved):
    assert "three" in LanguageModel.train(saved("3 men came.\n10 went.\n"), written_words=0).vocabulary


def test_noise_marks_are_no_word_errors():
    assert wer("hello [door slams] there friend", "hello <sil> there ++UM++ <noise> friend [noise]").errors == 0
    assert wer("we are going", "we are goin[g]").errors > 0


def test_hotwords_in_word_pieces_and_after_a_number_sign(saved):
    path = saved("# fruit\n▁AP PLE S\n▁HE LLO ▁WORLD :2.0 #0.6 @hello_world\n#1 fan\n")
    phrases = [(("apples",), 5), (("hello", "world"), 2), (tuple(spoken_words("#1 fan")), 5)]
    assert list(read_boosts(path, spoken_words)) == phrases


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("yes Y EH S\nno N OW\nstop S T AAA P\ncar K AA R\n", "line 3.*AAA"),
        ("yes 1.0 Y EH S\nno n/a N OW\n", "line 2.*n/a"),
        ("word,probability,phones\nyes,1,Y EH S\nno,?,N OW\n", r"line 3.*\?"),
    ],
)
def test_a_slip_in_a_dictionary_is_no_new_phone(saved, text, named):
    with pytest.raises(HierdecodeError, match=named):
        Lexicon.load(saved(text))


@pytest.mark.parametrize("word", ["zorblax", "xq", "qzq", "pneumonoultramicroscopicx"])
def test_a_lexicons_word_that_the_language_model_lacks_is_heard(saved, word):
    lexicon = saved("".join(f"{each}\t{' '.join(each)} |\n" for each in ("ask", "the", word)))
    matrix = sharp([symbol for letter in f"ask|the|{word}" for symbol in (letter, "<pad>")], LETTER_LABELS, 0.99)
    assert Decoder(lexicon=lexicon, labels=LETTER_LABELS).decode(matrix).text == f"ask the {word}"


@pytest.mark.parametrize("times", [("-0.01", "1.5e0"), ("0", "+15E-1"), ("1e-12", "1.5")])
def test_a_textgrids_times_may_have_a_sign_or_an_exponent(times):
    span = "xmin = {}\nxmax = {}\n".format(*times)
    tier = f'item [1]:\nclass = "IntervalTier"\nname = "ann"\n{span}intervals: size = 1\nintervals [1]:\n{span}'
    text = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{span}tiers? <exists>\nsize = 1\nitem []:\n{tier}'
    (turn,) = Transcript.of(text + 'text = "it is -5 or 1e3"\n').turns
    assert (turn.lines, turn.start, turn.end) == (("it is -5 or 1e3",), 0, 1.5)


def test_a_comma_may_end_a_piece(saved):
    assert read_labels(saved("<blk> 0\n▁a 1\n▁ 2\n▁, 3\n, 4\n")).columns().names == ("<blk>", "▁a", "▁", "▁,", ",")
    assert read_labels(saved("<blk>, 0\n▁a, 1\n,, 2\n")).columns().names == ("<blk>", "▁a", ",")


def test_byte_pieces_say_nothing_of_letter_case():
    labels = ["<blk>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁THE", "▁CAT"]
    assert Decoder("bigram", labels=labels).decode(sharp(["▁THE", "<blk>", "▁CAT"], labels)).text == "the cat"


def test_a_dash_among_pieces_is_no_blank():
    labels = ["▁well", "-", "known"]
    with pytest.raises(HierdecodeError, match="--blank"):
        Decoder("bigram", labels=labels).decode(sharp(labels, labels))
    assert Decoder("bigram", labels=labels).decode(sharp(labels, [*labels, "<blank>"])).text == "well-known"


def test_diphone_labels_are_summed_to_phones():
    phones, said = [*PHONES, "SIL"], ["SIL", "HH", "AH", "L", "OW", "SIL"]
    labels = ["<blank>", *(f"{before}-{phone}" for before in phones for phone in phones)]
    # No one diphone is likely, since the phone before is in doubt.
    matrix = np.array([[label.endswith(f"-{phone}") + 1e-6 for label in labels] for phone in said]) / len(phones)
    assert Decoder("bigram", labels=labels).decode(matrix).text == "hello"


def made(tmp_path, name, options):
    command = ["ffmpeg", "-v", "error", *(str(SPEECH) if each == "SPEECH" else each for each in options.split()), name]
    subprocess.run(command, cwd=tmp_path, check=True)
    return read_audio(tmp_path / name)


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "loud"), [("two.mts", ""), ("two.mkv", "-disposition:a:0 0 -disposition:a:1 default")]
)
def test_the_first_default_track_is_read_or_else_the_first(tmp_path, name, loud):
    order = "-map 1 -map 0" if loud else "-map 0 -map 1"
    options = f"-i SPEECH -f lavfi -i anoisesrc=a=0.001:d=4 {order} -c:a mp2 -ar 48000 -b:a:0 64k -b:a:1 256k {loud}"
    assert np.abs(made(tmp_path, name, options).samples).max() > 0.1


@needs_ffmpeg
@pytest.mark.parametrize("name", ["late.mpg", "late.wmv", "late.ogv"])
def test_times_are_the_pictures(tmp_path, name):
    def start(audio):
        return np.argmax(np.abs(audio.samples) > 0.05) / audio.rate

    late = made(tmp_path, name, "-f lavfi -i color=s=64x64:d=8 -itsoffset 3 -i SPEECH -ar 44100")
    assert start(late) == pytest.approx(3 + start(read_audio(SPEECH)), abs=0.1)


@needs_ffmpeg
@pytest.mark.parametrize(
    ("options", "seconds"), [("-i whole.flac -t 2 -c copy", 2), ("-ss 1 -i whole.flac -c copy", 3.4)]
)
def test_flac_that_was_trimmed_without_decoding(tmp_path, options, seconds):
    made(tmp_path, "whole.flac", "-i SPEECH")
    audio = made(tmp_path, "part.flac", options)
    assert len(audio.samples) / audio.rate == pytest.approx(seconds, abs=0.15)
