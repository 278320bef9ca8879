"""Alignment against evidence whose true times are known."""

import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from hierdecode import Audio, Decoder, HierdecodeError, Lexicon
from hierdecode.alignment.aligner import MAX_WORDS
from hierdecode.io.transcripts import read_transcripts
from hierdecode.phones.phone_set import PHONES

DATA = Path(__file__).parents[2] / "examples/data"
SPEECH = DATA / "speech.wav"
SAID = (DATA / "speech.txt").read_text().strip()
LEXICON = Lexicon.load()
LABELS = ["<blank>", *PHONES, "|"]


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


@pytest.fixture(scope="module")
def right(decoder):
    return decoder.align(SPEECH, SAID)


def phones_of(text):
    return [PHONES[phone] for word in text.split() for phone in LEXICON.pronunciations(word)[0].phones]


def posteriors_of(labels):
    matrix = np.full((len(labels), len(LABELS)), 1e-7)
    matrix[np.arange(len(labels)), [LABELS.index(label) for label in labels]] = 1
    return matrix / matrix.sum(axis=1, keepdims=True)


def reasons(alignment):
    return [doubt.reason for doubt in alignment.doubts]


def test_a_right_transcript_is_left_alone_and_keeps_its_spelling(right):
    assert right.text == SAID
    assert not right.doubts
    assert right.words[2].spoken == ("three",)
    assert [phone.text for phone in right.words[2].phones] == ["TH", "R", "IY"]
    assert all(one.start < one.end <= other.start for one, other in pairwise(right.phones))
    assert all(len(phone.states) == 3 for phone in right.phones)
    assert right.duration == pytest.approx(soundfile.info(SPEECH).duration, abs=0.02)


def test_times_follow_the_sound_across_a_long_silence(decoder, right):
    samples, rate = soundfile.read(SPEECH)
    twice = decoder.align(Audio(np.concatenate([samples, np.zeros(3 * rate), samples]), rate), f"{SAID} {SAID}")
    shift = len(samples) / rate + 3
    expected = [word.start + offset for offset in (0, shift) for word in right.words]
    assert [word.start for word in twice.words] == pytest.approx(expected, abs=0.06)
    assert twice.words[-1].end <= twice.duration
    assert not twice.doubts


def test_speech_that_the_transcript_lacks_is_marked(decoder, right):
    found = decoder.align(SPEECH, SAID.replace("at the market, ", ""))
    (doubt,) = found.doubts
    assert doubt.reason == "extra speech"
    assert (doubt.start, doubt.end) == pytest.approx((right.words[4].start, right.words[6].end), abs=0.12)
    assert found.words[-1].start == pytest.approx(right.words[-1].start, abs=0.03)


def test_words_that_were_not_spoken_take_no_time(decoder):
    found = decoder.align(SPEECH, SAID.replace("market,", "market, which was closing early,"))
    assert [(doubt.reason, doubt.text) for doubt in found.doubts] == [("not spoken", "which was closing early,")]
    assert all(word.start == word.end and not word.phones for word in found.words[7:11])


def test_a_wrong_word_gets_the_time_of_the_right_one_and_a_lower_goodness(decoder, right):
    found = decoder.align(SPEECH, SAID.replace("market", "museum"))
    wrong, truth = found.words[6], right.words[6]
    assert wrong.doubt == "poor fit"
    assert truth.start - 0.1 < wrong.start < wrong.end < truth.end + 0.1
    assert wrong.goodness < truth.goodness - 0.2


@pytest.mark.parametrize(("said", "written"), [("river", "liver"), ("walked", "talked"), ("bought", "brought")])
def test_a_word_that_is_one_phone_off_fits_worst(decoder, right, said, written):
    found = decoder.align(SPEECH, SAID.replace(said, written))
    worst, *others = sorted(found.words, key=lambda word: word.goodness)
    assert worst.text.startswith(written)
    assert worst.goodness < 0.7 < min(word.goodness for word in right.words)
    assert not any(word.doubt for word in others)


def test_a_trusted_transcript_gives_every_word_a_time(decoder):
    found = decoder.align(SPEECH, SAID.replace("market,", "market, which was closing early,"), trust=True)
    assert all(word.start < word.end for word in found.words)
    assert "not spoken" not in reasons(found)


def test_a_trusted_transcript_that_cannot_fit_is_an_error(decoder):
    with pytest.raises(HierdecodeError, match=r"do not fit between 0 and 0\.2 seconds"):
        decoder.align(Audio(np.zeros(3200), 16_000), "hello world", trust=True)


