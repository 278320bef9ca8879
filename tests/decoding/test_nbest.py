import pickle
from pathlib import Path

import pytest

from hierdecode import Batched, Decoder, HierdecodeError, SecondPass

CLEAR, NOISY = "TH AE NG K Y UW V EH R IY M AH CH", "W EH R IH Z DH AH N IH R AH S T R EY N S D EY SH N"
UNKNOWN = "M AY N EY M IH Z G L AO R B AE N T IY UW SH"


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


def assert_scored_as_by_score(decoder, evidence, listed, **options):
    assert [each.total for each in listed] == sorted((each.total for each in listed), reverse=True)
    for each in listed:
        (rival,) = decoder.score([each.text], evidence, **options)
        expected = (rival.acoustic, rival.pronunciation, rival.language, rival.total)
        assert (each.acoustic, each.pronunciation, each.language, each.total) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("evidence", [CLEAR, NOISY, UNKNOWN, Path(__file__).parents[2] / "examples/data/speech.wav"])
def test_the_search_widens_until_there_are_enough(decoder, evidence):
    result = decoder.decode(evidence)
    listed = result.nbest(30)
    assert len({each.text for each in listed}) == 30
    assert (listed[0].words, listed[0].total) == (result.words, pytest.approx(result.total, abs=2e-3))
    assert all(word.phones and word.start <= word.end for each in listed for word in each.words)
    assert_scored_as_by_score(decoder, evidence, listed[::5])


def test_the_usual_lattice_would_have_too_few_and_a_guess_is_among_the_cases(decoder):
    assert len(decoder.decode(CLEAR).lattice.nbest(30)) < 30
    assert decoder.decode(UNKNOWN).words[-1].guessed


def test_boosts_context_and_a_second_pass_count():
    decoder, options = Decoder("bigram", rescore="trigram"), {"boost": ["drain:3"], "context": "The nearest one."}
    listed = decoder.decode(NOISY, **options).nbest(12)
    assert len(listed) == 12
    assert_scored_as_by_score(decoder, NOISY, listed, **options)
    later = Decoder("bigram").decode(NOISY, **options).rescore("trigram").nbest(12)[:3]
    assert [each.total for each in later] == pytest.approx([each.total for each in listed[:3]], abs=2e-3)


def test_a_prefix_and_a_grammar_bound_the_list(decoder):
    assert all(each.text.startswith("wear is") for each in decoder.decode(NOISY, prefix="wear is").nbest(15))
    listed = Decoder(grammar=["thank you very much", "thank you so much"]).decode(CLEAR).nbest(5)
    assert [each.text for each in listed] == ["thank you very much", "thank you so much"]


def test_without_its_search_a_result_lists_its_lattice(decoder):
    result = decoder.decode(NOISY, lattice=True)
    listed = pickle.loads(pickle.dumps(result)).nbest(3)
    assert [each.text for each in listed] == [each.text for each in result.lattice.nbest(3)]
    assert listed[0].words[0].phones == ("W", "EH", "R")
    with pytest.raises(HierdecodeError, match="at least 1"):
        result.nbest(0)


def test_a_batched_function_gets_many_utterances_with_their_ids_and_contexts():
    calls = []

    def prefers_wear(utterances):
        calls.append([(each.id, each.context) for each in utterances])
        return [[-50.0 * ("where" in text) for text in each.sentences] for each in utterances]

    decoder = Decoder(rescore=Batched(prefers_wear, size=2))
    results = decoder.decode_many({"a": NOISY, "b": CLEAR, "c": CLEAR}, context={"b": "Here it is."})
    assert calls == [[("a", ()), ("b", ("Here it is.",))], [("c", ())]]
    assert "where" not in results[0].text
    assert len(results[1].nbest(20)) == 20
    assert calls[2:] == [[("b", ("Here it is.",))]]


def test_a_function_is_mixed_with_the_old_scores(decoder):
    result = decoder.decode(CLEAR)
    rescored = result.rescore(lambda texts: [-1.0] * len(texts))
    assert rescored.language == pytest.approx(0.8 * -1 + 0.2 * result.language)


def test_faults_of_a_users_model_are_named(decoder):
    with pytest.raises(HierdecodeError, match="a list for each"):
        SecondPass(Batched(lambda utterances: [0.0] * len(utterances)))([decoder.decode(CLEAR).lattice])
    for model in (object(), len, [object()], "hf:gpt2"):
        with pytest.raises(HierdecodeError, match="rescore="):
            Decoder(lm=model)
