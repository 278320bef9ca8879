import json
import math
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hierdecode import (
    AcousticModel,
    Decoder,
    HierdecodeError,
    LanguageBundle,
    LanguageModel,
    Lexicon,
    PhoneSet,
    parse_phonemes,
    train_language,
    written_form,
)
from hierdecode.phones.symbols import is_english

DATA, STORED = Path(__file__).parents[2] / "examples/data", Path(__file__).parents[1] / "stored"
needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
NOUNS = re.findall(
    r"\w+",
    "Haus Garten Tisch Stuhl Fenster Wagen Apfel Baum Brief Hund Berg Ball Zettel Sturm Wald Hafen Winter Sommer "
    "Keller Schlüssel Wasser Regen Kuchen Löffel Teller Nagel Zimmer Pinsel Mantel Besen Lehrer Bäcker Himmel "
    "Nebel Vogel",
)
COMPOUNDS = [first + second.lower() for at, first in enumerate(NOUNS) for second in (NOUNS[at - 3], NOUNS[at - 8])]
GERMAN = [f"Dort ist der {noun}." for noun in NOUNS + COMPOUNDS] + [f"Woher kommt der {noun}?" for noun in NOUNS[:6]]
GERMAN += [
    "Wir gehen durch den Wald.",
    "Das Baby ist cool.",
    "Der Zettel hilft ihm, er sieht ihn.",
    "Pia spielt Lotto.",
]


def say(text, code="de"):
    done = subprocess.run(["espeak-ng", "-v", code, "-q", "--ipa", text], capture_output=True, encoding="utf-8")
    return " ".join(done.stdout.split())


@pytest.fixture(scope="module")
def german():
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    return train_language("de", GERMAN)


@pytest.fixture(scope="module")
def spanish():
    return train_language("es", DATA / "spanish.txt", lexicon=DATA / "spanish.dict")


def test_a_clean_unknown_word_is_spelt_and_a_noisy_known_one_is_mended(german):
    decoder = Decoder(model=german)
    result = decoder.decode(say("Dort ist der Zimmerpinsel"))
    assert (result.text, result.words[-1].guessed) == ("dort ist der zimmerpinsel", True)
    assert len(decoder.decode(say("Dort ist der Zeppelin")).words) == 4
    # In this text, most nouns are as good as unknown. So only one that it has often outweighs what was heard.
    noisy, often = "dˈɔɾp ɪs dɛɾ ʃlˈykəl", [f"{word} ist der Schlüssel." for word in ("Dort", "Hier", "Das") * 5]
    assert decoder.decode(noisy).text == "dort ist der schlüskel"
    assert Decoder(model=train_language("de", GERMAN + often)).decode(noisy).text == "dort ist der schlüssel"


def test_espeaks_marks_are_no_phones(german):
    decoder, phones = Decoder(model=german), german.lexicon.phone_set
    assert not set("?()") & set("".join(phones.symbols))
    for sentence in ("das baby ist cool", "wir gehen durch den sturm"):
        assert decoder.decode(say(sentence)).text == sentence
    other = PhoneSet(("d", "ʊ", "ʁ", "ç", "e", "n"))
    assert parse_phonemes("(en)dʊ(de)", phone_set=other).symbols == ("d", "ʊ")
    assert parse_phonemes("d??ç", phone_set=other).symbols == ("d", "??", "(??)", "ç")


def test_another_recognisers_phones_become_the_nearest(german):
    decoder = Decoder(model=german)
    assert decoder.decode("d ɔ ʁ tʰ ʔ ɪ s tʰ d ɛ ʁ t͡s ɛ tʰ ə l").text == "dort ist der zettel"
    said = ["d", "ɔ", "ʁ", "t", "ɪ", "s", "t", "d", "ɛ", "ʁ", "b", "aʊ", "m"]
    labels = ["<pad>", *dict.fromkeys(said), "ʃ", "ɡ", "a5"]
    frames = np.eye(len(labels))[[at for phone in said for at in (labels.index(phone), 0)]]
    assert Decoder(model=german, labels=labels).decode(0.98 * frames + 0.02 / len(labels)).text == "dort ist der baum"


