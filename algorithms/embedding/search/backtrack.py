"""The inner loop of the exact search: place guest nodes on host nodes, with a bitset of candidates for each.

A candidate is struck out only if no embedding at all extends the choices made so far with it.

Symmetry is used only after a failure. Once guest node u has failed on host node x, so has each image of u on
each image of x, under any automorphisms of the guest and of the host that fix the choices so far. Since no
symmetry is broken in advance, those of the guest and those of the host cannot interfere.

Placing a node is cheap, and the filters cost many times as much. So they run only at levels where a choice has
lately taken much work to refute.

It returns after a given amount of work, to be called again. All that it calls is in this file, so that numba's
cache notices any change.
"""

from typing import Any, NamedTuple

PAUSED, FOUND, EXHAUSTED = range(3)
RESUME, RESTART, RETRACT = range(3)
"""How `advance` begins."""
DEPTH, FLOOR, LEFT, FRAME, TRAIL, STRUCK, WORK, RANDOM = range(8)
"""Places in `SearchState.now`. The first FLOOR choices are never taken back."""
NOISE, LEAN, LEARNING, PULLING, BAR, PLACES = range(8, 14)
"""Further places, which set the style of the search."""
NODE, IMAGE, WAS_LEFT, WAS_TRAIL, WAS_WORK, GUEST_MAPS, HOST_MAPS, FIELDS = range(8)
"""Places in each level of `SearchState.choices`."""
FEW = 24
"""A node with more candidates than this tells little about where its neighbours can go."""
NOBODY = 2**62
"""Above every key. A node's key is its number of candidates times 2^32, plus its `rank`."""


class SearchState(NamedTuple):
    """Flat arrays. A set of host nodes is `words` words. Those down to `host_maps` are only read."""

    guests: int
    hosts: int
    words: int
    step: int
    """From one frame to the next. If 0, there is one frame, and `trail` says how to undo its changes."""
    bit: Any
    kind: Any
    """For each pair of guest nodes, a place in `allowed`. Pairs of one kind demand the same of their images."""
    allowed: Any
    """For each kind and each image of the first node, where the second may go."""
    near: Any
    """The neighbours of each host node."""
    start: Any
    head: Any
    pull: Any
    """The guest's links, and for each, one more than the triangles that it lies on."""
    guest_maps: Any
    host_maps: Any
    frames: Any
    """A frame for each depth. It has a row for each unplaced node: its candidates, and then their number."""
    trail: Any
    """Pairs of a row and word of the frame, and the candidates that it lost."""
    guest_fixing: Any
    host_fixing: Any
    """Numbers of automorphisms. Those that fix the choices so far come first."""
    images: Any
    order: Any
    """The guest nodes, with the LEFT unplaced ones first."""
    place_in_order: Any
    rank: Any
    """Breaks ties between nodes. Its low 16 bits are the node."""
    weight: Any
    supported: Any
    """A hash of each node's candidates, when its neighbours were last narrowed to them."""
    below: Any
    """For each number of unplaced nodes, the recent mean work to refute a choice."""
    choices: Any
    now: Any
    sets: Any
    lists: Any
    """Scratch."""


def ones(word: int) -> int:
    return (word & 0xFFFFFFFFFFFFFFFF).bit_count()


def lowest(word: int) -> int:
    return (word & -word).bit_length() - 1


def bare(s: SearchState) -> SearchState:
    """Compiled, this makes each array a plain pointer."""
    return s


def _row(s: SearchState, node: int) -> int:
    return int(s.now[FRAME] + node * (s.words + 1))


def _count(s: SearchState, node: int) -> int:
    return int(s.frames[_row(s, node) + s.words])


