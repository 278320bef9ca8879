"""The search loop: beam Viterbi over a topology (tier 1) and a network (tiers 2 and 3). See `Viterbi.step`."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from hierdecode.search._backpointers cimport Backpointers, Sizes, WordBackpointer
from hierdecode.search._bits cimport NONE
from hierdecode.search._lookahead cimport AcousticLookahead, GreedyStep
from hierdecode.search._network cimport ROOT, Network, Position, WordCosts
from hierdecode.search._token_passing cimport Progress, TokenPassing
from hierdecode.search._tokens cimport Token, Tokens, cheapest

cdef long long TOKENS_BETWEEN_SIGNAL_CHECKS = 500_000
cdef float UNLIMITED = 1e30  # unlike infinity, it keeps out what is impossible
# Tuned for the fewest search errors with a given number of tokens.
cdef float NEXT_WORD_COST = 1.0  # before the language model's weight and the word penalty
cdef size_t PREVIEW_TOKENS = 30

cdef struct Preview:  # pruning.Preview
    float beam, least_beam, usual_unit_cost

cdef struct Block:  # of costs
    const float* rows
    int steps
    size_t columns
    bint look_ahead

cdef struct Final:
    double cost
    int word_backpointer, frame_backpointer


@cython.final
cdef class Viterbi:
    cdef readonly Network network
    cdef readonly Backpointers backpointers
    cdef TokenPassing passing
    cdef Tokens tokens
    cdef AcousticLookahead lookahead

    cdef int columns
    cdef float widest_beam, word_beam_share
    cdef size_t max_tokens
    cdef Preview preview  # its beam is 0 if there is none
    cdef bint is_ready, is_previewing
    cdef vector[float] beams, excess_costs, kept_row
    cdef vector[Token] set_aside  # during a preview

    def __init__(self, Network network):
        self.network, self.passing = network, TokenPassing(network)
        self.tokens, self.backpointers = self.passing.tokens, self.passing.backpointers
        self.lookahead = self.passing.lookahead

    def begin(self, topology, overlay, pruning, int history, bint may_guess, before_guesses, bint keeps_word_ends,
              bint keeps_frames):
        cdef float beam = pruning.beam, word_beam = pruning.word_beam
        if topology.units != self.network.unit_count or pruning.max_tokens < 1 or not (beam > 0 and word_beam > 0):
            raise ValueError("the topology or the pruning does not fit the network")
        if not 0 <= history < self.network.shared.automaton.state_count:
            raise ValueError("the history is no state of the automaton")
        self.is_ready = self.is_previewing = False
        self.tokens.retire()
        self.set_aside.clear()
        self.network.begin(overlay, pruning.cache_bytes)
        self.columns = max(topology.columns, self.network.graph.columns, overlay.graph.columns if overlay else 0)
        self.widest_beam, self.max_tokens, self.preview.beam = min(beam, 1e9), pruning.max_tokens, 0
        self.word_beam_share = min(word_beam, self.widest_beam) / self.widest_beam
        if preview := pruning.useful_preview:
            self.preview = Preview(beam=preview.beam, least_beam=preview.least_beam,
                                   usual_unit_cost=preview.usual_unit_cost)
        next_word = max(NEXT_WORD_COST * self.network.lm_weight + self.network.word_penalty, 0)
        self.lookahead.begin(topology, self.widest_beam, pruning.lookahead_weight, next_word)
        self.passing.begin(topology, overlay, history, self.widest_beam)
        self.passing.may_guess = may_guess and self.network.loop_contexts
        self.passing.before_guesses = before_guesses
        self.passing.keeps_word_ends, self.passing.keeps_frames = keeps_word_ends, keeps_frames
        self.passing.foreseen, self.is_ready = &self.lookahead.foreseen.back(), True

    def feed(self, const float[:, ::1] costs, bint look_ahead):
        """Search a block of steps. With `look_ahead`, pruning uses the later ones."""
        if not self.is_ready or costs.shape[1] < self.columns:
            raise ValueError("the search has not begun, or the costs have too few columns for the topology")
        cdef Block block = Block(rows=&costs[0, 0], steps=costs.shape[0], columns=costs.shape[1], look_ahead=look_ahead)
        cdef long long checked = self.passing.token_count
        cdef int faults = 0, at
        cdef size_t index
        with nogil:
            for index in range(block.steps * block.columns):
                faults |= not block.rows[index] > <float>-1e20
        if faults:
            raise ValueError("a cost is NaN or minus infinity")
        if not block.steps:
            return
        self.is_ready = False  # after an error, the search must begin again
        with nogil:
            self.lookahead.foresee(block.rows, block.steps * look_ahead, block.columns)
            self.passing.foreseen = &self.lookahead.foreseen.back()  # all free, as the last block left it
            self.beams.assign(block.steps, self.widest_beam)
            if look_ahead and self.preview.beam:
                self.narrow_beams(block)
            for at in range(block.steps):
                self.step(block, at, self.beams[at])
                if self.passing.token_count > checked + TOKENS_BETWEEN_SIGNAL_CHECKS:
                    checked = self.passing.token_count
                    with gil:
                        PyErr_CheckSignals()
            self.kept_row.assign(self.passing.now.last_row, self.passing.now.last_row + block.columns)
            self.passing.now.last_row = self.kept_row.data()
        self.is_ready = True

    cdef int narrow_beams(self, const Block& block) except -1 nogil:
        """Run the preview over the block, and go back. Each step's beam grows by the trouble that lies ahead of it."""
        cdef Progress before = self.passing.now
        cdef Sizes sizes = self.backpointers.sizes()
        cdef GreedyStep greedy
        cdef float trouble = 0
        cdef int at
        self.set_aside, self.is_previewing = self.tokens.live, True
        self.excess_costs.resize(block.steps)
        for at in range(block.steps):
            self.step(block, at, self.preview.beam)
            greedy = self.lookahead.greedy[at]  # `best` is what the leader paid in this step
            self.excess_costs[at] = self.passing.now.best - greedy.cost - self.preview.usual_unit_cost * greedy.units
        for at in range(block.steps - 1, -1, -1):
            self.beams[at] = min(self.preview.least_beam + trouble, self.widest_beam)
            trouble = max(trouble + self.excess_costs[at], 0)
        self.tokens.replace_live(self.set_aside)
        self.set_aside.clear()
        self.backpointers.truncate(sizes)
        self.passing.now, self.passing.foreseen = before, &self.lookahead.foreseen.back()
        self.is_previewing = False
        return 0

    cdef int step(self, const Block& block, int row, float beam) except -1 nogil:
        cdef size_t at
        for at in range(self.tokens.live.size()):
            self.network.prefetch_far(self.tokens.live[at].node)
        self.passing.delete_units(between_words=False)
        self.passing.end_words(self.passing.now.best + self.word_beam_share * self.passing.now.beam)
        self.passing.end_pauses()
        self.passing.delete_units(between_words=True)
        if not self.is_previewing:
            self.backpointers.collect(self.tokens.live)
        if self.network.is_full():
            self.empty_cache()
        self.passing.foreseen = &self.lookahead.foreseen[row * block.look_ahead]
        return self.passing.read(block.rows + row * block.columns, beam,
                                 min(self.max_tokens, PREVIEW_TOKENS) if self.is_previewing else self.max_tokens)

    def finish(self):
        """(cost, word backpointer, frame backpointer) of each hypothesis that may end here. No more can be fed."""
        cdef vector[Final] finals
        cdef Token token
        cdef double cost
        if not self.is_ready:
            raise ValueError("the search has not begun")
        with nogil:
            self.passing.delete_units(between_words=False)
            self.passing.end_words(UNLIMITED)  # a sentence must end, even if it looks poor now
            self.passing.end_pauses()
            for token in self.tokens.live:
                if token.node == ROOT:
                    cost = self.passing.now.offset + token.forward_cost + self.passing.states[token.state].final_cost
                    cost += self.network.weighted(self.network.final_costs(token.history, token.overlay_state))
                    if cost < INFINITY:
                        finals.push_back(Final(cost=cost, word_backpointer=token.word_backpointer,
                                               frame_backpointer=token.frame_backpointer))
        self.is_ready = False
        return [(final.cost, final.word_backpointer, final.frame_backpointer) for final in finals]

    def statistics(self):
        """Steps, tokens, the most tokens in one step, and word ends."""
        return self.passing.now.time, self.passing.token_count, self.passing.most_tokens, self.passing.word_count

    def leader(self):
        """(cost, word backpointer, frame backpointer, steps of pause) of the best live hypothesis, or None."""
        if self.tokens.live.empty():
            return None
        cdef Token token = self.tokens.live[cheapest(self.tokens.live)]
        cdef int word_end = self.backpointers.words[self.backpointers.before_pause(token.word_backpointer)].time
        pause = self.passing.now.time - word_end if token.node == ROOT else 0
        return self.passing.now.offset + token.forward_cost, token.word_backpointer, token.frame_backpointer, pause

    def live(self):
        """(cost, word backpointer, frame backpointer) of every live hypothesis."""
        return [(self.passing.now.offset + token.pruning_cost, token.word_backpointer, token.frame_backpointer)
                for token in self.tokens.live]

    def live_tokens(self):
        """The LIVE_TOKEN record of each, except those that are spelling an unknown word."""
        cdef Position position, root = Position(tree_node=0, state=0, is_overlay=False)
        cdef double offset = self.passing.now.offset
        records = []
        for token in self.tokens.live:
            if token.node == ROOT or token.node >= self.network.end_loop_nodes:
                position = self.network.position_of(token.node) if token.node != ROOT else root
                records.append((offset + token.pruning_cost, offset + token.forward_cost, position.is_overlay,
                                position.tree_node, token.history, token.overlay_state))
        return records

    def costs_to(self, int word_backpointer):
        """The history there, `Outcome.word_costs` up to it, and the language and overlay costs of ending there."""
        cdef const WordBackpointer* words = self.backpointers.words.data()
        cdef const WordBackpointer* last = &words[word_backpointer]
        cdef const WordBackpointer* word = last
        cdef WordCosts costs
        found = []
        while word.previous != NONE:
            if word.pronunciation != NONE:
                costs = self.network.word_costs(word.pronunciation, words[word.previous].history,
                                                words[word.previous].overlay_state)
                found.append((word.cost, costs.language, costs.overlay))
            word = &words[word.previous]
        costs = self.network.final_costs(last.history, last.overlay_state)
        return last.history, found[::-1], (costs.language, costs.overlay)

    def settled_backpointer(self):
        return self.backpointers.common_ancestor(self.tokens.live)

    cdef int empty_cache(self) except -1 nogil:
        """Make room in the network, so that memory does not grow with the input."""
        cdef vector[Token*] tokens
        cdef vector[Position] positions
        cdef Token* token
        cdef size_t at, live = self.tokens.live.size()
        for at in range(live + self.set_aside.size()):
            token = &self.tokens.live[at] if at < live else &self.set_aside[at - live]
            if token.node >= self.network.end_loop_nodes:
                tokens.push_back(token)
                positions.push_back(self.network.position_of(token.node))
        self.network.forget()
        for at in range(tokens.size()):
            tokens[at].node = self.network.node_at(positions[at])
        return 0  # the next thing is to retire the live tokens, so their hash table need not follow
