"""Is a certificate valid?"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from topocert.built_in import built_in_network, named_routing
from topocert.certificates.subject import describe_network
from topocert.formats.output import PathLike
from topocert.formats.text import collector_paused
from topocert.verify import checker
from topocert.verify.delivery.explore import BLOCK_STATES
from topocert.verify.graphs.links import NONE, Ints, Links, spans
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import tracked

MAX_BYTES = 2**31
SECONDS_PER_CALL = 3e-6
"""Of a built-in routing that is not compiled, roughly."""
_PARTS = ("network", "routing", "guest", "host")


@collector_paused()
def check(certificate: PathLike) -> Result:
    """Check a certificate, whichever verdict it certifies.

    Where it names a built-in network or routing, its links and table must be those. The text leads with
    the certified verdict. The exit status, and the truth of the result, say whether the certificate is valid.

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
        with _names_in_doubt():
            built_in = _built_in_parts(content["subject"])
        certified = checker.check(content, built_in)
        with _names_in_doubt():
            unconfirmed = _confirm_names(content["subject"], built_in)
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


def _built_in_parts(subject: dict[str, Any]) -> set[str]:
    """The parts that claim to be built in.

    Stored certificates mark a user's own FormulaNetwork so too. Under a name that no built-in has, the mark
    claims nothing, and the network and its routing are taken as they are listed.
    """
    marked = {key for key in _PARTS if key in subject and subject[key]["built_in"] is True}
    own = {key for key in marked - {"routing"} if _built_in_named(subject[key]["name"]) is None}
    return marked - own - ({"routing"} if own else set())


def _built_in_named(name: str) -> Network | None:
    try:
        network = built_in_network(name.partition(" (")[0])
    except InputError:
        return None
    return network if network.name == name else None


def _confirm_names(subject: dict[str, Any], built_in: set[str]) -> list[str]:
    """Compare each built-in with what is listed for it, and give the names of the other parts."""
    parts = [key for key in _PARTS if key in subject]
    networks = {key: _network(subject[key], key in built_in) for key in parts if key != "routing"}
    if "routing" in built_in:
        _confirm_table(subject["routing"], networks["network"], subject["traffic"])
    return [str(subject[key]["name"]) for key in parts if key not in built_in]


def _network(listed: dict[str, Any], built_in: bool) -> Network:
    network = _built_in_named(listed["name"]) if built_in else None
    if network is None:
        tail, head = (np.array(listed["links"][end], np.int64) for end in ("tail", "head"))
        size = len(listed["nodes"])
        return ListedNetwork(str(listed["name"]), range(size), Links(size, tail, head))
    same = network.size == len(listed["nodes"]) and describe_network(network) == listed
    checker.need(same, f"its nodes and links are not those of the built-in {network.name}")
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
