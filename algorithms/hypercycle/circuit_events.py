"""The event loop of the circuit simulator, which runs as it is or compiled by numba.

Each port of each node is one circuit, with at most one event to come. A port that falls free claims its
node's next message, even one that is yet to arrive. That is a FIFO queue without the memory for one.

The loop reads nothing from another file, since numba's cache would not notice a change there. So the
network, the strategy and the state of the run all come in as arguments.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from topocert.verify.runtime.jit import jitted

TICKS = 10**9
"""In the time to send the data. Whole ticks make simultaneous events exactly simultaneous."""

# Columns of `circuit`. BEHIND is the next circuit in the queue for the resource WANTED.
DUE, CREATED, PHASE, SRC, DST, NODE, DEPTH, TARGET, POLLS, WAITS, WANTED, BEHIND, ARRIVED, STARTED = range(14)
COLUMNS = 14
# Columns of `holder`, which has a row for each resource.
OWNER, FIRST_WAITER, LAST_WAITER = range(3)
# Entries of `counter`.
EVENTS, SCHEDULED, HEAP_SIZE, LINE_START, LINE_END = range(5)
# Columns of `tally`, which has a row for each length of route.
MESSAGES, DELAY, SET_UP = range(3)

RELEASE, DECIDE, RETREAT = range(3)
NOBODY = -1
REACHED, PAUSED = -1, -2


def run_events(tables: Any, rules: Any, state: Any, rng: Any, until: int, budget: int) -> int:
    """Run up to `budget` events before the time `until`. Gives REACHED, PAUSED or a deadlocked circuit."""
    head, resource, coordinate, first_row, first_choice, choices, hops, e_cube_port, tie_port = tables
    hop_time, mean_gap, waits_from, to_origin, polls, polls_per_hop = rules
    circuit, path, holder, next_arrival, heap, line, counter, tally, free = state
    nodes, dimensions = coordinate.shape
    degree = len(head) // nodes
    line_mask = len(line) - 1

    def earlier(a: int, b: int) -> Any:
        if circuit[a, DUE] != circuit[b, DUE]:
            return circuit[a, DUE] < circuit[b, DUE]
        return circuit[a, CREATED] < circuit[b, CREATED]

    def stamp(c: int, due: int) -> None:
        circuit[c, DUE] = due
        circuit[c, CREATED] = counter[SCHEDULED]
        counter[SCHEDULED] += 1

    def after_one_hop(c: int, now: int) -> None:
        # Most events have this delay, so they come in order and need no heap.
        stamp(c, now + hop_time)
        line[counter[LINE_END] & line_mask] = c
        counter[LINE_END] += 1

    def push(c: int, due: int) -> None:
        stamp(c, due)
        at = counter[HEAP_SIZE]
        counter[HEAP_SIZE] += 1
        while at > 0 and earlier(c, heap[(at - 1) >> 1]):
            heap[at] = heap[(at - 1) >> 1]
            at = (at - 1) >> 1
        heap[at] = c

    def pop() -> None:
        counter[HEAP_SIZE] -= 1
        size = counter[HEAP_SIZE]
        last, at = heap[size], 0
        while 2 * at + 1 < size:
            child = 2 * at + 1
            if child + 1 < size and earlier(heap[child + 1], heap[child]):
                child += 1
            if earlier(last, heap[child]):
                break
            heap[at] = heap[child]
            at = child
        heap[at] = last

    def row_of(node: int, dst: int, axis: int) -> Any:
        places = coordinate[dst, axis] - coordinate[node, axis]
        return places + (first_row[axis] if places >= 0 else first_row[axis + 1])

    def seize(c: int, channel: int, now: int) -> None:
        holder[resource[channel], OWNER] = c
        path[c, circuit[c, DEPTH]] = channel
        circuit[c, DEPTH] += 1
        circuit[c, NODE] = head[channel]
        circuit[c, POLLS] = 0
        after_one_hop(c, now)

    for _ in range(budget):
        in_line = counter[LINE_START] < counter[LINE_END]
        c = line[counter[LINE_START] & line_mask] if in_line else heap[0]
        if in_line and counter[HEAP_SIZE] > 0 and earlier(heap[0], c):
            c, in_line = heap[0], False
        now = circuit[c, DUE]
        if now >= until:
            return REACHED
        if in_line:
            counter[LINE_START] += 1
        else:
            pop()
        counter[EVENTS] += 1
        phase, node, dst, depth = circuit[c, PHASE], circuit[c, NODE], circuit[c, DST], circuit[c, DEPTH]
        due = -1

        if phase != DECIDE:
            keep = depth - 1 if phase == RETREAT else 0
            for held in range(keep, depth):
                freed = resource[path[c, held]]
                waiter = holder[freed, FIRST_WAITER]
                holder[freed, OWNER] = NOBODY
                if waiter != NOBODY:
                    holder[freed, FIRST_WAITER] = circuit[waiter, BEHIND]
                    circuit[waiter, WANTED] = NOBODY
                    seize(waiter, path[waiter, circuit[waiter, DEPTH]], now)
            src = circuit[c, SRC]
            circuit[c, DEPTH] = keep
            circuit[c, NODE] = head[path[c, keep - 1]] if keep else src
            if phase == RELEASE:
                tally[depth, MESSAGES] += 1
                tally[depth, DELAY] += (now - circuit[c, ARRIVED]) / TICKS
                tally[depth, SET_UP] += (now - circuit[c, STARTED]) / TICKS - 1
                # Nothing arrives after 2^61 ticks, which no run reaches, so the sum cannot overflow.
                gap = min(-mean_gap * math.log(1 - rng.random()), 2.0**61)
                next_arrival[src] = min(next_arrival[src] + int(gap), 2**61)
                dst = (src + 1 + int(rng.random() * (nodes - 1))) % nodes
                distance = 0
                for axis in range(dimensions):
                    distance += hops[row_of(src, dst, axis)]
                due = max(now, next_arrival[src])
                circuit[c, ARRIVED], circuit[c, STARTED] = next_arrival[src], due
                circuit[c, DST], circuit[c, WAITS], circuit[c, PHASE] = dst, distance >= waits_from, DECIDE
            elif keep > circuit[c, TARGET]:
                after_one_hop(c, now)
            else:
                circuit[c, PHASE] = DECIDE
                due = now + int(-hop_time * math.log(1 - rng.random()))

        elif node == dst:
            circuit[c, PHASE] = RELEASE
            due = now + depth * hop_time + TICKS

        elif circuit[c, WAITS]:
            axis = 0
            while coordinate[node, axis] == coordinate[dst, axis]:
                axis += 1
            row = row_of(node, dst, axis)
            tied = 2 * row == first_row[axis] + first_row[axis + 1]
            port = tie_port[first_row[axis] + coordinate[node, axis]] if tied else e_cube_port[row]
            channel = node * degree + port
            wanted = resource[channel]
            blocker = holder[wanted, OWNER]
            if blocker == NOBODY:
                seize(c, channel, now)
            else:
                path[c, depth] = channel
                circuit[c, WANTED], circuit[c, BEHIND] = wanted, NOBODY
                if holder[wanted, FIRST_WAITER] == NOBODY:
                    holder[wanted, FIRST_WAITER] = c
                else:
                    circuit[holder[wanted, LAST_WAITER], BEHIND] = c
                holder[wanted, LAST_WAITER] = c
                # Only a new wait can close a cycle of waits, and one that holds nothing closes none.
                while depth > 0 and blocker != c and circuit[blocker, WANTED] != NOBODY:
                    blocker = holder[circuit[blocker, WANTED], OWNER]
                if blocker == c:
                    return c  # type: ignore[no-any-return]

        else:
            count = 0
            for axis in range(dimensions):
                row = row_of(node, dst, axis)
                for choice in range(first_choice[row], first_choice[row + 1]):
                    free[count] = node * degree + choices[choice]
                    count += holder[resource[free[count]], OWNER] == NOBODY
            if count:
                seize(c, free[int(rng.random() * count)], now)
            else:
                if depth > 0 and circuit[c, POLLS] >= polls + polls_per_hop * depth:
                    circuit[c, PHASE], circuit[c, POLLS] = RETREAT, 0
                    circuit[c, TARGET] = 0 if to_origin else int(rng.random() * depth)
                else:
                    circuit[c, POLLS] += 1
                after_one_hop(c, now)

        if due >= 0:
            push(c, due)
    return PAUSED


@cache
def compiled() -> Callable[..., int]:
    return jitted(run_events, allocates=True, error_model="numpy")
