"""What `paths` and `deadlock` share: the traffic, and the choice between enumeration and proof."""

import os
from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np

from topocert.commands.deciding import Method, check_method
from topocert.formats.described import Check, DescribedNetwork
from topocert.formats.output import PathLike
from topocert.names import FAMILIES, load_address
from topocert.verify.errors import InputError, TooLarge
from topocert.verify.network import Address, Network
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import FunctionRouting, Routing
from topocert.verify.traffic import AllPairs, Flows, Traffic

FlowsLike = PathLike | Iterable[tuple[Address, Address]] | None
Claim = Literal["paths", "minimal", "deadlock"]

QUICK_PAIRS = 2**24
"""Up to this many pairs, `auto` enumerates: that takes seconds, and gives the counts too."""


def load_flows(network: Network, flows: FlowsLike) -> Traffic | None:
    if flows is None:
        return None
    if isinstance(flows, str | os.PathLike):
        from topocert.formats.tables import read_flows

        return read_flows(Path(flows), network)
    pairs = []
    for flow in flows:
        if not isinstance(flow, tuple | list) or len(flow) != 2:
            raise InputError(f"a flow is a pair (src, dst), not {flow!r:.80}")
        pairs.append([network.number(load_address(network, end)) for end in flow])
    return Flows(network, *np.array(pairs, np.int64).reshape(-1, 2).T)


def enumerated(check: Check, routing: Routing, flows: Traffic | None, all_paths: bool) -> Result:
    network = routing.network
    if isinstance(network, DescribedNetwork):
        return network.decide(check, routing, flows, all_paths)
    return check(routing, flows or AllPairs(network))


def proved(routing: Routing, claim: Claim, half_duplex: bool) -> Result:
    """The verdict of the family's theorems on all pairs, without enumeration."""
    family = routing.network.family
    if isinstance(routing, FunctionRouting) and family in FAMILIES:
        module = f"topocert.proofs.{FAMILIES[family]}"
        certify = (
            getattr(import_module(module), "certify_routing", None)
            if routing.built_in and find_spec(module)
            else None
        )
        if certify and (result := certify(routing, claim, half_duplex)) is not None:
            assert isinstance(result, Result)
            return result
    return Result(
        f"{routing.name} routing on {routing.network.name} delivers every packet",
        Verdict.UNKNOWN,
        method="smt",
        reason="No proof method covers this routing on this network. Try --method exhaustive.",
    )


def first_given(**options: object) -> str | None:
    return next((f"--{name}" for name, value in options.items() if value is not None), None)


def by_best_method(
    method: Method,
    network: Network,
    enumerate_: Callable[[], Result],
    prove: Callable[[], Result],
    must_enumerate: str | None,
) -> Result:
    """Enumerate, unless the job is large and a proof decides it. `must_enumerate` names an option that no proof serves."""
    check_method(method)
    if method == "smt":
        if must_enumerate:
            raise InputError(f"--method smt cannot be used with {must_enumerate}")
        return prove()
    if method != "auto" or must_enumerate or network.size**2 <= QUICK_PAIRS:
        return enumerate_()
    if (proof := prove()).verdict is Verdict.HOLDS:
        return proof
    try:
        return enumerate_()
    except TooLarge:
        if proof.verdict is Verdict.REFUTED:
            return proof
        raise
