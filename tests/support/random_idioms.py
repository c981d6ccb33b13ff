"""Random routings full of the idioms that are spelt out for numba, compared with what Python makes of them.

`python tests/support/random_idioms.py COUNT FIRST [numba]` runs a long campaign.
"""

import linecache
import random
import sys
from collections import Counter
from itertools import product

import numpy as np

from topocert.names import load_network, load_routing
from topocert.verify.routing import States
from topocert.verify.symbolic.compiled import compile_routing
from topocert.verify.symbolic.safety import why_not_compile
from topocert.verify.symbolic.spelt_out import spelt_out

SIZE = 5
_PRELUDE = """
import math
from math import isqrt, prod
from topocert import Hop
a, b, TABLE, PAIRS, DATA = 2, -3, (3, -1, 0, 6), ((1, 2), (0, -4), (1, -1)), bytes((200, 0, 7))
def upto(n):
    for i in reversed(range(n % 4)):
        yield i - 1
def ones(x, width=3):
    return sum(x >> i & 1 for i in range(width))
"""
_TARGETS = ("i", "j", "i", "j", "a", "node", "x", "c")
_SHADOWS = ("sum = max", "any = all", "min = max", "isqrt = abs", "prod = sum", "reversed = tuple")


class Writer:
    """With `tame`, it mostly writes what cannot raise, so that more is proved safe."""

    def __init__(self, seed, tame):
        self.rng, self.tame = random.Random(seed), tame

    def pick(self, *options):
        return self.rng.choice(options)

    def fill(self, form, names, depth):
        """Each E becomes a number, each I an iterable, and each G a loop."""
        parts = {"E": self.number, "I": self.items, "G": self.loop}
        return "".join(parts[sign](names, depth - 1) if sign in parts else sign for sign in form)

    def number(self, names, depth):
        if depth <= 0:
            stray = () if self.tame else ("i",)
            return self.pick(*names, *names[-2:] * 3, *stray, "0", "1", "3", "(-2)")
        forms = ["(E + E)", "(E - E)", "(E * E)", "(E ^ E)", "(E & E)", "(E < E)", "(E == E)", "(not E)"]
        forms += ["(E if E else E)", "(E or E)", "(E and E)", "(E % 3)", "(-(E + 0))", "ones(E + 0)", "E"]
        forms += ["(E + 0).bit_length()", "int.bit_count(E + 0)", "math.isqrt(abs(E + 0))", "pow(E + 0, 2)"]
        forms += ["sum(G)", "any(G)", "all(G)", "math.prod(G)", "next((G), E)", "sum([G])", "any([G])"]
        forms += ["all([G])", "any(I)", "all(I)", "prod(I)", "pow(E + 0, E & 3)", "(E).bit_count()"]
        forms += ["min(E for i in (E, E))", "max([E for j in range(2)])", "max((E, i) for i in (1, 0))[1]"]
        if not self.tame:
            forms += ["min(G)", "max(G)", "max([G])", "next(G)", "(E // E)", "isqrt(E)", "sum(G) + sum(I)"]
            forms += ["(lambda i: E)(E)", "sum((G), E)", "min((G), default=E)", "(x := E)", "next([G])"]
        return self.fill(self.pick(*forms), names, depth)

    def items(self, names, depth):
        forms = ["range(E % 3)", "range(E % 2, 3)", "(E, E)", "(E + 0, 1)", "upto(E + 0)", "range(2)"]
        forms += [] if self.tame else ["reversed(range(E % 3))", "(G)", "[G]", "()", "E"]
        return self.pick("TABLE", "DATA", *[self.fill(self.pick(*forms), names, depth)] * 6)

    def clause(self, names, depth):
        target, other = self.rng.sample(sorted({*_TARGETS}), 2)
        if self.rng.random() < 0.2:
            items = self.fill(self.pick("zip(I, I)", "enumerate(I)"), names, depth + 1)
            return f"for {target}, {other} in {self.pick('PAIRS', items, items)}", [*names, target, other]
        form = self.pick("I", "I", "I", "reversed(range(E % 3))", "reversed(range(E % 2 - 1, E % 3))")
        return f"for {(target := self.pick(*_TARGETS))} in {self.fill(form, names, depth)}", [*names, target]

    def loop(self, names, depth):
        clauses = []
        for _ in range(self.pick(1, 1, 1, 2)):
            clause, names = self.clause(names, min(depth, 1))
            clauses += [clause, *[f"if {self.number(names, min(depth, 1))}"] * self.pick(0, 0, 1)]
        if not self.tame and self.rng.random() < 0.02:
            clauses[0] = "async " + clauses[0]
        return " ".join([self.number(names, depth), *clauses])

    def module(self):
        names = ["a", "b", "c", "node", "dst"]
        body = [f"x = {self.number(names, self.pick(1, 2))}"]
        names.append("x")
        offer = self.pick("return", "yield")
        if self.rng.random() < 0.4:
            clause, inside = self.clause(names, 1)
            clause = clause.replace("for a", "for x").replace("for c", "for x")
            inside = [name for name in inside if name not in "ij" or f" {name}" in clause.split(" in ")[0]]
            step = self.pick("x += {}", offer + " Hop((node + 1) % 5, {} % 251)")
            body += [clause + ":", "    " + step.format(self.number(inside, 2))]
        body.append(f"{offer} Hop((node + 1) % 5, (x + {self.number(names, self.pick(2, 2, 3))}) % 251)")
        outer, around = [f"c = {self.pick(4, True, -1)}"], []
        if self.rng.random() < 0.2:
            self.pick(outer, around, body).insert(0, self.pick(*_SHADOWS))
        lines = [*around, "def make():", *(f"    {line}" for line in outer), "    def route(node, dst):"]
        lines += [*(f"        {line}" for line in body), "    return route", "route = make()"]
        return _PRELUDE + "\n".join(lines) + "\n"


def defined(text):
    """The function `route` of a module with this text."""
    file, scope = f"<idioms {hash(text)}>", {}
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    exec(compile(text, file, "exec"), scope)
    return scope["route"]


def outcome(function, *arguments):
    """What it gives, with True told from 1, or None if it raises."""
    try:
        answer = function(*arguments)
        return repr(answer if isinstance(answer, tuple | int) else list(answer))
    except Exception:
        return None


def offered(routing):
    node, dst = np.nonzero(1 - np.eye(routing.network.size))
    offers = routing.offers(States(node, dst, None, None, None))
    return list(zip(offers.rows.tolist(), offers.link.tolist(), offers.vcs.tolist(), strict=True))


def compare(seed, with_numba=False):
    """Raises AssertionError if the rewritten or the compiled routing parts from the original."""
    text = Writer(seed, tame=with_numba or seed % 2).module()
    try:
        function = defined(text)
    except SyntaxError:
        return "not Python"
    if (rewritten := spelt_out(function)) is function:
        return "left as it is"
    answers = [
        (outcome(rewritten, *pair), outcome(function, *pair)) for pair in product(range(SIZE), repeat=2)
    ]
    assert all(new in (None, old) for new, old in answers), text
    if not with_numba:
        return "answers alike" if any(new for new, _ in answers) else "never answers"
    routing = load_routing(network := load_network(f"ring:{SIZE}"), function)
    if why_not_compile(routing):
        return "not proved safe"
    if (fast := compile_routing(routing, network)) is None:
        return "numba refuses it"
    assert offered(fast) == offered(routing), text
    return "compiled alike"


def main(count=2000, first=0, kind=""):
    outcomes = Counter()
    for seed in range(int(first), int(first) + int(count)):
        try:
            outcomes[compare(seed, kind == "numba")] += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    print(dict(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
