import itertools
import math
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.grammar import determinising, expansions
from hierdecode.language.grammar.model import Grammar

HEADER = "#JSGF V1.0 UTF-8 en;\ngrammar test;\n"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("grammar") / "test.txt"

    def load(text):
        path.write_bytes(text.encode())
        return Grammar.load(path)

    return load


def allows(grammar, sentence):
    return grammar.score(sentence) > -math.inf


LONGEST = 5


def joined(lefts, rights):
    return {left + right for left in lefts for right in rights if len(left + right) <= LONGEST}


def repeated(strings):
    found = {""}
    for _ in range(LONGEST):
        found |= joined(found, strings)
    return found


def random_rule(chance, depth):
    """A rule over one-letter words, and its short sentences by enumeration."""
    if depth == 0:
        return chance.choice([("a", {"a"}), ("b", {"b"}), ("c a", {"ca"}), ("<NULL>", {""}), ("<VOID>", set())])
    (left, lefts), (right, rights) = (random_rule(chance, chance.randrange(depth)) for _ in range(2))
    return chance.choice(
        [
            (f"{left} {{tag}} {right}", joined(lefts, rights)),
            (f"(/3/ {left} | /0.5/ {right})", lefts | rights),
            (f"[{left}] {right}", joined(lefts | {""}, rights)),
            (f"({left})* {right}", joined(repeated(lefts), rights)),
            (f"({left} | {right})+", joined(lefts | rights, repeated(lefts | rights))),
        ]
    )


@pytest.mark.parametrize("seed", range(40))
def test_sentences_equal_enumeration(load, seed):
    chance = random.Random(seed)
    (first, firsts), (second, seconds) = random_rule(chance, 4), random_rule(chance, 4)
    grammar = load(f"{HEADER}public <s> = c | {first} | <loop>; <loop> = b [{second} <loop>];")
    expected = {"c"} | firsts | joined({"b"}, repeated(joined(seconds, {"b"})))
    sentences = [words for length in range(LONGEST + 1) for words in itertools.product("abc", repeat=length)]
    assert {"".join(words) for words in sentences if allows(grammar, words)} == expected
    assert grammar.automaton.arc_cost.min() >= 0
    assert sum(math.exp(grammar.score(words)) for words in sentences) <= 1 + 1e-6


def test_weights_become_probabilities(load):
    grammar = load(HEADER + 'public <s> = /6/ go [home] | /2/ go "New York" | /2f/ Stop+ | /0/ never; // comment')
    expected = {"go": 0.3, "go home": 0.3, "go new york": 0.2, "stop": 0.1, "stop stop": 0.05, "never": 0, "home": 0}
    assert {sentence: math.exp(grammar.score(sentence)) for sentence in expected} == pytest.approx(expected)


def test_readings_that_drift_apart_still_compile(load):
    grammar = load(HEADER + "public <s> = (/9/ a | b)+ c | (a | b)+ d;")
    assert allows(grammar, "a " * 200 + "d")
    assert not allows(grammar, "a " * 200)


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("cards", ["ace of spades", "two three", "king clubs lady of hearts"], ["ace", "of spades"]),
        ("goforward", ["go forward ten meters", "go backward two"], ["go ten"]),
        ("polite", ["", "oh mighty computer thank you please"], ["thank"]),
        ("public", ["grammar", "public", "import"], ["comment"]),
        ("right_recursion_53", ["what is your name", "one hundred meter equal to how many mile"], ["mile"]),
        (
            "test",
            ["stop and start and stop", "another", "kindly please don't crash", "could you go go thanks"],
            ["stop and", "one one", "go stop"],
        ),
    ],
)
def test_pocketsphinx_grammars(shared, name, inside, outside):
    grammar = Grammar.load(shared / f"formats/jsgf/pocketsphinx/{name}.gram")
    assert [sentence for sentence in inside + outside if allows(grammar, sentence)] == inside


