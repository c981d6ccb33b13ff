"""An example paper: three theorems and an experiment on rings with chords.

Decide its claims with:  topocert audit examples/my_paper.py
"""

import topocert
from topocert import Flaw, assume, claim, equal, theorem, untestable


def chordal_ring(n):
    return f"circulant:{n}/1,2"


# A claim over a range of sizes. The first size that fails is the counterexample.
@claim(
    "chords/diameter",
    "Theorem 1",
    "With chords of length 2, a ring of n nodes has diameter ⌊n/4⌋",
    over={"n": range(4, 41)},
    flaw=Flaw.MISPRINT,
    if_refuted="The proof rounds up, but the statement rounds down.",
)
def diameter(n):
    return equal(topocert.info(chordal_ring(n)).facts["diameter"], n // 4)


# A correction is checked like any claim.
@diameter.corrected("The diameter is ⌈⌊n/2⌋/2⌉", over={"n": range(4, 41)})
def diameter_rounded_up(n):
    return equal(topocert.info(chordal_ring(n)).facts["diameter"], (n // 2 + 1) // 2)


# The result of any command decides a claim, and brings its counterexample with it.
@claim(
    "chords/no-deadlock",
    "Theorem 2",
    "Greedy routing on 8 nodes cannot deadlock",
    reading="wormhole switching",
)
def no_deadlock():
    return topocert.deadlock("hypercycle:8/2")


# A theorem is proved for all sizes.
@claim("chords/shortcut", "Theorem 3", "Chords shorten every route of two hops or more")
@theorem
def chords_help(hops: int) -> bool:
    assume(hops >= 2)
    return (hops + 1) // 2 < hops


untestable("chords/latency", "Figure 2", "Latency falls by a third", reason="The traffic is not described.")


# A remark tests what the paper does not claim. It is counted apart, and never held against the paper.
@claim(
    "chords/larger-ring",
    "Theorem 2",
    "Greedy routing is free of deadlock on 9 nodes too",
    remark="The paper speaks only of 8 nodes.",
)
def larger_ring():
    return topocert.deadlock("hypercycle:9/2")
