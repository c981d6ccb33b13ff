"""Networks side by side."""

from collections.abc import Sequence
from typing import Any

from topocert.commands.info import info
from topocert.formats.output import PathLike, check_writable
from topocert.names import NetworkLike, load_network
from topocert.pictures.comparison_plot import draw_comparison
from topocert.pictures.figures import picture_format
from topocert.questions.deciding import with_reading, within
from topocert.questions.files import spares_inputs
from topocert.reports.sheets import text_table, write_csv
from topocert.verify.network import Network
from topocert.verify.result import Result, done
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, tracked

COLUMNS = {
    "nodes": "nodes",
    "links": "links",
    "max_degree": "degree",
    "diameter": "diameter",
    "cost": "cost",
    "cost_ratio": "cost ratio",
}
CLAIM = "the networks have these measures"


@spares_inputs
def compare(
    *networks: NetworkLike,
    draw: PathLike | None = None,
    output: PathLike | None = None,
    timeout: float | None = None,
) -> Result:
    """Set the nodes, degree, diameter, cost and cost ratio of networks side by side.

    The degree is the greatest of any node. See `info` for the cost and the cost ratio.

    Args:
        *networks: Names such as lcq:64 and hypercube:6, or files.
        draw: A plot, as SVG, PNG or PDF. Several sizes of each family are drawn as curves.
        output: The table, as a CSV file.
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
    check_writable(output)
    loaded: list[Network] = []

    def measure() -> Result:
        loaded.extend(map(load_network, networks))
        return with_reading(_measure(loaded), *loaded)

    if not (result := within(timeout, CLAIM, measure)):
        return result
    rows = result.facts["networks"]
    if output is not None:
        write_csv(output, list(rows[0]), (list(row.values()) for row in rows))
    if draw is not None:
        plotted = {key: title for key, title in COLUMNS.items() if key != "links"}
        draw_comparison(draw, rows, list(map(_series, loaded)), plotted)
    return result


def _series(network: Network) -> str:
    """The family, with any remark that follows the network's name."""
    remark = network.name.partition(" ")[2]
    return f"{network.family.name} {remark}".strip() if network.family else network.name


def _measure(networks: Sequence[Network]) -> Result:
    rows: list[dict[str, Any]] = []
    resting_on: dict[str, list[str]] = {}
    methods: dict[str, None] = {}
    for network in tracked(networks, len(networks), "Measuring the networks"):
        if not (found := info(network)):
            raise OutOfTime
        measures = {key: found.facts.get(key) for key in ("nodes", "links", "min_degree", *COLUMNS)}
        rows.append({"network": network.name, **measures})
        methods[found.method] = None
        for assumption in found.assumptions:
            resting_on.setdefault(assumption, []).append(network.name)
    lines = text_table(["network", *COLUMNS.values()], ([r["network"], *map(r.get, COLUMNS)] for r in rows))
    lines += [f"{row['network']} is not connected." for row in rows if row["diameter"] is None]
    return done(
        CLAIM,
        scope="these instances",
        method=", ".join(methods),
        assumptions=tuple(f"for {', '.join(names)}: {text}" for text, names in resting_on.items()),
        facts={"networks": rows},
        details=tuple(lines),
    )
