"""Is a certificate valid?"""

from pathlib import Path
from typing import Any

import numpy as np

from topocert.formats.output import PathLike
from topocert.names import built_in_network, named_routing
from topocert.verify import checker
from topocert.verify.certificate import describe_network, table_rows
from topocert.verify.errors import InputError, refuse_above
from topocert.verify.explore import StateGraph
from topocert.verify.links import NONE, Links
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import States

MAX_BYTES = 2**30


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
        content = checker.read(path.read_bytes())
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
        tail, head = np.array([link[:2] for link in listed["links"]], np.int64).reshape(-1, 2).T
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
    routing, rows = named_routing(network, listed["name"]), listed["table"]
    complaint = f"its table is not that of {routing.name} routing on {network.name}"
    checker.need(listed["reads"] == sorted(routing.reads), complaint)
    checker.need(
        all(flow[2:] == flow[:2] for flow in traffic.get("flows", ())), "a flow is not between two nodes"
    )
    step = max(2**16, network.size)
    for first in range(0, len(rows), step):
        some = rows[first : first + step]
        numbers = np.array(
            [[NONE if value is None else value for value in row[:5]] for row in some], np.int64
        )
        dst, node, src, via, vc = numbers.T.copy()
        in_range = (
            (numbers[:, :2] >= 0).all() and (numbers[:, :3] < network.size).all() and (dst != node).all()
        )
        checker.need(in_range, complaint)
        states: States = routing.states(node, dst, src, via, vc)
        checker.need(table_rows(StateGraph(states, 0, node, routing.offers(states), node)) == some, complaint)
