"""The inner loop of the exact search: place guest nodes on host nodes, with a bitset of candidates for each.

A candidate is struck out only if no embedding at all extends the choices made so far with it.

Symmetry is used only after a failure. Once guest node u has failed on host node x, so has each image of u on
each image of x, under any automorphisms of the guest and of the host that fix the choices so far. Since no
symmetry is broken in advance, those of the guest and those of the host cannot interfere.

It runs in the interpreter until compiling pays, and returns after a given amount of work, to be called again.
"""

from typing import Any, NamedTuple

import numpy as np

from topocert.verify.runtime.jit import SECONDS_PER_STEP, WORTH_COMPILING, HotLoop, jitted

PAUSED, FOUND, EXHAUSTED = range(3)
DEPTH, LEFT, TRAIL, WORK, RANDOM, STYLE, LEARNING = range(7)
"""Places in `SearchState.now`."""
SNUG, LOWEST, ROOMY, ANY = range(4)
"""Styles: which candidate is tried first. Snug is the one with fewest free neighbours."""
NODE, IMAGE, WAS_LEFT, WAS_TRAIL, GUEST_MAPS, HOST_MAPS, FIELDS = range(7)
"""Places in each level of `SearchState.choices`."""
FEW = 24
"""A node with more candidates than this tells little about where its neighbours can go."""


class SearchState(NamedTuple):
    """Flat arrays. A set of host nodes is `words` words. Those down to `host_maps` are only read."""

    guests: int
    hosts: int
    words: int
    bit: Any
    kind: Any
    """For each pair of guest nodes, a number. Pairs of one kind demand the same of their images."""
    allowed: Any
    """For each kind and each image of the first node, where the second may go."""
    near: Any
    """The neighbours of each host node."""
    start: Any
    head: Any
    """The guest's links."""
    guest_maps: Any
    host_maps: Any
    guest_fixing: Any
    host_fixing: Any
    """Numbers of automorphisms. Those that fix the choices so far come first."""
    candidates: Any
    counts: Any
    changed: Any
    order: Any
    """The guest nodes, with the LEFT unplaced ones first."""
    place_in_order: Any
    rank: Any
    weight: Any
    trail: Any
    """Pairs of a guest node and word, and what that word of `candidates` was."""
    choices: Any
    now: Any
    sets: Any
    lists: Any
    """Scratch."""


def _ones(word: int) -> int:
    return (word & 0xFFFFFFFFFFFFFFFF).bit_count()


def _lowest(word: int) -> int:
    return (word & -word).bit_length() - 1


def _keep(s: SearchState, node: int, word: int, mask: int) -> None:
    """Strike out the node's candidates in this word that are not in the mask."""
    old = s.candidates[node * s.words + word]
    if old & ~mask:
        top = s.now[TRAIL]
        s.trail[top], s.trail[top + 1], s.now[TRAIL] = node << 8 | word, old, top + 2
        s.candidates[node * s.words + word] = old & mask
        s.counts[node] -= _ones(old & ~mask)
        s.changed[node] = 1


def _undo(s: SearchState, depth: int) -> None:
    level = depth * FIELDS
    for top in range(s.now[TRAIL] - 2, s.choices[level + WAS_TRAIL] - 2, -2):
        node = s.trail[top] >> 8
        at = node * s.words + (s.trail[top] & 255)
        s.counts[node] += _ones(s.trail[top + 1] ^ s.candidates[at])
        s.candidates[at], s.changed[node] = s.trail[top + 1], 0
    s.now[DEPTH], s.now[LEFT], s.now[TRAIL] = depth, s.choices[level + WAS_LEFT], s.choices[level + WAS_TRAIL]


def _place_forced(s: SearchState) -> int:
    """Place each node that has one candidate. Like the next three, it gives a node that has none, or -1."""
    i = 0
    while i < s.now[LEFT]:
        node = s.order[i]
        i += 1
        if s.counts[node] == 0:
            return int(node)
        if s.counts[node] > 1:
            continue
        left = s.now[LEFT] = s.now[LEFT] - 1
        last = s.order[i - 1] = s.order[left]
        s.order[left], s.place_in_order[last] = node, i - 1
        s.place_in_order[node], word = left, 0
        while not s.candidates[node * s.words + word]:
            word += 1
        image = word * 64 + _lowest(s.candidates[node * s.words + word])
        s.now[WORK] += left * s.words
        for j in range(left):
            other = s.order[j]
            row = (s.kind[node * s.guests + other] * s.hosts + image) * s.words
            for word in range(s.words):
                _keep(s, other, word, s.allowed[row + word])
            if s.counts[other] == 0:
                return int(other)
        i = 0
    return -1


