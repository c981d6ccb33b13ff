"""Printed definitions are run by Lean, and must give what CPython gives, exceptions included."""

import itertools
import json
import random
import runpy
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pytest
from lean_tools import lean_output
from random_programs import CONDITIONS, NUMBERS, SIMPLE, TUPLES, define, program

from topocert.algorithms.crossed_cube import tori
from topocert.verify.hop import Hop
from topocert.verify.lean.printer import Printer
from topocert.verify.lean.terms import constant, converted
from topocert.verify.lean.types import INT, INTS, PAIR
from topocert.verify.smt.source import Untranslatable

AS_JSON = """
class Json (α : Type) where json : α → String
open Json
instance : Json Int := ⟨toString⟩
instance : Json Bool := ⟨toString⟩
instance : Json Unit := ⟨fun _ => "null"⟩
instance : Json Empty := ⟨Empty.elim⟩
instance [Json α] : Json (List α) := ⟨fun xs => toString (xs.map json)⟩
instance [Json α] : Json (Option α) := ⟨fun | none => "\\"raises\\"" | some x => json x⟩
instance [Json α] : Json (Py.Hop α) := ⟨fun hop => s!"[{json hop.next}, {hop.vc}]"⟩
class Parts (α : Type) where parts : α → List String
instance (priority := low) [Json α] : Parts α := ⟨fun x => [json x]⟩
instance [Json α] [Parts β] : Parts (α × β) := ⟨fun x => json x.1 :: Parts.parts x.2⟩
instance [Json α] [Parts β] : Json (α × β) := ⟨fun x => toString (json x.1 :: Parts.parts x.2)⟩
"""


def in_python(function, arguments):
    try:
        answer = function(*arguments)
        answer = list(answer) if isinstance(answer, Iterator) else answer
    except (ArithmeticError, AssertionError, IndexError, StopIteration, RuntimeError, ValueError):
        return "raises"
    return json.loads(json.dumps(answer, default=lambda array: array.tolist()))


class Comparison:
    """Collects functions with arguments to try, so that one run of Lean serves them all."""

    def __init__(self, **options):
        self.printer, self.lines, self.expected = Printer("Tried", **options), [], []

    def add(self, function, types, inputs, label=None, oracle=None, **options):
        name = self.printer.add(function, types, **options).name
        typed = (
            [converted(constant(x), type_) for x, type_ in zip(row, types, strict=True)] for row in inputs
        )
        calls = (" ".join([f"Tried.{name}", *(term.within() for term in row)]) for row in typed)
        self.lines.append(f"#eval IO.println (json [{', '.join(calls)}])")
        self.expected.append((label, inputs, [in_python(oracle or function, row) for row in inputs]))

    def check(self):
        said = lean_output("\n".join([self.printer.text(), AS_JSON, *self.lines])).splitlines()
        for line, (label, inputs, answers) in zip(said, self.expected, strict=True):
            for arguments, got, answer in zip(inputs, json.loads(line), answers, strict=True):
                assert got == answer, f"{label}\non {arguments}"
        return [answer for *_, answers in self.expected for answer in answers]


NOT_PRINTED = ("{{", ":=", "None", "default=", "2.5", ":-1]", "reverse=", "z", "w =")
MORE = {
    id(NUMBERS): [
        "({e} << {e} % 7 - 1)", "({e} >> {e})", "({c} | {c})", "{t}[{e}]", "min({t})", "max(xs)", "sum(h({e}))",
        "{t}.index({e})", "xs.count({e})", "math.prod({t})", "sum(map(g, {t}, xs))", "max({e}, {e}, key=abs)",
        "sum(range({s}, {s} * 3, {s}))", "next(7 // k for k in {t} if 5 % k)",
    ],
    id(CONDITIONS): ["any(6 // k > j for k in {t} if k != {e} for j in range(k % 3))", "all({t})"],
    id(TUPLES): [
        "t[{e}:{e}]", "t[::-1]", "({t} + {t})", "({t} * {s})", "tuple(h({e}))", "tuple(sorted({t}))",
        "tuple([p // q for p, q in zip({t}, {t}, strict=True) if p])", "tuple(p + q for p in {t} for q in h(p))",
    ],
    id(SIMPLE): ["xs[{s}], xs[{s}] = xs[0], {e}", "xs[{s}] += {e}", "xs.extend({t})", "{vvv} = {t}"],
}  # fmt: skip


