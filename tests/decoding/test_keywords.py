"""Keywords inside other speech, and how sure a grammar is."""

import json
from pathlib import Path

import numpy as np
import pytest

from hierdecode import Audio, Decoder, Grammar, HierdecodeError
from hierdecode.evidence.audio.sound import read_audio

SPEECH = Path(__file__).parents[2] / "examples" / "data" / "speech.wav"
LINE = "P L IY Z T ER N AA N DH AH K IH CH AH N L AY T AH N D P UH T DH AH K EH T AH L AA N"


def found(result):
    return [keyword.text for keyword in result.keywords]


def test_keywords_come_in_order_with_their_places():
    result = Decoder(keywords=["Kettle", "kitchen light", "garage"]).decode(LINE)
    assert [(each.text, each.start, each.end) for each in result.keywords] == [
        ("kitchen light", 11, 19),
        ("kettle", 27, 32),
    ]
    assert result.text == "kitchen light kettle"
    assert all(0.9 < each.confidence <= 1 for each in result.keywords)


def test_a_phrase_hides_the_keyword_inside_it():
    assert found(Decoder(keywords=["on", "turn on"]).decode(LINE)) == ["turn on", "on"]


def test_a_keyword_need_not_be_in_the_dictionary():
    assert found(Decoder(keywords=["zorblat"]).decode("HH EY Z AO R B L AE T W AH T T AY M IH Z IH T")) == ["zorblat"]


def test_confidence_is_the_share_of_sentences_that_hold_the_keyword():
    line = "DH AH N AY T W AA Z D AA R K"
    result = Decoder(keywords={"knight": 0}, threshold=0).decode(line)
    lattice, [keyword] = result.lattice, result.keywords
    expected = lattice.posteriors()[lattice.word == lattice.words.index("knight")].sum()
    assert 0 < keyword.confidence < 0.5
    assert keyword.confidence == pytest.approx(expected, abs=0.005)
    assert found(Decoder(keywords={"knight": 0}).decode(line)) == []


def test_a_stream_of_audio_finds_what_the_file_does():
    decoder, audio = Decoder(keywords=["apples", "along the river", "telephone"]), read_audio(SPEECH)
    whole, stream = decoder.decode(audio), decoder.stream(audio.rate)
    told = [
        each for chunk in np.array_split(np.pad(audio.samples, (0, 2 * audio.rate)), 30) for each in stream.feed(chunk)
    ]
    streamed = [keyword for each in told for keyword in each.keywords]
    assert [each.text for each in streamed] == found(whole) == ["apples", "along the river"]
    assert [each.start for each in streamed] == pytest.approx([each.start for each in whole.keywords], abs=0.1)


@pytest.mark.parametrize(
    "text",
    [
        "kettle\nkitchen light\n",
        "\ufeffKETTLE /1e-20/\r\n\r\nkitchen light/1e-40/",
        "Keyword,Weight\nkettle,5\nkitchen light,\n",
    ],
)
def test_lists_as_users_save_them(run, tmp_path, text):
    (tmp_path / "words.txt").write_bytes(text.encode())
    record = json.loads(run("decode", "-", "--keywords", "words.txt", "--format", "json", stdin=LINE).stdout)
    assert [each["text"] for each in record["keywords"]] == ["kitchen light", "kettle"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keywords": []}, "no keywords"),
        ({"keywords": ["ja"], "grammar": Grammar.from_phrases(["nein"], "de")}, "--lm"),
        ({"threshold": 0.5}, "grammar or keywords"),
        ({"keywords": ["yes"], "threshold": 2}, "from 0 to 1"),
    ],
)
def test_what_cannot_work_is_refused(options, message):
    with pytest.raises(HierdecodeError, match=message):
        Decoder(**options)


def test_a_grammars_confidence_falls_as_the_evidence_strays():
    decoder = Decoder(grammar=["open the window"], threshold=0)
    lines = ["OW P AH N DH AH W IH N D OW", "OW P AH N DH AH M EH D OW", "AY L AY K F R EH SH B R EH D"]
    right, near, other = (decoder.decode(line) for line in lines)
    assert right.confidence > 0.9 > 0.1 > other.confidence
    assert right.confidence > near.confidence > other.confidence
    assert other.text == "open the window"
    assert [each.confidence for each in other.confidences()] == pytest.approx([other.confidence] * 3, abs=1e-3)
    assert not Decoder(grammar=["open the window"], threshold=(near.confidence + 1) / 2).decode(lines[1]).matched


@pytest.mark.parametrize("acoustic", ["neural", "gaussian"])
def test_a_grammar_hears_nothing_in_quiet_noise(acoustic):
    decoder, noise = (
        Decoder(grammar=["up", "on", "oh"], acoustic=acoustic),
        np.random.default_rng(0).normal(size=48_000),
    )
    assert not decoder.decode(Audio(noise, 16_000)).matched
    stream = decoder.stream(16_000)
    stream.feed(noise)
    assert (stream.finish().text, stream.utterances) == ("", [])


def test_tags_come_with_the_result(run, tmp_path):
    rules = "public <c> = turn (on {power=1} | off {power=0}) [the] (light {lamp} | fan {fan});"
    (tmp_path / "c.gram").write_text(f"#JSGF V1.0;\ngrammar c;\n{rules}\n")
    printed = run("decode", "-", "--grammar", "c.gram", "--format", "json", stdin="T ER N AO F DH AH F AE N").stdout
    assert json.loads(printed)["tags"] == ["power=0", "fan"]
