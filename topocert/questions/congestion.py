"""The traffic under which `load` measures a routing, and `repair` its routings before and after."""

from dataclasses import replace
from functools import partial
from typing import Literal, get_args

from topocert.questions.answering import Posed
from topocert.questions.routing import FlowsLike, enumerated, load_flows
from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.delivery.load import measure_load, with_change_of_load
from topocert.verify.fabric.routing import FabricRouting
from topocert.verify.messages import ByMessage
from topocert.verify.result import Result
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime
from topocert.verify.traffic import AllPairs, Traffic

Pattern = Literal["uniform", "worst"]


def posed_load(
    routing: Routing, pattern: Pattern | None, flows: Traffic | None, all_paths: bool, jobs: int | None
) -> Posed:
    if pattern not in (None, *get_args(Pattern)):
        raise InputError(f"traffic must be {' or '.join(get_args(Pattern))}, not {pattern!r:.80}")
    if isinstance(routing, FabricRouting):
        raise InputError(
            "load does not measure a fabric's own tables. Write them as a table with `convert`, and give that "
            "as --routing"
        )

    def measure(routing: Routing, traffic: Traffic) -> Result:
        if pattern and not isinstance(traffic, AllPairs):
            raise InputError(
                f"--traffic needs endpoints that all send to each other, and here there are {traffic.description}. "
                "Give --traffic or --flows, not both, unless the flows only list the endpoints"
            )
        return measure_load(routing, traffic, worst=pattern == "worst", jobs=jobs)

    words = f"the load of {routing.name} routing on {routing.network.name} is measured"
    return Posed(words, (routing.network,), partial(enumerated, measure, routing, flows, all_paths))


def with_loads(repaired: Result, given: Routing, traffic: Traffic, flows: FlowsLike) -> Result:
    """A repair, with the load before and after it. The repair stands even if that cannot be measured."""
    if not (repaired and isinstance(repaired.evidence, DeadlockEvidence)):
        return repaired
    after = repaired.evidence.exploration.routing
    try:
        rated = load_flows(given.network, flows, with_rates=True) or traffic
        return with_change_of_load(
            repaired, given, after.given if isinstance(after, ByMessage) else after, rated
        )
    except (InputError, OutOfTime) as error:
        why = "time ran out" if isinstance(error, OutOfTime) else str(error).rstrip(".")
        return replace(repaired, details=(*repaired.details, f"The load is not measured: {why}."))
