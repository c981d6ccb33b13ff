"""Can given packets get to where they are? The search runs backwards, to the empty network.

Other packets could only be in their way, so no others are considered. A way that is found is replayed later.
That there is none rests on `_steps_back` and `_interleave`, which try every order of moves.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from topocert.verify.deadlock.table import HopTable, PacketPlace, Worm
from topocert.verify.runtime.limits import check_time

Step = tuple[int, Worm]
"""The number of a packet, and what it held one move earlier."""


class Unreached(NamedTuple):
    worms: tuple[Worm, ...]
    """Some of the packets, which were not brought into place even with the others gone."""
    certain: bool
    """Whether every order of moves was tried."""


def ways_back(table: HopTable, worms: Sequence[Worm], effort: int) -> list[Step] | Unreached:
    """Steps that take each packet back until its tail is at its source, from where it is withdrawn at once."""
    left = dict(enumerate(worms))
    held = {place.resource for worm in worms for place in worm}
    steps: list[Step] = []
    # Taking a packet out never harms the rest, so those whose way is clear go first.
    before = None
    while len(left) != before:
        before = len(left)
        for number, worm in list(left.items()):
            own = {place.resource for place in worm}
            held -= own
            if (way := way_out(table, worm, held.__contains__)) is None:
                held |= own
            else:
                steps += [(number, earlier) for earlier in way]
                del left[number]
        left = dict(reversed(left.items()))
    rest = _interleave(table, left, effort)
    return rest if isinstance(rest, Unreached) else steps + rest


def way_out(table: HopTable, worm: Worm, taken: Callable[[int], bool]) -> list[Worm] | None:
    """What one packet holds at each step back to its source, and last, nothing. Others stand still."""
    later: dict[PacketPlace, tuple[Worm, PacketPlace | None]] = {worm[0]: (worm, None)}
    stack = [worm]
    while stack:
        check_time()
        now = stack.pop()
        if table.entries(now[0])[0]:
            way: list[Worm] = []
            while (tail := later[now[0]][1]) is not None:
                way.append(now)
                now = later[tail][0]
            return [*reversed(way), ()]
        nearest_last = sorted(_steps_back(table, now, taken), key=lambda w: -table.depth[w[0].state])
        for earlier in nearest_last:
            if earlier[0] not in later:
                later[earlier[0]] = earlier, now[0]
                stack.append(earlier)
    return None


def _steps_back(table: HopTable, worm: Worm, taken: Callable[[int], bool]) -> Iterator[Worm]:
    flow, before = table.entries(worm[0])
    if flow:
        yield ()
        return
    for place in before:
        if not taken(place.resource) and all(place.resource != own.resource for own in worm):
            yield (place, *worm[:-1])


def _interleave(table: HopTable, left: dict[int, Worm], effort: int) -> list[Step] | Unreached:
    numbers, final = list(left), tuple(left.values())
    later: dict[tuple[Worm, ...], tuple[tuple[Worm, ...], Step] | None] = {final: None}
    stack = [final]
    while stack and len(later) * len(final) <= effort:
        check_time()
        now = stack.pop()
        if not any(now):
            steps = []
            while link := later[now]:
                now, step = link
                steps.append(step)
            return steps[::-1]
        held = {place.resource for worm in now for place in worm}
        moves = [
            (i, w) for i, worm in enumerate(now) if worm for w in _steps_back(table, worm, held.__contains__)
        ]
        for i, worm in [move for move in moves if not move[1]][:1] or moves:
            if (earlier := (*now[:i], worm, *now[i + 1 :])) not in later:
                later[earlier] = now, (numbers[i], worm)
                stack.append(earlier)
    return Unreached(final, certain=not stack)
