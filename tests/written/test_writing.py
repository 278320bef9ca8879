import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from hierdecode import Decoder, LanguageModel, Lexicon
from hierdecode.language.written.model import WrittenModel
from hierdecode.language.written.writer import Writer

SPEECH = Path(__file__).parents[2] / "examples" / "data" / "speech.wav"
STORED = Path(__file__).parents[1] / "stored"
NOTES = ["I lent Niamh my reMarkable.", "Zorblax rang about the eBike.", "We read The Lord Of The Rings."]
GERMAN = ["Die Straße ist schön.", "Ist die Tür offen?", "Ich sehe die Tür und die Straße.", "Ist das Haus alt?"]


@pytest.fixture(scope="module")
def decoder():
    return Decoder(written=True)


@pytest.fixture(scope="module")
def english():
    return Writer([WrittenModel.load()], "en")


def said(text):
    lexicon = Lexicon.load()
    return " | ".join(" ".join(lexicon.phone_set.names(lexicon.pronunciations(w)[0].phones)) for w in text.split())


def write(writer, text, pauses=None):
    return " ".join(token.text for token in writer.write(text.split(), pauses))


@pytest.mark.parametrize(
    "sentence",
    [
        "When did Sarah fly to Paris?",
        "I think the FBI is in New York.",
        "Well, I don't know.",
        "Can you call me on Friday?",
        "She may come in May.",
        "We ate at McDonald's.",
    ],
)
def test_capitals_and_marks(english, sentence):
    assert write(english, sentence.lower().replace(",", "")[:-1]) == sentence


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("we met doctor patel and missus green", "We met Dr. Patel and Mrs. Green."),
        ("mister and missus jones are here", "Mr. and Mrs. Jones are here."),
        ("is mr wilson in", "Is Mr. Wilson in?"),
        ("the doctor said no", "The doctor said no."),
        ("she is the doctor sarah recommended", "She is the doctor Sarah recommended."),
    ],
)
def test_titles_are_short_before_names(english, words, wanted):
    assert write(english, words) == wanted


def test_a_boosted_sign_is_said_and_written_once(decoder):
    assert decoder.decode(said("we like f sharp"), boost="F#").text == "We like F#."
    assert decoder.decode(said("i work at a t and t now"), boost="AT&T").text == "I work at AT&T now."


def test_a_pause_says_where_the_sentence_ends(english):
    words = "we left yesterday it was raining"
    assert write(english, words, [0, 1.2, 0, 0, 0, 0]).startswith("We left. Yesterday")
    assert write(english, words, [0, 0, 1.2, 0, 0, 0]) == "We left yesterday. It was raining."


def test_a_hesitation_is_no_full_stop(english):
    assert write(english, "i went to the station", [0, 0, 0, 0.9, 0]) == "I went to the station."


def test_tokens_keep_their_words_times_and_confidences(decoder):
    evidence = said("it cost forty two dollars in boston")
    result, plain = decoder.decode(evidence), Decoder().decode(evidence)
    assert result.text == "It cost $42 in Boston."
    assert " ".join(word.key for word in result.words) == plain.text
    money, parts = result.words[2], plain.words[2:5]
    assert (money.start, money.end) == (parts[0].start, parts[-1].end)
    assert money.phones == sum((word.phones for word in parts), ())
    sure, plain_sure = ([each.confidence for each in r.lattice.confidences(r)] for r in (result, plain))
    assert sure == [*plain_sure[:2], min(plain_sure[2:5]), *plain_sure[5:]]


def test_every_way_of_decoding_writes(decoder):
    evidence, wanted = said("is she in rome"), "Is she in Rome?"
    stream = decoder.stream()
    stream.feed(evidence)
    assert stream.finish().text == wanted
    assert decoder.decode_many([evidence], jobs=2)[0].text == wanted
    assert decoder.decode(evidence).rescore("bigram").text == wanted
    assert pickle.loads(pickle.dumps(decoder)).decode(evidence).text == wanted
    assert decoder.decode("").text == ""


