"""Guess an invariant as Houdini does: every clause "case implies test" that no sample breaks.

Flanagan and Leino, "Houdini, an annotation assistant for ESC/Java".
"""

import numpy as np

from topocert.algorithms.ranking.header_terms import header_tests, phases
from topocert.algorithms.ranking.samples import Rows, values
from topocert.algorithms.ranking.vocabulary import MAX_LANES, Vocabulary
from topocert.verify.smt.terms import Expr, and_, eq, implies, le, not_, or_
from topocert.verify.symbolic.all_sizes import substitute


def guess_invariant(words: Vocabulary, rows: Rows) -> list[Expr]:
    """The clauses. A routing that reads only the node and the destination needs none: any state is an injection."""
    s = words.system
    if not s.routing.reads:
        return []
    directions = [direction.term for direction in words.directions]
    heading = words.headings()
    tests = [*words.relations(), *heading, *words.own_tests(s.state)]
    cases: list[Expr] = [True]
    clauses: list[Expr] = []
    if s.routing.reads & {"prev", "vc"}:
        linked, *came = substitute([words.linked, *directions], (*s.node, *s.next), (*s.prev, *s.node))
        used = np.unique(rows[s.vc]).tolist()
        lanes = [eq(s.vc, vc) for vc in used] if len(used) <= MAX_LANES else [le(s.vc, used[-1])]
        cases += [s.injected, *lanes, *(and_(way, lane) for way in came for lane in lanes)]
        clauses += [or_(s.injected, linked), or_(*lanes)]
    if "src" in s.routing.reads:
        cases += [*heading, *(not_(eq(x, origin)) for x, origin in zip(s.node, s.src, strict=True))]
    cases += [eq(message, at) for message in s.message for at in range(len(s.classes))]
    if s.has_header:
        tests += header_tests(words)
        cases += [case for phase in phases(words) for case in (phase, not_(phase))]
    tests = list(dict.fromkeys([*tests, *map(not_, tests)]))
    truths = np.array(values(tests, rows))
    known = np.zeros(len(tests), bool)
    for case, applies in zip(cases, values(cases, rows), strict=True):
        kept = truths[:, applies].all(1) & ~known
        if not applies.any():
            clauses.append(not_(case))
            continue
        clauses += [implies(case, tests[i]) for i in np.flatnonzero(kept)]
        known |= kept & (case is True)
    return clauses
