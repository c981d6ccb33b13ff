"""gem5's config.ini. The nodes are the routers, by their ids, and those that have an external link send."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path

import numpy as np

from topocert.algorithms.routing.garnet import LightestLinks, VirtualNetworks
from topocert.formats.text import bad_line, counted, line_at, quoted
from topocert.verify.described.network import DescribedNetwork, Doubt
from topocert.verify.graphs.links import NONE, Flags, Ints, Links
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import AllPairs, Flows, Traffic

NO_LINK = 10_000
"""The weight, of a link or of a path, that gem5 takes for no way at all."""
_HEADING = re.compile(r"^[ \t]*\[(.+)\][ \t]*$", re.MULTILINE)
_KNOWN_SETTINGS = frozenset(
    """type children eventq_index clk_domain power_model power_state default_p_state p_state_clk_gate_bins
    p_state_clk_gate_max p_state_clk_gate_min topology ruby_system routers netifs ext_links int_links master slave
    in_port out_port number_of_virtual_networks control_msg_size data_msg_size num_rows ni_flit_size vcs_per_vnet
    buffers_per_data_vc buffers_per_ctrl_vc routing_algorithm enable_fault_model fault_model garnet_deadlock_threshold
    buffer_size endpoint_bandwidth physical_vnets_channels physical_vnets_bandwidth int_link_buffers""".split()  # noqa: SIM905
)
_KNOWN_OF_PARTS = frozenset(
    """type children eventq_index clk_domain power_model power_state default_p_state p_state_clk_gate_bins
    p_state_clk_gate_max p_state_clk_gate_min latency router_id vcs_per_vnet virt_nets width port_buffers routing_unit
    int_routing_latency ext_routing_latency link_id bandwidth_factor weight supported_vnets buffers ext_node int_node
    src_node dst_node src_outport dst_inport network_link network_links credit_link credit_links""".split()  # noqa: SIM905
) | {
    f"{end}_{unit}"
    for end in ("src", "dst", "ext", "int")
    for unit in ("cdc", "serdes", "net_bridge", "cred_bridge")
}
"""The settings of a stock router or link."""
_PART_TYPES = ("GarnetRouter", "GarnetIntLink", "GarnetExtLink", "Switch", "SimpleIntLink", "SimpleExtLink")
_OFF = ("", "0", "false", "null")


class _OwnTable(VirtualNetworks):
    """The routing that the file asks for, where it has several kinds of virtual network."""


class _OwnPlainTable(LightestLinks):
    """The same, where all its virtual networks are alike."""


class Gem5Network(DescribedNetwork):
    buffers = "one-packet"
    weight: dict[int, Ints]
    """For the first of each kind of virtual network, the weight of each link, or 0 if it does not carry it."""
    members: dict[int, Flags]
    """For the same, the routers that have an endpoint on it."""
    remarks: tuple[str, ...]

    def routings(self) -> Mapping[str, Callable[[], Routing]]:
        return {"table": lambda: self._routing("table"), "garnet": lambda: self._routing("garnet")}

    def _routing(self, name: str) -> Routing:
        """As `garnet`, the user has chosen the rule, whatever the file says."""
        plain, several = (_OwnPlainTable, _OwnTable) if name == "table" else (LightestLinks, VirtualNetworks)
        parts = {vnet: plain(self, weight) for vnet, weight in self.weight.items()}
        routing = several(name, parts, self.members) if len(parts) > 1 else next(iter(parts.values()))
        routing.name, routing.assumptions = name, self.remarks
        return routing

    def traffic(self, all_paths: bool) -> Traffic:
        members = np.array(list(self.members.values()))
        if all_paths and len(members) > 1:
            raise InputError(f"--all-paths cannot say on which virtual network of {self.name} a router sends")
        ends = np.flatnonzero(members.any(axis=0))
        if all_paths or members[:, ends].all(axis=1).any():
            return AllPairs(self, None if all_paths else ends)
        source, dst = np.nonzero(members.T @ members)
        return Flows(self, source, dst)


class _Section:
    def __init__(self, path: Path, text: str, name: str, start: int, end: int) -> None:
        self.name, self._path, self._text, self._start = name, path, text, start
        pairs = re.findall(r"^[ \t]*(\w+)[ \t]*=(.*)$", text[start:end], re.MULTILINE)
        self.settings: dict[str, str] = {key.lower(): value.strip() for key, value in pairs}
        if len(self.settings) < len(pairs):
            raise self.error("sets one thing twice")

    def error(self, what: str) -> InputError:
        return bad_line(
            self._path, line_at(self._text, self._start), f"the section {quoted(self.name)} {what}"
        )

    def __getitem__(self, key: str) -> str:
        if key not in self.settings:
            raise self.error(f"has no {key}. It may be cut short, or be from a gem5 older than Garnet 2.0")
        return self.settings[key]

    def numbers(self, key: str, low: int, high: int) -> list[int]:
        words = self[key].split()
        if not all(re.fullmatch("[0-9]{1,9}", word) and low <= int(word) < high for word in words):
            raise self.error(f"has {key}={self[key]:.40}, where only {low} to {high - 1} will do")
        return list(map(int, words))

    def number(self, key: str, low: int, high: int) -> int:
        if len(found := self.numbers(key, low, high)) != 1:
            raise self.error(f"needs one number for {key}")
        return found[0]

    def vnets(self, count: int) -> list[int]:
        """The virtual networks that a link carries."""
        listed = self.settings.get("supported_vnets")
        return self.numbers("supported_vnets", 0, count) if listed else list(range(count))


class _Config:
    """Only the sections that are asked for are parsed, since most of the file is about other things."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self._text, headings = path, text, list(_HEADING.finditer(text))
        ends = [heading.start() for heading in headings[1:]] + [len(text)]
        self._spans = {
            heading[1]: (heading.start(), end) for heading, end in zip(headings, ends, strict=False)
        }
        if len(self._spans) < len(headings):
            raise InputError(f"{path} has two sections of one name, as if two files had been joined")

    def section(self, name: str, named_in: _Section | None = None) -> _Section:
        if named_in and name not in self._spans:
            raise named_in.error(f"names {quoted(name)}, which has no section. The file may be cut short")
        return _Section(self.path, self._text, name, *self._spans[name])

    def listed(self, owner: _Section, key: str) -> list[_Section]:
        return [self.section(name, owner) for name in owner[key].split()]

    def network(self) -> _Section:
        has_links = re.compile(r"\n[ \t]*ext_links[ \t]*=", re.IGNORECASE).search
        names = [name for name, span in self._spans.items() if has_links(self._text, *span)]
        if len(names) != 1:
            found = (
                f"several: {', '.join(names[:5])}"
                if names
                else "none. gem5 writes one only when it runs with Ruby"
            )
            raise InputError(f"{self.path} must describe one network of routers, but has {found}")
        return self.section(names[0])