def test_sloppy_words_are_still_spoken(decoder, shared):
    found = decoder.align(shared / "speech/field/cold.flac", shared / "speech/field/cold.txt")
    assert all(word.start < word.end for word in found.words if word.spoken)


def test_a_phone_does_not_swallow_a_pause(decoder, shared):
    found = decoder.align(shared / "speech/field/inaugural.flac", shared / "speech/field/inaugural.txt")
    assert max(phone.end - phone.start for phone in found.words[4].phones) < 0.25
    assert found.words[4].end < 2.45


def test_a_phone_that_is_far_too_long_is_doubted(decoder, right):
    samples, rate = soundfile.read(SPEECH)
    hiss = right.words[0].phones[0]
    cut = round((hiss.start + hiss.end) / 2 * rate)
    swell = np.tile(samples[cut - 400 : cut + 400], 60) * (1 + 0.6 * np.sin(np.arange(48_000) / 900))
    found = decoder.align(Audio(np.insert(samples, cut, swell), rate), SAID)
    assert found.doubts
    assert all(word.doubt or word.end - word.start < 1 for word in found.words)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("2017", "two thousand and seventeen"),
        ("2017", "twenty seventeen"),
        ("1200", "one thousand two hundred"),
        ("1,200", "twelve hundred"),
        ("2266", "twenty two sixty six"),
        ("2266", "two two six six"),
        ("2266", "double two double six"),
        ("2266", "two thousand two hundred and sixty six"),
        ("305", "three oh five"),
        ("305", "three hundred and five"),
        ("100", "a hundred"),
        ("$5.50", "five fifty"),
        ("$1500", "fifteen hundred dollars"),
        ("0.5", "point five"),
        ("3:00", "three"),
        ("1990-95", "nineteen ninety to ninety five"),
    ],
)
def test_a_number_may_be_read_in_any_usual_way(decoder, written, said):
    found = decoder.align(phones_of(f"it was {said} then"), f"It was {written} then.")
    assert " ".join(found.words[2].spoken) == said
    assert not found.doubts


@pytest.mark.parametrize("mark", ["<NOISE>", "[noise]", "{NS}", "<unk>", "++COUGH++", "[dog barks]"])
def test_a_noise_mark_takes_the_sound_at_its_place(decoder, right, mark):
    found = decoder.align(SPEECH, SAID.replace("at the market,", mark))
    marks = found.words[4 : 4 + len(mark.split())]
    assert not found.doubts
    assert not any(word.spoken or word.phones for word in marks)
    assert (marks[0].start, marks[-1].end) == pytest.approx((right.words[4].start, right.words[6].end), abs=0.12)


def test_labels_and_parentheses_are_aligned_only_if_they_were_said(decoder):
    said = "hello there warning the door is open the red one"
    found = decoder.align(
        phones_of(said), "Dr. Ann Lee: Hello (laughs softly) there.\nWarning: the door is open (the red one)."
    )
    assert " ".join(part for word in found.words for part in word.spoken) == said
    assert [word.line for word in found.words] == [0] * 7 + [1] * 8
    assert not found.doubts


def test_vowels_have_the_lexicons_stress(right):
    assert [phone.stress for phone in right.words[10].phones] == [0, None, 1, None]
    assert [phone.stress for phone in right.words[5].phones] == [None, 0]


def test_a_grammar_leaves_any_sounds_as_the_rival():
    found = Decoder(grammar=["lights on"]).align(SPEECH, SAID.replace("walked", "jumped"))
    assert [word.text for word in found.words if word.doubt] == ["jumped"]


def test_an_unknown_word_is_guessed_and_flagged(decoder, right):
    found = decoder.align(SPEECH, SAID.replace("market", "markitt"))
    assert [word.text for word in found.words if word.guessed] == ["markitt,"]
    assert found.words[6].start == pytest.approx(right.words[6].start, abs=0.03)


def test_silence_speaks_no_word(decoder):
    assert reasons(decoder.align(Audio(np.zeros(16_000), 16_000), "good morning")) == ["not spoken"]


@pytest.mark.parametrize("samples", [0, 800])
def test_more_phones_than_frames_is_an_error_with_both_counts(decoder, samples):
    with pytest.raises(HierdecodeError, match=f"has 8 phones, but the evidence has only {samples // 160} frames"):
        decoder.align(Audio(np.zeros(samples), 16_000), "hello world")


def test_prose_is_read_aloud(decoder):
    written = "Dr. Smith — don’t say 'so long' to 42 worn-out café tables for $5 in 1984!"
    spoken = "doctor smith don't say so long to forty two worn out café tables for five dollars in nineteen eighty four"
    found = decoder.align(phones_of(spoken.replace("é", "e")), written)
    assert found.text == written
    assert " ".join(part for word in found.words for part in word.spoken) == spoken
    assert not found.doubts
    money = found.words[-3]
    assert (money.text, money.end - money.start) == ("$5", len(phones_of("five dollars")))


