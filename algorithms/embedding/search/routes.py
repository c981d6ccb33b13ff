"""Decide a bound on congestion for a given placement, where shortest paths and counting leave it open."""

from dataclasses import replace

import numpy as np

from topocert.algorithms.embedding.link_paths import find_paths
from topocert.algorithms.embedding.search.clauses import Formula
from topocert.algorithms.embedding.search.detours import Cables, negotiate
from topocert.algorithms.embedding.search.steps import Steps, finish, race, search_seconds
from topocert.verify.embedding.answers import no_paths
from topocert.verify.embedding.measure import check_embedding
from topocert.verify.embedding.obstacles import countable
from topocert.verify.placement import Demand, Paths, Placement
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import OutOfTime, time_limit

ROUNDS = 300


def check_with_detours(
    placement: Placement,
    dilation: int | None,
    congestion: int | None,
    *,
    one_to_one: bool = True,
    jobs: int | None = None,
) -> Result:
    """`check_embedding`, with paths of any length within the dilation."""
    asked: list[Demand] = []

    def check(paths: Paths | None) -> Result:
        def give(demand: Demand) -> Paths:
            asked.append(demand)
            return paths or find_paths(demand)

        return check_embedding(
            placement, dilation, congestion, one_to_one=one_to_one, find_paths=give, jobs=jobs
        )

    result = check(None)
    if result.verdict is not Verdict.UNKNOWN or not asked or not countable(placement.host):
        return result
    try:
        with time_limit(search_seconds()):
            cables = Cables(placement.host, placement.two_way)
            found = finish(race([negotiate(asked[0], cables, ROUNDS), _exactly(asked[0], cables)]))
    except OutOfTime:
        return result.undecided(f"{result.reason} The search for better paths ran out of time.")
    if found is None:
        return result
    if isinstance(found, Paths):
        return replace(check(found), method="search")
    assert congestion is not None
    return no_paths(result, dilation, congestion)


def _exactly(demand: Demand, cables: Cables) -> Steps[Paths | bool | None]:
    assert demand.congestion is not None
    nodes, ends = np.unique(np.stack((demand.source, demand.target)), return_inverse=True)
    pairs = list(zip(*ends.reshape(2, -1).tolist(), strict=True))
    formula = Formula(cables, demand.longest, demand.congestion)
    found = yield from formula.solve(nodes[:, None].tolist(), pairs, apart=False)
    return found and found[1]
