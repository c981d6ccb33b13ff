"""Drop the clauses of an invariant that the proof does not need. There may be hundreds, and Lean proves each."""

import time

from topocert.verify.runtime.limits import seconds_left
from topocert.verify.smt.encode import encode
from topocert.verify.smt.terms import Expr, Symbol, Term, and_, application, implies, not_
from topocert.verify.symbolic.induction import goals
from topocert.verify.symbolic.witnessed import Proof

_SECONDS = 15.0


def needed_invariant(proof: Proof) -> Expr:
    """The clauses that the goals use, and those that it takes to keep them. All of them, if z3 is slow to say."""
    import z3

    system, witness, claim, model = proof
    whole = witness.invariant
    if not isinstance(whole, Term) or whole.op != "and":
        return whole
    clauses, hop = whole.args, and_(system.taken, system.is_asked_again)
    wanted = and_(*(goal for _, goal in goals(system, witness._replace(invariant=True), claim, model)))
    claims = [*(implies(hop, after) for after in system.then(*clauses)), wanted]
    # A switch turns on each clause, and the denial of each claim.
    statements = [*clauses, *map(not_, claims)]
    switches = [Symbol(f"switch {place}", is_bool=True) for place in range(len(statements))]
    switched = map(implies, map(application, switches), statements)
    script = encode([system.premise, *switched], prefer_words=False)
    solver = z3.SimpleSolver(ctx=z3.Context())
    solver.set(**{"ctrl_c": False, "core.minimize": True})
    solver.from_string(script.text)
    on = [z3.Bool(script.names.get(switch, switch.name).strip("|"), solver.ctx) for switch in switches]

    end = time.monotonic() + min(_SECONDS, seconds_left() / 2)
    spare, to_prove = dict(enumerate(on[: len(clauses)])), [len(clauses)]
    for place in to_prove:
        solver.set(timeout=max(1, int(1000 * (end - time.monotonic()))))
        if solver.check(on[len(clauses) + place], *spare.values()) != z3.unsat:
            return whole
        core = set(solver.unsat_core())
        for used in [other for other, switch in spare.items() if switch in core]:
            solver.add(spare.pop(used))
            to_prove.append(used)
    needed: Expr = and_(*(clause for place, clause in enumerate(clauses) if place not in spare))
    return needed
