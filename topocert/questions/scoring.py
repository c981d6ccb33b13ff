"""The ways to answer `score`: list the given map and look at every link, or have the solver prove it."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from topocert.algorithms.embedding.search.routes import check_with_detours
from topocert.algorithms.family import family_of
from topocert.formats.addresses import load_address
from topocert.formats.graphs.scotch_graph import ScotchGraph
from topocert.formats.output import PathLike
from topocert.questions.deciding import CheckMethod, certified
from topocert.user_code.loading import load_object, names_code
from topocert.verify.embedding.failures import Outside, UnlinkedEnds
from topocert.verify.embedding.function_map import bound_map, images_of
from topocert.verify.embedding.measure import EmbeddingEvidence, expansion
from topocert.verify.embedding.obstacles import Question, countable
from topocert.verify.embedding.tree_leaves import TreeLeaves, check_costs
from topocert.verify.functions.user_function import UserFunction
from topocert.verify.graphs.links import Ints
from topocert.verify.network import MAX_LINKS, FormulaNetwork, Network, show
from topocert.verify.placement import Placement, listed, number_type
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError

QUICK_NODES = 2**20
"""Up to this many guest nodes, `auto` checks each link."""


def load_map(map: Any, guest: Network, host: Network) -> tuple[Any, str]:
    """The file, dictionary or `UserFunction` that was given, and its name in a claim."""
    is_text = isinstance(map, str | os.PathLike)
    given, name = load_object(map) if is_text and names_code(map) else map, str(map) if is_text else "the map"
    if not callable(given):
        return given, name
    function = bound_map(given, name, guest, host)
    return function, function.name


def score_map(
    given: Any,
    name: str,
    question: Question,
    method: CheckMethod,
    certificate: PathLike | None,
    jobs: int | None,
) -> Result:
    """Measure a file, a dictionary or a function as a map, and decide the bounds of the question for it."""
    guest, host = question.guest, question.host
    if isinstance(host, TreeLeaves):
        if question.congestion or certificate or method == "smt":
            raise InputError(
                f"{host.name} is a tleaf target, which has costs and no links, so it cannot be used with "
                "--congestion, --certificate or --method smt"
            )
        placement = listed(guest, host, _images(given, name, guest, host), name)
        result, costs = check_costs(placement, question.dilation)
        return _with_weights(result, placement, costs)
    if method == "smt" or (method == "auto" and guest.size > QUICK_NODES and not certificate):
        proof = _proved(given, name, guest, host, question.dilation)
        if method == "smt" or proof or (guest.size > MAX_LINKS and proof.verdict is Verdict.REFUTED):
            return proof
    placement = listed(guest, host, _images(given, name, guest, host), name)
    result = check_with_detours(
        placement, question.dilation, question.congestion, one_to_one=False, jobs=jobs
    )
    if isinstance(result.evidence, EmbeddingEvidence):
        result = _with_weights(result, placement, result.evidence.distance)
    return certified(result, certificate)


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
        return _with_dilation_sum(replace(result, facts=facts), guest, host)
    failure = result.failure
    if isinstance(failure, Outside):
        raise InputError(f"{name} is not a map into {host.name}. {result.reason}")
    if failure is None or (isinstance(failure, UnlinkedEnds) and dilation == 1 and len(set(failure.at)) > 1):
        return result
    reason = (
        f"{result.reason} The solver decides only one-to-one maps of dilation 1. Try --method exhaustive."
    )
    return Result(claim, Verdict.UNKNOWN, method="smt", reason=reason)


def _with_dilation_sum(proved: Result, guest: FormulaNetwork, host: Network) -> Result:
    """At dilation 1 it is the number of guest links. If either network is directed, each direction counts."""
    if countable(guest):
        links = len(guest.links)
    elif (family := family_of(guest)) and family.measures:
        links = 2 * family.measures(guest).links
        proved = replace(proved, details=("The dilation sum is the closed form for the guest's links.",))
    else:
        return proved
    links //= 1 if guest.directed or host.directed else 2
    return replace(proved, facts={**proved.facts, "dilation_sum": links, "mean_dilation": min(links, 1)})


def _with_weights(result: Result, placement: Placement, distance: Ints | None) -> Result:
    """Add what the weights of a Scotch graph make of the load and of the sum of dilations."""
    guest, facts = placement.guest, dict(result.facts)
    if not isinstance(guest, ScotchGraph):
        return result
    if guest.link_weights is not None and "dilation_sum" in facts:
        weights = guest.link_weights[(guest.links.tail < guest.links.head) | (not placement.two_way)]
        weights = np.tile(_summable(weights, facts["dilation_sum"]), placement.copies)
        hops = 1 if distance is None else distance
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
    return [images_of(given, guest, host)]
