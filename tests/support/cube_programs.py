"""Random programs on the bits of addresses, many just outside what the cut-off accepts; and an oracle for it."""

import ast
import random

from topocert import Hop
from topocert.verify.symbolic.cut_off.kinds import LOW

PRELUDE = """from topocert import Hop

def bit(w, d):
    return w >> d & 1

def ones(w, n):
    for d in range(n):
        if w & 1 << d:
            yield d
"""
# Capitals stand for: a Word, a Position, a single Bit, a Flag, a Test, a List of positions, Statements, an Offer.
GRAMMAR = {
    "W": ["node", "dst", "w", "w", "(node ^ dst)", "(W & W)", "(W | W)", "(W ^ B)", "(~W)", "(-W)",
          "(W - 1)", "(W + 3)", "(W + B)", "(W - B)", "(5 - W)", "B", "(W if T else W)", "(W or W)"],
    "P": ["p", "p", "d", "d", "0", "(n - 1)", "W.bit_length()", "(P + 1)", "(P - 1)", "max(L)", "min(L)",
          "L[0]", "L[-1]", "next((e for e in L if bit(W, e)), 0)"],
    "B": ["m", "m", "(1 << P)", "(1 << P)", "(W & B)", "(B >> 1)", "(B << 1)", "(F << P)"],
    "F": ["f", "bit(W, P)", "(W >> P & 1)", "((W >> P) % 2)", "(F ^ F)", "((W >> P ^ W >> P) & 1)", "int(bool(W))"],
    "T": ["F", "F", "(W & B)", "W", "(W < W)", "(W == W)", "(P < P)", "(P == P)", "(B <= W)", "(B == B)", "(not T)",
          "(T and T)", "(T or T)", "(g is None)", "xs", "(len(L) > 1)", "any(bit(W, e) for e in L)"],
    "L": ["xs", "list(range(n))", "list(range(P, P))", "list(range(P, -1, -1))", "list(reversed(L))",
          "list(ones(W, n))", "[d for d in L if T]", "(L + L)"],
    "O": ["Hop(W, F)", "(node ^ B)", "(node ^ 1 << P)", "W"],
    "S": ["yield node ^ m | 1 << d", "p = d", "w = W", "p = P",
          "m = B", "f = F", "f = 1", "xs.append(P)", "yield O", "yield O", "yield O",
          "S\nS", "S\nS", "if T:>S", "if T:>S\nelse:>S", "if g is None and T:>g = P", "if T:>return"],
    "R": ["S", "if bit(node, d):>S", "if dst & m:>S", "if T:>S",
          "if T:>S\nR", "if T:>break", "if T:>yield O\n    break", "if T:>continue\nR", "R\nR"],
    "X": ["S", "xs = L", "for d in L:>R", "for d in range(n):>R", "for d in reversed(range(n)):>R\nelse:>S",
          "for i in range(n):>d = n - 1 - i\n    if T:>S", "for f in (0, 1):>X",
          "d = P\nwhile d < n and T:>R\n    d += 1", "d = P\nwhile d >= 0:>R\n    d -= 1",
          "m = B\nwhile m and T:>R\n    m >>= 1", "m = 1\nwhile m <= W:>R\n    m <<= 1",
          "r = W\nd = 0\nwhile r > 0:>f = r & 1\n    if T:>S\n    r >>= 1\n    d += 1",
          "r = W\nwhile r > 0:>m = r & -r\n    if T:>S\n    r ^= m"],
}  # fmt: skip
SLIPS = {
    "W": ["P", "(W + W)", "(W >> 1)", "(W << 1)", "(W >> P)", "(W * 3)", "(4096)", "(B - W)", "r"],
    "P": ["W", "(P + P)", "(n - P)", "(P // 2)", "11", "len(L)", "W.bit_count()", "L[1]", "i"],
    "B": ["W", "(3 << P)", "(B | B)", "1024", "(B << P)"],
    "F": ["(P % 2)", "(P & 1)", "(W >> P & 2)", "(W % 3)", "(len(L) & 1)"],
    "T": ["(len(L) > 2)", "(P == 9)", "(W >> P)", "(P < W)", "(r > 2)"],
    "S": ["d += 1", "m <<= 1", "f = 1 - f", "w ^= B", "f ^= F", "p += 1", "g = P", "r >>= 1", "xs += L", "X"],
}


