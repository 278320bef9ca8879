"""Earlier text, confirmed words, and the words to come."""

import gc
import itertools
import json
import pickle
import random
import re
import weakref

import numpy as np
import pronouncing
import pytest

from hierdecode import Decoder, HierdecodeError, LanguageModel, Predictor
from hierdecode.decoding.phrase_automaton import phrase_automaton
from hierdecode.language.cache import Bonuses, Cache
from hierdecode.language.recent import Growing

ZORBLAT = "AY | L AY K | Z AO R B L AE T"


def phonemes(text):
    return re.sub(r"\d", "", " | ".join(pronouncing.phones_for_word(word)[0] for word in text.split()))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Shall we meet by the sea or in town?", "sea"),
        ("is it a stake or a post", "a stake"),
        ("What else goes in the cake, with the butter and eggs?", "flour"),
    ],
)
def test_a_question_decides_between_homophones(decoder, question, answer):
    assert decoder.decode(phonemes(answer)).text != answer
    assert decoder.decode(phonemes(answer), context=question).text == answer
    assert decoder.decode(phonemes(answer), context=["Good morning.", question]).text == answer


def test_a_corrected_sentence_teaches_at_once(decoder):
    line = phonemes("the knight was dark")
    assert decoder.decode(line, context="The knight was dark.").text == "the knight was dark"
    assert decoder.decode(line).text == "the night was dark"


def test_a_new_word_is_decoded_and_written_as_it_was_spelt():
    decoder = Decoder(written=True, guess=False)
    assert "zorblatt" not in decoder.decode(ZORBLAT).text.lower()
    assert decoder.decode(ZORBLAT, context="We went to ZorBlatt. 你好 ☺ http://x.example").text == "I like ZorBlatt."


def test_a_result_does_not_depend_on_earlier_calls():
    chance, words = random.Random(0), ["the", "knight", "night", "was", "dark", "cold", "a", "zorblatt", "i", "like"]
    sentences = [" ".join(chance.choices(words, k=5)) for _ in range(700)]
    warm, line = Decoder(), phonemes("the knight was cold")
    for context in (sentences[:300], sentences[:301], sentences[:600], [*sentences[:599], "a cold night"]):
        ours, fresh = (each.decode(line, context=context) for each in (warm, Decoder()))
        assert (ours.words, ours.total) == (fresh.words, pytest.approx(fresh.total, abs=1e-3))


def test_a_kept_result_does_not_keep_its_overlay():
    decoder, line = Decoder(), phonemes("the knight")
    result = decoder.decode(line, context="The knight or the rook?")
    bias = decoder.pipeline.bias(context="The knight or the rook?")
    biasing = weakref.ref(decoder.pipeline.recogniser(decoder.prepare(line).scorer, bias).biasing)
    del decoder
    gc.collect()
    assert biasing() is None
    assert result.lattice.best().total == pytest.approx(result.total, abs=1e-3)


def test_a_long_shared_beginning_is_made_only_twice():
    made, growing = [], Growing(6)
    for ending in range(5):
        items = (*range(1000), -ending - 1)
        assert growing.get(items, (), lambda value, more: made.extend(more) or value + more) == items
    assert len(made) == 2 * 1000 + 5


def test_a_cache_is_the_same_however_it_grew():
    model, sentences = LanguageModel.load("bigram"), ["the red fox", "a red hen met the fox", "", "Which hen?"]
    whole, grown = Cache.empty(model).extended(sentences), Cache.empty(model)
    for sentence in sentences:
        grown = grown.extended([sentence])
    assert len(whole.bonuses.pairs) > 2
    for ours, theirs in zip(whole.bonuses, grown.bonuses, strict=True):
        assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("seed", range(20))