def _keep(s: SearchState, node: int, word: int, mask: int) -> None:
    """Strike out the node's candidates in this word that are not in the mask."""
    row = _row(s, node)
    lost = s.frames[row + word] & ~mask
    if lost:
        s.frames[row + word] ^= lost
        s.frames[row + s.words] -= ones(lost)
        s.now[STRUCK] = 1
        if not s.step:
            top = s.now[TRAIL]
            s.trail[top], s.trail[top + 1], s.now[TRAIL] = row << 8 | word, lost, top + 2


def _undo(s: SearchState, depth: int) -> None:
    level = depth * FIELDS
    while s.now[TRAIL] > s.choices[level + WAS_TRAIL]:
        top = s.now[TRAIL] = s.now[TRAIL] - 2
        row, lost = s.trail[top] >> 8, s.trail[top + 1]
        s.frames[row + (s.trail[top] & 255)] |= lost
        s.frames[row + s.words] += ones(lost)
    s.now[DEPTH], s.now[LEFT], s.now[FRAME] = depth, s.choices[level + WAS_LEFT], depth * s.step


def _least(s: SearchState) -> int:
    least = NOBODY
    for i in range(s.now[LEFT]):
        least = min(least, _count(s, s.order[i]) << 32 | s.rank[s.order[i]])
    return least


def _narrow(s: SearchState, node: int, source: int, words: int, copying: bool) -> int:
    """Fill the frame with those candidates in the source frame that suit the node's image. Give the least key."""
    least, target, kinds, image = NOBODY, s.now[FRAME], node * s.guests, s.images[node] * words
    for i in range(s.now[LEFT]):
        other, count = s.order[i], 0
        row, suits = other * (words + 1), s.kind[kinds + other] + image
        if copying:
            for word in range(words):
                kept = s.frames[target + row + word] = s.frames[source + row + word] & s.allowed[suits + word]
                count += ones(kept)
            s.frames[target + row + words] = count
        else:
            for word in range(words):
                _keep(s, other, word, s.allowed[suits + word])
            count = _count(s, other)
        if not count:
            return int(other)
        least = min(least, count << 32 | s.rank[other])
    return least


def _place(s: SearchState, node: int, image: int, source: int) -> int:
    left = s.now[LEFT] = s.now[LEFT] - 1
    last, place = s.order[left], s.place_in_order[node]
    s.order[place], s.place_in_order[last] = last, place
    s.order[left], s.place_in_order[node], s.images[node] = node, left, image
    s.now[WORK] += 8 + left * (s.words + 1) // 4
    if not s.step:
        return _narrow(s, node, source, s.words, False)
    # The compiler unrolls the loop over a number of words that it knows.
    if s.words == 1:
        return _narrow(s, node, source, 1, True)
    if s.words == 2:
        return _narrow(s, node, source, 2, True)
    if s.words == 3:
        return _narrow(s, node, source, 3, True)
    if s.words == 4:
        return _narrow(s, node, source, 4, True)
    return _narrow(s, node, source, s.words, True)


def _support_links(s: SearchState) -> int:
    """A node's neighbours must go next to one of its candidates.

    Like the next two filters, it gives a node that can go nowhere, or -1.
    """
    for i in range(s.now[LEFT]):
        node, digest = s.order[i], 0
        row = _row(s, node)
        if _count(s, node) > FEW:
            continue
        for word in range(s.words):
            digest, s.sets[word] = digest ^ s.frames[row + word], 0
        if digest == s.supported[node]:
            continue
        s.supported[node] = digest
        s.now[WORK] += (_count(s, node) + s.start[node + 1] - s.start[node]) * s.words
        for own in range(s.words):
            rest = s.frames[row + own]
            while rest:
                low = lowest(rest)
                rest ^= s.bit[low]
                for word in range(s.words):
                    s.sets[word] |= s.near[(own * 64 + low) * s.words + word]
        for link in range(s.start[node], s.start[node + 1]):
            other = s.head[link]
            if s.place_in_order[other] < s.now[LEFT]:
                for word in range(s.words):
                    _keep(s, other, word, s.sets[word])
                if _count(s, other) == 0:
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
        size = min(_count(s, s.order[i]), FEW)
        s.lists[chain + s.order[i]], s.lists[size] = s.lists[size], s.order[i]
    nodes = free = 0
    for size in range(FEW + 1):
        node = s.lists[size]
        while node >= 0:
            nodes, free = nodes + 1, 0
            for word in range(words):
                _keep(s, node, word, ~s.sets[taken + word])
                own = s.frames[_row(s, node) + word]
                s.sets[twice + word] |= s.sets[word] & own
                s.sets[word] |= own
                free += ones(s.sets[word])
            if free < nodes or _count(s, node) == 0:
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
                only = s.frames[_row(s, node) + word] & once
                if ones(only) > 1:
                    return int(node)
                for each in range(words if only else 0):
                    _keep(s, node, each, only if each == word else 0)
    return -1


