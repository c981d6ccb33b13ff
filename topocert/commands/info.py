"""Size, degree, diameter and cost of a network."""

import math
from typing import Any, Literal

from topocert.algorithms.family import Measures, family_of
from topocert.formats.output import PathLike
from topocert.names import NetworkLike, load_network
from topocert.questions.answering import Posed, answer
from topocert.questions.deciding import check_method
from topocert.sweeps.ranges import RangesLike
from topocert.verify.graphs.distance import diameter, refuse_long_search
from topocert.verify.network import FormulaNetwork, Network, plain
from topocert.verify.result import Result, done

InfoMethod = Literal["auto", "exhaustive"]

QUICK_STEPS = 2 * 10**6
"""Links times searches. Past this, `auto` takes a family's closed forms."""


def info(
    network: NetworkLike,
    *,
    bisection: bool = False,
    method: InfoMethod = "auto",
    timeout: float | None = None,
    for_: RangesLike = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    draw: PathLike | None = None,
    save_test: PathLike | None = None,
) -> Result:
    """Give the size, degree, diameter and cost ratio of a network.

    The cost is degree times diameter. The cost ratio is their mean over log2 of the size, so 1 for a hypercube.

    Args:
        network: A name such as torus:8x4, or a file.
        bisection: Also find the exact bisection width. This is for small networks.
        method: With auto, a large built-in network is described by formula. With exhaustive it is measured.
        timeout: Seconds, after which the verdict is unknown.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        draw: Draw the result to this .svg, .png or .pdf file.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> info("kms:2,2,1").facts["diameter"]
    7
    """
    check_method(method, InfoMethod)

    def pose() -> Posed:
        loaded = load_network(network)
        return Posed(
            f"the measures of {loaded.name}",
            (loaded,),
            lambda: _describe(loaded, method == "auto", bisection),
        )

    return answer(info, locals(), pose)


def _describe(network: Network, may_assume: bool, bisect: bool) -> Result:
    family = family_of(network)
    measures, assumptions, transitive = None, list[str](), False
    extra: dict[str, Any] = {}
    if family and isinstance(network, FormulaNetwork) and may_assume:
        extra = dict(family.extra_facts(network)) if family.extra_facts else {}
        if network.size * network.ports * (network.size // 8 + 1) > QUICK_STEPS:
            measures, transitive = family.measures(network) if family.measures else None, family.transitive
    by_formula = [name for name in extra if not (bisect and name == "bisection_width")]
    if bisect:
        from topocert.algorithms.networks.bisection import bisection

        width, half = bisection(network)
        extra |= {"bisection_width": width, "bisection_half": [plain(network.address(n)) for n in half]}
    if measures is None or measures.diameter is None:
        assumptions += ["Every node of this family looks the same."] * transitive
        measures, method = _measure(network, transitive), "exhaustive"
    else:
        by_formula, method = ["links", "degree", "diameter", *by_formula], "formula"
    if by_formula:
        assumptions.append(f"The family's closed forms for: {', '.join(by_formula).replace('_', ' ')}.")
    facts = {"nodes": network.size, **measures._asdict(), "connected": measures.diameter is not None}
    if measures.diameter and measures.diameter < 2**1000:
        facts["cost"] = measures.max_degree * measures.diameter
        facts["cost_ratio"] = (measures.max_degree + measures.diameter) / 2 / math.log2(network.size)
    return done(
        f"{network.name} has these measures",
        method=method,
        assumptions=tuple(assumptions),
        facts=facts | extra,
    )


def _measure(network: Network, transitive: bool) -> Measures:
    if isinstance(network, FormulaNetwork) and not transitive:
        refuse_long_search(network.size**2)
    links = network.links
    count = len(links) if network.directed else len(links) // 2
    return Measures(count, int(links.degree.min()), int(links.degree.max()), diameter(links, transitive))
