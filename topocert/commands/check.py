"""Is a certificate valid?"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from topocert.formats.output import PathLike
from topocert.formats.text import collector_paused
from topocert.names import built_in_network, named_routing
from topocert.verify import checker
from topocert.verify.errors import InputError, refuse_above
from topocert.verify.explore import BLOCK_STATES
from topocert.verify.limits import tracked
from topocert.verify.links import NONE, Ints, Links, spans
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS
from topocert.verify.subject import describe_network

MAX_BYTES = 2**31
SECONDS_PER_CALL = 3e-6
"""Of a built-in routing that is not compiled, roughly."""


@collector_paused()
def check(certificate: PathLike) -> Result:
    """Check a certificate, whichever verdict it certifies.

    Where it names a built-in network or routing, its links and table must be those.

    Args:
        certificate: A file written by --certificate.
    """
    path, claim = Path(certificate), f"{certificate} is a valid certificate"
    try:
        refuse_above(
            MAX_BYTES, path.stat().st_size, f"{path} has {{}} bytes", "topocert writes none so large."
        )
        content = checker.read(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except checker.Unreadable as error:
        raise InputError(f"{path} is not a certificate: {error}") from error
    try:
        certified = checker.check(content)
        unconfirmed = _confirm_names(content["subject"])
    except checker.Invalid as error:
        headline = f"{certificate} is not a valid certificate"
        return Result(
            claim, Verdict.REFUTED, "this certificate", "checker", reason=f"{error}.", headline=headline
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
        details=(
            f"It shows it to be {'true' if content['verdict'] == 'holds' else 'false'} that {certified}.",
        ),
    )


def _confirm_names(subject: dict[str, Any]) -> list[str]:
    """Compare each built-in with what is listed for it, and give the names of the other parts."""
    parts = [subject[key] for key in ("network", "routing", "guest", "host") if key in subject]
    try:
        networks = {key: _network(subject[key]) for key in ("network", "guest", "host") if key in subject}
        if "routing" in subject and subject["routing"]["built_in"] is True:
            _confirm_table(subject["routing"], networks["network"], subject["traffic"])
        return [str(part["name"]) for part in parts if part["built_in"] is not True]
    except (InputError, AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise checker.Invalid(f"it names no built-in that matches it ({error})") from error


def _network(listed: dict[str, Any]) -> Network:
    if listed["built_in"] is not True:
        tail, head = (np.array(listed["links"][end], np.int64) for end in ("tail", "head"))
        size = len(listed["nodes"])
        return ListedNetwork(str(listed["name"]), range(size), Links(size, tail, head))
    network = built_in_network(listed["name"].partition(" (")[0])
    same = network.size == len(listed["nodes"]) and describe_network(network) == listed
    checker.need(same, f"its nodes and links are not those of {network.name}")
    return network


def _confirm_table(listed: dict[str, Any], network: Network, traffic: dict[str, Any]) -> None:
    # The table names links by their places, which must be those that the built-in routing gives them.
    in_order = (np.diff(network.links.tail * network.size + network.links.head) >= 0).all()
    checker.need(in_order, "its links are not in order of tail and head, as a built-in routing numbers them")
    routing, rules = named_routing(network, listed["name"]), listed["rules"]
    complaint = f"its table is not that of {routing.name} routing on {network.name}"
    checker.need(listed["reads"] == sorted(routing.reads), complaint)
    between_nodes = (
        (sources, dst) == (str(label), target) for sources, dst, label, target in traffic.get("flows", ())
    )
    checker.need(all(between_nodes), "a flow is not between two nodes")
    node, src, via, vc = (_numbers(rule[column] for rule in rules) for column in range(4))
    # A compiled routing checks no bounds.
    size = network.size
    bounds = {"src": (src, 0, size), "prev": (via, NONE, len(network.links)), "vc": (vc, 0, MAX_VCS)}
    for column, low, high in [(node, 0, size), *(bounds[read] for read in routing.reads)]:
        checker.need(((low <= column) & (column < high)).all(), complaint)
    counts = _numbers(len(rule[4]) for rule in rules)
    link, lane = (_numbers(hop[column] for rule in rules for hop in rule[4]) for column in range(2))
    first = counts.cumsum() - counts
    rows = sum(names.count(" ") for _, names in listed["table"])
    routing = routing.accelerated(rows * SECONDS_PER_CALL) or routing
    for dst, rule in _rows(listed, BLOCK_STATES // size + 1):
        checker.need(((dst >= 0) & (dst < size) & (dst != node[rule])).all(), complaint)
        offers = routing.offers(routing.states(node[rule], dst, src[rule], via[rule], vc[rule]))
        hops = spans(first[rule], counts[rule])
        offered = np.bincount(offers.rows, minlength=len(rule))
        same = (counts[rule] == offered).all() and (link[hops] == offers.link).all()
        checker.need(same and (lane[hops] == offers.vcs).all(), complaint)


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
