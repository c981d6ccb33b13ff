"""Networks side by side."""

import os
from collections.abc import Sequence
from typing import Any

from topocert.commands.info import CONNECTIVITIES, info
from topocert.formats.output import PathLike, check_writable
from topocert.names import NetworkLike, load_network
from topocert.pictures.comparison_plot import draw_comparison
from topocert.pictures.figures import picture_format
from topocert.questions.deciding import with_reading, within
from topocert.questions.files import sparing_inputs
from topocert.reports.measures import KEYS, TITLES, measure_lines, write_measures
from topocert.reports.sheets import check_sheet
from topocert.sweeps.ranges import RangesLike, parse_ranges
from topocert.user_code.neighbours import each_file_once
from topocert.verify.network import Network
from topocert.verify.ranges import Ranges, Size, filled, in_rising_order, is_open, names_in
from topocert.verify.result import Result, done
from topocert.verify.runtime.errors import InputError, NothingThere
from topocert.verify.runtime.limits import OutOfTime, tracked

CLAIM = "the networks have these measures"


def compare(
    *networks: NetworkLike,
    connectivity: bool = False,
    for_: RangesLike = (),
    draw: PathLike | None = None,
    output: PathLike | None = None,
    timeout: float | None = None,
) -> Result:
    """Set the nodes, degree, diameter, cost and cost ratio of networks side by side.

    The degree is the greatest of any node. See `info` for the cost and the cost ratio.

    Args:
        *networks: Names such as lcq:64 and hypercube:6, or files.
        connectivity: Also find the fewest nodes, and the fewest links, whose failure parts each network.
        for_: A range for a {name} in the networks, such as k=2..8 or k=4,8,16. Repeatable.
        draw: A plot, as SVG, PNG or PDF. Several sizes of each family are drawn as curves.
        output: The table, as a .csv or .tex file.
        timeout: Seconds, after which the verdict is unknown.

    >>> [row["diameter"] for row in compare("lcq:64", "hypercube:6").facts["networks"]]
    [11, 6]
    """
    if len(networks) == 1 and isinstance(networks[0], list | tuple):
        networks = tuple(networks[0])
    if not networks:
        raise InputError("name the networks to compare, as in: compare lcq:64 hypercube:6")
    if draw is not None:
        picture_format(draw)
    check_writable(draw)
    check_sheet(output)
    sized, more = _at_each_size(networks, parse_ranges(for_ or ())), CONNECTIVITIES * bool(connectivity)
    loaded: list[Network] = []
    files = {"networks": [network for network, _ in sized], "draw": draw, "output": output}
    with sparing_inputs(files), each_file_once():
        if not (result := within(timeout, CLAIM, lambda: _measure(sized, more, loaded))):
            return result
        rows = result.facts["networks"]
        if output is not None:
            write_measures(output, rows, more)
        if draw is not None:
            plotted = {key: title for key, title in TITLES.items() if key != "links"}
            draw_comparison(draw, rows, list(map(_series, loaded)), plotted)
    return with_reading(result, *loaded)


def _at_each_size(networks: Sequence[NetworkLike], ranges: Ranges) -> list[tuple[NetworkLike, Size]]:
    """Each network at every size that its name has a place for."""
    if is_open(ranges):
        raise InputError("a table needs a range with an end, such as k=2..8")
    sized, unused = list[tuple[NetworkLike, Size]](), set(ranges)
    for network in networks:
        names = names_in(str(network)) if ranges and isinstance(network, str | os.PathLike) else set()
        if missing := names - ranges.keys():
            raise InputError(f"an argument has {{{min(missing)}}} in it, but no --for gives its range")
        sizes = (
            in_rising_order({name: span for name, span in ranges.items() if name in names}) if names else []
        )
        sized += [(filled(str(network), size), size) for size in sizes] or [(network, {})]
        unused -= names
    if unused:
        raise InputError(f"--for gives {min(unused)}, but no argument has {{{min(unused)}}} in it")
    return sized


def _series(network: Network) -> str:
    """The family, with any remark that follows the network's name."""
    remark = network.name.partition(" ")[2]
    return f"{network.family.name} {remark}".strip() if network.family else network.name


def _measure(sized: Sequence[tuple[NetworkLike, Size]], more: Sequence[str], loaded: list[Network]) -> Result:
    """The table. Each network that has a row is added to `loaded`."""
    left_out: list[str] = []
    rows: list[dict[str, Any]] = []
    resting_on: dict[str, list[str]] = {}
    methods: dict[str, None] = {}
    for given, size in tracked(sized, len(sized), "Measuring the networks"):
        try:
            loaded.append(network := load_network(given))
        except NothingThere as why:
            if not size:
                raise
            left_out.append(f"Left out: {why}.")
            continue
        if not (found := info(network, connectivity=bool(more))):
            raise OutOfTime
        measures = {key: found.facts.get(key) for key in (*KEYS, *more)}
        rows.append({"network": network.name, **({"parameters": size} if size else {}), **measures})
        methods[found.method] = None
        for assumption in found.assumptions:
            resting_on.setdefault(assumption, []).append(network.name)
    if not rows:
        raise InputError(f"there is nothing to measure at any size. {left_out[0]}")
    return done(
        CLAIM,
        scope="these instances",
        method=", ".join(methods),
        assumptions=tuple(f"for {', '.join(names)}: {text}" for text, names in resting_on.items()),
        facts={"networks": rows},
        details=(*measure_lines(rows, more), *left_out),
    )
