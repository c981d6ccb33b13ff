"""Write large fabrics in the layout of OpenSM's dumps.

fat-tree:K            three levels of K-port switches, routed up and then down by the destination's number
torus:XxYxH           H hosts on each switch, routed in dimension order on one lane: it has credit loops
torus-lanes:XxYxH     the same, with an SL bit for each dateline that a path crosses, and a lane for that bit

Switch s has LID s + 1, the hosts follow, and a switch's hosts are on its first ports.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topocert.verify.graphs.links import Ints

SWITCH_GUID, HOST_GUID = 0x200000, 0x1000000


class Design(NamedTuple):
    switches: int
    leaves: int
    """The first switches, this many, have hosts."""
    hosts_each: int
    ports: int
    cables: list[tuple[int, int, int, int]]
    """Switch, port, switch, port."""
    toward: Callable[[int, Ints], Ints]
    """A switch's port for each of some hosts that are not its own."""

    @property
    def hosts(self) -> Ints:
        return np.arange(self.leaves * self.hosts_each)


def fat_tree(k: int) -> Design:
    half, leaves = k // 2, k * k // 2
    pairs = [(s, up) for s in range(leaves) for up in range(half)]
    cables = [(s, half + 1 + up, leaves + s - s % half + up, 1 + s % half) for s, up in pairs]
    cables += [
        (leaves + s, half + 1 + up, 2 * leaves + s % half * half + up, 1 + s // half) for s, up in pairs
    ]

    def toward(switch: int, host: Ints) -> Ints:
        pod, leaf = np.divmod(host // half, half)
        if switch < leaves:
            return half + 1 + host % half
        if switch < 2 * leaves:
            return np.where(pod == (switch - leaves) // half, 1 + leaf, half + 1 + leaf)
        return 1 + pod

    return Design(2 * leaves + half * half, leaves, half, k, cables, toward)


def goes_up(here: int, there: Ints, side: int) -> Ints:
    return np.asarray((there - here) % side <= side // 2, np.int64)


def torus(columns: int, rows: int, each: int) -> Design:
    size = columns * rows
    cables = [(s, each + 2, (s + rows) % size, each + 1) for s in range(size)]
    cables += [(s, each + 4, s - s % rows + (s + 1) % rows, each + 3) for s in range(size)]

    def toward(switch: int, host: Ints) -> Ints:
        (x, y), (to_x, to_y) = divmod(switch, rows), np.divmod(host // each, rows)
        return each + np.where(to_x != x, 1 + goes_up(x, to_x, columns), 3 + goes_up(y, to_y, rows))

    return Design(size, size, each, each + 4, cables, toward)


def write_subnet(design: Design, path: Path) -> None:
    def end(node: int, port: int) -> str:
        host = node - design.switches
        kind, ports, name = ("SW", design.ports, f"sw{node}") if host < 0 else ("CA", 1, f"h{host}")
        guid = SWITCH_GUID + node if host < 0 else HOST_GUID + 2 * host
        return (
            f"{{ {kind} Ports:{ports:02X} SystemGUID:{guid:016x} NodeGUID:{guid:016x} "
            f"PortGUID:{guid + (host >= 0):016x} VenID:000000 DevID:0000 Rev:000000A1 {{{name}}} "
            f"LID:{node + 1:04X} PN:{port:02X} }}"
        )

    each = design.hosts_each
    cables = design.cables + [
        (h // each, 1 + h % each, design.switches + h, 1) for h in design.hosts.tolist()
    ]
    with path.open("w") as file:
        for a, p, b, q in sorted(cables + [(b, q, a, p) for a, p, b, q in cables]):
            file.write(f"{end(a, p)} {end(b, q)} PHY=4x LOG=ACT SPD=2.5\n")


def write_tables(design: Design, path: Path) -> None:
    hosts, each = design.hosts, design.hosts_each
    text = "".join(f"0x{design.switches + 1 + host:04X} : 000  : 01   : yes\n" for host in hosts)
    rows = np.frombuffer(text.encode(), np.uint8).reshape(len(hosts), -1).copy()
    unreachable = [f"0x{switch + 1:04X} : UNREACHABLE\n" for switch in range(design.switches)]
    with path.open("wb") as file:
        for switch in range(design.switches):
            port = np.where(hosts // each == switch, 1 + hosts % each, design.toward(switch, hosts))
            rows[:, 9:12] = port[:, None] // (100, 10, 1) % 10 + ord("0")
            own = f"0x{switch + 1:04X} : 000  : 00   : yes\n"
            heading = (
                f"dump_ucast_routes: Switch 0x{SWITCH_GUID + switch:016x}\nLID    : Port : Hops : Optimal\n"
            )
            file.write("".join([heading, *unreachable[:switch], own, *unreachable[switch + 1 :]]).encode())
            file.write(rows.tobytes())


def write_datelines(design: Design, columns: int, rows: int, folder: Path) -> None:
    hosts, each = design.hosts, design.hosts_each

    def crosses(here: int, there: Ints, side: int) -> Ints:
        return np.where(goes_up(here, there, side), there < here, there > here)

    with (folder / "path-sl.txt").open("w") as file:
        for switch in range(design.switches):
            (x, y), (to_x, to_y) = divmod(switch, rows), np.divmod(hosts // each, rows)
            levels = (crosses(x, to_x, columns) + 2 * crosses(y, to_y, rows)).tolist()
            ends = [f" {design.switches + 1 + host} {sl}\n" for host, sl in enumerate(levels)]
            for host in range(switch * each, (switch + 1) * each):
                file.write(f"0x{HOST_GUID + 2 * host:016x}".join(["", *ends[:host], *ends[host + 1 :]]))

    def row(inward: int, outward: int) -> str:
        lanes = (0 if outward <= each else sl >> (outward > each + 2) & 1 for sl in range(16))
        return f"{inward:<3} {outward:<3} :" + "".join(f" {lane:<2}" for lane in lanes) + "\n"

    table = "".join(row(i, o) for o in range(1, design.ports + 1) for i in range(design.ports + 1))
    with (folder / "opensm-sl2vl.dump").open("w") as file:
        for s in range(design.switches):
            file.write(f'Switch 0x{SWITCH_GUID + s:016x}, base LID {s + 1}, "sw{s}"\n{table}\n')
        for h in hosts.tolist():
            lid = design.switches + 1 + h
            file.write(
                f'Channel Adapter 0x{HOST_GUID + 2 * h + 1:016x}, base LID {lid}, "h{h}"\n{row(0, 0)}\n'
            )


def write_fabric(name: str, folder: Path) -> None:
    family, _, sizes = name.partition(":")
    numbers = [int(size) for size in sizes.split("x")]
    design = fat_tree(*numbers) if family == "fat-tree" else torus(*numbers)
    folder.mkdir(parents=True, exist_ok=True)
    write_subnet(design, folder / "opensm-subnet.lst")
    write_tables(design, folder / "opensm.fdbs")
    (folder / "opensm.mcfdbs").touch()
    if family == "torus-lanes":
        write_datelines(design, numbers[0], numbers[1], folder)
