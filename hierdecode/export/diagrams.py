"""Pictures of the decoder's models: a phone's HMM, a word's pronunciations, and all three tiers of a phrase."""

import math
from collections import defaultdict
from itertools import pairwise

import graphviz

from hierdecode.decoding.word_units import Dictionary
from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.io.diagram import Diagram, literal
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lexicon.additions import pronunciations_for
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.markov.drawing import graph_of_boxes

MAX_VARIANTS = 20
MAX_PHRASE_PHONES = 120
_STATE, _PHONE, _WORD = "#fef3c7", "#dcfce7", "#dbeafe"
_POINT = {"shape": "point", "width": "0.08", "fillcolor": "black"}

Endings = frozenset[tuple[tuple[int, ...], float]]  # the ways to finish a word, each with its probability


def draw_phone(phone: str, acoustic: AcousticModel | None = None) -> Diagram:
    """The three states with their transition probabilities, and the Gaussians of each between silences."""
    acoustic = acoustic or AcousticModel.load()
    name = phone if phone in acoustic.phone_set.ids else phone.upper().rstrip("012")  # ah0 is ARPAbet's AH
    columns = acoustic.phone_columns(name)
    stays = acoustic.stays[acoustic.model_id(name)].tolist()
    milliseconds = 1000 * acoustic.seconds_per_step * sum(1 / (1 - stay) for stay in stays)
    graph = graph_of_boxes(f"{name}: {milliseconds:.0f} ms on average", _STATE, rankdir="LR")
    for edge in ("0", str(len(stays) + 1)):
        graph.node(edge, "", **_POINT)
    graph.edge("0", "1")
    for state, (stay, column) in enumerate(zip(stays, columns, strict=True), 1):
        label = literal(f"{name} {state}\n{acoustic.mixtures.sizes[column]} Gaussians")
        graph.node(str(state), label, shape="ellipse")
        graph.edge(str(state), str(state), f"{stay:.2f}")
        graph.edge(str(state), str(state + 1), f"{1 - stay:.2f}")
    return Diagram(graph)


def draw_word(word: str, lexicon: Lexicon | None = None) -> Diagram:
    """Each path is a pronunciation. Where paths part, the arcs show their probabilities."""
    dictionary = Dictionary(lexicon)
    variants, guessed = _variants(word, dictionary)
    notes = [
        " (guessed)" * guessed,
        f": the likeliest {MAX_VARIANTS} of {len(variants)}" * (len(variants) > MAX_VARIANTS),
    ]
    graph = graph_of_boxes(word + "".join(notes), _PHONE, rankdir="LR")
    pending = [_endings(variants[:MAX_VARIANTS])]
    nodes = {pending[0]: "0"}  # paths meet again where the same endings remain
    while pending:
        endings = pending.pop()
        branches = defaultdict(list)
        for phones, probability in sorted(endings):
            branches[phones[:1]].append((phones[1:], probability))
        final = branches.pop((), None)
        graph.node(nodes[endings], "", shape="doublecircle" if final else "circle", width="0.15", height="0.15")
        for (phone,), rests in branches.items():
            if (target := _endings(rests)) not in nodes:
                nodes[target] = str(len(nodes))
                pending.append(target)
            share = f" {sum(probability for _, probability in rests):.2g}" if final or len(branches) > 1 else ""
            graph.edge(nodes[endings], nodes[target], literal(dictionary.phone_set.symbols[phone] + share))
    return Diagram(graph)


