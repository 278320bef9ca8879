"""Voice commands: near misses, slots, wake words, and what a microphone sends."""

import json
import shutil
import subprocess

import numpy as np
import pronouncing
import pytest

from hierdecode import Audio, Decoder, Grammar, HierdecodeError, LanguageModel
from hierdecode.decoding.verification import Difference, ScoredWord, differences
from hierdecode.evidence.audio.sound import read_audio

RULES = """#JSGF V1.0; grammar house;
public <command> = [please] (<blinds> | <heating> | <code> | turn off the computer);
<blinds> = (open | close) {action} the (kitchen | living room) {room} blinds;
<heating> = set the heating to (18 | 20) {degrees} degrees;
<code> = dial (1 {digit} | 5 {digit} | 9 {digit})+;
"""
RATE = 22_050  # espeak's


def phonemes(text):
    return " ".join(pronouncing.phones_for_word(word)[0] for word in text.split()).translate({48: "", 49: "", 50: ""})


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def pcm(*parts):
    return (np.concatenate(parts) * 32767).astype("<i2").tobytes()


@pytest.fixture(scope="module")
def grammar(tmp_path_factory):
    path = tmp_path_factory.mktemp("grammar") / "house.gram"
    path.write_text(RULES)
    return path


@pytest.fixture(scope="module")
def house(grammar):
    return Decoder(grammar=grammar)


@pytest.fixture(scope="module")
def waking(grammar):
    return Decoder(grammar=grammar, keywords=["computer"])


@pytest.fixture
def say(tmp_path):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")

    def say(text):
        subprocess.run(["espeak-ng", "-v", "en-us", "-s", "150", "-w", tmp_path / "said.wav", text], check=True)
        return read_audio(tmp_path / "said.wav").samples

    return say


NEAR_MISSES = [
    "don't open the kitchen blinds",
    "did you close the kitchen blinds",
    "open the bedroom blinds",
    "open the kitchen window",
    "close the kitchen blinds tomorrow",
    "set the heating to twenty five degrees",
]


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_a_near_miss_is_refused_with_its_times(house, text):
    result, stream = house.decode(phonemes(text)), house.stream()
    stream.feed(phonemes(text))
    assert not result.matched
    assert not stream.finish().matched
    assert (result.start, result.end) == (0, len(phonemes(text).split()))


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_a_spoken_near_miss_is_refused(house, say, text):
    result = house.decode(Audio(np.concatenate([silence(1), say(text), silence(1)]), RATE))
    assert not result.matched
    assert 0.8 < result.start < 1.3 < result.end < result.duration - 0.8


@pytest.mark.parametrize(
    "line", ["OW P AH N DH AH K IH CH AH N B L AY N Z", "OW B AH N DH AH K IH CH AH M B L AY N D Z"]
)
def test_a_wrong_phone_or_two_is_forgiven(house, line):
    assert house.decode(line).text == "open the kitchen blinds"


def test_one_word_in_a_long_sentence_refuses_it():
    sentence = "we walked along the river for most of the afternoon and then took the {} back to the village"
    decoder = Decoder(grammar=[sentence.format("train")])
    assert decoder.decode(phonemes(sentence.format("train"))).confidence > 0.99
    assert decoder.decode(phonemes(sentence.format("ferry"))).confidence < 0.5


def test_a_language_model_beside_a_grammar_is_its_rival():
    sentence = "we walked along the river for most of the afternoon and then took the {} back to the village"
    grammar, line = Grammar.from_phrases([sentence.format("train")], "de"), phonemes(sentence.format("ferry"))
    rival = LanguageModel.train([sentence.format("ferry"), sentence.format("train")])
    assert Decoder(grammar=grammar).decode(line).matched
    assert not Decoder(rival, grammar=grammar).decode(line).matched


