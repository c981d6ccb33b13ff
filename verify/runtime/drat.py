"""Checks a SAT solver's proof, in the binary DRAT format, that some clauses cannot all hold.

A proof is a list of *lemmas*, which are clauses. Each must follow by *unit propagation*: make its literals false,
keep making true the last literal of any clause whose others are false, and find a clause that is all false.
Adding the lemmas must end in such a conflict with nothing supposed. DRAT also allows lemmas that merely keep a
formula satisfiable. CaDiCaL 1.9.5 writes none, and they are refused, so the clauses imply every lemma.

Only `_follow` has to be right: a misread proof is one more proof to check, and to forget a clause is always safe.
Here, as in the format, the literals of variable v are 2v and 2v + 1, so `^ 1` negates.
"""

from collections import defaultdict
from typing import IO, Any

import numpy as np

from topocert.verify.runtime.jit import HotLoop
from topocert.verify.runtime.limits import check_time

_CHECK, _ADD, _FORGET = range(3)
"""What a step does with its clause."""
_PROVED, _BROKEN = -1, -2
_WORK = 2**18
"""Looks at a clause between looks at the clock."""
_BLOCK = 2**20


def refutes(proof: IO[bytes], given: Any) -> bool:
    """Whether the proof shows that the given clauses cannot all hold. They are as in DIMACS: each ends with 0."""
    given = np.asarray(given, np.int32)
    known = (2 * np.abs(given) + (given < 0))[given != 0]
    sizes = np.diff(np.flatnonzero(given == 0), prepend=-1) - 1
    limit = int(known.max(initial=0) | 1) + 1
    if (read := _read(proof, len(sizes), limit)) is None:
        return False
    literals = np.concatenate([known, *read[0]])
    start = np.cumsum(np.concatenate([[0], sizes, *read[1]]))
    steps = np.concatenate([3 * np.arange(len(sizes)) + _ADD, *read[2]])
    # A solver that is given more clauses may bring back some that it had deleted, and does not say so.
    return _accepts(literals, start, steps, limit) or _accepts(
        literals, start, steps[steps % 3 != _FORGET], limit
    )


def _read(proof: IO[bytes], count: int, limit: int) -> tuple[list[Any], list[Any], list[Any]] | None:
    """The lemmas' literals, their sizes and the steps, each in pieces. None if a literal is unknown.

    A step is 3 times the number of a clause, plus what to do. Lemmas are numbered from `count`.
    """
    literals, sizes, steps, rest = [], [], [], b""
    # A deletion spells out its clause, in any order. A sum of random numbers finds it.
    noise = np.random.default_rng(0).integers(2**62, size=limit)
    alive: dict[int, list[int]] = defaultdict(list)
    while block := proof.read(_BLOCK):
        check_time()
        lines, zero, rest = (rest + block).rpartition(b"\0")
        if not zero:
            continue
        numbers = _numbers(np.frombuffer(lines + zero, np.uint8))
        ends = np.flatnonzero(numbers == 0)
        heads = np.append(0, ends[:-1] + 1)
        is_lemma = numbers[heads] == ord("a")
        numbers[heads] = 0
        if numbers.min() < 0 or numbers.max() >= limit:
            return None
        literals.append(numbers[np.repeat(is_lemma, ends + 1 - heads) & (numbers != 0)].astype(np.int32))
        sizes.append((ends - heads - 1)[is_lemma])
        piece = []
        for adds, key in zip(is_lemma.tolist(), np.add.reduceat(noise[numbers], heads).tolist(), strict=True):
            if adds:
                piece += [3 * count + _CHECK, 3 * count + _ADD]
                alive[key].append(count)
                count += 1
            elif key in alive:
                piece.append(3 * alive[key].pop() + _FORGET)
                if not alive[key]:
                    del alive[key]
        steps.append(np.array(piece, np.int64))
    return literals, sizes, steps


