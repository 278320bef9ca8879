"""What a grammar's rules are made of, and the weighted automaton of words that they describe."""

import math
from dataclasses import dataclass, field

from hierdecode.io.errors import HierdecodeError
from hierdecode.text.normalise import spoken_words

MAX_NESTING = 100
MAX_NETWORK_SIZE = 1_000_000
_HALF = math.log(2)

RuleKey = tuple[str, str]  # file and name


@dataclass(frozen=True)
class Series:
    parts: tuple["Expansion", ...]


@dataclass(frozen=True)
class Choice:
    options: tuple[tuple[float, "Expansion"], ...]  # each with its weight


@dataclass(frozen=True)
class Repeat:
    part: "Expansion"
    may_be_absent: bool


@dataclass(frozen=True)
class Reference:
    rule: RuleKey


@dataclass(frozen=True)
class Tagged:
    part: "Expansion"
    tag: str


Expansion = str | Series | Choice | Repeat | Reference | Tagged


@dataclass(frozen=True)
class Rules:
    sentence: Expansion
    by_name: dict[RuleKey, Expansion]
    language: str | None = None


def phrase(text: str, language: str | None) -> Series:
    return Series(tuple(spoken_words(text, language)))


@dataclass
class Nfa:
    """Nondeterministic, with costs; it starts at node 0 and ends at node 1."""

    arcs: list[list[tuple[str | None, float, int]]] = field(default_factory=lambda: [[], []])  # word, cost, target
    tags: dict[int, str] = field(default_factory=dict)  # of nodes whose one arc leads straight on
    openings: set[int] = field(default_factory=set)  # the nodes at which a tagged part begins

    def new_node(self) -> int:
        self.arcs.append([])
        return len(self.arcs) - 1

    def tagging(self, tag: str, target: int) -> int:
        node = self.new_node()
        self.arcs[node], self.tags[node] = [(None, 0.0, target)], tag
        return node


def expand(rules: Rules) -> Nfa:
    """Each choice is weighted in proportion, and an optional or a further repeat is taken half the time."""
    nfa = Nfa()
    # What is still to be laid between two nodes, and the rules being expanded there, each with its two nodes.
    waiting: list[tuple[Expansion, int, int, dict[RuleKey, tuple[int, int]]]] = [(rules.sentence, 0, 1, {})]
    size = 0

    def lay(expansion: Expansion, source: int, cost: float, target: int, inside: dict[RuleKey, tuple[int, int]]) -> int:
        entry = nfa.new_node()
        nfa.arcs[source].append((None, cost, entry))
        waiting.append((expansion, entry, target, inside))
        return entry

    while waiting:
        expansion, source, target, inside = waiting.pop()
        if (size := size + 1) > MAX_NETWORK_SIZE:
            raise HierdecodeError(f"the rules expand to over {MAX_NETWORK_SIZE:,} parts; simplify the grammar")
        match expansion:
            case str():
                nfa.arcs[source].append((expansion, 0.0, target))
            case Series(()):
                nfa.arcs[source].append((None, 0.0, target))
            case Series(parts):
                nodes = [source, *(nfa.new_node() for _ in parts[1:]), target]
                waiting += [(part, nodes[i], nodes[i + 1], inside) for i, part in enumerate(parts)]
            case Choice(((weight, only),)) if weight:
                waiting.append((only, source, target, inside))
            case Choice(options):
                total = sum(weight for weight, _ in options)
                for weight, option in options:
                    if weight:
                        lay(option, source, math.log(total) - math.log(weight), target, inside)
            case Repeat(part, may_be_absent):
                again = nfa.new_node()
                entry = lay(part, source, _HALF if may_be_absent else 0.0, again, inside)
                nfa.arcs[again] += [(None, _HALF, entry), (None, _HALF, target)]
                nfa.arcs[source] += [(None, _HALF, target)] if may_be_absent else []
            case Tagged(part, tag):
                nfa.openings.add(opening := nfa.new_node())
                nfa.arcs[source].append((None, 0.0, opening))
                lay(part, opening, 0.0, nfa.tagging(tag, target), inside)
            case Reference(rule) if rule in inside:
                entry, rule_target = inside[rule]
                owed = []
                while target != rule_target and target in nfa.tags:
                    owed.append(nfa.tags[target])
                    target = nfa.arcs[target][0][2]
                for tag in reversed(owed):  # a loop cannot owe them, so they come early
                    entry = nfa.tagging(tag, entry)
                if rule_target != target:
                    raise HierdecodeError(
                        f"<{rule[1]}> refers to itself before its end, which JSGF does not allow; "
                        "put the reference last, or repeat with + or *"
                    )
                nfa.arcs[source].append((None, 0.0, entry))
            case Reference(rule):
                if len(inside) > MAX_NESTING:
                    raise HierdecodeError(f"rules nest over {MAX_NESTING} deep; flatten the grammar")
                waiting.append((rules.by_name[rule], source, target, inside | {rule: (source, target)}))
    return nfa