def _room(s: SearchState, image: int) -> int:
    room = 0
    for word in range(s.words):
        room += ones(s.near[image * s.words + word] & s.sets[word])
    return room


def _leave_room(s: SearchState) -> int:
    """A node with k unplaced neighbours needs a host node with k free ones."""
    words, left, most = s.words, s.now[LEFT], 0
    for i in range(left):
        node, need = s.order[i], 0
        for link in range(s.start[node], s.start[node + 1]):
            need += s.place_in_order[s.head[link]] < left
        s.lists[i], most = need, max(most, need)
    s.now[WORK] += s.start[s.guests] * left // s.guests + 2 * left * words
    for i in range(words, (most + 1) * words):
        s.sets[i] = 0
    for word in range(words):
        rest = s.sets[word]
        while rest:
            low = lowest(rest)
            rest ^= s.bit[low]
            for need in range(_room(s, word * 64 + low) + 1, most + 1):
                s.sets[need * words + word] |= s.bit[low]
    for i in range(left):
        node = s.order[i]
        for word in range(words if s.lists[i] else 0):
            _keep(s, node, word, ~s.sets[s.lists[i] * words + word])
        if _count(s, node) == 0:
            return int(node)
    return -1


def _filters_pay(s: SearchState) -> bool:
    return bool(s.below[s.now[LEFT]] >= s.now[BAR] * s.now[LEFT] * (s.words + 1))


def _filter(s: SearchState) -> int:
    s.now[STRUCK] = 0
    stuck = _support_links(s)
    if stuck < 0:
        stuck = _keep_apart(s)
    if stuck < 0 and not s.now[STRUCK] and s.hosts <= 4 * s.guests:
        stuck = _leave_room(s)
    return stuck


def _best_node(s: SearchState) -> int:
    """One with few candidates and, if PULLING, with many unplaced neighbours that have few."""
    best, least, left = 0, float(NOBODY), s.now[LEFT]
    for i in range(left):
        node, pull = s.order[i], 1e-6
        for link in range(s.start[node], s.start[node + s.now[PULLING]]):
            if s.place_in_order[s.head[link]] < left:
                pull += s.pull[link] / _count(s, s.head[link])
        score = _count(s, node) / (pull * s.weight[node])
        if score < least or (score == least and s.rank[node] < s.rank[best]):
            best, least = node, score
    s.now[WORK] += left + s.now[PULLING] * s.start[s.guests] * left // s.guests
    return int(best)


def _first_image(s: SearchState, node: int) -> int:
    row, word = _row(s, node), 0
    while not s.frames[row + word]:
        word += 1
    return word * 64 + lowest(s.frames[row + word])


def _best_image(s: SearchState, node: int) -> int:
    """The candidate for which LEAN times its free neighbours, plus up to NOISE, is least."""
    image, best = -1, 0
    for word in range(s.words):
        rest = s.frames[_row(s, node) + word]
        while rest:
            low = lowest(rest)
            rest ^= s.bit[low]
            s.now[RANDOM] = s.now[RANDOM] * 48271 % 2147483647
            score = (s.now[RANDOM] & s.now[NOISE]) + s.now[LEAN] * _room(s, word * 64 + low)
            if image < 0 or score < best:
                image, best = word * 64 + low, score
    s.now[WORK] += _count(s, node) * s.words
    return image


