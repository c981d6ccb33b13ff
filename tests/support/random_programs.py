"""Random functions of three integers, in the subset that the translator takes."""

import linecache
import math

from topocert.verify.hop import Hop, replace


def define(source, name="f"):
    """The function of this name, with its source where the translator can read it."""
    file = f"<program {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {"math": math, "Hop": Hop, "replace": replace}
    exec(compile(source, file, "exec"), scope)
    return scope[name]


NUMBERS = [
    "({e} + {e})", "({e} - {e})", "({e} * {s})", "({e} // {e})", "({e} % {e})", "({e} // 3)", "({e} % -4)",
    "({e} & {e})", "({e} | {e})", "({e} ^ {e})", "({e} << {s})", "({e} >> {s})", "(-{e})", "(~{e})",
    "abs({e})", "min({e}, {e})", "max({e}, {e}, {e})", "({e} if {c} else {e})", "({e} and {e})",
    "({e} or {e})", "({c} + {c})", "({c} * {e})", "({c} & {c})", "({c} ^ {e})", "{t}[{s}]", "len({t})",
    "sum({t})", "int({c})", "({e}).bit_length()", "({e}).bit_count()", "math.isqrt({e})", "divmod({e}, {e})[1]",
    "g({e}, q={e})", "g({e})", "sum(k * 2 for k in range({s}) if k != {e})", "max(h({e}), default=7)",
    "min({t}, key=lambda k: abs(k - {e}))", "{{1: {e}, 2: {e}}}[{s}]", "{{0: {e}, -1: 4}}.get({s}, {e})",
    "next((k for k in {t} if k > {e}), {e})", "Hop({e}, {e}).vc", "len(xs)", "xs[{s}]", "sum(xs)",
    "(w if w is not None else {e})", "sorted({t})[0]", "({e} ** 2)",
    "({v} := {e})", "len(range({s}, {e}, -2))",
]  # fmt: skip
CONDITIONS = [
    "({e} < {e})", "({e} <= {e} < {e})", "({e} == {e})", "({e} != {e})", "(not {e})", "({c} and {c})",
    "({c} or {c})", "({t} < {t})", "({t} == {t})", "({t} >= {t})", "({e} in {t})", "({e} not in range({s}, 6, 2))",
    "all(6 // k > {s} for k in {t})", "any(k == {e} for k in h({e}))", "bool(xs)", "(w is None)", "({e} > 2.5)",
]  # fmt: skip
TUPLES = [
    "({e}, {e})", "({e}, {e}, {e})", "t", "t", "replace(t, {s}, {e})", "t[{s}:]", "t[:{s}:-1]", "(*t, {e})",
    "tuple(k + {e} for k in t)", "tuple(xs)", "tuple(p - i for i, p in enumerate(reversed(t)))",
    "(t if {c} else ({e},))", "tuple(sorted(h({e}), key=abs, reverse=True))",
]  # fmt: skip
SIMPLE = [
    "{v} = {e}", "{v} = {e}", "{v} += {e}", "{v} ^= {e}", "{vv} = {e}, {e}", "{vv} = {t}",
    "t = ({e}, {e}, {e})", "xs[{s}] = {e}",
    "xs.append({e})", "xs += [{e}]", "w = {e}", "w = None", "assert {c} or {c}", "z = {e}", "{v} = z",
]  # fmt: skip
PRELUDE = """
def g(p, q=3):
    if p > q:
        return p - q
    if p == -5:
        raise ValueError
    return q

def h(p):
    for k in range(3):
        if p & k:
            yield p + k
        elif p == 4:
            return
    yield from (p, 1)

def f(a, b, c):
    t, w = (a, b, c), None
    xs = [a]
"""


def program(random, vary=lambda forms: forms, loops_have_else=True):
    """`vary` may change each list of forms, for a subset of Python that differs from the translator's."""

    def fill(forms, depth):
        class Parts(dict):
            def __missing__(self, kind):
                if kind == "v":
                    return random.choice("abc")
                if kind in ("vv", "vvv"):  # The names differ, since a repeated one is refused.
                    return ", ".join(random.sample("abc", len(kind)))
                if kind == "s":
                    return random.choice(["(a % 4)", "(b % 5 - 1)", "(c & 3)", "1", "2"])
                if depth <= 0 or random.random() < 0.3:
                    simplest = {"e": ["a", "b", "c", str(random.randint(-4, 9))], "c": ["(a < b)", "(c > 0)"]}
                    return f"({random.choice(simplest.get(kind, ['t']))})"
                return fill({"e": NUMBERS, "c": CONDITIONS, "t": TUPLES}[kind], depth - 1)

        return random.choice(vary(forms)).format_map(Parts())

    def block(depth, in_loop):
        lines = []
        for _ in range(random.randint(1, 3)):
            kind = random.choice(["simple"] * 3 + ["if", "for", "while", "leave"] * (depth > 0))
            if kind == "simple":
                lines.append(fill(SIMPLE, 2))
            elif kind == "leave":
                ways = ["return {e}", "return {t}", *["break", "continue"] * 2 * in_loop]
                lines += [fill(["if {c}:"], 1), f"    {fill(ways, 1)}"]
            else:
                loops = [
                    "for {v} in range({s}):",
                    "for {v} in h({e}):",
                    "for {v} in range(2, {s}, -1):",
                    "for {v} in range({s}, -1, -1):",
                    "for {v} in t:",
                ]
                heads = {"if": ["if {c}:"], "for": loops, "while": [f"while n{depth} > 0 and {{c}}:"]}
                lines += [fill([f"n{depth} = {{s}}"], 0)] * (kind == "while") + [fill(heads[kind], 1)]
                lines += [f"    n{depth} -= 1"] * (kind == "while")
                lines += [f"    {line}" for line in block(depth - 1, in_loop or kind != "if")]
                if random.random() < 0.4 and (loops_have_else or kind == "if"):
                    lines += ["else:", *(f"    {line}" for line in block(depth - 1, in_loop))]
        return lines

    body = [*block(2, False), "return a, b, c, t, w, xs", "z = 0"]
    return PRELUDE + "".join(f"    {line}\n" for line in body)
