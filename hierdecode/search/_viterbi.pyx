"""The search loop: beam Viterbi over a topology (tier 1) and a network (tiers 2 and 3). See `Viterbi.step`."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport nth_element
from libcpp.vector cimport vector

from hierdecode.search._backpointers cimport Backpointers, Link, Move, Token, Trace
from hierdecode.search._bits cimport address, bit, hash_pair, lowest_bit, prefetch
from hierdecode.search._graph cimport WORD_END
from hierdecode.search._network cimport NONE, NOT_YET, Branch, Ending, Network, Node
from hierdecode.search._outlook cimport Arc, Outlook, Prices, Tolls, affordable, arc_cost, least_toll

cdef enum:
    BEATEN = -2
    TOKENS_AHEAD = 4
    TOKENS_BETWEEN_SIGNAL_CHECKS = 500_000

cdef float UNLIMITED = 1e30  # unlike infinity, it keeps out what is impossible
cdef float NEXT_WORD_COST = 1.8  # tuned for the fewest search errors with a given number of tokens

cdef struct State:  # topology.STATE
    uint64_t next_groups
    int context
    float exit_cost
    int junction
    float junction_cost, final_cost
    int first_stay, end_stay
    int guess_offset

cdef struct Span:  # of arcs
    int first, end

cdef struct Final:
    double cost
    int trace, move


@cython.final
cdef class Viterbi:
    cdef readonly Network network
    cdef readonly Backpointers backpointers
    cdef readonly int time
    cdef readonly long long token_count, word_count
    cdef readonly int most_tokens
    cdef object topology, prospect_array
    cdef Outlook outlook
    cdef const State* states
    cdef const Arc* arcs
    cdef const Span* entries
    cdef const unsigned char* next_units
    cdef const uint64_t* prospects
    cdef const unsigned char* end_columns
    cdef int unit_count, shift, set_bytes, columns
    cdef bint has_deletions, keeps_links, keeps_moves
    cdef float beam, word_beam
    cdef size_t max_tokens

    cdef vector[Token] tokens, earlier
    cdef vector[int] slots, waiting
    cdef vector[float] ranking, last_row
    cdef const Prices* prices
    cdef const Tolls* tolls  # for the tokens that have read the latest row
    cdef float best, limit, margin  # no token may cost more than `limit`, which follows `best` at `margin`
    cdef double offset  # taken off all live costs, so that they stay small and precise

    def __init__(self, Network network):
        self.network, self.backpointers, self.outlook = network, Backpointers(), Outlook()
        self.slots.assign(1024, NONE)
        self.unit_count, self.shift = network.unit_count, network.shift
        self.prices = &self.outlook.prices
        columns = network.graph.end_columns
        if columns is not None:
            if (columns.dtype, columns.shape) != ("uint8", (network.entry_count,)):
                raise ValueError("the end columns do not fit the entries")
            self.end_columns, self.columns = <const unsigned char*>address(columns), int(columns.max(initial=0)) + 1

    def begin(self, topology, float beam, float word_beam, size_t max_tokens, bint keeps_links, bint keeps_moves,
              int history):
        if topology.units != self.network.unit_count or max_tokens < 1 or not (beam > 0 and word_beam > 0):
            raise ValueError("the topology or the pruning does not fit the network")
        if not 0 <= history < self.network.state_count:
            raise ValueError("the history is no state of the automaton")
        self.topology, self.set_bytes = topology, topology.next_units.shape[1]
        self.next_units = <const unsigned char*>address(topology.next_units)
        self.states, self.arcs = <const State*>address(topology.states), <const Arc*>address(topology.arcs)
        self.entries = <const Span*>address(topology.entries)
        self.prospect_array = topology.prospects  # two threads may both work it out, and the topology keeps only one's
        self.prospects = <const uint64_t*>address(self.prospect_array)
        self.beam, self.word_beam, self.max_tokens = min(beam, 1e9), min(word_beam, beam, 1e9), max_tokens
        self.outlook.begin(topology, self.beam, NEXT_WORD_COST * self.network.lm_weight)
        self.tolls, self.has_deletions = &self.outlook.tolls[0], self.outlook.deletion_count
        self.keeps_links, self.keeps_moves = keeps_links, keeps_moves
        self.time = self.token_count = self.word_count = self.most_tokens = 0
        self.offset, self.best, self.limit, self.margin = 0, 0, self.beam, self.beam
        self.last_row.clear()
        self.retire_tokens()
        self.backpointers.clear()
        self.backpointers.traces.push_back(Trace(0, NONE, NONE, 0, 0, 0, history))
        self.backpointers.moves.push_back(Move(NONE, 0, 0, NONE, NONE, False))
        self.offer(Token(0, 0, 0, 0, self.network.node_at(0, history), 0, 0, 0, 0, 0))

    def feed(self, const float[:, ::1] costs, bint look_ahead):
        if self.topology is None or costs.shape[1] < max(self.topology.columns, self.columns):
            raise ValueError("the costs have too few columns for the topology")
        cdef Py_ssize_t step
        cdef long long checked = self.token_count
        with nogil:
            self.outlook.foresee(&costs[0, 0], costs.shape[0] * look_ahead, costs.shape[1])
            self.tolls = &self.outlook.tolls.back()  # all free, as the last rows fed left it
            for step in range(costs.shape[0]):
                self.step(&costs[step, 0], &self.outlook.tolls[step * look_ahead])
                if self.has_deletions or self.end_columns:
                    self.last_row.assign(&costs[step, 0], &costs[step, 0] + costs.shape[1])
                if self.token_count > checked + TOKENS_BETWEEN_SIGNAL_CHECKS:
                    checked = self.token_count
                    with gil:
                        PyErr_CheckSignals()

    cdef int step(self, const float* row, const Tolls* tolls) except -1 nogil:
        self.delete_units(between_words=False)
        self.end_words(self.best + self.word_beam)
        self.mark_departures()
        self.delete_units(between_words=True)
        self.backpointers.collect(self.tokens)
        if self.network.is_full():
            self.empty_cache()
        self.tolls = tolls
        self.read(row)
        return 0

    def finish(self):
        """(cost, trace, move) of every hypothesis that may end here. Nothing can be fed afterwards."""
        cdef vector[Final] finals
        cdef Token token
        cdef double cost
        if self.topology is None:
            raise ValueError("the search has not begun")
        with nogil:
            self.delete_units(between_words=False)
            self.end_words(UNLIMITED)  # a sentence must end, even if it looks poor now
            self.mark_departures()
            for token in self.tokens:
                if self.network.nodes[token.node].place == 0:
                    cost = self.offset + token.paid + self.states[token.state].final_cost
                    cost += self.network.lm_weight * self.network.final_cost(self.network.nodes[token.node].history)
                    if cost < INFINITY:
                        finals.push_back(Final(cost, token.departure, token.move))
        self.topology = None
        return [(final.cost, final.trace, final.move) for final in finals]

    def leader(self):
        """(cost, trace, move, steps of pause that it is in) of the best live hypothesis, or None."""
        if self.tokens.empty():
            return None
        cdef Token token = self.tokens[self.best_token(self.tokens)]
        pause = self.time - self.backpointers.traces[token.trace].time if self.is_between_words(token) else 0
        return self.offset + token.paid, token.trace, token.move, pause

    def live(self):
        """(cost, trace, move) of every live hypothesis."""
        return [(self.offset + token.cost, token.trace, token.move) for token in self.tokens]

    def language_of(self, int trace):
        """The history after a trace's word, the cost of the words up to it, and that of ending the sentence there."""
        cdef const Trace* traces = self.backpointers.traces.data()
        cdef int history = traces[trace].history, after
        cdef double cost = 0
        while trace > 0:
            if traces[trace].entry != NONE:
                cost += self.network.language_cost(traces[traces[trace].previous].history, traces[trace].entry, &after)
            trace = traces[trace].previous
        return history, cost, self.network.final_cost(history)

    def settled_trace(self):
        return self.backpointers.common_trace(self.tokens)

    cdef int read(self, const float* row) except -1 nogil:
        """Move every token within the beam across one step of evidence."""
        cdef float cutoff = self.cutoff(), shift = self.best
        cdef Token token
        cdef int at, leader
        self.retire_tokens()
        self.time += 1
        if self.earlier.empty():
            return 0
        self.outlook.price_units(row, reading=True)
        self.offset += shift
        self.best, self.limit = UNLIMITED, UNLIMITED
        leader = self.best_token(self.earlier)  # it goes first, to set a tight limit for the rest
        self.earlier[0], self.earlier[leader] = self.earlier[leader], self.earlier[0]
        for at in range(<int>self.earlier.size()):
            self.look_out_for(at + TOKENS_AHEAD)
            token = self.earlier[at]
            if token.cost <= cutoff:
                token.cost -= shift + token.toll
                token.paid -= shift
                self.stay(token, row)
                self.enter(token, row, reading=True)
        self.token_count += self.tokens.size()
        self.most_tokens = max(self.most_tokens, <int>self.tokens.size())
        return 0

    cdef inline void look_out_for(self, size_t token) noexcept nogil:
        """The search mostly waits for memory, so start fetching what a later token will need."""
        if token >= self.earlier.size():
            return
        cdef const Node* node = &self.network.nodes[self.earlier[token].node]
        prefetch(self.network.nodes.data() + max(node.fallback, 0))
        prefetch(self.network.branches.data() + max(node.first_branch, 0))

    cdef float cutoff(self) except? -1 nogil:
        """The beam's edge, drawn in if too many tokens are inside it; the next step's margin follows."""
        cdef size_t at
        cdef float cutoff = self.best + self.beam
        self.margin = self.beam
        if self.tokens.size() > self.max_tokens:
            self.ranking.resize(self.tokens.size())
            for at in range(self.tokens.size()):
                self.ranking[at] = self.tokens[at].cost
            nth_element(self.ranking.begin(), self.ranking.begin() + self.max_tokens, self.ranking.end())
            cutoff = min(cutoff, self.ranking[self.max_tokens])
            self.margin = min(self.beam, max(cutoff - self.best, 0) + self.beam / 16)
        return cutoff

    cdef inline int stay(self, const Token& token, const float* row) except -1 nogil:
        cdef const Arc* arc
        cdef Token moved = token
        cdef uint64_t reach = self.network.nodes[token.node].reach
        cdef float cost
        cdef int at
        moved.toll = self.tolls.next_word
        if not self.is_between_words(token):
            moved.toll = least_toll(self.tolls, reach, token.end_gap)
        for at in range(self.states[token.state].first_stay, self.states[token.state].end_stay):
            arc = &self.arcs[at]
            cost = arc.cost + row[arc.column]
            moved.cost = token.cost + cost + moved.toll
            if moved.cost <= self.limit and self.prospects[arc.target] & reach:
                moved.paid, moved.state = token.paid + cost, arc.target
                self.move(token, moved, arc.column, NONE)
        return 0

    cdef inline int enter(self, const Token& token, const float* row, bint reading) except -1 nogil:
        """Enter each unit that both the topology and the network allow next."""
        cdef const State* state = &self.states[token.state]
        cdef uint64_t groups = state.next_groups & self.network.nodes[token.node].reach
        cdef float paid = token.paid + state.exit_cost
        if groups and not self.is_between_words(token):  # inside a word, look-ahead can only rise
            groups &= affordable(self.prices, self.limit - token.cost - state.exit_cost)
        if not groups:
            return 0
        self.branch_out(token, token.node, paid, groups, row, reading)
        cdef const Node* node = &self.network.nodes[token.node]
        cdef Token guess = token
        if node.loop != NONE:
            guess.state += state.guess_offset  # which can only narrow the groups
            paid = token.paid + self.states[guess.state].exit_cost + node.loop_cost
            self.branch_out(guess, node.loop, paid, groups & self.states[guess.state].next_groups, row, reading)
        return 0

    cdef int branch_out(self, const Token& token, int first, float paid, uint64_t groups, const float* row,
                        bint reading) except -1 nogil:
        """Take each unit from the longest history that lists a word beyond it, paying the back-offs on the way."""
        cdef Node level
        cdef uint64_t chosen
        cdef int node = first, group, at
        if self.network.nodes[node].first_branch == NOT_YET:
            self.network.expand(node)
        while groups and node != NONE:
            level = self.network.nodes[node]
            chosen = groups & level.groups & affordable(self.prices, self.limit - paid - level.cheapest_branch)
            while chosen:
                group = lowest_bit(chosen)
                chosen &= chosen - 1
                at = self.network.first_branch_from(&level, group << self.shift)
                if not self.shift:
                    self.take(token, node, at, paid, row, reading)
                    continue
                while at < level.end_branch and self.network.branches[at].unit >> self.shift == group:
                    if self.may_take(token.state, first, at, self.limit - paid):
                        self.take(token, node, at, paid, row, reading)
                    at += 1
            if not self.shift:
                groups &= ~level.groups
            paid += level.fallback_cost
            node = level.fallback
        return 0

    cdef bint may_take(self, int state, int node, int branch, float budget) noexcept nogil:
        """What a mask of groups leaves open: that the state allows the unit, and that no longer history has it."""
        cdef int unit = self.network.branches[branch].unit
        cdef float paid = 0
        return (self.network.branches[branch].look_ahead + self.prices.of_unit[unit] <= budget
                and self.next_units[<size_t>state * self.set_bytes + (unit >> 3)] >> (unit & 7) & 1
                and self.network.branch_for(&node, unit, &paid) == branch)

    cdef inline int take(self, const Token& token, int node, int at, float paid, const float* row,
                         bint reading) except -1 nogil:
        """Go down one branch, along each arc that enters its unit."""
        cdef Branch branch = self.network.branches[at]
        paid += self.network.unit_cost(self.network.nodes[node].place, branch.unit)
        cdef float room = self.limit - paid - branch.look_ahead - self.prices.of_unit[branch.unit], toll
        if room < 0:
            return 0
        toll = least_toll(self.tolls, branch.reach, branch.end_gap)
        if room < toll:
            return 0
        cdef int context = self.states[token.state].context
        cdef Span entries = Span(~context, ~context + 1)
        if context >= 0:
            entries = self.entries[<size_t>context * self.unit_count + branch.unit]
        cdef Token moved = token
        cdef int arc
        moved.trace, moved.node, moved.toll, moved.end_gap = token.departure, branch.target, toll, branch.end_gap
        for arc in range(entries.first, entries.end):
            moved.paid = paid + arc_cost(&self.arcs[arc], row, reading)
            moved.cost, moved.state = moved.paid + branch.look_ahead + toll, self.arcs[arc].target
            if moved.cost <= self.limit and self.prospects[moved.state] & branch.reach:
                if moved.node == NOT_YET:
                    moved.node = self.network.follow(node, at)
                self.move(token, moved, self.arcs[arc].column, branch.unit)
        return 0

    cdef int delete_units(self, bint between_words) except -1 nogil:
        """Follow the arcs that read nothing. Those that start a word come after word ends, so no word is empty."""
        if not self.has_deletions:
            return 0
        cdef const float* row = self.last_row.data() if self.time else <float*>NULL
        cdef Token token
        cdef size_t at
        if not between_words or self.time == 0:
            self.outlook.price_units(row, reading=False)
        self.waiting.clear()
        for at in range(self.tokens.size()):
            if self.is_between_words(self.tokens[at]) == between_words:
                self.waiting.push_back(at)
        at = 0
        while at < self.waiting.size():  # `move` adds to it
            token = self.tokens[self.waiting[at]]
            token.cost -= token.toll
            self.enter(token, row, reading=False)
            at += 1
        return 0

    cdef int end_words(self, float limit) except -1 nogil:
        cdef const State* state
        cdef Token token
        cdef int at, ending
        limit -= self.tolls.next_word
        for at in range(<int>self.tokens.size()):
            token = self.tokens[at]
            state = &self.states[token.state]
            if token.cost - token.toll + token.end_gap > limit or state.junction == NONE or self.is_between_words(token):
                continue
            if self.network.nodes[token.node].reach & bit(WORD_END):
                if self.network.nodes[token.node].first_ending == NOT_YET:
                    self.network.list_endings(token.node)
                token.paid += state.junction_cost
                token.state = state.junction
                for ending in range(self.network.nodes[token.node].first_ending,
                                    self.network.nodes[token.node].end_ending):
                    if token.paid + self.network.endings[ending].cost <= limit:
                        self.end_word(token, &self.network.endings[ending])
        return 0

    cdef int end_word(self, Token token, Ending* ending) except -1 nogil:
        cdef int root = self.network.entries[ending.entry].next_root, source = token.trace
        if ending.target == NOT_YET:
            ending.target = self.network.node_at(root, ending.history)
        if self.end_columns:
            token.paid += self.last_row[self.end_columns[ending.entry]]
        token.paid += ending.cost
        token.cost = token.paid + self.tolls.next_word
        token.node, token.toll, token.end_gap = ending.target, self.tolls.next_word, 0
        self.word_count += 1
        cdef Trace trace = Trace(self.offset + token.paid, source, ending.entry, self.time, token.state, root,
                                 ending.history)
        cdef Token* holder = &self.tokens[self.holder_of(token)]
        cdef bint has_trace = self.backpointers.traces[holder.trace].time == self.time
        if token.cost < holder.cost:
            holder.cost, holder.paid, holder.move = token.cost, token.paid, token.move
            if has_trace:
                self.backpointers.traces[holder.trace] = trace
            else:
                holder.trace, has_trace = self.backpointers.traces.size(), True
                self.backpointers.traces.push_back(trace)
        if self.keeps_links and has_trace:
            self.backpointers.links.push_back(Link(trace.cost, source, holder.trace, ending.entry))
        return 0

    cdef int mark_departures(self) except -1 nogil:
        """Give each token that may now start a word, or end the input, a trace at this very time."""
        cdef Token* token
        cdef const Node* node
        cdef size_t at
        for at in range(self.tokens.size()):
            token = &self.tokens[at]
            token.departure = token.trace
            if self.is_between_words(token[0]) and self.backpointers.traces[token.trace].time < self.time:
                if self.states[token.state].next_groups or self.states[token.state].final_cost < INFINITY:
                    node, token.departure = &self.network.nodes[token.node], self.backpointers.traces.size()
                    self.backpointers.traces.push_back(Trace(self.offset + token.paid, token.trace, NONE, self.time,
                                                      token.state, node.place, node.history))
        return 0

    cdef inline int move(self, const Token& origin, const Token& token, int column, int unit) except -1 nogil:
        cdef bint reading = column >= 0, begins_word
        cdef int at = self.offer(token)
        if at == BEATEN:
            return 0
        if self.keeps_moves:
            self.tokens[at].move, begins_word = self.backpointers.moves.size(), unit != NONE and self.is_between_words(origin)
            self.backpointers.moves.push_back(Move(token.move, self.time - reading, token.state, column, unit, begins_word))
        if not reading:
            self.waiting.push_back(at)
        elif token.cost < self.best:
            self.best, self.limit = token.cost, token.cost + self.margin
        return 0

    cdef inline int offer(self, const Token& token) except -1 nogil:
        """Viterbi's rule: of the tokens at one node and state, the cheapest stays. Returns its index, or BEATEN."""
        cdef int at = self.holder_of(token)
        cdef Token* holder = &self.tokens[at]
        if not token.cost < holder.cost:
            return BEATEN
        holder.cost, holder.paid, holder.move = token.cost, token.paid, token.move
        holder.trace = holder.departure = token.trace
        return at

    cdef inline int holder_of(self, const Token& token) except -1 nogil:
        """The index of the token at this node and state; a new one is infinitely costly."""
        if 4 * self.tokens.size() > self.slots.size():
            self.rehash(4 * self.slots.size())
        cdef unsigned int mask = self.slots.size() - 1, slot = hash_pair(token.node, token.state) & mask
        while self.slots[slot] != NONE:
            if self.tokens[self.slots[slot]].node == token.node and self.tokens[self.slots[slot]].state == token.state:
                return self.slots[slot]
            slot = (slot + 1) & mask
        self.slots[slot] = self.tokens.size()
        self.tokens.push_back(Token(INFINITY, INFINITY, token.toll, token.end_gap, token.node, token.state, token.trace, 0, 0, slot))
        return self.slots[slot]

    cdef int rehash(self, size_t size) except -1 nogil:
        cdef unsigned int slot
        cdef size_t at
        self.slots.assign(size, NONE)
        for at in range(self.tokens.size()):
            slot = hash_pair(self.tokens[at].node, self.tokens[at].state) & (size - 1)
            while self.slots[slot] != NONE:
                slot = (slot + 1) & (size - 1)
            self.slots[slot], self.tokens[at].slot = at, slot
        return 0

    cdef void retire_tokens(self) noexcept nogil:
        cdef size_t at
        for at in range(self.tokens.size()):
            self.slots[self.tokens[at].slot] = NONE
        self.earlier.swap(self.tokens)
        self.tokens.clear()

    cdef int empty_cache(self) except -1 nogil:
        """Start the network afresh, so that memory does not grow with the input."""
        cdef vector[Node] held
        cdef size_t at
        for at in range(self.tokens.size()):
            held.push_back(self.network.nodes[self.tokens[at].node])
        self.network.clear()
        for at in range(self.tokens.size()):
            self.tokens[at].node = self.network.find_again(held[at].place, held[at].history)
        return self.rehash(self.slots.size())

    cdef inline bint is_between_words(self, const Token& token) noexcept nogil:
        return self.network.nodes[token.node].place < self.network.roots

    cdef int best_token(self, const vector[Token]& tokens) noexcept nogil:
        cdef int at, best = 0
        for at in range(<int>tokens.size()):
            if tokens[at].cost < tokens[best].cost:
                best = at
        return best
