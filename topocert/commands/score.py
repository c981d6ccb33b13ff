"""How good is a given map?"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from topocert.algorithms.embedding.search.routes import check_with_detours
from topocert.algorithms.family import family_of
from topocert.formats.addresses import load_address
from topocert.formats.graphs.scotch_graph import ScotchGraph
from topocert.formats.output import PathLike
from topocert.names import NetworkLike, load_network
from topocert.questions.answering import Posed, answer
from topocert.questions.deciding import CheckMethod, certified, check_method, require_positive
from topocert.sweeps.ranges import RangesLike
from topocert.user_code.loading import load_object, names_code
from topocert.verify.delivery.steady import without_dice
from topocert.verify.embedding.measure import EmbeddingEvidence, expansion
from topocert.verify.embedding.obstacles import countable
from topocert.verify.functions.arguments import bound_by_name
from topocert.verify.functions.call import Call
from topocert.verify.functions.user_function import UserFunction, unsteady
from topocert.verify.graphs.links import Ints
from topocert.verify.network import MAX_LINKS, Address, FormulaNetwork, Network, show
from topocert.verify.placement import listed, number_type
from topocert.verify.result import DONE, Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import tracked

MapLike = PathLike | Callable[..., Address] | Mapping[Address, Address]

QUICK_NODES = 2**20
"""Up to this many guest nodes, `auto` checks each link."""


def score(
    guest: NetworkLike,
    host: NetworkLike,
    map: MapLike,
    *,
    dilation: int | None = None,
    congestion: int | None = None,
    method: CheckMethod = "auto",
    certificate: PathLike | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    for_: RangesLike = (),
    scheduler: str | None = None,
    draw: PathLike | None = None,
    save_test: PathLike | None = None,
) -> Result:
    """Measure a given map, and decide any bounds that are given.

    Several guest nodes may share a host node.

    Args:
        guest: A name such as torus:8x4, or a file.
        host: Likewise.
        map: A .csv, .json or Scotch .map file, or FILE.py:NAME for a function of a guest address.
        dilation: Claim that no guest link is stretched over more host links than this.
        congestion: Claim that there are paths with no more guest links than this on one host link.
        method: exhaustive checks every link, smt asks the solver, and auto picks by size.
        certificate: Write a certificate of the verdict to this file.
        timeout: Seconds, after which the verdict is unknown.
        jobs: Cores to use. The default is all.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        draw: Draw the result to this .svg, .png or .pdf file.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> score("ring:16", "torus:4x4", lambda i: divmod(i, 4)).facts["dilation_sum"]
    20
    """
    check_method(method, CheckMethod)
    require_positive(dilation=dilation, congestion=congestion)

    def pose() -> Posed:
        source, target = load_network(guest), load_network(host)
        given = load_object(map) if isinstance(map, str | os.PathLike) and names_code(map) else map
        name = str(map) if isinstance(map, str | os.PathLike) else "the map"
        if callable(given):
            given = _resolved(given, name, source, target)
            name = given.name

        if method == "smt" and certificate:
            raise InputError("--method smt lists no map, so it cannot be used with --certificate")

        def measure() -> Result:
            if method == "smt" or (method == "auto" and source.size > QUICK_NODES and not certificate):
                proof = _proved(given, name, source, target, dilation)
                if method == "smt" or proof or (source.size > MAX_LINKS and proof.verdict is Verdict.REFUTED):
                    return proof
            placement = listed(source, target, _images(given, name, source, target), name)
            result = check_with_detours(placement, dilation, congestion, one_to_one=False, jobs=jobs)
            return certified(_with_weights(result), certificate)

        def decide() -> Result:
            result = measure()
            return (
                replace(result, label=DONE) if result and dilation is None and congestion is None else result
            )

        return Posed(f"{name} places {source.name} in {target.name}", (source, target), decide)

    return answer(score, locals(), pose)


def _proved(given: Any, name: str, guest: Network, host: Network, dilation: int | None) -> Result:
    """The solver decides whether the map is one-to-one with dilation 1, which meets any bounds."""
    from topocert.verify.symbolic.maps import prove_map

    claim = f"{name} places {guest.name} in {host.name}"
    if not (
        isinstance(given, UserFunction)
        and isinstance(guest, FormulaNetwork)
        and isinstance(host, FormulaNetwork)
    ):
        reason = "The solver needs a map that is a function, between two networks defined by formula."
        return Result(claim, Verdict.UNKNOWN, method="smt", reason=reason)
    result = prove_map(guest, host, given.function, name)
    if result:
        facts = {**result.facts, "expansion": expansion(guest, host), "load": 1}
        return _with_dilation_sum(replace(result, facts=facts), guest)
    found = result.counterexample
    if found and found["cause"] == "outside":
        raise InputError(f"{name} is not a map into {host.name}. {result.reason}")
    if found is None or (
        found["cause"] == "long-link" and dilation == 1 and found["host"][0] != found["host"][1]
    ):
        return result
    reason = (
        f"{result.reason} The solver decides only one-to-one maps of dilation 1. Try --method exhaustive."
    )
    return Result(claim, Verdict.UNKNOWN, method="smt", reason=reason)


def _with_dilation_sum(proved: Result, guest: FormulaNetwork) -> Result:
    """At dilation 1 it is the number of guest links."""
    if countable(guest):
        links = len(guest.links) // 2
    elif (family := family_of(guest)) and family.measures:
        links = family.measures(guest).links
        proved = replace(proved, details=("The dilation sum is the closed form for the guest's links.",))
    else:
        return proved
    return replace(proved, facts={**proved.facts, "dilation_sum": links, "mean_dilation": min(links, 1)})


def _with_weights(result: Result) -> Result:
    """Add what the weights of a Scotch graph make of the load and of the sum of dilations."""
    evidence = result.evidence
    if not isinstance(evidence, EmbeddingEvidence) or not isinstance(
        guest := evidence.placement.guest, ScotchGraph
    ):
        return result
    placement, facts = evidence.placement, dict(result.facts)
    if guest.link_weights is not None and "dilation_sum" in facts:
        weights = guest.link_weights[(guest.links.tail < guest.links.head) | (not placement.two_way)]
        weights = np.tile(_summable(weights, facts["dilation_sum"]), placement.copies)
        hops = 1 if evidence.distance is None else evidence.distance
        facts["weighted_dilation_sum"] = int((weights * hops).sum())
    if guest.node_weights is not None:
        images = placement.images.ravel()
        weights = np.tile(_summable(guest.node_weights, len(images)), placement.copies)
        loads = np.zeros_like(weights)
        np.add.at(loads, np.unique(images, return_inverse=True)[1], weights)
        facts["weighted_load"] = int(loads.max())
    return replace(result, facts=facts)


def _summable(weights: Ints, terms: int) -> Ints:
    """Python integers, where a sum of so many terms could overflow."""
    return weights if int(weights.max(initial=0)) * terms < 2**63 else weights.astype(object)


def _images(given: Any, name: str, guest: Network, host: Network) -> list[Ints]:
    if isinstance(given, str | os.PathLike):
        from topocert.formats.tables.maps import read_map

        return read_map(Path(given), guest, host)
    if isinstance(given, Mapping):
        table = {load_address(guest, node): load_address(host, image) for node, image in given.items()}
        if len(table) < len(given):
            raise InputError(f"{name} places a guest node twice, under two spellings of its name")
        if len(table) < guest.size:
            missing = next(guest.address(n) for n in range(guest.size) if guest.address(n) not in table)
            raise InputError(f"{name} does not place the guest node {show(missing)}")
        return [np.array([host.number(table[node]) for node in guest.addresses], number_type(host))]
    if not isinstance(given, UserFunction):
        raise InputError(f"a map is a file, a function or a dictionary, not {given!r:.80}")
    function, call, nodes = given.function, Call(name), guest.addresses

    def place(some: Sequence[Address]) -> list[Address]:
        found: list[Address] = []
        with call.blamed(lambda: {"node": some[len(found)]}):
            for node in tracked(some, len(some), "Placing each node"):
                found.append(function(node))
        return found

    images = without_dice(name, lambda: place(nodes), is_map=True)
    given.confirm_unchanged()
    for node, image in zip(nodes, images, strict=True):
        if image not in host:
            raise call.complaint(f"gave {image!r:.80}, which is not a node of {host.name},", {"node": node})
    numbers = [host.number(image) for image in images]
    sample = slice(None, None, -(len(nodes) // 1000 + 1))
    if [image in host and host.number(image) for image in place(nodes[sample])] != numbers[sample]:
        raise unsteady(name, "gave two different answers for the same node", is_map=True)
    return [np.array(numbers, number_type(host))]


def _resolved(function: Callable[..., Address], name: str, guest: Network, host: Network) -> UserFunction:
    """After the guest address, a map may name either network's parameters, unless the two disagree on one."""
    parameters = {**guest.parameters, **host.parameters}
    resolved = UserFunction(function, name, f"{guest.name} and {host.name}", parameters)
    for key in resolved.function.keywords.keys() - bound_by_name(function).keys():
        if guest.parameters.get(key, parameters[key]) != parameters[key]:
            raise InputError(f"the map takes '{key}', which could be that of {guest.name} or of {host.name}")
    return resolved