def _expanded(text, rng, depth):
    out = ""
    for at, letter in enumerate(text):
        stands_alone = not (text[at + 1 : at + 2].isalpha() or text[at - 1 : at].isalpha())
        if letter == ">" and text[at - 1] == ":":
            line = out.rpartition("\n")[2]
            out += "\n" + " " * (len(line) - len(line.lstrip()) + 4)
        elif letter in GRAMMAR and stands_alone:
            rules = SLIPS[letter] if letter in SLIPS and rng.random() < 0.05 else GRAMMAR[letter]
            rule = rng.choice(rules if depth > 0 else GRAMMAR[letter][:2])
            line = out.rpartition("\n")[2]
            indent = " " * (len(line) - len(line.lstrip()))
            out += _expanded(rule, rng, depth - rng.choice((1, 1, 2))).replace("\n", "\n" + indent)
        else:
            out += letter
    return out


def program(seed):
    """The source of a generator `route<seed>`: one expression, or statements and then all that they may have set."""
    rng = random.Random(seed)
    lines = ["w, p, d, m, f, g = node ^ dst, n - 1, 0, 1, 0, None", "xs = []"]
    if seed % 3 == 0:
        lines = ["w, p, d, m, f, g = node & dst, n, 0, 1 << n, 0, None", "xs = list(ones(w, n))" * (seed % 2)]
        lines += [rng.choice(["yield W", "yield 1 << P", "yield B", "yield 1 if T else 0"])]
    else:
        lines += [*"X" * rng.choice((1, 1, 2)), "yield from [w, m, 1 << p, f, 1 << (g or 0)]"]
        lines += ["yield 1 << xs[-1] if xs else 0"] * (rng.random() < 0.2)
    body = "".join(f"    {line}\n" for line in lines)
    return f"def route{seed}(node, dst, n):\n" + _expanded(body, rng, rng.choice((2, 3, 4, 5)))


def with_fuel(source):
    """The function, with loops that fail in place of running for ever."""
    tree = ast.parse(PRELUDE + source)
    for node in ast.walk(tree):
        if isinstance(node, ast.While):
            node.body[:0] = ast.parse("fuel -= 1\nassert fuel").body
    tree.body[-1].body[:0] = ast.parse("fuel = 400").body
    names = {}
    exec(compile(tree, "", "exec"), names)
    return names[tree.body[-1].name]


def _offers(function, node, dst, n):
    try:
        return [hop if isinstance(hop, Hop) else Hop(hop) for hop in function(node, dst, n)]
    except (ArithmeticError, AssertionError, LookupError, NameError, RuntimeError, TypeError, ValueError):
        return None


def least_price(function, node, dst, n):
    """By trying every set of dimensions: the fewest that must be kept, whichever others are.

    One more may be spent on each hop, to keep it offered.
    """
    whole, free = _offers(function, node, dst, n), n - LOW
    agrees, has = [], []
    for chosen in range(1 << free):
        kept = [d for d in range(LOW, n) if chosen >> d - LOW & 1]

        def without(word, kept=kept):
            bits = sum((word >> d & 1) << at for at, d in enumerate(kept, LOW))
            return word % 2**LOW | bits | word >> n << LOW + len(kept)

        small = _offers(function, without(node), without(dst), LOW + len(kept))
        wanted = [Hop(without(hop.next), hop.vc) for hop in whole or ()]
        left = iter(wanted)
        agrees.append((small is None) == (whole is None) and all(hop in left for hop in small or ()))
        has.append([agrees[-1] and hop in small for hop in wanted])

    def fewest(good):
        good = list(good)
        for chosen in reversed(range(1 << free)):
            good[chosen] = good[chosen] and all(good[chosen | 1 << d] for d in range(free))
        return min(chosen.bit_count() for chosen in range(1 << free) if good[chosen])

    return max([fewest(agrees), *(fewest(column) - 1 for column in set(zip(*has, strict=True)))])


def states(seed, n, count):
    """Pairs of nodes. Most agree in the dimensions that are always kept, so that the others decide."""
    rng = random.Random(seed)
    for _ in range(count):
        low = rng.choice((0, 0, 2**LOW - 1, rng.getrandbits(LOW)))
        node, dst = (rng.getrandbits(n - LOW) << LOW | low for _ in range(2))
        yield node, dst ^ (rng.getrandbits(LOW) if rng.random() < 0.1 else 0), n