def test_the_users_own_spelling_wins(decoder):
    evidence = f"{said('my')} | Z AO R B L AE K S | {said('broke')}"
    assert (
        Decoder(add_words={"zorBlax": "Z AO R B L AE K S"}, written=True).decode(evidence).text == "My zorBlax broke."
    )
    assert decoder.decode(said("open table is down"), boost="OPEN table").text == "OPEN table is down."
    assert decoder.decode(said("we use it for work"), boost="For Work").text == "We use it For Work."
    assert decoder.decode(said("we use it for work")).text == "We use it for work."
    assert decoder.decode(said("take the b twelve"), boost="B-12").text == "Take the B-12."
    grammar = Decoder(grammar=["Call Hope now", "call the office"], written=True)
    assert grammar.decode(said("call hope now")).text == "Call Hope now."


def test_a_dictionary_in_capitals_is_not_a_spelling():
    decoder = Decoder(add_words={"ZORBLAX": "Z AO R B L AE K S"}, written=True)
    assert "ZORBLAX" not in decoder.decode(f"{said('i met')} | Z AO R B L AE K S").text


def test_a_language_model_keeps_its_texts_names_through_saving_and_mixing(tmp_path, english):
    LanguageModel.train(NOTES).save(tmp_path / "notes.hdm")
    for path in (tmp_path / "notes.hdm", STORED / "language-model-v2-written.hdm"):
        mixed = LanguageModel.mix([(LanguageModel.load(path), 1), (LanguageModel.train(["some words"]), 1)])
        assert mixed.size_in_bytes > sum(array.nbytes for array in mixed.written[0].marks.arrays)
        writer = Writer([WrittenModel.load(), *mixed.written], "en")
        assert write(writer, "is the ebike with zorblax") == "Is the eBike with Zorblax?"
        assert write(writer, "most of the day was spent in london") == "Most of the day was spent in London."


def test_a_users_name_that_is_also_a_word_depends_on_its_place():
    notes = ["We met in May.", "Ask on Slack.", "It is due in May.", "Is Slack down?", "I left Slack in May."]
    writer = Writer([WrittenModel.load(), *LanguageModel.train(notes).written], "en")
    assert write(writer, "i may be late so check slack").replace(",", "") == "I may be late so check Slack."


def test_a_short_text_does_not_undo_the_shipped_model(english):
    notes = [f"The {thing} is in the shed." for thing in ("rake", "hose", "spade", "mower", "barrow")] * 3
    writer = Writer([WrittenModel.load(), *LanguageModel.train(notes).written], "en")
    for words in ("yes please", "sorry could you say that again", "if it rains we will stay", "is that right"):
        assert write(writer, words) == write(english, words)


def test_another_language_is_learnt_from_its_text_alone():
    (model,) = LanguageModel.train(GERMAN * 5).written
    writer = Writer([model], model.language)
    assert model.language is None
    assert write(writer, "ist die straße alt") == "Ist die Straße alt?"
    assert write(writer, "die tür ist schön") == "Die Tür ist schön."
    assert write(writer, "das haus ist offen")[:-1] == "Das Haus ist offen"  # the text has "offen" only in a question
    (model,) = LanguageModel.train(["¿Dónde está Ana?", "Ana está aquí."] * 5, language="es").written
    assert write(Writer([model], "es"), "dónde está ana") == "¿Dónde está Ana?"


def test_a_model_of_another_language_gets_no_english_capitals():
    lm = LanguageModel.train(["i bambini vanno a london", "i gatti dormono sempre", "vedo i gatti"])
    decoder = Decoder(lm, add_words={"vedo": "V EY D OW", "i": "IY", "gatti": "G AA T IY"}, written=True)
    assert decoder.decode("V EY D OW | IY | G AA T IY").text == "Vedo i gatti."


def run(*arguments, stdin=""):
    command = [sys.executable, "-c", "from hierdecode.cli.main import main; main()", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def test_subtitles_are_written_by_default():
    assert "She bought" in run("decode", SPEECH, "--format", "srt")


def test_the_commands_learn_and_write(tmp_path):
    (tmp_path / "notes.txt").write_text("\n".join(NOTES))
    run("train", "lm", tmp_path / "notes.txt", "-o", tmp_path / "notes.hdm")
    stdin = said("i lent my remarkable")
    record = json.loads(
        run("decode", "-", "--lm", tmp_path / "notes.hdm", "--written", "--format", "json", stdin=stdin)
    )
    assert [word["text"] for word in record["words"]] == ["I", "lent", "my", "reMarkable."]


def test_nothing_is_loaded_when_it_is_off():
    code = "import sys, hierdecode; hierdecode.Decoder().decode('HH AY'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "hierdecode.decoder" in modules
    assert "written.model" not in modules