def test_without_breaks_a_compound_is_joined(german):
    decoder, heard = (
        Decoder(model=german, written=True),
        say("Dort ist der Sommerregen").replace("ˈ", "").replace("ˌ", ""),
    )
    result = decoder.decode(
        " ".join(parse_phonemes(heard, phone_set=german.lexicon.phone_set).symbols).replace("|", "")
    )
    assert result.text == "Dort ist der Sommerregen."
    assert len(result.confidences()) == 4


def test_unknown_words_are_as_likely_as_in_held_out_text(german):
    lm = german.lm
    after_article = math.exp(-lm.costs(lm.word_ids(["dort", "ist", "der", "<unk>"]))[-1])
    assert after_article > 0.5 > 20 * math.exp(-lm.costs(lm.word_ids(["dort", "<unk>"]))[-1])
    assert np.exp(-lm.unigram_costs).sum() == pytest.approx(1, abs=1e-3)


def test_a_few_questions_teach_the_mark(german):
    assert written_form("woher kommt der vogel\ndort ist der vogel", lm=german.lm).splitlines() == [
        "Woher kommt der Vogel?",
        "Dort ist der Vogel.",
    ]


@needs_espeak
def test_forms_of_running_speech_are_learnt_and_spread_to_like_words():
    verbs = ("baila", "bebe", "busca", "besa", "baja", "borra")
    model = train_language("es", [*(f"Ella {verb} mucho." for verb in verbs), "Barre todo."])
    for word in ("baila", "barre"):
        assert {str(each)[0] for each in model.lexicon.pronunciations(word)} == {"b", "β"}


@needs_espeak
@pytest.mark.parametrize(("code", "text"), [("vi", "xin chào các bạn"), ("ru", "я люблю читать"), ("ko", "안녕 학생")])
def test_tones_other_scripts_and_syllables(code, text):
    assert Decoder(model=train_language(code, [text] * 2 + [f"{text} {text}"])).decode(say(text, code)).text == text


def test_a_language_is_never_taken_for_english_by_its_phones():
    assert is_english(PhoneSet(("ð", "w", "æ")))
    assert not is_english(PhoneSet(("ð", "w", "æ"), "da"))


def test_the_file_gives_each_part_and_options_override_them(spanish, tmp_path):
    spanish.save(file := tmp_path / "es.hdm")
    heard = "e l n i ɲ o k o m e p a n"
    assert Decoder(model=file).decode(heard) == Decoder(model=spanish).decode(heard)
    assert Lexicon.load(file).phone_set.language == LanguageModel.load(file).language == "es"
    own = LanguageModel.train(["el niño come"], language="es")
    assert Decoder(own, model=file).pipeline.models.language is own
    with pytest.raises(HierdecodeError, match="no acoustic model"):
        AcousticModel.load(file)
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(HierdecodeError, match="damaged"):
        Decoder(model=file)


def test_an_acoustic_model_joins_the_file_and_is_no_idle_option(tmp_path):
    acoustic = AcousticModel.load(STORED / "acoustic-v2.hdm")
    lexicon = Lexicon.from_entries([("ab", [0, 1], 1.0), ("ba", [1, 0], 1.0)], acoustic.phone_set)
    train_language("und", ["ab ba", "ba ab"], lexicon=lexicon, acoustic=acoustic).save(file := tmp_path / "x.hdm")
    assert LanguageBundle.load(file).acoustic.phone_set == acoustic.phone_set
    assert Decoder(model=file).decode(list(acoustic.phone_set.symbols[:2])).text == "ab"
    assert Decoder(model=file).pipeline.scorers.speech.phone_set == acoustic.phone_set


def test_version_1_opens():
    bundle = LanguageBundle.load(STORED / "language-bundle-v1.hdm")
    assert (bundle.lexicon.phone_set.language, bundle.lexicon.phone_set.unnamed) == ("de", "ʊʁ")
    assert bundle.pronouncer.stress.any()
    assert bundle.pronouncer.letter_model is not None
    assert Decoder(model=bundle).decode("d??ç deːn vˈalt").text == "durch den wald"


