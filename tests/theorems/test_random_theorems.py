"""Proof against enumeration, on random theorems that use lemmas, hiding and cases."""

import random

from random_programs import define

from topocert.verify.result import Verdict
from topocert.verify.runtime.errors import InputError


def random_theorem(seed):
    """A statement about a hidden or visible helper, with a lemma, assumptions and perhaps cases."""
    chance = random.Random(seed)

    def number(names, depth=2):
        if depth == 0 or chance.random() < 0.25:
            return chance.choice([*names, *names, f"({chance.randint(-3, 6)})"])
        forms = [
            "{} + {}",
            "{} - {}",
            "{} * {}",
            "{} ^ {}",
            "{} & {}",
            "{} // ({} | 1)",
            "{} % 3",
            "{} << ({} & 3)",
        ]
        forms += ["min({}, {})", "sum(range({} % 5))", *["h({})"] * 4 * (len(names) > 1)]
        return f"({chance.choice(forms).format(number(names, depth - 1), number(names, depth - 1))})"

    def condition(depth):
        return f"{number('ab', depth)} {chance.choice(['<', '<=', '==', '!=', '!='])} {number('ab', depth)}"

    source = f"""
from typing import Annotated
from topocert import assume, theorem, use
Small = Annotated[int, range(-4, 6)]
def h(a):
    return {number("a")} + {chance.choice(["0", "0", "6 // (a - 3)"])}
@theorem
def lemma(a: Small, b: Small):
    assume({condition(0)})
    return {condition(1)} or {condition(1)} or {condition(1)}
@theorem(hide={chance.choice(["[]", "[h]"])}, cases={chance.choice(["{}", "{}", "dict(b=range(-4, 6))"])})
def f(a: Small, b: Small):
    assume({condition(0)})
    {chance.choice(["pass", f"use(lemma, {number('ab', 1)}, b)"])}
    assume({condition(1)})
    return {condition(2)} or {condition(2)}
"""
    return define(source)


def compare_with_enumeration(seed):
    statement, verdicts = random_theorem(seed), []
    for way in (statement.prove, statement.exhaust):
        try:
            result = way()
            values = result.counterexample and result.counterexample["values"].values()
            verdicts.append(sum(map(abs, values)) if values else result.verdict)
        except InputError as error:
            verdicts.append(Verdict.UNKNOWN if "lemma" in str(error) else "vacuous")
    assert verdicts[0] in (verdicts[1], Verdict.UNKNOWN), (seed, verdicts)
    return verdicts[0]


def test_proof_and_enumeration_agree_on_random_theorems():
    assert {Verdict.HOLDS, 0, 1} <= set(map(compare_with_enumeration, range(30)))