def _fixing(maps: Any, size: int, numbers: Any, count: int, point: int) -> int:
    """Move those of the first `count` maps that fix the point to the front, and say how many they are."""
    kept = 0
    for i in range(count):
        if maps[numbers[i] * size + point] == point:
            numbers[i], numbers[kept] = numbers[kept], numbers[i]
            kept += 1
    return kept


def _choose(s: SearchState, node: int, image: int) -> None:
    """Go one level down, and note how to come back."""
    at = s.now[DEPTH] * FIELDS
    s.choices[at + NODE], s.choices[at + IMAGE], s.choices[at + WAS_WORK] = node, image, s.now[WORK]
    s.choices[at + WAS_LEFT], s.choices[at + WAS_TRAIL] = s.now[LEFT], s.now[TRAIL]
    guest_maps, host_maps = s.choices[at + GUEST_MAPS], s.choices[at + HOST_MAPS]
    s.choices[at + FIELDS + GUEST_MAPS] = _fixing(s.guest_maps, s.guests, s.guest_fixing, guest_maps, node)
    s.choices[at + FIELDS + HOST_MAPS] = _fixing(s.host_maps, s.hosts, s.host_fixing, host_maps, image)
    s.now[WORK] += guest_maps + host_maps
    s.now[DEPTH] += 1
    s.now[FRAME] += s.step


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


def _retract(s: SearchState) -> int:
    """Take back the last choice, and strike it out with its images. Give the least key of the nodes struck."""
    _undo(s, s.now[DEPTH] - 1)
    at, left = s.now[DEPTH] * FIELDS, s.now[LEFT]
    node, image = s.choices[at + NODE], s.choices[at + IMAGE]
    guest_maps, host_maps = s.choices[at + GUEST_MAPS], s.choices[at + HOST_MAPS]
    s.below[left] += (s.now[WORK] - s.choices[at + WAS_WORK] - s.below[left]) >> 4
    _keep(s, node, image >> 6, ~s.bit[image & 63])
    if not guest_maps + host_maps:
        return int(_count(s, node) << 32 | node)
    _orbit(s, s.host_maps, s.hosts, s.host_fixing, host_maps, image, 0)
    for i in range(_orbit(s, s.guest_maps, s.guests, s.guest_fixing, guest_maps, node, s.words)):
        if s.place_in_order[s.lists[i]] < left:
            for word in range(s.words):
                _keep(s, s.lists[i], word, ~s.sets[word])
    return _least(s)


def advance(state: SearchState, work: int, beginning: int) -> int:
    """`least` is the key of the node to deal with next. One with no candidates means that a choice has failed."""
    s = bare(state)
    if beginning == RESTART and s.now[DEPTH]:
        _undo(s, 0)
    least, until = 0 if beginning == RETRACT else _least(s), s.now[WORK] + work
    while least != NOBODY:
        node, source = least & 65535, s.now[FRAME]
        if least >> 32 == 0:
            s.weight[node] += s.now[LEARNING]
            if s.now[DEPTH] == s.now[FLOOR]:
                return EXHAUSTED
            least = _retract(s)
            continue
        if s.now[WORK] >= until:
            return PAUSED
        if least >> 32 > 1 and _filters_pay(s):
            stuck = _filter(s)
            if stuck >= 0 or s.now[STRUCK]:
                least = stuck if stuck >= 0 else _least(s)
                continue
            node = _best_node(s)
            image = _best_image(s, node)
        else:
            image = _first_image(s, node)
        if least >> 32 > 1:
            _choose(s, node, image)
        least = _place(s, node, image, source)
    return FOUND
