"""What the report says, checked against the decoder; test_report_page.py checks how a browser shows it."""

import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hierdecode import Audio, Decoder, LanguageModel, Lexicon, decode_to_file
from hierdecode.evidence.scorer import Defaults, Evidence, Scorer, Segment
from hierdecode.export.page import document, parts
from hierdecode.export.report import describe_alignment, describe_decoding, describe_rivals, write_report
from hierdecode.lattice.weights import Weights
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.search.pruning import Pruning
from hierdecode.search.topology import TopologyBuilder
from hierdecode.text.word_errors import wer

SPEECH = Path(__file__).parents[2] / "examples/data/speech.wav"
WAY = "AY D OW N T N OW DH AH W EY T UW G OW"


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


def described(decoder, evidence, name="x"):
    prepared = decoder.prepare(evidence)
    return describe_decoding(decoder, prepared, decoder.decode_prepared(prepared, lattice=True), name)


def data_of(path):
    blocks = re.findall(r'<script type="application/json" id="data-([\w-]+)">(.*?)</script>', path.read_text("utf-8"))
    return {name: json.loads(text) for name, text in blocks}


def test_rivals_charges_are_the_differences_that_score_gives(decoder):
    (part,) = described(decoder, WAY).parts
    winner = " ".join(word["text"] for word in part["words"])
    rivals = [rival for word in part["words"] for rival in word["rivals"][:1] if winner.count(rival["instead"]) == 1]
    assert len(rivals) >= 2
    for rival in rivals:
        ours, theirs = decoder.score([winner, winner.replace(rival["instead"], rival["text"])], WAY)
        for tier in ("acoustic", "pronunciation", "language"):
            assert rival[tier] == pytest.approx(getattr(theirs, tier) - getattr(ours, tier), abs=0.02)


def test_a_later_word_overturns_a_reading():
    decoder = Decoder(LanguageModel.train(["the night was dark"] * 6 + ["the knight rode home"] * 2))
    (part,) = described(decoder, "DH AH | N AY T | R OW D | HH OW M").parts
    assert [(each["text"], each["became"], each["by"]) for each in part["revisions"]] == [("night", "knight", "rode")]
    assert not described(decoder, "DH AH | N AY T | W AA Z | D AA R K").parts[0]["revisions"]


def test_a_second_pass_is_not_taken_for_later_words():
    decoder = Decoder(LanguageModel.train(["the night rode home"] * 3 + ["the knight rode home"]))
    evidence = decoder.prepare("DH AH | N AY T | R OW D | HH OW M")
    result = decoder.decode_prepared(evidence).rescore(
        LanguageModel.train(["the knight rode home"] * 9), interpolation=1
    )
    (part,) = describe_decoding(decoder, evidence, result, "x").parts
    assert (result.text, part["revisions"]) == ("the knight rode home", [])
    assert part["words"][1]["rivals"][0]["text"] == "night"


def test_a_written_form_is_explained_by_its_spoken_words(decoder):
    evidence = decoder.prepare("T W EH N T IY | F AY V | D AO G Z")
    result = decoder.decode_prepared(evidence, lattice=True)
    first, second, last = result.words
    joined = replace(first, text="25", key="twenty five", end=second.end)
    assert describe_decoding(decoder, evidence, replace(result, words=(joined, last)), "x") == describe_decoding(
        decoder, evidence, result, "x"
    )


def test_symbols_show_their_edits():
    decoder = Decoder(grammar=["open the kitchen window"])
    (part,) = described(decoder, "OW B AH N | DH AH | K IH CH Z AH N | W IH N OW").parts
    assert [pair[:2] for pair in part["evidence"]["symbols"] if pair[1] not in ("kept", "break")] == [
        ("B", "changed"),
        ("Z", "extra"),
    ]
    assert [phone[0] for word in part["words"] for phone in word["phones"] if phone[1] == phone[2]] == ["D"]
    states = [state for word in part["words"] for phone in word["phones"] for state in phone[4]]
    assert [at for at, row, _ in states if part["states"][row] == "extra"] == [11]


def test_phones_tile_their_words_and_travel_by_pickle(decoder):
    description = described(decoder, SPEECH)
    assert pickle.loads(pickle.dumps(description)) == description
    words = description.parts[0]["words"]
    assert [(w["phones"][0][1], w["phones"][-1][2]) for w in words] == [(w["start"], w["end"]) for w in words]


def test_long_evidence_comes_in_parts_that_lose_nothing(decoder, monkeypatch):
    monkeypatch.setitem(parts.LONGEST_PART, "seconds", 2)
    evidence, result = decoder.prepare(SPEECH, to_align=True), decoder.decode(SPEECH)
    for _, records, _ in (
        described(decoder, SPEECH),
        describe_alignment(evidence, decoder.align(SPEECH, result.text), "x"),
    ):
        assert len(records) > 1
        assert [word["text"] for part in records for word in part["words"]] == result.text.split()
        assert all(
            part["start"] <= word["start"] < word["end"] <= part["end"] for part in records for word in part["words"]
        )
        assert all(part["evidence"]["sound"] for part in records)
    for part in described(decoder, SPEECH).parts:
        assert part["ranking"][0]["won"]


