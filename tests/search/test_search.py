"""The kernel against brute force, on random topologies, lexicons and language models."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from brute_force import sentence_totals

from hierdecode import LanguageModel
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.automaton import NO_STATE
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.forced import align, graph_of
from hierdecode.search.graph import PRONUNCIATION, Graph, UnitLoop, unit_ngram_costs
from hierdecode.search.overlay import NEW, Overlay
from hierdecode.search.pruning import Preview, Pruning
from hierdecode.search.search import Search
from hierdecode.search.topology import NO_COLUMN, TopologyBuilder

UNITS, COLUMNS, STEPS = 3, 4, 4
WORDS = ("a", "b", "c")


def random_topology(rng, used, size):
    """States 0 and 1 lie between words, 2 to 4 inside them. Of `size` units, only the `used` can be entered."""
    builder = TopologyBuilder(size, contexts=2)
    for state in range(5):
        barred = [unit for unit in used if not (state == 0 or rng.random() < 0.8)]
        ends = {"final_cost": rng.random()} if state < 2 else {"junction": int(rng.integers(state == 2 and 1, 2))}
        costs = {"junction_cost": rng.random(), "guess_from": 1}
        builder.add_state(range(size), int(rng.integers(2)), rng.random(), barred=barred, **costs, **ends)
        builder.add_stay(state, 0 if state < 2 else int(rng.integers(2, 5)), int(rng.integers(COLUMNS)), rng.random())
    for context in range(2):
        for own, unit in enumerate(used):
            builder.add_entry(context, unit, int(rng.integers(2, 5)), own, 2 * rng.random())
            column, target = int(rng.choice([NO_COLUMN, own, COLUMNS - 1])), int(rng.integers(2, 5))
            if column == COLUMNS - 1:
                builder.add_entry(context, unit, target, column, 2 * rng.random())
            else:
                builder.add_deletion(context, unit, target, 2 * rng.random(), last_column=column)
    for unit in used[1:]:  # a label of two units
        builder.add_entry(1, used[0], builder.add_epsilon_state(unit, 2), COLUMNS - 1)
    return builder.build()


def random_problem(seed, size=UNITS, guesses=False):
    rng, used = np.random.default_rng(seed), [0, 1, size - 1]  # in a large set, the first two share a bit
    sentences = [list(rng.choice([*WORDS, *["<unk>"] * guesses], rng.integers(1, 5))) for _ in range(5)]
    model = LanguageModel.train([*sentences, list(WORDS)], order=1 + seed % 4)
    pronunciations = {
        word: [
            (tuple(used[unit] for unit in rng.integers(UNITS, size=rng.integers(1, 4))), rng.random())
            for _ in range(count)
        ]
        for word, count in zip(WORDS, (2, 1, 1), strict=True)
    }
    rows = sorted((units, word, cost) for word in WORDS for units, cost in pronunciations[word])
    spellings = np.array([unit for units, _, _ in rows for unit in units])
    offsets = np.cumsum([0] + [len(units) for units, _, _ in rows], dtype=np.int32)
    entries = np.array([(model.vocabulary.id_of(word), cost, 0) for _, word, cost in rows], PRONUNCIATION)
    loop = UnitLoop(model.unknown_word, unit_ngram_costs(spellings, offsets, size) / 4, 0.1) if guesses else None
    weights = Weights(rng.uniform(0.3, 2), rng.uniform(-3, 1))
    search = Search(Graph.build(spellings, offsets, entries, size, loop), model.automaton, weights, model.unknown_word)
    names = [*(word for _, word, _ in rows), "<unk>"]
    return rng, search, random_topology(rng, used, size), model, pronunciations, names


def run(search, topology, blocks, pruning=Pruning(), **records):  # noqa: B008
    search.begin(topology, pruning, **records)
    for block in blocks:
        search.feed(block)
    return search.finish()


@pytest.mark.parametrize(("seed", "size"), list(enumerate([UNITS] * 24 + [63, 64, 127, 10_000] * 4)))
def test_unpruned_search_equals_brute_force(seed, size):
    rng, search, topology, model, pronunciations, names = random_problem(seed, size)
    costs = 6 * rng.random((STEPS, COLUMNS), np.float32)
    totals = sentence_totals(topology, costs, pronunciations, model.score, search.weights, STEPS)
    outcome = run(search, topology, [costs])
    assert -outcome.cost == pytest.approx(max(totals.values()), abs=1e-3)
    assert totals[" ".join(names[word.pronunciation] for word in outcome.words)] == pytest.approx(
        -outcome.cost, abs=1e-3
    )
    foreseen = search.run(topology, Pruning(), [costs])
    assert foreseen.cost == pytest.approx(outcome.cost, abs=1e-3)
    words = [names[word.pronunciation] for word in foreseen.words]
    assert foreseen.language_cost + foreseen.end_cost == pytest.approx(-model.score(words), abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_looking_ahead_loses_no_path_where_columns_are_impossible(seed):
    rng, search, topology, *_ = random_problem(seed, guesses=seed % 2)
    costs = np.where(rng.random((30, COLUMNS)) < 0.15, np.inf, 6 * rng.random((30, COLUMNS)))
    blind, foreseen = run(search, topology, [costs]), search.run(topology, Pruning(), np.split(costs, [7, 8]))
    assert (foreseen.complete, foreseen.cost) == (blind.complete, pytest.approx(blind.cost, abs=1e-3))


def test_the_loop_for_unknown_words_equals_brute_force():
    guessed = set()
    for seed, size in enumerate([UNITS, 200, 2000] * 4):  # loops of order 3, 2 and 1
        rng, search, topology, model, pronunciations, names = random_problem(seed, size, guesses=True)
        loop, costs = search.graph.loop, 6 * rng.random((2, COLUMNS), np.float32)
        strings = (units for length in (1, 2, 3) for units in itertools.product([0, 1, size - 1], repeat=length))
        pronunciations["<unk>"] = [(units, loop.cost + loop.cost_of(units)) for units in strings]
        totals = sentence_totals(topology, costs, pronunciations, model.score, search.weights, len(costs))
        outcome = run(search, topology, [costs])
        sentence = " ".join(names[word.pronunciation] for word in outcome.words)
        assert [totals[sentence], max(totals.values())] == pytest.approx([-outcome.cost] * 2, abs=1e-3)
        guessed |= {loop.unit_costs.ndim} if "<unk>" in sentence else set()
    assert guessed == {1, 2, 3}


@pytest.mark.parametrize("seed", range(4))
def test_words_that_pay_on_ending_equal_brute_force(seed):
    rng, search, topology, model, pronunciations, _ = random_problem(seed)
    spellings = sorted(units for variants in pronunciations.values() for units, _ in variants)
    columns = {units: int(rng.integers(COLUMNS)) for units in spellings}
    graph = replace(search.graph, end_columns=np.array([columns[units] for units in spellings], np.uint8))
    costs = 6 * rng.random((STEPS, COLUMNS), np.float32)
    totals = sentence_totals(topology, costs, pronunciations, model.score, search.weights, STEPS, columns)
    outcome = run(Search(graph, model.automaton, search.weights), topology, [costs])
    assert -outcome.cost == pytest.approx(max(totals.values()), abs=1e-3)


def random_overlay(rng, names, model, pronunciations, size):
    """Its words are "a", which the graph has, and the new "d". Its three states give bonuses, fines and bans."""
    own, other, end = ["a", "d"], 2, 3
    pronunciations["d"] = [((0, size - 1), 0.2), ((1,), 0.7)]
    shared = sorted((units, word, cost) for word in WORDS for units, cost in pronunciations[word])
    assert [word for _, word, _ in shared] == names[:-1]
    rows = sorted((units, word, cost) for word in own for units, cost in pronunciations[word])
    arcs = [
        {
            word: (rng.uniform(-3, 1), int(rng.integers(3)))
            for word in range(4)
            if rng.random() < (0.6 if state else 0.9)
        }
        for state in range(3)
    ]
    backoffs, start = [NO_STATE, int(rng.choice([NO_STATE, 0, 0])), int(rng.integers(2))], int(rng.integers(3))

    def score(words):
        state, total = start, 0
        for word in [*(own.index(word) if word in own else other for word in words), end]:
            while word not in arcs[state]:
                if (state := backoffs[state]) == NO_STATE:
                    return -np.inf
            cost, state = arcs[state][word]
            total -= cost
        return total

    listed = [[(word, *arc) for word, arc in row.items()] for row in arcs]
    estimates = np.array([(own.index(word), 5 * rng.random(), 0) for _, word, _ in rows], PRONUNCIATION)
    offsets = np.cumsum([0] + [len(units) for units, _, _ in rows], dtype=np.int32)
    overlay = Overlay(
        ArcTable.from_arcs(listed, end, 4, start, backoffs),
        other,
        Graph.build(np.array([unit for units, _, _ in rows for unit in units]), offsets, estimates, size),
        np.array([(model.vocabulary.id_of(word), cost, 0) for _, word, cost in rows], PRONUNCIATION),
        np.array([shared.index(row) if row in shared else NEW for row in rows], np.int32),
        -rng.random(3, np.float32),
    )
    return overlay, score, [*names, *(word for _, word, _ in rows)]


@pytest.mark.parametrize(("seed", "size"), list(enumerate([UNITS] * 24 + [200] * 6)))
def test_unpruned_search_with_an_overlay_equals_brute_force(seed, size):
    rng, search, topology, model, pronunciations, names = random_problem(seed, size)
    costs = 6 * rng.random((3, COLUMNS), np.float32)
    plain = search.run(topology, Pruning(), [costs])
    overlay, bonus, names = random_overlay(rng, names, model, pronunciations, size)
    totals = sentence_totals(topology, costs, pronunciations, lambda w: model.score(w) + bonus(w), search.weights, 3)
    for pruning in (Pruning(), Pruning(cache_bytes=0)):
        outcome = search.run(topology, pruning, [costs], overlay=overlay)
        assert outcome.complete == bool(totals)
        if totals:
            words = [names[word.pronunciation] for word in outcome.words]
            assert [max(totals.values()), totals[" ".join(words)]] == pytest.approx([-outcome.cost] * 2, abs=1e-3)
            assert outcome.overlay_cost == pytest.approx(-bonus(words), abs=1e-3)
            assert outcome.language_cost + outcome.end_cost == pytest.approx(-model.score(words), abs=1e-3)
    assert search.run(topology, Pruning(), [costs]).cost == plain.cost  # the overlay has left no mark


@pytest.mark.parametrize("seed", range(8))
def test_a_preview_leaves_no_mark_but_the_beams(seed):
    rng, search, topology, *_ = random_problem(seed, guesses=seed % 2)
    blocks, pruning = np.split(6 * rng.random((200, COLUMNS), np.float32), [1, 70]), Pruning(7, 5, 30)
    plain = search.run(topology, pruning, blocks, lattice=True, alignment=True)
    arcs, _ = search.word_arcs(5)
    never_narrower = replace(pruning, preview=Preview(2, least_beam=7, usual_unit_cost=1), cache_bytes=0)
    previewed = search.run(topology, never_narrower, blocks, lattice=True, alignment=True)
    assert (previewed.cost, previewed.words) == (plain.cost, plain.words)
    assert np.array_equal(previewed.alignment, plain.alignment)
    assert search.word_arcs(5)[0].tolist() == arcs.tolist()


def test_a_preview_keeps_the_beam_wide_only_before_trouble():
    """The word "0 0 0 1" trails "0" by 9 until its last unit, which no other word can read."""
    end = 2
    words = [[Pronunciation((0,), 0)], [Pronunciation((0, 0, 0, 1), 9)]]
    graph, _ = graph_of(words, 2, None)
    search = Search(graph, ArcTable.from_arcs([[(word, 0.0, 0) for word in range(3)]], end, 3), Weights())
    easy, hard = (30 * (1 - np.eye(3)[heard]) for heard in ([0] * 20, [0] * 19 + [1]))
    narrow, wide, previewed = Pruning(5), Pruning(20), Pruning(20, preview=Preview(5, 5, usual_unit_cost=1))

    def outcomes(costs):
        return [search.run(two_phone_topology(), pruning, [costs]) for pruning in (narrow, wide, previewed)]

    assert [outcome.cost for outcome in outcomes(hard)] == pytest.approx([30, 9, 9])
    few, many, chosen = (outcome.statistics.tokens for outcome in outcomes(easy))
    assert 2 * few == chosen < many  # the preview's own tokens count too


def test_a_search_can_begin_in_the_middle_of_a_sentence():
    rng, search, topology, model, pronunciations, _ = random_problem(2)
    costs, (spent, history) = 6 * rng.random((3, COLUMNS), np.float32), model.automaton.walk(model.word_ids(["b"]))
    totals = sentence_totals(
        topology, costs, pronunciations, lambda words: model.score(["b", *words]) + spent[0], search.weights, 3
    )
    assert -run(search, topology, [costs], history=history[0]).cost == pytest.approx(max(totals.values()), abs=1e-3)


@pytest.mark.parametrize(("seed", "size"), list(enumerate([UNITS] * 6 + [300] * 3)))
def test_chunking_cache_size_and_records_change_nothing(seed, size):
    rng, search, topology, *_ = random_problem(seed, size, guesses=seed > 3)
    costs = 6 * rng.random((300, COLUMNS), np.float32)
    pruning = Pruning(6, 4, 20)
    whole = run(search, topology, [costs], pruning)
    forgetful = random_problem(seed, size, guesses=seed > 3)[1]
    chunks = np.split(costs, np.sort(rng.integers(300, size=20)))
    other = run(forgetful, topology, chunks, replace(pruning, cache_bytes=0), lattice=True, alignment=True)
    assert (other.cost, other.words) == (whole.cost, whole.words)
    assert run(forgetful, topology, [costs], replace(pruning, cache_bytes=0)).words == whole.words


def test_collecting_dead_records_keeps_the_path():
    rng, search, topology, *_ = random_problem(2)
    costs = 6 * rng.random((40_000, COLUMNS), np.float32)
    pinned = run(search, topology, [costs], Pruning(8), lattice=True)
    collected = run(search, topology, [costs], Pruning(8), alignment=True)
    assert collected.words == pinned.words
    assert collected.alignment["time"][~collected.alignment["is_deletion"]].tolist() == list(range(len(costs)))


def test_settled_words_never_change():
    rng, search, topology, *_ = random_problem(5)
    search.begin(topology, Pruning(5))
    settled = []
    for row in 9 * rng.random((200, 1, COLUMNS), np.float32):
        search.feed(row)
        words, count = search.partial()
        assert words[: len(settled)] == settled
        settled = words[:count]
    assert settled
    assert search.finish().words[: len(settled)] == settled


def two_phone_topology():
    builder = TopologyBuilder(2)
    builder.add_stay(builder.add_state([0, 1], final_cost=0), 0, 2)
    for unit in range(2):
        state = builder.add_state([0, 1], junction=0)
        builder.add_stay(state, state, unit)
        builder.add_entry(0, unit, state, unit)
    return builder.build()


def test_alignment_gives_units_words_and_pauses():
    heard = [2, 0, 0, 1, 2, 2, 1, 1, 2]
    words = [[Pronunciation((1, 1), 0), Pronunciation((0, 1), 0)], [Pronunciation((1,), 0)]]
    path = align(two_phone_topology(), 5 * (1 - np.eye(3)[heard]), words, beam=20)
    assert path.columns.tolist() == heard
    assert path.units[["unit", "start", "end", "word"]].tolist() == [(0, 1, 3, 0), (1, 3, 4, 0), (1, 6, 8, 1)]
    assert path.words.tolist() == [(0, 1, 1, 4), (1, 0, 6, 8)]


def test_more_units_than_steps_has_no_alignment():
    assert align(two_phone_topology(), np.zeros((2, 3)), [[Pronunciation((0, 1, 0), 0)]], beam=20) is None


@pytest.mark.parametrize("costs", [np.zeros((2, 2)), np.full((2, 3), np.nan), np.full((2, 3), -np.inf)])
def test_bad_costs_never_reach_the_kernel(costs):
    with pytest.raises(ValueError, match="cost"):
        align(two_phone_topology(), costs, [], beam=20)
