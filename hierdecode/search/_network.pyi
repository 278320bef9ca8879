from hierdecode.language.automaton import WordAutomaton
from hierdecode.search.graph import Graph
from hierdecode.search.overlay import Overlay

class Network:
    end_limit: float
    def __init__(
        self, graph: Graph, automaton: WordAutomaton, lm_weight: float, word_penalty: float, unknown_word: int
    ) -> None: ...
    def begin(self, overlay: Overlay | None, cache_bytes: int) -> None: ...
