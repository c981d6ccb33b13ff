"""Noxim's routing tables and traffic tables. Both number the nodes of a 2-D mesh row by row, x varying fastest."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from topocert.algorithms.family import traits
from topocert.algorithms.routing.table import TableRouting
from topocert.formats.text import bad_line, quoted, read_text
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.network import Network
from topocert.verify.routing import States
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import Flows

MAX_BYTES = 2**28
OUTPUT_COLUMN = 22
"""Where Noxim starts to read the outgoing links of a row, counting from 0."""
LONGEST_ROW = 126
"""Noxim's buffer holds no more, even of a comment."""

_LINK = r"([0-9]{1,9})\s*->\s*([0-9]{1,9})"
_ROW = re.compile(rf"\s*([0-9]{{1,9}})\s+{_LINK}\s+([0-9]{{1,9}})\s+(?P<outs>(?>{_LINK}[\s,]*+)++)")
_FLOW = re.compile(
    r"\s*([0-9]{1,9})\s+([0-9]{1,9})((?:\s+-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?){0,5})\s*"
)


def _is_plane_mesh(network: Network) -> bool:
    mesh = traits(network)
    return mesh.is_grid and not mesh.wraps and len(network.parameters.get("shape", ())) == 2


def _rows(path: Path, text: str, form: re.Pattern[str], example: str) -> Iterator[tuple[int, re.Match[str]]]:
    for line, content in enumerate(text.split("\n"), 1):
        if content.partition("%")[0].strip():
            if not (row := form.fullmatch(content.partition("%")[0])):
                raise bad_line(
                    path, line, f"expected a row such as '{example}', not {quoted(content.strip())}"
                )
            yield line, row


def _nodes(path: Path, network: Network, lines: Ints, ids: Ints) -> Ints:
    """Our numbers for Noxim's. Each column of `ids` is from one line."""
    for line in lines[(ids >= network.size).any(axis=0)][:1]:
        raise bad_line(path, line, f"{network.name} has only the nodes 0 to {network.size - 1}")
    width, height = network.parameters["shape"]
    return np.asarray(ids % width * height + ids // width)


def _numbering(network: Network) -> str:
    return (
        f"Noxim's node i is (i mod {network.parameters['shape'][0]}, i div {network.parameters['shape'][0]})"
    )


@interrupt_at_time_limit()
def read_noxim_routing(path: Path, network: Network) -> TableRouting:
    """A row gives a node, the link that a packet came by, its destination, and the links that it may take."""
    if not _is_plane_mesh(network):
        raise InputError(f"{path} is a routing table of Noxim's, which needs a 2-D mesh such as mesh:4x4")
    text, hops, quirks = read_text(path, MAX_BYTES), [], dict[str, int]()
    for line, row in _rows(path, text, _ROW, "1 0->1 3  1->3,"):
        node, prev, entered, dst = map(int, row.group(1, 2, 3, 4))
        outs = [(int(tail), int(head)) for tail, head in re.findall(_LINK, row["outs"])]
        if {entered, *(tail for tail, _ in outs)} != {node}:
            raise bad_line(
                path, line, f"the incoming link must end at node {node}, and each outgoing one start there"
            )
        hops += [(line, node, prev, dst, head) for _, head in outs]
        if quirk := _misreading(row):
            quirks.setdefault(quirk, line)
    if not hops:
        raise bad_line(path, 1, "the table has no rows")
    if (empty := f"\n{text}".find("\n\n")) >= 0 and (line := text.count("\n", 0, empty) + 1) < hops[-1][0]:
        quirks["stops at the empty row"] = line
    for line, content in enumerate(text.split("\n", hops[-1][0])[: hops[-1][0]], 1):
        if len(content) > LONGEST_ROW:
            quirks.setdefault(f"stops after {LONGEST_ROW} characters", line)
    lines, *ids = np.array(hops, np.int64).T
    node, prev, dst, head = _nodes(path, network, lines, np.array(ids))
    via, link = network.links.find(prev, node), network.links.find(node, head)
    for line in lines[(via == NONE) & (prev != node)][:1]:
        raise bad_line(path, line, f"the incoming link is no link of {network.name}. Check the mesh's width")
    strays = {row: network.address(head[row]) for row in np.flatnonzero(link == NONE).tolist()}
    routing = TableRouting(network, str(path), States(node, dst, None, via, None), link, strays=strays)
    routing.buffers = "shared"  # Noxim reserves an output whether or not the next buffer has room.
    routing.assumptions = (
        f"{_numbering(network)}. A packet keeps its virtual channel, so one stands for them all.",
        "Packets use the mesh alone, and no wireless hub.",
    )
    if quirks:
        slips = ", and ".join(f"{quirk} on line {line}" for quirk, line in quirks.items())
        routing.flaw = f"{path} is read as it was meant, but Noxim {slips}."
        routing.assumptions += (routing.flaw,)
    return routing


def _misreading(row: re.Match[str]) -> str | None:
    """What Noxim's own reader would make of a row that is not laid out as it expects."""
    if row.start(1) == 0:
        return "skips the first character"
    if not row.end(4) <= OUTPUT_COLUMN <= row.start("outs"):
        return f"looks for the outgoing links from column {OUTPUT_COLUMN + 1}"
    return (
        "needs a comma after each outgoing link" if row["outs"].count(",") != row["outs"].count(">") else None
    )


def is_noxim_traffic(text: str, network: Network) -> bool:
    """Whether flows on a 2-D mesh start with two whole numbers, and a % comment or a rate shows whose they are."""
    if not _is_plane_mesh(network) or not re.match(r"(?>\s+|%.*)*+[0-9]+[ \t]+[0-9]+\b", text):
        return False
    sign = r"^[ \t]*(%|[0-9]+[ \t]+[0-9]+[ \t]+([01]?\.[0-9]|[0-9]+[eE]-))"
    return re.search(sign, text, re.MULTILINE) is not None


def read_noxim_traffic(path: Path, text: str, network: Network, with_rates: bool = False) -> Flows:
    """A row gives a source and a destination, and perhaps rates and times. A flow whose rates are 0 never sends."""
    flows, pir = [], list[str]()
    for line, row in _rows(path, text, _FLOW, "0 3 0.1"):
        if not (rates := row[3].split()[:2]) or any(map(float, rates)):
            flows.append((line, int(row[1]), int(row[2])))
            pir += rates[:1] * with_rates
            if pir and (len(pir) < len(flows) or not 0 <= float(pir[-1]) <= 1):
                raise bad_line(path, line, "to measure load, give every flow a rate from 0 to 1, or none")
    lines, *ids = np.array(flows, np.int64).reshape(-1, 3).T
    source, dst = _nodes(path, network, lines, np.array(ids))
    traffic = Flows(network, source, dst, rates=np.array(pir, np.float64) if pir else None)
    traffic.description += f", where {_numbering(network)}"
    return traffic