def _numbers(data: Any) -> Any:
    """Each number has 7 bits to a byte, lowest first. The eighth bit says that more follow."""
    first = np.flatnonzero(np.append(True, data[:-1] < 128))
    place = np.arange(len(data)) - np.repeat(first, np.diff(first, append=len(data)))
    return np.add.reduceat((data & 127).astype(np.int64) << 7 * place, first)


def _accepts(literals: Any, start: Any, steps: Any, limit: int) -> bool:
    true, trail, first_watch = np.zeros(limit, np.uint8), np.zeros(limit, np.int32), np.full(limit, -1)
    next_watch, watched = np.zeros((2, 2 * len(start)), np.int64)
    forgotten, step = np.zeros(len(start), np.uint8), 0
    _follow.expect(10 * len(literals))
    while 0 <= step < len(steps):
        check_time()
        step = _follow(literals, start, steps, step, true, trail, first_watch, next_watch, watched, forgotten)
    return step == _PROVED


@HotLoop
def _follow(
    literals: Any,
    start: Any,
    steps: Any,
    step: int,
    true: Any,
    trail: Any,
    first_watch: Any,
    next_watch: Any,
    watched: Any,
    forgotten: Any,
) -> int:
    """Take some steps from this one. Return the next, or _PROVED or _BROKEN.

    Between steps, `true` holds only literals that the clauses imply. `trail` lists those that one step has set.
    Clause c has the *watches* 2c and 2c + 1, on the literals at the places `watched`, and is looked at only when
    one of those becomes false. The watches on a literal are a linked list.
    """
    work = 0
    while step < len(steps) and work < _WORK:
        clause, action = steps[step] // 3, steps[step] % 3
        step, work, size, conflict = step + 1, work + 1, 0, False
        if action == _FORGET:
            forgotten[clause] = 1
            continue
        if action == _CHECK:
            for at in range(start[clause], start[clause + 1]):
                if true[literals[at]]:
                    conflict = True
                elif not true[literals[at] ^ 1]:
                    true[literals[at] ^ 1], trail[size], size = 1, literals[at] ^ 1, size + 1
        else:
            one, two = -1, -1
            for at in range(start[clause], start[clause + 1]):
                if not true[literals[at] ^ 1] and (one < 0 or literals[at] != literals[one]):
                    one, two = at, one
            if one < 0:
                conflict = True
            elif two >= 0:
                for watch, at in ((2 * clause, one), (2 * clause + 1, two)):
                    watched[watch], next_watch[watch] = at, first_watch[literals[at]]
                    first_watch[literals[at]] = watch
            elif not true[literals[one]]:
                true[literals[one]], trail[0], size = 1, literals[one], 1

        done = 0
        while done < size and not conflict:
            false, done = trail[done] ^ 1, done + 1
            before, watch = -1, first_watch[false]
            while watch >= 0 and not conflict:
                after, stays, work = next_watch[watch], not forgotten[watch >> 1], work + 1
                other = literals[watched[watch ^ 1]]
                if stays and not true[other]:
                    low, high, at = start[watch >> 1], start[(watch >> 1) + 1], watched[watch]
                    for _ in range(high - low):
                        at = at + 1 if at + 1 < high else low
                        if not true[literals[at] ^ 1] and literals[at] != other:
                            watched[watch], next_watch[watch] = at, first_watch[literals[at]]
                            first_watch[literals[at]], stays = watch, False
                            break
                    if stays and true[other ^ 1]:
                        conflict = True
                    elif stays:
                        true[other], trail[size], size = 1, other, size + 1
                if stays:
                    before = watch
                elif before < 0:
                    first_watch[false] = after
                else:
                    next_watch[before] = after
                watch = after

        if action == _ADD and conflict:
            return _PROVED
        if action == _CHECK:
            if not conflict:
                return _BROKEN
            for at in range(size):
                true[trail[at]] = 0
    return step
