"""Size, degree, diameter and cost of a network."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from topocert.algorithms.family import Measures, family_of
from topocert.formats.output import PathLike
from topocert.names import NetworkLike, load_network
from topocert.pictures.look import Labels
from topocert.questions.answering import Posed, answer
from topocert.questions.deciding import check_method
from topocert.questions.files import sparing_inputs
from topocert.reports.measures import measure_lines, write_measures
from topocert.reports.sheets import check_sheet
from topocert.sweeps.ranges import RangesLike, at_size, parse_ranges
from topocert.verify.graphs.distance import diameter, refuse_long_search
from topocert.verify.network import FormulaNetwork, Network, plain
from topocert.verify.ranges import in_rising_order, is_open
from topocert.verify.result import Result, done
from topocert.verify.runtime.errors import InputError

InfoMethod = Literal["auto", "exhaustive"]

QUICK_STEPS = 2 * 10**6
"""Links times searches. Past this, `auto` takes a family's closed forms."""
CONNECTIVITIES = ("connectivity", "link_connectivity")


def info(
    network: NetworkLike,
    *,
    bisection: bool = False,
    connectivity: bool = False,
    output: PathLike | None = None,
    method: InfoMethod = "auto",
    timeout: float | None = None,
    for_: RangesLike = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    draw: PathLike | None = None,
    labels: Labels = "plain",
    no_title: bool = False,
    save_test: PathLike | None = None,
) -> Result:
    """Give the size, degree, diameter and cost ratio of a network.

    The cost is degree times diameter. The cost ratio is their mean over log2 of the size, so 1 for a hypercube.

    Args:
        network: A name such as torus:8x4, or a file.
        bisection: Also find the exact bisection width. This is for small networks.
        connectivity: Also find the fewest nodes, and the fewest links, whose failure parts the network.
        output: Write the numbers as a table to this .csv or .tex file, with a row for each size.
        method: With auto, a large built-in network is described by formula. With exhaustive it is measured.
        timeout: Seconds, after which the verdict is unknown.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        draw: Draw the result to this .svg, .png or .pdf file.
        labels: With binary, the picture shows each node's number in bits.
        no_title: Leave the title off the picture.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> info("kms:2,2,1").facts["diameter"]
    7
    """
    check_method(method, InfoMethod)
    check_sheet(output)
    ranges = parse_ranges(for_ or ())
    if output is not None and is_open(ranges):
        raise InputError("a table needs a range with an end, such as k=2..8")

    def pose() -> Posed:
        loaded = load_network(network)
        return Posed(
            f"the measures of {loaded.name}",
            (loaded,),
            lambda: _describe(loaded, method == "auto", bisection, connectivity),
        )

    arguments = locals() | {"output": None, "for_": ranges if isinstance(for_, Mapping) else for_}
    sizes = in_rising_order(ranges) if ranges and output else []
    with sparing_inputs({"network": [_at(network, size) for size in sizes or [{}]], "output": output}):
        more = ("bisection_width",) * bool(bisection) + CONNECTIVITIES * bool(connectivity)
        return _tabled(answer(info, arguments, pose), network, more, output)


def _at(network: NetworkLike, size: Mapping[str, int] | None) -> NetworkLike:
    return at_size({"network": network}, size)["network"] if size else network


def _name(network: NetworkLike) -> str:
    if isinstance(network, list | tuple):
        return " ".join(map(_name, network))
    return network.name if isinstance(network, Network) else str(network)


def _tabled(result: Result, network: NetworkLike, more: tuple[str, ...], output: PathLike | None) -> Result:
    """A range as one table. The file is written only if every size was measured."""
    rows = [
        {**each.facts, "network": _name(_at(network, each.parameters)), "parameters": each.parameters or {}}
        for each in result.results or [result] * bool(output)
        if each
    ]
    lines = list(result.details)
    if result.results and rows:
        undecided = [f"For {each.name}: {each.reason}" for each in result.results if not each]
        lines = [*undecided, *measure_lines(rows, more)]
    if output is not None:
        if result:
            write_measures(output, rows, more)
        lines.append(f"Table: {output}" if result else f"No table was written to {output}: it is incomplete.")
    return replace(result, details=tuple(lines))


def _describe(network: Network, may_assume: bool, bisect: bool, connectivity: bool) -> Result:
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
    details: tuple[str, ...] = ()
    if connectivity:
        from topocert.questions.connectivity import smallest_cuts

        cuts, details = smallest_cuts(network)
        extra |= cuts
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
        details=details,
    )


def _measure(network: Network, transitive: bool) -> Measures:
    if isinstance(network, FormulaNetwork) and not transitive:
        refuse_long_search(network.size**2)
    links = network.links
    count = len(links) if network.directed else len(links) // 2
    return Measures(count, int(links.degree.min()), int(links.degree.max()), diameter(links, transitive))
