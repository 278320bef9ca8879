"""The search loop: beam Viterbi over a topology (tier 1) and a network (tiers 2 and 3). See `Viterbi.step`."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport nth_element
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport count_bits, step
from hierdecode.search._backpointers cimport Backpointers, FrameBackpointer, Sizes, WordBackpointer, WordEnd
from hierdecode.search._bits cimport NONE, address, bit, lowest_bit
from hierdecode.search._graph cimport WORD_END, TreeNode
from hierdecode.search._lookahead cimport (
    NO_COLUMN, AcousticLookahead, EntryCosts, GreedyStep, LookaheadCosts, affordable, deletion_cost, lookahead_cost,
)
from hierdecode.search._network cimport (
    FIRST_LOOP_NODE, NOT_YET, ROOT, Ending, Expansion, Network, Node, Position, WordCosts,
)
from hierdecode.search._tokens cimport Token, Tokens

cdef enum:
    TOKENS_BETWEEN_SIGNAL_CHECKS = 500_000

cdef float UNLIMITED = 1e30  # unlike infinity, it keeps out what is impossible
# Tuned for the fewest search errors with a given number of tokens.
cdef float NEXT_WORD_COST = 1.0  # before the language model's weight and the word penalty
cdef float DELETION_SHARE = 0.87  # of the beam
cdef size_t PREVIEW_TOKENS = 30

cdef struct State:  # topology.STATE
    uint64_t next_groups
    int context
    float exit_cost
    int junction
    float junction_cost, final_cost
    int first_stay, end_stay
    int guess_offset

cdef struct Arc:  # topology.ARC
    int target, column
    float cost

cdef struct Span:  # of arcs
    int first, end

cdef struct Preview:  # pruning.Preview
    float beam, least_beam, usual_unit_cost

cdef struct Block:  # of costs
    const float* rows
    int steps
    size_t columns
    bint look_ahead

cdef struct Progress:  # all that a preview must put back, beside the tokens and the backpointers
    int time
    float beam  # of the live tokens
    float best, limit, margin  # no pruning cost may exceed `limit`, which follows `best` at `margin`
    double offset  # taken off all live costs, so that they stay small and precise
    const float* last_row

cdef struct Final:
    double cost
    int word_backpointer, frame_backpointer


@cython.final
cdef class Viterbi:
    cdef readonly Network network
    cdef readonly Backpointers backpointers
    cdef readonly long long token_count, word_count
    cdef readonly int most_tokens
    cdef Tokens tokens
    cdef AcousticLookahead lookahead

    cdef object topology, mask_array
    cdef const State* states
    cdef const Arc* arcs
    cdef const Span* entries
    cdef const Span* deletions
    cdef const int* chain_targets
    cdef const unsigned char* next_units
    cdef const uint64_t* successor_masks
    cdef const unsigned char* end_columns
    cdef const unsigned char* overlay_end_columns
    cdef int unit_count, shift, set_bytes, columns
    cdef bint has_deletions, may_guess, keeps_word_ends, keeps_frames
    cdef float widest_beam, word_beam_share
    cdef size_t max_tokens
    cdef Preview preview  # its beam is 0 if there is none

    cdef bint is_previewing
    cdef const LookaheadCosts* foreseen  # for the tokens that have read the latest row
    cdef Progress now
    cdef vector[int] waiting
    cdef vector[float] beams, excess_costs, ranking, kept_row
    cdef vector[Token] set_aside  # during a preview

    def __init__(self, Network network):
        self.network, self.backpointers = network, Backpointers()
        self.tokens, self.lookahead = Tokens(), AcousticLookahead()
        self.unit_count, self.shift = network.unit_count, network.shift
        self.end_columns = <const unsigned char*>address(network.graph.end_columns)

    def begin(self, topology, overlay, pruning, int history, bint may_guess, bint keeps_word_ends, bint keeps_frames):
        cdef float beam = pruning.beam, word_beam = pruning.word_beam
        if topology.units != self.unit_count or pruning.max_tokens < 1 or not (beam > 0 and word_beam > 0):
            raise ValueError("the topology or the pruning does not fit the network")
        if not 0 <= history < self.network.shared.automaton.state_count:
            raise ValueError("the history is no state of the automaton")
        self.topology = None  # until all is in place
        self.tokens.retire()
        self.network.begin(overlay, pruning.cache_bytes)
        self.use_topology(topology)
        self.columns = max(topology.columns, self.network.graph.columns, overlay.graph.columns if overlay else 0)
        self.overlay_end_columns = <const unsigned char*>address(overlay and overlay.graph.end_columns)
        self.widest_beam, self.max_tokens = min(beam, 1e9), pruning.max_tokens
        self.word_beam_share = min(word_beam, self.widest_beam) / self.widest_beam
        next_word = max(NEXT_WORD_COST * self.network.lm_weight + self.network.word_penalty, 0)
        self.lookahead.begin(topology, self.widest_beam, pruning.lookahead_weight, next_word)
        self.foreseen, self.preview.beam = &self.lookahead.foreseen.back(), 0
        if preview := pruning.useful_preview:
            self.preview = Preview(beam=preview.beam, least_beam=preview.least_beam,
                                   usual_unit_cost=preview.usual_unit_cost)
        self.may_guess = may_guess and self.network.loop_contexts
        self.keeps_word_ends, self.keeps_frames = keeps_word_ends, keeps_frames
        self.token_count = self.word_count = self.most_tokens = 0
        self.now = Progress(time=0, beam=self.widest_beam, best=0, limit=self.widest_beam, margin=0, offset=0,
                            last_row=NULL)
        self.is_previewing = False
        self.set_aside.clear()
        self.backpointers.clear()
        cdef Token first = Token(
            node=ROOT, state=0, history=history, overlay_state=overlay.automaton.start if overlay else 0,
            forward_cost=0, pruning_cost=0, word_backpointer=0, frame_backpointer=0,
        )
        self.backpointers.words.push_back(self.word_backpointer(first, NONE, NONE))
        self.backpointers.frames.push_back(FrameBackpointer(
            previous=NONE, time=0, state=0, column=NO_COLUMN, unit=NONE, begins_word=False, is_deletion=False,
        ))
        self.tokens.replace_live(vector[Token](1, first))

    cdef use_topology(self, topology):
        self.topology, self.set_bytes = topology, topology.next_units.shape[1]
        self.next_units = <const unsigned char*>address(topology.next_units)
        self.states, self.arcs = <const State*>address(topology.states), <const Arc*>address(topology.arcs)
        self.entries, self.deletions = <const Span*>address(topology.entries), <const Span*>address(topology.deletions)
        self.chain_targets = <const int*>address(topology.chain_targets)
        self.mask_array = topology.successor_masks  # two threads may both work it out, and the topology keeps one's
        self.successor_masks = <const uint64_t*>address(self.mask_array)
        self.has_deletions = len(topology.cheapest_arcs.overall.deletions) > 0

    def feed(self, const float[:, ::1] costs, bint look_ahead):
        """Search a block of steps. With `look_ahead`, pruning uses the later ones."""
        if self.topology is None or costs.shape[1] < self.columns:
            raise ValueError("the search has not begun, or the costs have too few columns for the topology")
        cdef Block block = Block(rows=&costs[0, 0], steps=costs.shape[0], columns=costs.shape[1], look_ahead=look_ahead)
        cdef long long checked = self.token_count
        cdef int faults = 0, at
        cdef size_t index
        for index in range(block.steps * block.columns):
            faults |= not block.rows[index] > <float>-1e20
        if faults:
            raise ValueError("a cost is NaN or minus infinity")
        if not block.steps:
            return
        topology, self.topology = self.topology, None  # after an error, the search must begin again
        with nogil:
            self.lookahead.foresee(block.rows, block.steps * look_ahead, block.columns)
            self.foreseen = &self.lookahead.foreseen.back()  # all free, as the last block left it
            self.beams.assign(block.steps, self.widest_beam)
            if look_ahead and self.preview.beam:
                self.narrow_beams(block)
            for at in range(block.steps):
                self.step(block, at, self.beams[at])
                if self.token_count > checked + TOKENS_BETWEEN_SIGNAL_CHECKS:
                    checked = self.token_count
                    with gil:
                        PyErr_CheckSignals()
            self.kept_row.assign(self.now.last_row, self.now.last_row + block.columns)
            self.now.last_row = self.kept_row.data()
        self.topology = topology

    cdef int narrow_beams(self, const Block& block) except -1 nogil:
        """Run the preview over the block, and go back. Each step's beam grows by the trouble that lies ahead of it."""
        cdef Progress before = self.now
        cdef Sizes sizes = self.backpointers.sizes()
        cdef GreedyStep greedy
        cdef float trouble = 0
        cdef int at
        self.set_aside, self.is_previewing = self.tokens.live, True
        self.excess_costs.resize(block.steps)
        for at in range(block.steps):
            self.step(block, at, self.preview.beam)
            greedy = self.lookahead.greedy[at]  # `best` is what the leader paid in this step
            self.excess_costs[at] = self.now.best - greedy.cost - self.preview.usual_unit_cost * greedy.units
        for at in range(block.steps - 1, -1, -1):
            self.beams[at] = min(self.preview.least_beam + trouble, self.widest_beam)
            trouble = max(trouble + self.excess_costs[at], 0)
        self.tokens.replace_live(self.set_aside)
        self.set_aside.clear()
        self.backpointers.truncate(sizes)
        self.now, self.foreseen, self.is_previewing = before, &self.lookahead.foreseen.back(), False
        return 0

    cdef int step(self, const Block& block, int row, float beam) except -1 nogil:
        cdef size_t at
        for at in range(self.tokens.live.size()):
            self.network.prefetch_far(self.tokens.live[at].node)
        self.delete_units(between_words=False)
        self.end_words(self.now.best + self.word_beam_share * self.now.beam)
        self.end_pauses()
        self.delete_units(between_words=True)
        if not self.is_previewing:
            self.backpointers.collect(self.tokens.live)
        if self.network.is_full():
            self.empty_cache()
        self.foreseen = &self.lookahead.foreseen[row * block.look_ahead]
        self.read(block.rows + row * block.columns, beam)
        return 0

    def finish(self):
        """(cost, word backpointer, frame backpointer) of each hypothesis that may end here. No more can be fed."""
        cdef vector[Final] finals
        cdef Token token
        cdef double cost
        if self.topology is None:
            raise ValueError("the search has not begun")
        with nogil:
            self.delete_units(between_words=False)
            self.end_words(UNLIMITED)  # a sentence must end, even if it looks poor now
            self.end_pauses()
            for token in self.tokens.live:
                if token.node == ROOT:
                    cost = self.now.offset + token.forward_cost + self.states[token.state].final_cost
                    cost += self.network.weighted(self.network.final_costs(token.history, token.overlay_state))
                    if cost < INFINITY:
                        finals.push_back(Final(cost=cost, word_backpointer=token.word_backpointer,
                                               frame_backpointer=token.frame_backpointer))
        self.topology = None
        return [(final.cost, final.word_backpointer, final.frame_backpointer) for final in finals]

    @property
    def time(self):
        return self.now.time

    def leader(self):
        """The same of the best live hypothesis, and for how many steps it has paused; or None."""
        if self.tokens.live.empty():
            return None
        cdef Token token = self.tokens.live[best_of(self.tokens.live)]
        cdef int word_end = self.backpointers.words[self.backpointers.before_pause(token.word_backpointer)].time
        pause = self.now.time - word_end if token.node == ROOT else 0
        return self.now.offset + token.forward_cost, token.word_backpointer, token.frame_backpointer, pause

    def live(self):
        """(cost, word backpointer, frame backpointer) of every live hypothesis."""
        return [(self.now.offset + token.pruning_cost, token.word_backpointer, token.frame_backpointer)
                for token in self.tokens.live]

    def costs_to(self, int word_backpointer):
        """The history there, the language and overlay costs of the words up to it, and those of ending the sentence."""
        cdef const WordBackpointer* words = self.backpointers.words.data()
        cdef const WordBackpointer* last = &words[word_backpointer]
        cdef const WordBackpointer* word = last
        cdef WordCosts costs
        cdef double language = 0, overlay = 0
        while word.previous != NONE:
            if word.pronunciation != NONE:
                costs = self.network.word_costs(word.pronunciation, words[word.previous].history,
                                                words[word.previous].overlay_state)
                language, overlay = language + costs.language, overlay + costs.overlay
            word = &words[word.previous]
        costs = self.network.final_costs(last.history, last.overlay_state)
        return last.history, (language, overlay), (costs.language, costs.overlay)

    def settled_backpointer(self):
        return self.backpointers.common_ancestor(self.tokens.live)

    cdef int read(self, const float* row, float beam) except -1 nogil:
        """Move every token within the beam across one step of evidence."""
        cdef float cutoff = self.cutoff(beam), shift = self.now.best
        cdef Token token
        cdef int at, leader
        self.tokens.retire()
        self.now.time, self.now.last_row = self.now.time + 1, row
        cdef int count = self.tokens.earlier.size()
        if count == 0:
            return 0
        cdef Token* earlier = self.tokens.earlier.data()
        self.lookahead.use_row(row, is_deleting=False)
        self.now.offset += shift
        self.now.best, self.now.limit = UNLIMITED, UNLIMITED
        leader = best_of(self.tokens.earlier)  # it goes first, to set a tight limit for the rest
        earlier[0], earlier[leader] = earlier[leader], earlier[0]
        for at in range(count):
            if earlier[at].pruning_cost <= cutoff:
                token = earlier[at]
                token.forward_cost -= shift
                self.stay(token, row)
                self.enter(token)
        self.token_count += self.tokens.live.size()
        self.most_tokens = max(self.most_tokens, <int>self.tokens.live.size())
        return 0

    cdef float cutoff(self, float next_beam) except? -1 nogil:
        """The beam's edge, drawn in if too many tokens are inside it; the next step's margin follows."""
        cdef size_t at, count = self.tokens.live.size()
        cdef float cutoff = self.now.best + self.now.beam
        self.now.margin = self.now.beam = next_beam
        cdef size_t most = min(self.max_tokens, PREVIEW_TOKENS) if self.is_previewing else self.max_tokens
        if count > most:
            self.ranking.resize(count)
            for at in range(count):
                self.ranking[at] = self.tokens.live[at].pruning_cost
            nth_element(self.ranking.begin(), self.ranking.begin() + most, self.ranking.end())
            cutoff = min(cutoff, self.ranking[most])
            self.now.margin = min(self.now.beam, max(cutoff - self.now.best, 0) + self.now.beam / 16)
        return cutoff

    cdef inline int stay(self, const Token& token, const float* row) except -1 nogil:
        cdef const Node* node = self.network.node(token.node)
        cdef const Arc* arc = self.arcs + self.states[token.state].first_stay
        cdef const Arc* end = self.arcs + self.states[token.state].end_stay
        cdef Token moved = token
        while arc < end:
            moved.forward_cost, moved.state = token.forward_cost + arc.cost + row[arc.column], arc.target
            if token.node == ROOT:
                moved.pruning_cost = moved.forward_cost + self.root_lookahead(token.overlay_state)
            else:
                moved.pruning_cost = moved.forward_cost + node.lookahead
                if moved.pruning_cost <= self.now.limit:
                    moved.pruning_cost += self.acoustic_lookahead(node)
            if moved.pruning_cost <= self.now.limit and self.successor_masks[arc.target] & node.successor_mask:
                self.offer(moved, arc.column, NONE, False)
            arc += 1
        return 0

    cdef inline float root_lookahead(self, int overlay_state) noexcept nogil:
        return self.foreseen.next_word + self.network.anticipation(overlay_state)

    cdef inline float acoustic_lookahead(self, const Node* node) noexcept nogil:
        return lookahead_cost(self.foreseen, node.successor_mask, node.end_gap)

    cdef inline int enter(self, Token token) except -1 nogil:
        """Enter each unit that both the topology and the network allow next."""
        if token.node == ROOT:
            return self.begin_words(token)
        cdef const State* state = &self.states[token.state]
        cdef const Node* node = self.network.node(token.node)
        cdef uint64_t groups = state.next_groups & node.successor_mask
        if not groups:
            return 0
        cdef const EntryCosts* costs = self.lookahead.entry_costs(token.state)
        token.forward_cost += state.exit_cost
        groups &= affordable(costs, self.now.limit - token.forward_cost - node.lookahead)  # which can only rise in a word
        if not groups:
            return 0
        if token.node < self.network.end_loop_nodes:
            return self.guess(token, token.node - FIRST_LOOP_NODE, groups)
        return self.branch_out(token, self.network.expansion_of(token.node), groups, costs)

    cdef int begin_words(self, const Token& token) except -1 nogil:
        """In the overlay's tree, in the shared one, and in the loop for unknown words."""
        cdef const State* state = &self.states[token.state]
        if not state.next_groups:
            return 0
        cdef const EntryCosts* costs = self.lookahead.entry_costs(token.state)
        cdef Token leaving = token
        cdef int root, after
        leaving.forward_cost += state.exit_cost
        if self.network.has_overlay:
            self.branch_out(leaving, self.network.root(True, token.overlay_state), state.next_groups, costs)
            if step(&self.network.overlaid.automaton, token.overlay_state, self.network.other_word, &after) == INFINITY:
                return 0
        root = self.network.root(False, token.history)
        self.branch_out(leaving, root, state.next_groups, costs)
        if not self.may_guess:
            return 0
        cdef int loop = self.network.loop_pronunciation
        cdef Ending unknown = self.network.endings(root, loop, loop + 1)[0]  # paid now, so that all guesses can merge
        leaving.state, leaving.history = token.state + state.guess_offset, unknown.history
        leaving.forward_cost = token.forward_cost + self.states[leaving.state].exit_cost + unknown.cost
        cdef uint64_t groups = state.next_groups & self.states[leaving.state].next_groups
        groups &= affordable(self.lookahead.entry_costs(leaving.state), self.now.limit - leaving.forward_cost)
        return self.guess(leaving, self.network.loop_contexts - 1, groups) if groups else 0

    cdef int guess(self, Token token, int context, uint64_t groups) except -1 nogil:
        """Go on in the loop for unknown words, from a context of units."""
        cdef const float* unit_costs = self.network.unit_costs + context * (self.unit_count + 1)
        cdef const float* entry_costs = self.lookahead.entry_costs(token.state).of_unit
        cdef int contexts = self.network.loop_contexts, shifted = context * (self.unit_count + 1) % contexts, first, unit
        cdef float before = token.forward_cost
        while groups:
            first = lowest_bit(groups) << self.shift
            groups &= groups - 1
            for unit in range(first, min(first + (1 << self.shift), self.unit_count)):
                token.forward_cost = before + self.network.lm_weight * unit_costs[unit]
                if token.forward_cost + entry_costs[unit] <= self.now.limit and self.allows(token.state, unit):
                    self.take(token, FIRST_LOOP_NODE + (shifted + unit if contexts > 1 else 0), unit)
        return 0

    cdef int branch_out(self, Token token, int first, uint64_t groups, const EntryCosts* costs) except -1 nogil:
        """Take each unit from the longest history that lists a word beyond it, paying the back-offs on the way."""
        cdef int[64] passed
        cdef const Expansion* level
        cdef const Node* nodes = self.network.node(0)
        cdef const Node* child
        cdef const LookaheadCosts* foreseen = self.foreseen
        cdef const float* of_unit = costs.of_unit
        cdef uint64_t chosen, child_mask
        cdef int expansion = first, count, unit, at
        cdef float budget
        while True:
            level, budget = <const Expansion*>nodes + expansion, self.now.limit - token.forward_cost
            child_mask = level.child_mask
            chosen = groups & child_mask & affordable(costs, budget - level.cheapest_child)
            if level.is_overlay:
                token.overlay_state = level.state
            else:
                token.history = level.state
            if self.shift:
                self.take_from_groups(token, first, expansion, chosen, costs)
            else:
                count = 0
                while chosen:  # most fail the test, unpredictably, so it is made without a branch
                    unit = lowest_bit(chosen)
                    passed[count] = expansion + 1 + count_bits(child_mask & (chosen ^ chosen - 1) >> 1)
                    child = nodes + passed[count]
                    count += (child.lookahead + of_unit[unit]
                              + lookahead_cost(foreseen, child.successor_mask, child.end_gap) <= budget)
                    chosen &= chosen - 1
                for at in range(count):
                    self.take(token, passed[at], nodes[passed[at]].unit)
                groups &= ~child_mask
            if not groups or level.fallback == NONE:
                return 0
            token.forward_cost += level.fallback_cost
            expansion = level.fallback

    cdef int take_from_groups(self, const Token& token, int first, int expansion, uint64_t groups,
                              const EntryCosts* costs) except -1 nogil:
        """A mask of groups leaves open whether the state allows a unit, and whether a longer history has it."""
        cdef int last = expansion + self.network.expansion(expansion).children, group, child, unit
        cdef float backoffs = 0
        while groups:
            group = lowest_bit(groups)
            groups &= groups - 1
            for child in range(self.network.first_child_from(expansion, group << self.shift), last + 1):
                unit = self.network.node(child).unit
                if unit >> self.shift != group:
                    break
                if (token.forward_cost + self.network.node(child).lookahead + costs.of_unit[unit] <= self.now.limit
                        and self.allows(token.state, unit) and self.network.find_child(first, unit, &backoffs) == child):
                    self.take(token, child, unit)
        return 0

    cdef inline bint allows(self, int state, int unit) noexcept nogil:
        """Given that it allows the unit's group."""
        return not self.shift or self.next_units[<size_t>state * self.set_bytes + (unit >> 3)] >> (unit & 7) & 1

    cdef inline int take(self, const Token& token, int target, int unit) except -1 nogil:
        """Go to a node, along each arc that enters its unit."""
        cdef const Node* node = self.network.node(target)
        cdef const float* row = self.lookahead.row
        cdef bint is_deleting = self.lookahead.is_deleting
        cdef size_t slot = <size_t>self.states[token.state].context * self.unit_count + unit
        cdef Span span = self.deletions[slot] if is_deleting else self.entries[slot]
        cdef const Arc* arc = self.arcs + span.first
        cdef const Arc* end = self.arcs + span.end
        cdef Arc link
        if is_deleting and self.chain_targets[token.state] != NONE:
            link = Arc(target=self.chain_targets[token.state], column=NO_COLUMN, cost=0)
            arc, end = &link, &link + 1
        cdef Token moved = token
        moved.node = target
        while arc < end:
            moved.forward_cost = token.forward_cost + arc.cost + (
                deletion_cost(arc.column, row) if is_deleting else row[arc.column]
            )
            moved.pruning_cost, moved.state = moved.forward_cost + node.lookahead, arc.target
            if moved.pruning_cost <= self.now.limit:
                moved.pruning_cost += self.acoustic_lookahead(node)
                if moved.pruning_cost <= self.now.limit and self.successor_masks[arc.target] & node.successor_mask:
                    self.offer(moved, arc.column, unit, token.node == ROOT)
            arc += 1
        return 0

    cdef inline int offer(self, const Token& token, int column, int unit, bint begins_word) except -1 nogil:
        """Viterbi's rule: of the tokens with one node and the same states, the cheapest stays."""
        cdef bint is_deletion = self.lookahead.is_deleting
        cdef int at = self.tokens.index_of(token)
        cdef Token* holder = &self.tokens.live[at]
        if not token.forward_cost < holder.forward_cost:
            return 0
        holder[0] = token
        self.network.prefetch_near(token.node)
        if self.keeps_frames:
            holder.frame_backpointer = self.backpointers.frames.size()
            self.backpointers.frames.push_back(FrameBackpointer(
                previous=token.frame_backpointer, time=self.now.time - (not is_deletion), state=token.state, column=column,
                unit=unit, begins_word=begins_word, is_deletion=is_deletion,
            ))
        if is_deletion:
            self.waiting.push_back(at)
        elif token.pruning_cost < self.now.best:
            self.now.best, self.now.limit = token.pruning_cost, token.pruning_cost + self.now.margin
        return 0

    cdef int delete_units(self, bint between_words) except -1 nogil:
        """Follow the arcs that read nothing. Those that start a word come after word ends, so no word is empty."""
        if not self.has_deletions:
            return 0
        cdef size_t at
        if not between_words:
            self.now.limit -= (1 - DELETION_SHARE) * self.now.margin
            self.lookahead.use_row(self.now.last_row, is_deleting=True)
        self.waiting.clear()
        for at in range(self.tokens.live.size()):
            if (self.tokens.live[at].node == ROOT) == between_words:
                self.enter(self.tokens.live[at])
        at = 0
        while at < self.waiting.size():  # `offer` adds to it
            self.enter(self.tokens.live[self.waiting[at]])
            at += 1
        return 0

    cdef int end_words(self, float limit) except -1 nogil:
        cdef const Token* token
        cdef const Node* node
        cdef int at
        limit -= self.foreseen.next_word
        for at in range(<int>self.tokens.live.size()):
            token = &self.tokens.live[at]
            node = self.network.node(token.node)
            if ((token.forward_cost + node.lookahead + node.end_gap <= limit) & (token.node != ROOT)
                    and self.states[token.state].junction != NONE):
                self.end_words_of(token[0], limit)
        return 0

    cdef int end_words_of(self, Token token, float limit) except -1 nogil:
        """End each word that is pronounced as the token's node."""
        cdef Token ended
        token.forward_cost += self.states[token.state].junction_cost
        token.state = self.states[token.state].junction
        if token.node < self.network.end_loop_nodes:
            token.forward_cost += self.network.node(token.node).end_gap
            return self.end_other_word(token, self.network.loop_pronunciation, limit)
        cdef bint is_overlay = self.network.parent_of(token.node).is_overlay
        cdef const TreeNode* node = self.network.layer(is_overlay).tree + self.network.node(token.node).tree_node
        cdef int first = node.first_pronunciation, at
        cdef const Ending* endings = NULL
        if first == node.end_own:
            return 0
        if is_overlay:
            for at in range(first, node.end_own):
                self.end_overlay_word(token, at, limit)
            return 0
        endings = self.network.endings(self.network.expansion_of(token.node), first, node.end_own)
        for at in range(first, node.end_own):
            if self.network.has_overlay and self.network.replacements.count(at):
                self.end_overlay_word(token, self.network.replacements[at], limit)
                continue
            ended = token
            ended.forward_cost, ended.history = token.forward_cost + endings[at - first].cost, endings[at - first].history
            if self.end_columns:
                ended.forward_cost += self.now.last_row[self.end_columns[at]]
            self.end_other_word(ended, at, limit)
        return 0

    cdef inline int end_other_word(self, Token token, int pronunciation, float limit) except -1 nogil:
        """One that the overlay lacks. The token has paid for it in the language model."""
        if self.network.has_overlay:
            token.forward_cost += self.network.lm_weight * step(
                &self.network.overlaid.automaton, token.overlay_state, self.network.other_word, &token.overlay_state
            )
        return self.end_word(token, pronunciation) if token.forward_cost <= limit else 0

    cdef int end_overlay_word(self, Token token, int own, float limit) except -1 nogil:
        cdef int pronunciation = self.network.first_overlay_pronunciation + own
        cdef WordCosts costs = self.network.word_costs(pronunciation, token.history, token.overlay_state)
        token.forward_cost += self.network.weighted(costs) + self.network.word_penalty
        token.history, token.overlay_state = costs.history, costs.overlay_state
        if self.overlay_end_columns:
            token.forward_cost += self.now.last_row[self.overlay_end_columns[own]]
        if token.forward_cost < INFINITY and token.forward_cost + self.network.anticipation(token.overlay_state) <= limit:
            self.end_word(token, pronunciation)
        return 0

    cdef int end_word(self, Token token, int pronunciation) except -1 nogil:
        """The token has paid all of the word's costs, and has the states that follow it."""
        token.node, token.pruning_cost = ROOT, token.forward_cost + self.root_lookahead(token.overlay_state)
        self.word_count += 1
        cdef WordBackpointer record = self.word_backpointer(token, token.word_backpointer, pronunciation)
        cdef int at = self.tokens.index_of(token)
        cdef Token* holder = &self.tokens.live[at]
        cdef int target = holder.word_backpointer
        cdef bint has_record = self.backpointers.words[target].time == self.now.time
        if token.forward_cost < holder.forward_cost:
            if has_record:
                self.backpointers.words[target] = record
            else:
                target, has_record = self.backpointers.words.size(), True
                self.backpointers.words.push_back(record)
            holder[0] = token
            holder.word_backpointer = target
        if self.keeps_word_ends and has_record:
            self.backpointers.word_ends.push_back(
                WordEnd(cost=record.cost, source=record.previous, target=target, pronunciation=pronunciation)
            )
        return 0

    cdef int end_pauses(self) except -1 nogil:
        """Give each token that may now start a word, or end the input, a word backpointer at this very time."""
        cdef Token* token
        cdef size_t at
        cdef int before
        for at in range(self.tokens.live.size()):
            token = &self.tokens.live[at]
            if token.node == ROOT and self.backpointers.words[token.word_backpointer].time < self.now.time:
                if self.states[token.state].next_groups or self.states[token.state].final_cost < INFINITY:
                    before = self.backpointers.before_pause(token.word_backpointer)
                    token.word_backpointer = self.backpointers.words.size()
                    self.backpointers.words.push_back(self.word_backpointer(token[0], before, NONE))
        return 0

    cdef inline WordBackpointer word_backpointer(self, const Token& token, int previous, int pronunciation) noexcept nogil:
        return WordBackpointer(
            cost=self.now.offset + token.forward_cost, previous=previous, pronunciation=pronunciation, time=self.now.time,
            state=token.state, history=token.history, overlay_state=token.overlay_state,
        )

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


cdef int best_of(const vector[Token]& tokens) noexcept nogil:
    cdef int at, best = 0
    for at in range(<int>tokens.size()):
        if tokens[at].pruning_cost < tokens[best].pruning_cost:
            best = at
    return best
