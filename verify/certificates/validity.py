"""The verdict on a certificate: checker.py accepts it, and each built-in that it names is as it lists it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from topocert.verify import checker
from topocert.verify.certificates.listing import describe_network
from topocert.verify.delivery.explore import BLOCK_STATES
from topocert.verify.graphs.links import NONE, Ints, Links, spans
from topocert.verify.headers import as_header
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import EJECTED, MAX_VCS, Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import tracked

SECONDS_PER_CALL = 3e-6
"""Of a built-in routing that is not compiled, roughly."""
_PARTS = ("network", "routing", "guest", "host")


class BuiltIns(NamedTuple):
    """What names mean. Each function raises InputError for a name that it does not know."""

    network: Callable[[str], Network]
    routing: Callable[[Network, str], Routing]


def check_certificate(certificate: str, content: dict[str, Any], built_ins: BuiltIns) -> Result:
    """Whether `content`, which was read from the file named `certificate`, is valid."""
    claim = f"{certificate} is a valid certificate"
    try:
        with _names_in_doubt():
            marked = _built_in_parts(content["subject"], built_ins)
        certified = checker.check(content, marked)
        with _names_in_doubt():
            unconfirmed = _confirm_names(content["subject"], marked, built_ins)
    except checker.Invalid as error:
        return Result(
            claim,
            Verdict.REFUTED,
            "this certificate",
            "checker",
            reason=f"{error}.",
            headline=f"{certificate} is not a valid certificate, so it shows nothing",
            label="invalid",
        )
    return Result(
        claim,
        Verdict.HOLDS,
        "this certificate",
        "checker",
        assumptions=tuple(
            f"What the certificate lists for {name} is right: it is no built-in." for name in unconfirmed
        ),
        facts={"certifies": content["verdict"], "statement": [certified]},
        headline=f"it is {'true' if content['verdict'] == 'holds' else 'false'} that {certified}",
        details=(f"{claim} of this verdict.",),
        label=content["verdict"],
    )


@contextmanager
def _names_in_doubt() -> Iterator[None]:
    try:
        yield
    except (InputError, AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise checker.Invalid(
            f"a part is malformed, or names no built-in that matches it ({error})"
        ) from error


def _built_in_parts(subject: dict[str, Any], built_ins: BuiltIns) -> set[str]:
    """The parts that claim to be built in.

    Stored certificates mark a user's own FormulaNetwork so too. Under a name that no built-in has, the mark
    claims nothing, and the network and its routing are taken as they are listed.
    """
    marked = {key for key in _PARTS if key in subject and subject[key]["built_in"] is True}
    own = {key for key in marked - {"routing"} if _built_in_named(subject[key]["name"], built_ins) is None}
    return marked - own - ({"routing"} if own else set())


def _built_in_named(name: str, built_ins: BuiltIns) -> Network | None:
    try:
        network = built_ins.network(name)
    except InputError:
        return None
    return network if network.name == name else None


def _confirm_names(subject: dict[str, Any], marked: set[str], built_ins: BuiltIns) -> list[str]:
    """Compare each built-in with what is listed for it, and give the names of the other parts."""
    parts = [key for key in _PARTS if key in subject]
    networks = {key: _network(subject[key], key in marked, built_ins) for key in parts if key != "routing"}
    if "routing" in marked:
        _confirm_table(subject["routing"], networks["network"], subject["traffic"], built_ins)
    return [str(subject[key]["name"]) for key in parts if key not in marked]


def _network(listed: dict[str, Any], marked: bool, built_ins: BuiltIns) -> Network:
    network = _built_in_named(listed["name"], built_ins) if marked else None
    if network is None:
        tail, head = (np.array(listed["links"][end], np.int64) for end in ("tail", "head"))
        size = len(listed["nodes"])
        return ListedNetwork(str(listed["name"]), range(size), Links(size, tail, head))
    same = network.size == len(listed["nodes"]) and describe_network(network, built_in=True) == listed
    checker.need(same, f"its nodes and links are not those of the built-in {network.name}")
    return network


def _confirm_table(
    listed: dict[str, Any], network: Network, traffic: dict[str, Any], built_ins: BuiltIns
) -> None:
    # The table names links by their places, which must be those that the built-in routing gives them.
    in_order = (np.diff(network.links.tail * network.size + network.links.head) >= 0).all()
    checker.need(in_order, "its links are not in order of tail and head, as a built-in routing numbers them")
    routing, rules = built_ins.routing(network, listed["name"]), listed["rules"]
    complaint = f"its table is not that of {routing.name} routing on {network.name}"
    checker.need(listed["reads"] == sorted(routing.reads) and "vnets" not in listed, complaint)
    between_nodes = (
        (sources, dst) == (str(label), target) for sources, dst, label, target in traffic.get("flows", ())
    )
    checker.need(all(between_nodes), "a flow is not between two nodes")
    node, src, via, vc = (_numbers(rule[column] for rule in rules) for column in range(4))
    # A compiled routing checks no bounds.
    size = network.size
    bounds = {"src": (src, 0, size), "prev": (via, NONE, len(network.links)), "vc": (vc, 0, MAX_VCS)}
    for column, low, high in [(node, 0, size), *(bounds[read] for read in routing.reads - {"header"})]:
        checker.need(((low <= column) & (column < high)).all(), complaint)
    counts = _numbers(len(rule[4]) for rule in rules)
    offered_hops = [(EJECTED, 0, 0) if hop == "eject" else hop for rule in rules for hop in rule[4]]
    link, lane = (_numbers(hop[column] for hop in offered_hops) for column in range(2))
    header = written = None
    if "header" in routing.reads:
        number = _confirm_headers(listed, routing, complaint)
        header, written = number[[rule[5] for rule in rules]], number[[hop[2] for hop in offered_hops]]
    first = counts.cumsum() - counts
    rows = sum(names.count(" ") for _, names in listed["table"])
    routing = routing.accelerated(rows * SECONDS_PER_CALL) or routing
    for dst, rule in _rows(listed, BLOCK_STATES // size + 1):
        checker.need(
            ((dst >= 0) & (dst < size) & ((dst != node[rule]) | (header is not None))).all(), complaint
        )
        carried = None if header is None else header[rule]
        offers = routing.offers(routing.states(node[rule], dst, src[rule], via[rule], vc[rule], carried))
        hops = spans(first[rule], counts[rule])
        offered = np.bincount(offers.rows, minlength=len(rule))
        same = (counts[rule] == offered).all() and (link[hops] == offers.link).all()
        checker.need(same, complaint)
        agrees = (lane[hops] == offers.vcs) & (True if written is None else written[hops] == offers.header)
        checker.need((agrees | (offers.link == EJECTED)).all(), complaint)


def _confirm_headers(listed: dict[str, Any], routing: Routing, complaint: str) -> Ints:
    """Compare the headers that packets start with, and give the routing's own number for each that is listed."""
    values = [as_header(tuple(value) if isinstance(value, list) else value) for value in listed["headers"]]
    headers = [value for value in values if value is not None]
    checker.need(len(set(headers)) == len(values), "the headers are malformed or repeated")
    number = routing.headers.numbers(headers)
    for dst, sources, first in listed["first_headers"]:
        source = _numbers(checker.whole(int(name), routing.network.size) for name in sources.split())
        found = routing.first_headers(source, np.full(len(source), checker.whole(dst, routing.network.size)))
        expected = np.arange(len(source)).repeat(len(first)), np.tile(number[first], len(source))
        checker.need(np.array_equal(found, expected), complaint)
    return number


def _numbers(values: Iterable[int | None]) -> Ints:
    return np.fromiter((NONE if value is None else value for value in values), np.int64)


def _rows(listed: dict[str, Any], step: int) -> Iterator[tuple[Ints, Ints]]:
    """The destination and the rule of each row, for `step` destinations at a time."""
    number = {str(rule): rule for rule in range(len(listed["rules"]))}
    firsts = range(0, len(listed["table"]), step)
    for first in tracked(firsts, len(firsts), "Comparing the table"):
        dsts, texts = zip(*listed["table"][first : first + step], strict=True)
        rules = [np.fromiter(map(number.__getitem__, text.split()), np.int64) for text in texts]
        yield np.repeat(dsts, list(map(len, rules))), np.concatenate(rules)