def read(path: Path, text: str) -> Gem5Network:
    config = _Config(path, text)
    top = config.network()
    vnets, routers = top.number("number_of_virtual_networks", 1, MAX_VCS + 1), config.listed(top, "routers")
    ids = {router.name: router.number("router_id", 0, len(routers)) for router in routers}
    if len(set(ids.values())) < len(routers) or not routers:
        raise top.error("needs routers that each have an id of their own")

    def router_at(link: _Section, key: str) -> int:
        if link[key] not in ids:
            raise link.error(f"has {key}={link[key]:.60}, which is not among the network's routers")
        return ids[link[key]]

    members, endpoints = np.zeros((vnets, len(routers)), bool), config.listed(top, "ext_links")
    for link in endpoints:
        members[link.vnets(vnets), router_at(link, "int_node")] = True
    if len({link["ext_node"] for link in endpoints}) < len(endpoints):
        raise top.error("links one controller to the network twice, which topocert does not model")
    weights: dict[tuple[int, int], Ints] = {}
    ports: dict[tuple[int, int], str] = {}
    for link in (cables := config.listed(top, "int_links")):
        ends, carried = (router_at(link, "src_node"), router_at(link, "dst_node")), link.vnets(vnets)
        weight = weights.setdefault(ends, np.zeros(vnets, np.int64))
        if weight[carried].any() or ends[0] == ends[1]:
            raise link.error("is a loop, or a second link between its routers for one virtual network")
        weight[carried] = link.number("weight", 1, NO_LINK)
        ports.setdefault(ends, link.settings.get("src_outport") or link.name.rpartition(".")[2])
    pairs = sorted(weights)
    tail, head = np.array(pairs, np.int64).reshape(-1, 2).T
    links = Links(len(routers), tail, head, np.array([ports[pair] for pair in pairs], object))
    network = Gem5Network(str(path), list(range(len(routers))), links, bool((links.reverse == NONE).any()))
    by_vnet = np.array([weights[pair] for pair in pairs], np.int64).reshape(-1, vnets).T
    kinds = sorted(np.unique(np.hstack((by_vnet, members)), axis=0, return_index=True)[1].tolist())
    network.weight = {vnet: by_vnet[vnet] for vnet in kinds}
    network.members = {vnet: members[vnet] for vnet in kinds}
    if top.settings.get("num_rows", "0") != "0":
        network.parameters = {"num_rows": top.number("num_rows", 1, len(routers) + 1)}
    network.remarks = (
        "Every endpoint may send to every other on each virtual network that both are on, and none is ordered.",
        "A packet may take any virtual channel of its virtual network, so one stands for them all."
        + " Its number is that of the virtual network." * (len(kinds) > 1),
        *["The network is judged as Garnet would route it, with finite buffers."]
        * (top["type"] == "SimpleNetwork"),
    )
    advice = "To judge the table of weights all the same, give --routing garnet; or give the routing as a function."
    heaviest_ends = 2 * max((link.number("weight", 1, NO_LINK) for link in endpoints), default=0)
    network.doubts = tuple(
        Doubt(f"In {path}, {what}.", own, advice=advice)
        for what in (
            *_unmodelled(config, top, routers),
            *islice(_not_stock([*routers, *cables, *endpoints]), 1),
            *_too_heavy(network, NO_LINK - heaviest_ends),
        )
        for own in (_OwnTable, _OwnPlainTable)
    )
    network.reading = (
        f"the nodes are its routers, {int(members.any(axis=0).sum()):,} of them with an endpoint; "
        f"{counted(vnets, 'virtual network')}, of {counted(len(kinds), 'kind')}"
    )
    return network