def test_paths_are_compared_where_both_end_a_word():
    own = [ScoredWord(("a",), 2, 1, 0), ScoredWord(("b", "c"), 6, 9, 0), ScoredWord((), 9, 20, 0)]
    rival = [("a", 2, 1, 1), ("x", 4, 2, 2), ("y", 6, 3, 3), ("z", 9, 4, 4)]
    scored = [*(ScoredWord((unit,), *rest) for unit, *rest in rival), ScoredWord((), 9, 4, 7)]
    assert list(differences(own, scored, 0)) == [Difference(6, 5), Difference(10, 4)]


def test_slots_hold_the_words_of_each_tag(house, grammar, run):
    assert house.decode(phonemes("dial nine one five")).slots == {"digit": "nine one five"}
    line = phonemes("close the living room blinds")
    record = json.loads(run("decode", "-", "--grammar", grammar, "--format", "json", "--written", stdin=line).stdout)
    assert record["slots"] == {"action": "close", "room": "living room"}


@pytest.mark.parametrize(
    ("said", "command", "wake_words"),
    [
        ("well computer open the kitchen blinds", "open the kitchen blinds", 1),
        ("computer computer dial nine", "dial nine", None),
        ("computer turn off the computer", "turn off the computer", 1),
        ("open the kitchen blinds", "", 0),
        ("computer what a lovely day", "", 1),
        ("computer", "", 1),
    ],
)
def test_a_command_counts_only_after_a_wake_word(waking, said, command, wake_words):
    stream = waking.stream()
    stream.feed(phonemes(said))
    for result in (waking.decode(phonemes(said)), stream.finish()):
        assert (result.text, result.matched) == (command, bool(command))
        assert wake_words in (len(result.keywords), None)


@pytest.mark.parametrize("pause", [None, 1.5, 7])
def test_a_stream_reports_the_wake_word_within_a_second(waking, say, pause):
    command = "close the kitchen blinds"
    parts = [say("computer"), silence(pause), say(command)] if pause else [say(f"computer {command}")]
    data, stream, reports = pcm(*parts, silence(1), say("open the kitchen blinds"), silence(2)), waking.stream(RATE), []
    for first in range(0, len(data), 2001):  # samples are cut in two
        reports += [(first / 2 / RATE, report) for report in stream.feed(data[first : first + 2001])]
    (when, wake_word), *commands = reports
    assert wake_word.text == wake_word.keywords[0].text == "computer"
    assert when < wake_word.end + 1
    assert [each.text for _, each in commands] == [command] * (pause != 7)
    assert stream.finish().text == waking.decode(Audio(np.frombuffer(data, "<i2"), RATE)).text == command * (pause != 7)


def test_bytes_need_a_rate(house):
    with pytest.raises(HierdecodeError, match="rate"):
        house.stream().feed(b"\0\0")


def test_partial_results_reach_a_pipe(program, say):
    command = [program, "decode", "-", "--raw", str(RATE), "--format", "json", "--partial"]
    data = pcm(say("please open the kitchen window"), silence(2))
    *partials, final = map(json.loads, subprocess.run(command, input=data, capture_output=True).stdout.splitlines())
    assert len(partials) > 2
    assert all(each["partial"] for each in partials)
    assert "partial" not in final
    assert len(partials[0]["words"]) < len(partials[-1]["words"]) == len(final["words"])


def test_partial_needs_a_stream_in_json(run):
    assert "--format json" in run("decode", "-", "--raw", "16000", "--partial", ok=False).stderr


def test_each_bad_item_gets_a_json_record(run, tmp_path):
    (tmp_path / "bad.wav").write_bytes(b"RIFF0000WAVEjunk")
    (tmp_path / "lines.txt").write_text("Y EH QQ S\nN OW\n")
    printed = run("decode", "bad.wav", "lines.txt", "--format", "json", ok=False).stdout
    bad_file, bad_line, good = map(json.loads, printed.splitlines())
    assert (bad_file["id"], bad_file["matched"], good["text"]) == ("bad", False, "no")
    assert "bad.wav" in bad_file["error"]
    assert "line 1" in bad_line["error"]