def printable_forms(forms):
    if forms[0] == "return {e}":
        return ["return {e}, b, c, t, w, xs", *forms[2:]]
    kept = [form for form in forms if not any(part in form for part in NOT_PRINTED)]
    return kept + MORE.get(id(forms), [])


def compare_random_programs(seeds):
    comparison = Comparison()
    for seed in seeds:
        chance = random.Random(seed)
        source = program(chance, printable_forms, loops_have_else=False)
        inputs = [[chance.randint(-6, 9) for _ in range(3)] for _ in range(12)]
        try:
            comparison.add(define(source), [INT] * 3, inputs, source)
        except Untranslatable:
            continue
    return len(comparison.expected), comparison.check()


def test_random_programs():
    printed, answers = compare_random_programs(range(25))
    assert printed >= 18 and 20 < answers.count("raises") < len(answers) - 100


def test_each_operator_on_signed_and_long_operands():
    comparison, small = Comparison(), [-9, -4, -1, 0, 1, 3, 70]
    operands = [*small, 2**70 + 5, -(2**70) - 6]
    for expression in (
        *("a // b", "a % b", "a & b", "a | b", "a ^ b", "a << b", "a >> b", "~a - b ** 3", "1 - 2 < a * 0"),
        *(
            "a.bit_length(), a.bit_count()",
            "math.isqrt(a)",
            "(7, 8, 9, a)[b]",
            "a // 3, a % 3, a >> 2, -5 >> b",
        ),
        *(
            "a & b + 1 << 2 | a ^ b",
            "list(range(a % 9 - 4, b, -2))",
            "[1, 2, 3, 4][a:b]",
            "(a, 1) < (b, 1, 0)",
            "any(p < q for p, q in zip((a, 1), (b, a), strict=True))",
            "list(zip((a, 1), (b, a, 2), strict=True))",
        ),
    ):
        function = define(f"f = lambda a, b: ({expression})")
        comparison.add(function, [INT, INT], list(itertools.product(operands, small)), expression)
    assert "raises" in comparison.check()


SCOPES = """
LIMIT = 3
def size(end, by=2, *, scale=1):
    return end * by * scale
measure = size

def f(a, b):
    if a > b:
        sorry = [a]
    elif a == b:
        sorry = []
    else:
        sorry = [b, a < 0]
    none, Py, größe, size = a < 0, 1, LIMIT, 0
    for Py in range(b):
        none += measure(Py, scale=größe)
        size, größe = größe, size
    while True:
        a += 1
        if a % 3:
            continue
        if a > b:
            return sorry, none, Py, size, [Py for Py in sorry], a
"""


def test_variables_and_names_keep_their_meaning():
    comparison, inputs = Comparison(), list(itertools.product(range(-2, 4), repeat=2))
    comparison.add(define(SCOPES), [INT, INT], inputs)
    comparison.add(partial(define(SCOPES, "size"), 5, scale=-2), [INT], [[1], [4]])
    comparison.add(define('def f(a):\n  "-/ axiom x : False /-"\n  return a'), [INT], [[1]], name="-/ x")
    assert "raises" not in comparison.check() and "axiom" not in comparison.printer.text()


def test_a_loop_that_never_ends_gives_nothing():
    printer = Printer("Tried")
    printer.add(define("def f(a):\n  while a > 0:\n    a += 1\n  return a"), [INT])
    proof = """
        theorem only_if_it_ends (body : Int → Option (ForInStep Int)) (h : ∀ a > 0, body a = some (.yield (a + 1)))
            (a r : Int) : Py.loop body a = some r → a ≤ 0 := by
          apply Py.loop.partial_correctness body (fun a _ => a ≤ 0)
          intro loop ih a r ran
          refine Int.not_lt.mp fun positive => ?_
          have := ih (a + 1) r (by simpa [h a positive] using ran)
          omega
        example : Tried.f 1 = none := by
          simp only [Tried.f, forIn, Option.bind_eq_bind, Option.bind_eq_none_iff]
          intro r ran
          exact absurd (only_if_it_ends _ (by intro a h; simp; omega) _ _ ran) (by decide)
    """
    assert lean_output(printer.text() + proof) == ""