def test_the_automaton_pays_boosts_words_pairs_and_endings(seed):
    chance, count = random.Random(seed), 4
    boosts = {tuple(chance.choices(range(count), k=chance.randint(1, 4))): chance.random() for _ in range(4)}
    pairs = sorted(chance.sample(list(itertools.product(range(count), repeat=2)), 6))
    numbers = np.random.default_rng(seed).random
    cached = Bonuses(numbers(count), *np.array(pairs).T, numbers(len(pairs)), numbers(count) * [0, 1, 0, 1])
    weights = [
        *boosts.items(),
        *zip(pairs, cached.pairs, strict=True),
        *(((w,), b) for w, b in enumerate(cached.words)),
    ]
    weights += [((word, count + 1), bonus) for word, bonus in enumerate(cached.endings)]
    automaton, _ = phrase_automaton(list(boosts.items()), count, cached)
    for _ in range(30):
        said = (*chance.choices(range(count + 1), k=7), count + 1)
        paid = sum(bonus for words, bonus in weights for at in range(8) if said[at : at + len(words)] == words)
        assert -automaton.sentence_cost(said[:-1]) == pytest.approx(paid, abs=1e-4)


def test_a_batch_takes_one_context_for_all_or_one_for_each(decoder):
    lines, knight, night = [phonemes("the knight")] * 2, "Is it the knight or the rook?", "Good morning."

    def texts(evidence, context):
        return [result.text for result in decoder.decode_many(evidence, context=context)]

    assert texts(lines, knight) == texts(lines, (night, knight)) == ["the knight"] * 2
    assert texts(lines, [night, knight]) == texts(lines, [None, [night, knight]]) == ["the night", "the knight"]
    assert texts({"a": lines[0], "b": lines[0]}, {"b": knight}) == ["the night", "the knight"]
    with pytest.raises(HierdecodeError, match="3 contexts for 2"):
        texts(lines, [[night]] * 3)
    with pytest.raises(HierdecodeError, match="'c'"):
        texts({"a": lines[0]}, {"c": knight})


def test_a_conversation_remembers_and_lines_alone_do_not(run):
    lines = f"{phonemes('he rode out like a knight in shining armor')}\n{phonemes('the knight was brave')}\n"
    alone = run("decode", "-", stdin=lines.splitlines()[1]).stdout
    assert run("decode", "-", stdin=lines).stdout.splitlines()[1] == alone.strip() == "the night was brave"
    assert run("decode", "-", "--conversation", stdin=lines).stdout.splitlines()[1] == "the knight was brave"


def test_the_command_takes_text_a_file_or_a_column(run, tmp_path):
    line, question = phonemes("the knight"), "Is it the knight, or the rook?"
    (tmp_path / "said.txt").write_bytes(f"\ufeffHello.\r\n\r\n{question}\r\n".encode())
    (tmp_path / "table.csv").write_text(f'Context,Phonemes\n"{question}",{line}\n,{line}\n')
    for context in (question, "said.txt"):
        assert run("decode", "-", "--context", context, stdin=line).stdout == "the knight\n"
    assert run("decode", "table.csv").stdout == "the knight\nthe night\n"
    assert "lost.txt" in run("decode", "-", "--context", "lost.txt", stdin=line, ok=False).stderr
    assert "said.txt" in run("decode", "-", "--context", "said.txt", "-o", "said.txt", stdin=line, ok=False).stderr


def test_a_decoder_that_has_had_a_context_can_be_sent_elsewhere():
    decoder = Decoder(written=True)
    result = decoder.decode(ZORBLAT, context="We went to Zorblatt.")
    assert pickle.loads(pickle.dumps(decoder)).decode(ZORBLAT, context="We went to Zorblatt.") == result


def test_what_cannot_use_a_context_says_so():
    with pytest.raises(HierdecodeError, match="grammar"):
        Decoder(grammar=["yes"]).decode("Y EH S", context="Is it?")
    with pytest.raises(HierdecodeError, match="text"):
        Decoder().decode("Y EH S", context=[3])
    with pytest.raises(HierdecodeError, match="in order"):
        Decoder().decode_many(["Y EH S"], conversation=True, jobs=2)


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("I knead my", "i knead my medication"),
        ("i feed", "i feed my medication"),
        ("Eyenie dmy", "eyenie dmy medication"),
        ("i need my medication", "i need my medication"),
    ],
)
def test_a_prefix_is_kept_and_the_rest_decoded_anew(decoder, prefix, expected):
    result = decoder.decode(phonemes("i need my medication"), prefix=prefix, context="Hello there.")
    assert result.text == expected
    assert all(each.text.startswith(prefix.lower()) for each in result.nbest(10))


