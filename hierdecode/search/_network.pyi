from hierdecode.language.automaton import WordAutomaton
from hierdecode.search.graph import Graph

class Network:
    end_limit: float
    def __init__(
        self, graph: Graph, automaton: WordAutomaton, lm_weight: float, word_penalty: float, after_unlisted: int
    ) -> None: ...
    def tidy(self, cache_bytes: int) -> None: ...