def test_grammars_import_each_other(tmp_path):
    (tmp_path / "one.gram").write_text("grammar one; import <two.*>;\npublic <s> = tick [<two.t>];")
    (tmp_path / "two.gram").write_text("grammar two; import <one.s>;\npublic <t> = tock <s>;")
    assert allows(Grammar.load(tmp_path / "one.gram"), "tick tock tick")


def test_phrase_lists_are_normalised(load):
    grammar = load("\ufeff# lights\r\nLights ON!\r\n\r\nlights off\r\n,,\r\nCall Dr. Lee\r\nroom 42\r\nlights on")
    expected = {"lights on": 0.4, "lights off": 0.2, "call doctor lee": 0.2, "room forty two": 0.2, "lights": 0, "": 0}
    assert {sentence: math.exp(grammar.score(sentence)) for sentence in expected} == pytest.approx(expected)


def test_phrases_that_end_alike_share_states():
    assert Grammar.from_phrases(["red fox runs", "old hen runs"]).automaton.state_count == 5


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("public <s> = go <where>;", "line 3: the rule <where> is not defined"),
        ("public <s> = (go;", "line 3: JSGF does not allow ';'"),
        ("public <s> = go", "end of the file"),
        ("public <s> = go\n<t> = stop;", "line 4"),
        ("<s> = go;", "no public rule"),
        ("public <s> = go; <s> = stop;", "already defined"),
        ("public <s> = <s> go | go;", "refers to itself"),
        ("public <s> = a <s> b | c;", "refers to itself"),
        ("public <s> = go <s>;", "no words"),
        ("public <s> = /-1/ go | /2/ stop;", "no weight"),
        ("import <absent.rule>; public <s> = go;", "absent.gram"),
        ("import <../up.rule>; public <s> = go;", "an import names"),
        ("public <s> = " + "(" * 5000 + "go" + ")" * 5000 + ";", "nest over"),
        ("public <r0> = <r1>;" + "".join(f"<r{i}> = <r{i + 1}>;" for i in range(1, 500)) + "<r500> = go;", "nest over"),
        ("public <r0> = <r1>;" + "".join(f"<r{i}>=<r{i + 1}><r{i + 1}>;" for i in range(1, 50)) + "<r50>=a;", "expand"),
        ("public <s> = (a | b)* a" + " (a | b)" * 40 + ";", "too large"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named(load, rules, message, monkeypatch):
    monkeypatch.setattr(expansions, "MAX_NETWORK_SIZE", 10_000)
    monkeypatch.setattr(determinising, "MAX_STEPS", 10_000)
    with pytest.raises(HierdecodeError, match=f"test.txt.*{message}"):
        load(HEADER + rules)


def test_an_empty_list_is_refused(load):
    with pytest.raises(HierdecodeError, match="no words"):
        load("\n# nothing\n")


SAMPLE = HEADER + 'public <s> = /2/ go [<n>]+ {t} | /1/ "a b" <NULL>; /* c */ <n> = (one | two)* [and <n>];'


@settings(max_examples=120)
@given(
    st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 5), st.text('<>()[]{}/*+|;="\\ n0.', max_size=2)))
)
def test_mutations_load_or_are_refused(load, edits):
    text = SAMPLE
    for position, length, piece in edits[:3]:
        text = text[:position] + piece + text[position + length :]
    with suppress(HierdecodeError):
        assert load(text).automaton.arc_cost.min() >= 0


def test_jsgf_words_are_read_in_their_context(tmp_path):
    rule = 'public <a> = pay $5 million | on May 5 | to "St." Louis | "St. Paul" | Main St. | 2 go+;'
    (tmp_path / "g.gram").write_text(f"#JSGF V1.0;\ngrammar g;\n{rule}")
    grammar = Grammar.load(tmp_path / "g.gram")
    for said in (
        "pay five million dollars",
        "on may fifth",
        "to saint louis",
        "saint paul",
        "main street",
        "two go go",
    ):
        assert grammar.score(said.split()) > -math.inf


