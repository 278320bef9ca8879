"""Token passing: the ways in which a token moves through the topology and the network, and what it pays."""

cimport cython
from libc.math cimport INFINITY
from libcpp.algorithm cimport nth_element

from hierdecode.language._automaton cimport count_bits, step
from hierdecode.search._backpointers cimport FrameBackpointer, WordEnd
from hierdecode.search._bits cimport NONE, address, lowest_bit
from hierdecode.search._graph cimport TreeNode
from hierdecode.search._lookahead cimport NO_COLUMN, EntryCosts, affordable, deletion_cost, lookahead_cost
from hierdecode.search._network cimport FIRST_LOOP_NODE, ROOT, Ending, Expansion, WordCosts
from hierdecode.search._tokens cimport cheapest

cdef float UNLIMITED = 1e30  # unlike infinity, it keeps out what is impossible
cdef float DELETION_SHARE = 0.87  # of the beam; tuned for the fewest search errors with a given number of tokens


@cython.final
cdef class TokenPassing:
    def __init__(self, Network network):
        self.network, self.backpointers = network, Backpointers()
        self.tokens, self.lookahead = Tokens(), AcousticLookahead()
        self.unit_count, self.shift = network.unit_count, network.shift
        self.end_columns = <const unsigned char*>address(network.graph.end_columns)

    cdef int begin(self, topology, overlay, int history, float beam) except -1:
        """With one token, between words."""
        self.topology, self.set_bytes = topology, topology.next_units.shape[1]
        self.next_units = <const unsigned char*>address(topology.next_units)
        self.states, self.arcs = <const State*>address(topology.states), <const Arc*>address(topology.arcs)
        self.entries, self.deletions = <const Span*>address(topology.entries), <const Span*>address(topology.deletions)
        self.epsilon_targets = <const int*>address(topology.epsilon_targets)
        self.mask_array = topology.successor_masks  # two threads may both work it out, and the topology keeps one's
        self.successor_masks = <const uint64_t*>address(self.mask_array)
        self.has_deletions = len(topology.cheapest_arcs.deletions) > 0
        self.overlay_end_columns = <const unsigned char*>address(overlay and overlay.graph.end_columns)
        self.token_count = self.word_count = self.most_tokens = 0
        self.now = Progress(time=0, beam=beam, best=0, limit=beam, margin=0, offset=0, last_row=NULL)
        cdef Token first = Token(
            node=ROOT, state=0, history=history, overlay_state=overlay.automaton.start if overlay else 0,
            forward_cost=0, pruning_cost=0, word_backpointer=0, frame_backpointer=0,
        )
        self.backpointers.clear()
        self.backpointers.words.push_back(self.record(first, NONE, NONE))
        self.backpointers.frames.push_back(FrameBackpointer(
            previous=NONE, time=0, state=0, column=NO_COLUMN, unit=NONE, begins_word=False, is_deletion=False,
        ))
        return self.tokens.replace_live(vector[Token](1, first))

    cdef int read(self, const float* row, float beam, size_t max_tokens) except -1 nogil:
        """Move every token within the beam across one step of evidence."""
        cdef float cutoff = self.cutoff(beam, max_tokens), shift = self.now.best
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
        leader = cheapest(self.tokens.earlier)  # it goes first, to set a tight limit for the rest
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

    cdef float cutoff(self, float next_beam, size_t most) except? -1 nogil:
        """The beam's edge, drawn in if too many tokens are inside it; the next step's margin follows."""
        cdef size_t at, count = self.tokens.live.size()
        cdef float cutoff = self.now.best + self.now.beam
        self.now.margin = self.now.beam = next_beam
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
        token.forward_cost += state.exit_cost
        groups &= self.affordable(token.forward_cost + node.lookahead)  # inside a word, look-ahead can only rise
        if not groups:
            return 0
        if token.node < self.network.end_loop_nodes:
            return self.guess(token, token.node - FIRST_LOOP_NODE, groups)
        return self.branch_out(token, self.network.expansion_of(token.node), groups)

    cdef int begin_words(self, const Token& token) except -1 nogil:
        """In the overlay's tree, in the shared one, and in the loop for unknown words."""
        cdef const State* state = &self.states[token.state]
        if not state.next_groups:
            return 0
        cdef Token leaving = token
        cdef int root, after, history
        for history in self.before_guesses:
            if history == token.history:
                leaving.state += state.guess_offset
        leaving.forward_cost += self.states[leaving.state].exit_cost
        if self.network.has_overlay:
            self.branch_out(leaving, self.network.root(True, token.overlay_state), state.next_groups)
            if step(&self.network.overlaid.automaton, token.overlay_state, self.network.other_word, &after) == INFINITY:
                return 0
        if not state.next_groups & self.affordable(leaving.forward_cost + self.foreseen.next_word):
            return 0  # a root is slow to compose
        root = self.network.root(False, token.history)
        self.branch_out(leaving, root, state.next_groups)
        if not self.may_guess:
            return 0
        cdef int loop = self.network.loop_pronunciation
        cdef Ending unknown = self.network.endings(root, loop, loop + 1)[0]  # paid now, so that all guesses can merge
        leaving.state, leaving.history = token.state + state.guess_offset, unknown.history
        leaving.forward_cost = token.forward_cost + self.states[leaving.state].exit_cost + unknown.cost
        cdef uint64_t groups = state.next_groups & self.states[leaving.state].next_groups
        groups &= self.affordable(leaving.forward_cost)
        return self.guess(leaving, self.network.loop_contexts - 1, groups) if groups else 0

    cdef int guess(self, Token token, int context, uint64_t groups) except -1 nogil:
        """Go on in the loop for unknown words, from a context of units."""
        cdef const float* unit_costs = self.network.unit_costs + context * (self.unit_count + 1)
        cdef const float* entry_costs = self.lookahead.entry_costs.of_unit
        cdef int contexts = self.network.loop_contexts, first, unit
        cdef int shifted = context * (self.unit_count + 1) % contexts  # without its oldest unit
        cdef float before = token.forward_cost
        while groups:
            first = lowest_bit(groups) << self.shift
            groups &= groups - 1
            for unit in range(first, min(first + (1 << self.shift), self.unit_count)):
                token.forward_cost = before + self.network.lm_weight * unit_costs[unit]
                if token.forward_cost + entry_costs[unit] <= self.now.limit and self.allows(token.state, unit):
                    self.take(token, FIRST_LOOP_NODE + (shifted + unit if contexts > 1 else 0), unit)
        return 0

    cdef int branch_out(self, Token token, int first, uint64_t groups) except -1 nogil:
        """Take each unit from the longest history that lists a word beyond it, paying the back-offs on the way."""
        cdef int[64] passed
        cdef const Expansion* level
        cdef const Node* nodes = self.network.node(0)
        cdef const Node* child
        cdef const LookaheadCosts* foreseen = self.foreseen
        cdef const EntryCosts* costs = &self.lookahead.entry_costs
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
                self.take_from_groups(token, first, expansion, chosen)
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

    cdef int take_from_groups(self, const Token& token, int first, int expansion, uint64_t groups) except -1 nogil:
        """A mask of groups leaves open whether the state allows a unit, and whether a longer history has it."""
        cdef int last = expansion + self.network.expansion(expansion).children, group, child, unit
        cdef float backoffs = 0, cost
        while groups:
            group = lowest_bit(groups)
            groups &= groups - 1
            for child in range(self.network.first_child_from(expansion, group << self.shift), last + 1):
                unit = self.network.node(child).unit
                if unit >> self.shift != group:
                    break
                cost = token.forward_cost + self.network.node(child).lookahead + self.lookahead.unit_costs[unit]
                if (cost <= self.now.limit and self.allows(token.state, unit)
                        and self.network.find_child(first, unit, &backoffs) == child):
                    self.take(token, child, unit)
        return 0

    cdef inline uint64_t affordable(self, float cost) noexcept nogil:
        return affordable(&self.lookahead.entry_costs, self.now.limit - cost)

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
        if is_deleting and self.epsilon_targets[token.state] != NONE:
            link = Arc(target=self.epsilon_targets[token.state], column=NO_COLUMN, cost=0)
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
                previous=token.frame_backpointer, time=self.now.time - (not is_deletion), state=token.state,
                column=column, unit=unit, begins_word=begins_word, is_deletion=is_deletion,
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
            ended.forward_cost += endings[at - first].cost
            ended.history = endings[at - first].history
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
        if not token.forward_cost < INFINITY:  # and so it has no states
            return 0
        limit -= self.network.anticipation(token.overlay_state)
        return self.end_word(token, pronunciation) if token.forward_cost <= limit else 0

    cdef int end_word(self, Token token, int pronunciation) except -1 nogil:
        """The token has paid all of the word's costs, and has the states that follow it."""
        token.node, token.pruning_cost = ROOT, token.forward_cost + self.root_lookahead(token.overlay_state)
        self.word_count += 1
        cdef WordBackpointer record = self.record(token, token.word_backpointer, pronunciation)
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
                    self.backpointers.words.push_back(self.record(token[0], before, NONE))
        return 0

    cdef inline WordBackpointer record(self, const Token& token, int previous, int pronunciation) noexcept nogil:
        return WordBackpointer(
            cost=self.now.offset + token.forward_cost, previous=previous, pronunciation=pronunciation,
            time=self.now.time, state=token.state, history=token.history, overlay_state=token.overlay_state,
        )