def test_a_word_with_no_english_sound_is_marked(decoder):
    found = decoder.align(phones_of("hello world"), "hello 世界 world")
    assert [(doubt.reason, doubt.text) for doubt in found.doubts] == [("no pronunciation", "世界")]


def test_phonemes_show_their_edits_in_goodness(decoder):
    found = decoder.align("G AE S T EY CH AH N", "gas station")
    assert found.time_unit == "symbols"
    assert [(word.start, word.end) for word in found.words] == [(0, 3), (3, 8)]
    assert [phone.text for phone in found.phones if phone.goodness < 1] == ["SH"]


def test_posteriors_are_timed_by_their_frames():
    frames = [*["<blank>"] * 10, "HH", "AY", "AY", "|", *["<blank>"] * 6, "DH", "<blank>", "EH", "R", "<blank>"]
    found = Decoder(labels=LABELS).align(posteriors_of(frames), "Hi there.")
    assert [(word.start, word.end) for word in found.words] == [(0.2, 0.26), (0.4, 0.48)]
    assert found.duration == 0.5


@pytest.mark.parametrize("kind", ["phonemes", "posteriors"])
def test_a_long_input_is_not_lost_after_big_differences(kind):
    decoder, chance = Decoder(labels=LABELS if kind == "posteriors" else None), random.Random(3)
    pool = [word for word in (DATA / "lighthouse.txt").read_text().lower().split() if word in LEXICON and len(word) > 2]
    opening, unwritten, middle, unspoken, ending = (chance.choices(pool, k=size) for size in (150, 120, 150, 300, 150))
    said = [[*phones_of(word), "|"] for word in opening + unwritten + middle + ending]
    symbols = [symbol for word in said for symbol in word]
    evidence = symbols if kind == "phonemes" else posteriors_of([each for one in symbols for each in (one, "<blank>")])
    found = decoder.align(evidence, " ".join(opening + middle + unspoken + ending))
    starts = np.cumsum([0, *map(len, said)])[:-1] * (1 if kind == "phonemes" else 0.04)
    assert [word.start for word in found.words if word.phones] == pytest.approx([*starts[:150], *starts[270:]])
    assert reasons(found) == ["extra speech", "not spoken"]


def test_real_speech_over_several_stretches_keeps_its_way(decoder, shared):
    references = read_transcripts(shared / "speech/dev.ref.txt")
    files = sorted((shared / "speech/dev").iterdir())[40:49]
    sounds = [soundfile.read(file)[0] for file in files]
    ends = np.cumsum([len(sound) for sound in sounds]) / 16_000
    written = [(word, at) for at, file in enumerate(files) if at != 3 for word in references[file.stem].split()]
    found = decoder.align(Audio(np.concatenate(sounds), 16_000), " ".join(word for word, _ in written))
    assert ends[-1] > 45
    assert ends.searchsorted([word.end - 0.05 for word in found.words]).tolist() == [at for _, at in written]
    assert any(doubt.start < ends[2] + 1 and doubt.end > ends[3] - 1 for doubt in found.doubts)


@pytest.mark.parametrize(
    ("transcript", "message"),
    [
        (" … ", "no words that can be said"),
        ("speech.txt", "give Path"),
        (SPEECH, "not a transcript"),
        (["hello"], "list is not a transcript"),
        (
            "Title\n\n1\n00:00:01,000 --> 00:00:02,000\nhello\n\n2\n00:03 --> x\nthere",
            "line 8: these are not the times of a cue",
        ),
        ("0 1200000 sil\n1200000 4000000 hello", "has times in it"),
        ("la " * (MAX_WORDS + 1), "align it in parts"),
    ],
    ids=range(7),
)
def test_what_is_no_transcript_is_refused(decoder, transcript, message):
    with pytest.raises(HierdecodeError, match=message):
        decoder.align("HH AH L OW", transcript)


@given(
    st.lists(st.sampled_from([*PHONES, "|"]), max_size=25),
    st.lists(st.text(max_size=6) | st.just("the cat"), max_size=5),
)
def test_any_transcript_gives_ordered_words_or_an_error(decoder, symbols, texts):
    try:
        found = decoder.align(symbols, " ".join(texts))
    except HierdecodeError:
        return
    assert found.text.split() == " ".join(texts).split()
    times = [0, *(time for word in found.words for time in (word.start, word.end)), found.duration]
    assert times == sorted(times)
    assert all(word.phones or word.doubt or not word.spoken for word in found.words)