@pytest.mark.parametrize("evidence", ["", Audio([], 16_000), Audio(np.zeros(16_000), 16_000)], ids=range(3))
def test_nothing_heard_still_gives_a_page(decoder, evidence, tmp_path):
    write_report(tmp_path / "r.html", [described(decoder, evidence)])
    assert data_of(tmp_path / "r.html")["item-0"]["words"] == []


def test_errors_are_counted_as_wer_counts_them(decoder, tmp_path):
    heard = {"a": WAY, "b": "HH AH L OW W ER L D", "c": "N OW", "d": "TH R IY | D AO G Z"}
    references = {"a": "Well, I don’t know the day to go.", "b": "hello", "d": "3 dogs"}
    write_report(tmp_path / "r.html", [described(decoder, value, name) for name, value in heard.items()], references)
    index = data_of(tmp_path / "r.html")["index"]
    expected = wer(references, {name: decoder.decode(value).text for name, value in heard.items()})
    assert sum(right != found for row in index["rows"] for right, found in row.get("pairs", ())) == expected.errors == 3
    assert index["unreferenced"] == 1


def test_past_the_size_limit_only_the_least_certain_keep_details(decoder, tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_DETAIL_BYTES", 10)
    sure, unsure = described(decoder, "TH AE NG K | Y UW", "sure"), described(decoder, "R AY T", "unsure")
    write_report(tmp_path / "r.html", [sure, unsure])
    data = data_of(tmp_path / "r.html")
    assert [row["name"] for row in data.pop("index")["rows"]] == ["unsure", "sure"]
    assert [item["name"] for item in data.values()] == ["unsure"]


@pytest.mark.parametrize(("ids", "starts"), [(("", ""), ("", "")), (("7\t", "8\t"), ("7 ", "8 "))])
def test_a_leading_number_is_an_id_only_if_the_input_has_it(decoder, tmp_path, ids, starts):
    (tmp_path / "in.txt").write_text(f"{ids[0]}TH R IY | D AO G Z\n{ids[1]}F AY V | K AE T S\n")
    (tmp_path / "right.txt").write_text(f"{starts[0]}3 dogs\n{starts[1]}5 cats\n")
    files = {"report": tmp_path / "r.html", "reference": tmp_path / "right.txt"}
    decode_to_file(decoder, tmp_path / "in.txt", tmp_path / "out.txt", **files)
    pairs = [pair for row in data_of(files["report"])["index"]["rows"] for pair in row["pairs"]]
    assert sorted(pairs) == [[word, word] for word in ("cats", "dogs", "five", "three")]


@pytest.fixture
def german(tmp_path):
    (tmp_path / "de.dict").write_text("die d iː\nTür t yː ɐ\nTour t uː ɐ\n", "utf-8")
    return LanguageModel.train(["die Tür", "die Tour"], language="de"), Lexicon.load(tmp_path / "de.dict")


def test_another_languages_phones_are_shown(german):
    (part,) = described(Decoder(german[0], lexicon=german[1]), "d iː | d yː ɐ").parts
    assert [phone[0] for phone in part["words"][1]["phones"]] == ["t", "yː", "ɐ"]
    assert [symbol[1] for symbol in part["evidence"]["symbols"]] == ["kept", "kept", "break", "changed", "kept", "kept"]
    assert (part["words"][1]["text"], part["words"][1]["rivals"][0]["text"]) == ("tür", "tour")


class Keys(Scorer):
    """A user's scorer with no hooks: each step is one phone, typed rightly or not."""

    time_unit = "frames"
    defaults = Defaults(Weights(1, 0), Pruning(20, 20, 100), None, 1.0)

    def __init__(self, phone_set: PhoneSet):
        self.phone_set, builder = phone_set, TopologyBuilder(len(phone_set), contexts=1)
        between = builder.add_state(range(len(phone_set)), final_cost=0)
        state = builder.add_state(range(len(phone_set)), junction=between)
        for unit in range(len(phone_set)):
            builder.add_entry(0, unit, state, unit)
        self.topology = builder.build()

    def evidence(self, value):
        costs = (
            5 - 5 * np.eye(len(self.phone_set), dtype=np.float32)[[self.phone_set.ids[key] for key in value.split()]]
        )
        return Evidence(self, lambda: [Segment(costs, np.arange(len(costs) + 1))], value)


def test_a_users_scorer_needs_no_hooks(german):
    decoder, typed = Decoder(german[0], lexicon=german[1], scorer=Keys(german[1].phone_set)), "d iː t yː ɐ"
    scored = describe_rivals(decoder, typed, decoder.score(["die Tour", "die Tür"], typed))
    for (part,) in (described(decoder, typed).parts, scored.parts):
        assert [phone[:3] for phone in part["words"][1]["phones"]] == [["t", 2, 3], ["yː", 3, 4], ["ɐ", 4, 5]]
        assert part["words"][1]["rivals"][0]["acoustic"] == pytest.approx(-5)