def test_a_fully_qualified_rule_needs_no_import(tmp_path):
    (tmp_path / "polite.gram").write_text("grammar com.acme.polite; public <start> = please; <own> = x;")
    (tmp_path / "g.gram").write_text("grammar com.acme.g; public <a> = <com.acme.polite.start> <g.b>; <b> = go;")
    assert Grammar.load(tmp_path / "g.gram").score("please go") == 0
    (tmp_path / "g.gram").write_text("grammar g;\npublic <a> = <com.acme.polite.own>;")
    with pytest.raises(HierdecodeError, match=r"2.*no public rule <own>"):
        Grammar.load(tmp_path / "g.gram")


@pytest.mark.parametrize(
    "text",
    [
        '["lights on", "caf\\u00e9, 2", "[unk]"]',
        '\ufeff[\r\n  "lights on [unk]",\r\n  "café 2"\r\n]',
        '// my commands\n```json\n["lights on", "café 2"]\n```',
        '{"config": {"phrase_list": ["lights on", "café 2"], "sample_rate": 16000}}',
    ],
)
def test_vosk_phrase_lists(tmp_path, text):
    (tmp_path / "list").write_text(text, "utf-8")
    grammar = Grammar.load(tmp_path / "list")
    assert grammar.score("lights on") == grammar.score("café two") == pytest.approx(math.log(0.5))


@pytest.mark.parametrize("text", ['["on", "off"', "['on', 'off']", '["on", 2]', '{"on": "off"}'])
def test_other_json_is_refused(tmp_path, text):
    (tmp_path / "list.json").write_text(text)
    with pytest.raises(HierdecodeError, match="JSON"):
        Grammar.load(tmp_path / "list.json")


@pytest.mark.parametrize(
    ("rules", "sentence", "tags"),
    [
        ("public <a> = (open {verb} (door {1} | gate {2})) {whole};", "open gate", ("verb", "2", "whole")),
        ("public <a> = (up {+} | down {-})+ {done};", "up down up", ("+", "-", "+", "done")),
        ("public <a> = call [now {urgent}];", "call", ()),
        (r"public <a> = <NULL> { a \} b } stop {x} {y};", "stop", ("a } b", "x", "y")),
        ("public <a> = /1/ go {rare} | /9/ go {usual};", "go", ("usual",)),
        ("public <a> = <b> [and <a>]; <b> = tea {t} | milk {m};", "milk and tea", ("m", "t")),
        ("public <a> = pay $5 million {sum};", "pay five million dollars", ("sum",)),
    ],
)
def test_tags_follow_the_likeliest_reading(load, rules, sentence, tags):
    grammar = load(HEADER + rules)
    assert allows(grammar, sentence)
    assert grammar.tags(sentence) == tags


@pytest.mark.parametrize(
    ("rules", "sentence", "covered"),
    [
        ("public <a> = (open {verb} the (big gate) {what}) {all};", "open the big gate", ["open", "big gate", None]),
        ("public <a> = call [now] {when} (bob {who})+;", "call bob bob", ["", "bob", "bob"]),
        ("public <a> = <b> {all}; <b> = tea {t} [and <b> {more}];", "tea and tea", ["tea", "", "tea", None]),
    ],
)
def test_a_tag_covers_the_words_of_its_part(load, rules, sentence, covered):
    tagged = load(HEADER + rules).tagged_words(sentence.split())
    assert [words for _, words in tagged] == [sentence if words is None else words for words in covered]


def test_a_short_name_on_the_headers_line_is_no_locale(load):
    assert load("#JSGF V1.0; grammar tv; public <a> = channel 5;").language is None
    assert load("#JSGF V1.0 UTF-8 de; grammar tv; public <a> = kanal 5;").language == "de"