def test_a_prefix_changes_what_follows_it(decoder):
    line = phonemes("ice cream for help")
    assert decoder.decode(line, prefix="i").text.startswith("i scream")
    assert decoder.decode(line, prefix="ice").text == "ice cream for help"


def test_a_prefix_that_cannot_be_is_refused(decoder):
    with pytest.raises(HierdecodeError, match="too short"):
        decoder.decode("AY", prefix="i need my medication right now")
    commands = Decoder(grammar=["lights on", "lights off"])
    assert commands.decode(phonemes("lights off"), prefix="lights").text == "lights off"
    with pytest.raises(HierdecodeError, match="prefix"):
        commands.decode(phonemes("lights off"), prefix="on")


def test_completions_offer_the_word_in_progress_and_then_the_next(decoder):
    stream = decoder.stream()
    assert "i" in [each.word for each in stream.partial().completions(5)]
    stream.feed("AY N IY D M AY M EH D AH K")
    early = stream.partial()
    stream.feed("EY SH AH N | TH AE NG K |")
    assert stream.partial().completions(1)[0].word == "you"
    offered = early.completions(5)
    assert offered[0].word in ("medication", "medical")
    assert "medication" in [each.word for each in offered]
    assert 0.5 < sum(each.probability for each in offered) <= 1
    assert offered == sorted(offered, key=lambda each: -each.probability)


def test_completions_know_the_context_and_the_grammar(decoder):
    stream = decoder.stream(context="We went to Zorblatt.")
    stream.feed("AY | L AY K | Z AO R")
    assert stream.partial().completions(1)[0].word == "zorblatt"
    stream = Decoder(grammar=["lights on", "lights off", "fan on"]).stream()
    stream.feed("L AY T S |")
    assert {each.word for each in stream.partial().completions(2)} == {"on", "off"}


@pytest.mark.parametrize(
    "line", ["AY | S K R IY M | F AO R | HH EH L P", "AY1 S | K R IY1 M", phonemes("a nice house " * 6)]
)
def test_a_stream_uses_word_breaks_and_stress_however_it_is_cut(decoder, line):
    stream = decoder.stream()
    for symbol in line.split():
        stream.feed(symbol)
    ours, offline = stream.finish(), decoder.decode(line)
    assert (ours.text, ours.total) == (offline.text, pytest.approx(offline.total, abs=1e-3))


def test_score_agrees_with_decode_whatever_it_is_given():
    second = LanguageModel.train(["i scream"] * 9 + ["ice cream", "you scream"])
    for decoder, given in (
        (Decoder(rescore=second), {}),
        (Decoder(), {"boost": ["scream:9"]}),
        (Decoder(), {"context": "I scream."}),
    ):
        result = decoder.decode("AY S K R IY M", **given)
        best, _ = decoder.score(["ice cream", "i scream"], "AY S K R IY M", **given)
        assert (best.text, best.total) == (result.text, pytest.approx(result.total, abs=0.01))
        assert best.text == "i scream"


def test_shares_are_calibrated_as_the_lattice_is(decoder):
    line = phonemes("their")
    lattice, (first, second) = decoder.decode(line).lattice, decoder.score(["there", "their"], line)
    assert np.log(first.share / second.share) == pytest.approx(lattice.posterior_scale * (first.total - second.total))


def test_predict_takes_a_context_and_a_mixture(run, tmp_path):
    predictor, context = Predictor(), "Ask the nurse for baclofenex. Give me baclofenex."
    assert predictor.complete("i need bacl", 1, context=context)[0].word == "baclofenex"
    assert predictor.predict("give me", 3, context=context)[0].word == "baclofenex"
    assert sum(each.probability for each in predictor.predict("give me", 10**6, context=context)) <= 1.01
    LanguageModel.train(["i want the zorblatt"]).save(tmp_path / "own.hdm")
    listed = json.loads(
        run("predict", "i want the ", "--lm", "trigram", "--lm", "own.hdm:0.5", "--format", "json").stdout
    )
    assert listed[0]["word"] == "zorblatt"
    assert len({each["word"] for each in listed} - {"i", "want", "the", "zorblatt"}) > 4