def draw_phrase(
    text: str, lm: LanguageModel | None = None, lexicon: Lexicon | None = None, acoustic: AcousticModel | None = None
) -> Diagram:
    """Words with their n-gram probabilities, above their likeliest phones, above each phone's HMM states."""
    lm, acoustic = lm or LanguageModel.load(), acoustic or AcousticModel.load()
    if not (words := lm.words_of(text)):
        raise HierdecodeError("the phrase has no words; give a few")
    dictionary = Dictionary((lexicon or Lexicon.load()).in_units(acoustic.phone_set))
    said: list[tuple[str, tuple[int, ...]]] = []
    for word in words:
        variants, guessed = _variants(word, dictionary)
        if said and sum(len(phones) for _, phones in said) + len(variants[0][0]) > MAX_PHRASE_PHONES:
            break
        note = "\n(guessed)" if guessed else f"\n(likeliest of {len(variants)})" * (len(variants) > 1)
        said.append((word + note, variants[0][0]))
    title = f"the first {len(said)} of {len(words):,} words" if len(said) < len(words) else ""
    graph = graph_of_boxes(title, _PHONE, nodesep="0.15")
    costs = lm.automaton.walk([*lm.word_ids(words), lm.automaton.end_word])[0].tolist()
    _add_words(graph, [label for label, _ in said], costs, whole=len(said) == len(words))
    _add_phones(graph, [phones for _, phones in said], acoustic)
    for tier, caption in enumerate(("HMM states, with\nchance of staying", "phones", "words"), 1):
        graph.node(f"tier{tier}", literal(f"Tier {tier}\n{caption}"), shape="plaintext", style="")
    graph.edge("tier3", "tier2", style="invis", weight="100")
    graph.edge("tier2", "tier1", style="invis", weight="100")
    return Diagram(graph)


def _add_words(graph: graphviz.Digraph, labels: list[str], costs: list[float], whole: bool) -> None:
    nodes = ["start", *(f"word{number}" for number in range(len(labels))), *["end"] * whole]
    with graph.subgraph(graph_attr={"rank": "same", "label": ""}) as row:
        for node in ["start", "end"][: 1 + whole]:
            row.node(node, shape="ellipse", fillcolor="gray90")
        for node, label in zip(nodes[1:], labels, strict=False):
            row.node(node, literal(label), fillcolor=_WORD)
        row.edge("tier3", "start", style="invis")
        for (source, target), cost in zip(pairwise(nodes), costs, strict=False):
            row.edge(source, target, f"{math.exp(-cost):.2g}")


def _add_phones(graph: graphviz.Digraph, pronunciations: list[tuple[int, ...]], acoustic: AcousticModel) -> None:
    """Each phone's states hang below it, which keeps the picture narrow."""
    phones = [(word, phone) for word, pronunciation in enumerate(pronunciations) for phone in pronunciation]
    with graph.subgraph(graph_attr={"rank": "same"}) as row:
        row.edge("tier2", "phone0", style="invis")
        for number, (_, phone) in enumerate(phones):
            row.node(f"phone{number}", literal(acoustic.phone_set.symbols[phone]), fillcolor=_PHONE, width="0.5")
            if number:
                row.edge(f"phone{number - 1}", f"phone{number}")
    for number, (word, phone) in enumerate(phones):
        graph.edge(f"word{word}", f"phone{number}", style="dotted", arrowhead="none")
        above = f"phone{number}"
        for state, stay in enumerate(acoustic.stays[phone].tolist(), 1):
            node = f"state{number}_{state}"
            graph.node(node, str(state), shape="circle", fillcolor=_STATE, width="0.3", fixedsize="true")
            graph.edge(above, node, weight="100", **({"style": "dotted", "arrowhead": "none"} if state == 1 else {}))
            graph.edge(node, node, f"{stay:.2f}")
            above = node


def _variants(word: str, dictionary: Dictionary) -> tuple[list[tuple[tuple[int, ...], float]], bool]:
    found, guessed = pronunciations_for(word, dictionary.lexicon, dictionary.pronouncer)
    if not found:
        raise HierdecodeError(f"cannot pronounce '{word[:40]}'; give a word that the lexicon has")
    return [(phones, math.exp(-cost)) for phones, cost in found], guessed


def _endings(variants: list[tuple[tuple[int, ...], float]]) -> Endings:
    total = sum(odds for _, odds in variants)
    return frozenset((phones, float(f"{odds / total:.4g}")) for phones, odds in variants)