def test_parts_that_do_not_belong_together_are_refused(spanish):
    unnamed = replace(
        LanguageModel.train([f"qzx{chr(0x3B1 + n % 24) * (1 + n // 24)}" for n in range(1100)]), language=None
    )
    for refused, message in (
        (lambda: Decoder(spanish.lm).decode("N OW"), "'es', and the lexicon of 'en'"),
        (lambda: Decoder(unnamed).decode("N OW"), "not English"),
        (lambda: Decoder(lexicon=spanish.lexicon).decode("e l"), "'en', and the lexicon of 'es'"),
        (lambda: Decoder(model=spanish).decode(DATA / "speech.wav"), "hears English"),
        (lambda: Decoder(spanish.lm, DATA / "spanish.dict").align(DATA / "speech.wav", "el niño"), "hears English"),
        (lambda: Decoder(model=spanish).decode("EH L N IY"), "English phones"),
        (lambda: Decoder(model=spanish, rescore="bigram"), "second pass"),
        (lambda: Decoder(model=STORED / "lexicon-v2.hdm"), "not the models of a language"),
        (lambda: train_language("de", GERMAN, lexicon=DATA / "spanish.dict"), "of the text's words"),
        (lambda: train_language("es", "el niño", lexicon=spanish.lexicon, acoustic=AcousticModel.load()), "acoustic"),
    ):
        with pytest.raises(HierdecodeError, match=message):
            refused()


def test_the_commands_take_the_model(run, tmp_path):
    arguments = ("train", "language", "es", DATA / "spanish.txt", "-o", "es.hdm")
    assert "espeak-ng" in run(*arguments, ok=False, env=os.environ | {"PATH": str(tmp_path)}).stderr
    run(*arguments, "--lexicon", DATA / "spanish.dict")
    (tmp_path / "p.txt").write_text("e l n i ɲ o\n", "utf-8")
    (tmp_path / "t.txt").write_text("el niño\n", "utf-8")
    for line, shown in {
        "decode p.txt --lattices kept": "el niño",
        "rescore kept": "el niño",
        "align p.txt t.txt": "n i ɲ o",
        "score niño": "100.0%",
        "pronounce niño": "n i ɲ o",
        "predict el": "niño",
        "perplexity t.txt": "0 unknown",
        "write t.txt": "El niño.",
        "info": "none for this language",
        "draw word niño": "ɲ",
        "generate --strategy greedy --prompt el": "El ",
    }.items():
        assert shown.lower() in run(*line.split(), "--model", "es.hdm").stdout.lower()


def test_align_and_phones_use_the_dictionarys_symbols_and_give_times(run, tmp_path):
    entries = {"she": "ʃ iː", "bought": "b ɔː t", "three": "θ ɹ iː", "apples": "ˈæ p l̩ z", "why": "w a ɪ", "the": "ð ə"}
    (tmp_path / "ipa.dict").write_text("".join(f"{word}\t{said}\n" for word, said in entries.items()), "utf-8")
    decoder = Decoder(lexicon=tmp_path / "ipa.dict")
    aligned = decoder.align(
        DATA / "speech.wav", "She bought three apples at the market and walked home along the river"
    )
    assert [" ".join(phone.text for phone in word.phones) for word in aligned.words[:4]] == [
        "ʃ iː",
        "b ɔː t",
        "θ ɹ iː",
        "æ p l̩ z",
    ]
    assert not any(phone.text.isupper() for phone in aligned.phones)
    assert all(
        one.start <= one.end <= other.start for one, other in zip(aligned.phones, aligned.phones[1:], strict=False)
    )
    why = decoder.align("W AY", "why").phones
    assert [(phone.text, phone.start, phone.end) for phone in why] == [("w", 0, 1), ("a", 1, 1.5), ("ɪ", 1.5, 2)]

    heard = json.loads(run("phones", DATA / "speech.wav", "--lexicon", "ipa.dict", "--format", "json").stdout)["phones"]
    assert [each["text"] for each in heard[:3]] == ["ʃ", "iː", "b"]
    assert heard[0]["start"] == pytest.approx(aligned.words[0].start, abs=0.1)
    run("phones", DATA / "speech.wav", "--format", "ctm", "-o", "heard.ctm")
    assert run("decode", "heard.ctm").stdout.startswith("speech\tshe bought three")