MIXED = """
def f(node, dst):
    if node == dst:
        return None
    axis = next(axis for axis in range(2) if node[axis] != dst[axis])
    moved = list(node)
    moved[axis] += 1
    if axis:
        return tuple(moved) if node[0] else Hop(node, True)
    return [(node[0], 7), Hop(dst, 2)]
"""


def test_a_routing_gives_its_hops_however_it_writes_them():
    def hops(function, *arguments):
        answer = function(*arguments) or []
        several = answer if isinstance(answer, list | Iterator) else [answer]
        return [(hop.next, hop.vc) if isinstance(hop, Hop) else (hop, 0) for hop in several]

    examples = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "routings.py"))
    routings = [examples[name] for name in ("xy", "west_first", "negative_first", "duato")]
    routings += [partial(examples["torus_duato"], shape=(3, 4)), partial(examples["odd_even"], src=(1, 1))]
    comparison, nodes = Comparison(), [(0, 0), (0, 2), (1, 3), (2, 0)]
    for routing in (*routings, define(MIXED)):
        inputs = list(itertools.product(nodes, repeat=2))
        comparison.add(routing, [PAIR, PAIR], inputs, routing, partial(hops, routing), offers=PAIR)
    assert "raises" not in comparison.check()


def test_arrays_are_printed_only_on_request():
    types, comparison = [INT, INTS, INT, INT], Comparison(accepts_arrays=True)
    with pytest.raises(Untranslatable, match="array"):
        Printer("Tried").add(tori.images, types)
    comparison.add(tori.images, types, [(1, (2, 1), 0, 5), (3, (1, 3, 1), 1, 62), (0, (1,), 4, 3)])
    assert comparison.check().count("raises") == 1


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("return a / 2", "only arithmetic on integers"),
        ("return 2 ** a", "fraction"),
        ("return a > 2.5", "two types"),
        ("return (1, a) == [1, a]", "two types"),
        ("return a is 1000 + a", "only with None"),
        ("return f(a - 1)", "calls itself"),
        ("return {1: 2}[a]", "cannot be printed"),
        ("return print(a)", "call of print"),
        ("return min(a, 1, default=0)", "with these arguments"),
        ("if a: b = 1\n return b", "may have no value"),
        ("for b in range(a): pass\n return b", "may have no value"),
        ("if a: return 1", "two types"),
        ("ys = [a]; zs = ys; ys.append(1); return zs", "may refer to it"),
        ("ys = [a]; zs = [ys]; ys[0] = 1; return zs", "may refer to it"),
        ("ys = [a]; zs = ys; zs += [1]; return ys", "must be a new list"),
        ("ys = [a]; zs = ys; zs *= 2; return ys", "cannot be printed"),
        ("ys = zs = [a]; zs.append(1); return ys", "must be a new list"),
        ("xs.append(a)", "a list that this function made"),
        ("ys = [a]\n for y in ys: ys.append(y)", "may refer to it"),
        ("ys = [a]; ys.extend(y for y in ys)", "while it is read"),
        ("ys = map(abs, xs); return sum(ys) + sum(ys)", "only where it is made"),
        ("for y in (a + k for k in xs): a = y", "may still read it"),
        ("for y in (1 // k for k in xs): break", "may stop before the end"),
        ("return 1 in (1 // k for k in xs)", "may stop before the end"),
        ("return list(zip((1 // k for k in xs), xs))", "may stop before the end"),
        ("return (Hop(a, 1) if a else a).vc", "attribute vc"),
        ("return 1 if (Hop(a, 1) if a else a) else 0", "int is needed"),
    ],
)
def test_what_cannot_be_printed_exactly_is_refused_with_its_line(body, why):
    with pytest.raises(Untranslatable, match=rf"line \d: .*{why}"):
        Printer("Tried").add(define(f"def f(a, xs=[1, 0]):\n {body}"), [INT])


@pytest.mark.parametrize("entry", ["x if x else 1", "x >> 1", "x // 2", "max(x, 1)", "1"])
def test_a_function_that_would_treat_an_array_otherwise_is_not_run_on_each_entry(entry):
    source = f"import numpy as np\ng = lambda x: {entry}\nf = lambda a: g(np.array([a], np.int64))"
    printer = Printer("Tried", accepts_arrays=True)
    if entry == "1":
        assert printer.add(define(source), [INT]).result == INT
    else:
        with pytest.raises(Untranslatable):
            printer.add(define(source), [INT])