def _unmodelled(config: _Config, top: _Section, routers: list[_Section]) -> Iterator[str]:
    """Whatever may make gem5 route in another way than by the table."""
    if top["type"] not in ("GarnetNetwork", "SimpleNetwork"):
        yield f"the network is of the type {quoted(top['type'])}, which topocert does not know"
    elif top["type"] == "GarnetNetwork" and top["routing_algorithm"] != "0":
        yield f"routing_algorithm is {quoted(top['routing_algorithm'])}, an algorithm that the file does not define"
    elif top["type"] == "SimpleNetwork":
        for router in routers:
            units = config.listed(router, "routing_unit") if "routing_unit" in router.settings else []
            if [(unit["type"], unit["adaptive_routing"].lower()) for unit in units] != [
                ("WeightBased", "false")
            ]:
                yield f"{quoted(router.name)} is not said to route by the weights alone"
                break
    for key, value in top.settings.items():
        if key not in _KNOWN_SETTINGS and value.lower() not in _OFF:
            yield f"the network has the setting {quoted(f'{key}={value}')}, which topocert does not model"


def _not_stock(parts: list[_Section]) -> Iterator[str]:
    """A fork of gem5 may fail a link, or choose a router's algorithm, in the section of that part."""
    for part in parts:
        for key, value in part.settings.items():
            # Here 0 and false may be what is unusual, as in enabled=false.
            if key not in _KNOWN_OF_PARTS or (key == "type" and value not in _PART_TYPES):
                yield f"{quoted(part.name)} has the setting {quoted(f'{key}={value}')}, which topocert does not model"


def _too_heavy(network: Gem5Network, limit: int) -> Iterator[str]:
    for vnet, weight in network.weight.items():
        if weight.max(initial=0) * (network.size - 1) >= limit:
            routing, ends = LightestLinks(network, weight), np.flatnonzero(network.members[vnet])
            if any(routing.weights_to(ends[at : at + 256]).max() >= limit for at in range(0, len(ends), 256)):
                yield f"a path weighs {NO_LINK:,} or more, which gem5 takes for no path"