def _support_links(s: SearchState) -> int:
    """A node's neighbours must go next to one of its candidates."""
    for i in range(s.now[LEFT]):
        node = s.order[i]
        if s.changed[node] and s.counts[node] <= FEW:
            s.changed[node] = 0
            s.now[WORK] += (s.counts[node] + s.start[node + 1] - s.start[node]) * s.words
            for word in range(s.words):
                s.sets[word] = 0
            for own in range(s.words):
                rest = s.candidates[node * s.words + own]
                while rest:
                    low = _lowest(rest)
                    rest ^= s.bit[low]
                    for word in range(s.words):
                        s.sets[word] |= s.near[(own * 64 + low) * s.words + word]
            for link in range(s.start[node], s.start[node + 1]):
                other = s.head[link]
                if s.place_in_order[other] < s.now[LEFT]:
                    for word in range(s.words):
                        _keep(s, other, word, s.sets[word])
                    if s.counts[other] == 0:
                        return int(other)
    return -1


def _keep_apart(s: SearchState) -> int:
    """Any k nodes need k candidates between them, and use them up if they have no more.

    It leaves the host nodes that are still a candidate in the first of `sets`.
    """
    words, left, chain = s.words, s.now[LEFT], FEW + 1
    twice, taken = words, 2 * words
    s.now[WORK] += 2 * left * words + FEW
    for i in range(3 * words):
        s.sets[i] = 0
    for size in range(FEW + 1):
        s.lists[size] = -1
    for i in range(left):
        size = min(s.counts[s.order[i]], FEW)
        s.lists[chain + s.order[i]], s.lists[size] = s.lists[size], s.order[i]
    nodes = free = 0
    for size in range(FEW + 1):
        node = s.lists[size]
        while node >= 0:
            nodes, free = nodes + 1, 0
            for word in range(words):
                _keep(s, node, word, ~s.sets[taken + word])
                own = s.candidates[node * words + word]
                s.sets[twice + word] |= s.sets[word] & own
                s.sets[word] |= own
                free += _ones(s.sets[word])
            if free < nodes or s.counts[node] == 0:
                return int(node)
            if free == nodes:
                for word in range(words):
                    s.sets[taken + word] = s.sets[word]
            node = s.lists[chain + node]
    if free == left:  # Every one is needed, so one that only a single node can take goes to it.
        for word in range(words):
            once = s.sets[word] & ~s.sets[twice + word]
            for i in range(left if once else 0):
                node = s.order[i]
                only = s.candidates[node * words + word] & once
                if _ones(only) > 1:
                    return int(node)
                for each in range(words if only else 0):
                    _keep(s, node, each, only if each == word else 0)
    return -1


def _room(s: SearchState, image: int) -> int:
    room = 0
    for word in range(s.words):
        room += _ones(s.near[image * s.words + word] & s.sets[word])
    return room


def _leave_room(s: SearchState) -> int:
    """A node with k unplaced neighbours needs a host node with k free ones."""
    words, left, most = s.words, s.now[LEFT], 0
    for i in range(left):
        node, need = s.order[i], 0
        for link in range(s.start[node], s.start[node + 1]):
            need += s.place_in_order[s.head[link]] < left
        s.lists[i], most = need, max(most, need)
    s.now[WORK] += len(s.head) * left // s.guests + 2 * left * words
    for i in range(words, (most + 1) * words):
        s.sets[i] = 0
    for word in range(words):
        rest = s.sets[word]
        while rest:
            low = _lowest(rest)
            rest ^= s.bit[low]
            for need in range(_room(s, word * 64 + low) + 1, most + 1):
                s.sets[need * words + word] |= s.bit[low]
    for i in range(left):
        node = s.order[i]
        for word in range(words if s.lists[i] else 0):
            _keep(s, node, word, ~s.sets[s.lists[i] * words + word])
        if s.counts[node] == 0:
            return int(node)
    return -1


def _propagate(s: SearchState) -> int:
    while True:
        stuck = _place_forced(s)
        before = s.now[TRAIL]
        if stuck < 0:
            stuck = _support_links(s)
        if stuck < 0:
            stuck = _keep_apart(s)
        if stuck < 0 and s.now[TRAIL] == before and s.hosts <= 4 * s.guests:
            stuck = _leave_room(s)
        if stuck >= 0 or s.now[TRAIL] == before:
            return stuck


def _fixing(maps: Any, size: int, numbers: Any, count: int, point: int) -> int:
    """Move those of the first `count` maps that fix the point to the front, and say how many they are."""
    kept = 0
    for i in range(count):
        if maps[numbers[i] * size + point] == point:
            numbers[i], numbers[kept] = numbers[kept], numbers[i]
            kept += 1
    return kept


