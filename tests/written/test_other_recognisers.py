"""`hierdecode write` and `written_form`."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hierdecode import HierdecodeError, LanguageModel, written_form
from hierdecode.alignment.subtitle_files import MARKUP, Subtitles
from hierdecode.language.written.passages import write_passage
from hierdecode.language.written.writer import Writer


def srt(*texts, gap=0):
    times = (f"00:00:{10 * at:02},000 --> 00:00:{10 * at + 10 - gap:02},000" for at in range(len(texts)))
    return "\n".join(f"{at}\n{time}\n{text}\n" for at, (time, text) in enumerate(zip(times, texts, strict=True), 1))


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_any_letter_case(case):
    assert written_form(case("did sarah pay twenty-five dollars")) == "Did Sarah pay $25?"


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("u1 is she in rome\nu2\nu3 thank you\n", "u1\tIs she in Rome?\nu2\t\nu3\tThank you.\n"),
        ("id,text\n007,thank you\n", "007\tThank you.\n"),
        ("\ufeffthank you\r\n\r\n# a note\r\n3 men left\r\n", "Thank you.\n\n# a note\n3 men left.\n"),
        ('{\n  "partial" : "than"\n}\n{\n  "text" : "thank you"\n}{"text": "is it"}\n', "Thank you.\nIs it?\n"),
        ("", ""),
    ],
)
def test_lines_keep_their_ids_and_places(given, wanted):
    assert written_form(given) == wanted


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("Well it cost twenty, thirty dollars! ask mcDuff.", "Well it cost 20, $30! Ask mcDuff."),
        ("[noise] i don’t have <unk> money", "[noise] I don’t have <unk> money."),
        ("it grew twenty [cough] five percent", "It grew twenty [cough] five percent."),
        ("<b>it cost twenty dollars</b>", "<b>It cost $20.</b>"),
        ("the cafe\u0301 is closed", "The cafe\u0301 is closed."),
        ("the u.s. economy grew 5%", "The U.S. economy grew 5%."),
    ],
)
def test_what_the_text_has_already_stays(given, wanted):
    assert written_form(given) == wanted
    assert written_form(wanted) == wanted


def test_sentences_and_numbers_run_across_cues():
    given = srt("can you meet sarah in", "<i>boston at three</i>", "thirty tomorrow")
    assert written_form(given) == srt("Can you meet Sarah in", "<i>Boston at 3:30</i>", "tomorrow?")


def test_a_number_stays_words_rather_than_empty_a_cue_or_cross_a_pause():
    assert written_form(srt("it cost twenty", "five dollars")) == srt("It cost twenty", "five dollars.")
    assert not re.search(r"20\n|\$", written_form(srt("it cost twenty", "five dollars in all", gap=1)))


def test_a_gap_between_cues_says_where_the_sentence_ends():
    assert written_form(srt("we left yesterday", "it was raining", gap=2)) == srt(
        "We left yesterday.", "It was raining.", gap=2
    )


def test_captions_that_scroll_repeat_the_written_line():
    form = "WEBVTT\n\nNOTE as it was\n\n00:00.000 --> 00:02.000 align:start\n{}<00:01.000><c> {}</c>\n\n"
    form += "b\n00:02.000 --> 00:04.000\n{} {}\n{}\n"
    assert written_form(form.format("where", "is", "where", "is", "paris")) == form.format(
        "Where", "is", "Where", "is", "Paris?"
    )


def test_ass_keeps_its_fields_and_codes():
    form = "[Script Info]\n\n[Events]\nDialogue: 0,0:00:01.00,0:00:03.00,Default,bob,0,0,0,,"
    form += "{{\\i1}}{} is{{\\i0}}\\N{}{{\\k5}}don{}\n"
    assert written_form(form.format("where", "lon", "")) == form.format("Where", "Lon", "?")


def test_spellings_models_and_languages():
    assert written_form("we use c sharp", spellings=["C#"]) == "We use C#."
    assert written_form("is the ebike here", lm=LanguageModel.train(["I rode the eBike."])) == "Is the eBike here?"
    assert written_form("tiene treinta y dos años", language="es") == "Tiene 32 años."


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from([*"  -.,'&[]İßx5", "twenty", "five", "dollars", "<i>", "mr."])).map("".join),
        min_size=1,
    )
)
def test_no_line_is_lost_or_emptied(lines):
    written = write_passage(Writer([], "en"), lines, markup=MARKUP)
    assert [bool(re.search(r"\w", line.replace("<i>", ""))) for line in written] == [
        bool(re.search(r"\w", line.replace("<i>", ""))) for line in lines
    ]
    assert "".join(written).count("<i>") == "".join(lines).count("<i>")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("u1 1 0.10 0.20 hello\nu1 1 0.30 0.20 there\n", "CTM"),
        ('File type = "ooTextFile"\n', "TextGrid"),
        ('{"text": "a"}\n{"text": \n', "line 2: not a JSON object"),
        ("1\n00:00:01,000 --> soon\nhello\n\n2\n00:00:02,000 --> 00:00:03,000\nyou\n", "line 2"),
        (["hello"], "not a transcript"),
    ],
)
def test_other_input_is_refused(given, message):
    with pytest.raises(HierdecodeError, match=message):
        written_form(given)


def test_the_command(run, tmp_path):
    assert run("write", "-", "--spelling", "eBike", stdin="is the ebike here\n").stdout == "Is the eBike here?\n"
    (tmp_path / "in.srt").write_text(srt("thank you"))
    run("write", "in.srt", "-o", "out.vtt")
    written = Subtitles.parse((tmp_path / "out.vtt").read_text())
    assert (written.format, written.cues) == ("vtt", ((0, 10, "Thank you."),))
    assert "no times" in run("write", "-", "-o", "new.srt", stdin="thank you", ok=False).stderr