def _choose(s: SearchState) -> None:
    node = s.order[0]
    for i in range(1, s.now[LEFT]):
        other = s.order[i]
        lead = s.counts[other] * s.weight[node] - s.counts[node] * s.weight[other]
        if lead < 0 or (lead == 0 and s.rank[other] < s.rank[node]):
            node = other
    image, best, style = -1, 0, s.now[STYLE]
    for word in range(s.words):
        rest = s.candidates[node * s.words + word]
        while rest:
            low = _lowest(rest)
            rest ^= s.bit[low]
            s.now[RANDOM] = s.now[RANDOM] * 48271 % 2147483647
            score = 0 if style == LOWEST else s.now[RANDOM] & 1023
            if style in (SNUG, ROOMY):
                score += _room(s, word * 64 + low) * (1024 if style == SNUG else -256)
            if image < 0 or score < best:
                image, best = word * 64 + low, score
    at = s.now[DEPTH] * FIELDS
    s.choices[at + NODE], s.choices[at + IMAGE] = node, image
    s.choices[at + WAS_LEFT], s.choices[at + WAS_TRAIL] = s.now[LEFT], s.now[TRAIL]
    guest_maps, host_maps = s.choices[at + GUEST_MAPS], s.choices[at + HOST_MAPS]
    s.choices[at + FIELDS + GUEST_MAPS] = _fixing(s.guest_maps, s.guests, s.guest_fixing, guest_maps, node)
    s.choices[at + FIELDS + HOST_MAPS] = _fixing(s.host_maps, s.hosts, s.host_fixing, host_maps, image)
    s.now[WORK] += s.now[LEFT] + s.counts[node] * s.words + guest_maps + host_maps
    s.now[DEPTH] += 1
    for word in range(s.words):
        _keep(s, node, word, s.bit[image & 63] if word == image >> 6 else 0)


def _orbit(s: SearchState, maps: Any, size: int, numbers: Any, count: int, point: int, marks: int) -> int:
    """List the point's orbit in `lists` and mark it in `sets`, from `marks` on. Give its length."""
    for word in range(s.words):
        s.sets[marks + word] = 0
    s.lists[0], s.sets[marks + (point >> 6)] = point, s.bit[point & 63]
    done, length = 0, 1
    while done < length:
        for i in range(count):
            image = maps[numbers[i] * size + s.lists[done]]
            if not s.sets[marks + (image >> 6)] & s.bit[image & 63]:
                s.sets[marks + (image >> 6)] |= s.bit[image & 63]
                s.lists[length] = image
                length += 1
        done += 1
    s.now[WORK] += length * count
    return length


def _retract(s: SearchState) -> bool:
    """Take back the last choice, and strike it out with its images. False if that leaves a node nowhere."""
    _undo(s, s.now[DEPTH] - 1)
    at = s.now[DEPTH] * FIELDS
    _orbit(s, s.host_maps, s.hosts, s.host_fixing, s.choices[at + HOST_MAPS], s.choices[at + IMAGE], 0)
    maps, node = s.choices[at + GUEST_MAPS], s.choices[at + NODE]
    for i in range(_orbit(s, s.guest_maps, s.guests, s.guest_fixing, maps, node, s.words)):
        for word in range(s.words):
            _keep(s, s.lists[i], word, ~s.sets[word])
        if s.counts[s.lists[i]] == 0:
            return False
    return True


def _advance(s: SearchState, work: int, restart: bool) -> int:
    if restart and s.now[DEPTH]:
        _undo(s, 0)
    until = s.now[WORK] + work
    while s.now[WORK] < until:
        stuck = _propagate(s)
        if stuck < 0 and s.now[LEFT] == 0:
            return FOUND
        if stuck < 0:
            _choose(s)
            continue
        s.weight[stuck] += s.now[LEARNING]
        while True:
            if s.now[DEPTH] == 0:
                return EXHAUSTED
            if _retract(s):
                break
    return PAUSED


class Backtracker(HotLoop):
    """Runs the search loop. Its helpers are all in this file, so numba's cache notices a change in any."""

    def __init__(self, worth: float = WORTH_COMPILING) -> None:
        """It is compiled once it has run, or is about to, for `worth` seconds."""
        super().__init__(_advance)
        self._worth = worth

    def expect(self, steps: int) -> None:
        if self._compiled or self._seconds + steps * SECONDS_PER_STEP <= self._worth:
            return
        from numba import extending

        # Nothing is allocated here, and counting references to the arrays would take most of the time.
        helpers = (_keep, _undo, _place_forced, _support_links, _keep_apart, _room, _leave_room, _propagate)
        for helper in (*helpers, _fixing, _choose, _orbit, _retract):
            extending.register_jitable(_nrt=False, forceinline=helper in (_keep, _room))(helper)

        @extending.intrinsic  # type: ignore[untyped-decorator]
        def ones(_: Any, word: Any) -> Any:
            return word(word), lambda _, builder, __, values: builder.ctpop(values[0])

        extending.overload(_ones)(lambda word: lambda word: ones(word))
        extending.overload(_lowest)(lambda word: lambda word: ones((word & -word) - 1))
        self._compiled = jitted(self.function, _nrt=False)

    def advance(self, state: SearchState, work: int, restart: bool = False) -> int:
        self.expect(4 * work)
        if not self._compiled:
            state = SearchState(*(part.data if isinstance(part, np.ndarray) else part for part in state))  # type: ignore[arg-type]
        return int(self(state, work, restart))


advance = Backtracker().advance
