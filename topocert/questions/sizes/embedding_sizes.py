"""`embed` and `score` over a range of sizes, by one proof in which the sizes are unknowns."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from topocert.algorithms.embedding.any_size import candidates
from topocert.algorithms.families import FAMILIES
from topocert.algorithms.family import FamilyTemplate, family_of
from topocert.names import load_network
from topocert.questions.by_proof import proving_time, why_unproved
from topocert.questions.scoring import load_map
from topocert.sweeps.ranges import (
    TRIED_SIZES,
    TRYING_SECONDS,
    Command,
    at_size,
    rising_from,
    undecided_size,
)
from topocert.user_code.networks import family_in
from topocert.verify.functions.user_function import UserFunction
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.ranges import Ranges, Size, in_rising_order, is_open, names_in, show_size
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError, NothingThere, TooLarge
from topocert.verify.runtime.limits import OutOfTime, check_time, seconds_left, time_limit
from topocert.verify.smt.source import Untranslatable
from topocert.verify.symbolic.all_sizes import Terms, Topology
from topocert.verify.symbolic.sized_claim import family_and_sides
from topocert.verify.symbolic.sized_map import Named, SizedMap, Unproved

QUICK_NODES = 2**18
"""A closed range is swept, which gives the measures too, if its sizes times its last networks' nodes are no more."""
QUICK_ON_ARRAYS = 2**24
"""The same for `embed` on built-in networks, where a construction is checked on whole arrays."""
SECONDS_EACH = 15
"""For the proof of one construction, or a third of the time that is left, if that is more."""
SECONDS_BEFORE_A_SWEEP = 5
"""For a proof on a closed range whose host has a fixed degree. It grows slowly enough to be swept instead."""
_SIZES_SEARCHED = 4096
_COVERED = {"guest", "host", "map", "dilation", "congestion", "method"}
_ONLY_THE_MEANS = {"timeout", "jobs", "seed", "scheduler", "labels", "no_title"}


def for_all_sizes(command: Command, arguments: Mapping[str, Any], ranges: Ranges) -> Result | str | None:
    """The verdict. Anything else leaves the sizes to the sweep, and a text says why."""
    if arguments.get("method", "auto") not in ("auto", "smt"):
        return None
    for option, value in arguments.items():
        is_unset = value == [] or (option, str(value)) == ("copies", "1")
        if option not in _COVERED | _ONLY_THE_MEANS and not is_unset:
            return f"No proof for all sizes serves --{option.replace('_', '-')}."
    may_sweep = not is_open(ranges) and arguments.get("method") != "smt"
    try:
        if may_sweep and _is_quick(arguments, ranges):
            return None
        if isinstance(asked := _claim(arguments, ranges), str):
            return asked
    except InputError:
        return None  # The sweep reports it, at the size that has it.
    try:
        with proving_time():
            is_brief = may_sweep and isinstance(asked.topologies[1].sizes.ports, int)
            with time_limit(SECONDS_BEFORE_A_SWEEP if is_brief else None):
                found = _by_given_map(asked) if asked.given else _by_construction(asked)
    except (Untranslatable, OutOfTime) as error:
        return why_unproved(error)
    return (
        _from_first_unproved(command, arguments, asked, found.size) if isinstance(found, Unproved) else found
    )


def _first_networks(arguments: Mapping[str, Any], sizes: Any) -> list[Network]:
    """The guest and the host, at the first of these sizes at which both exist."""
    for size in islice(sizes, _SIZES_SEARCHED):
        with suppress(NothingThere):
            return [load_network(at_size(arguments, size)[role]) for role in ("guest", "host")]
    raise NothingThere("at none of these sizes do both networks exist")


def _is_quick(arguments: Mapping[str, Any], ranges: Ranges) -> bool:
    """Judged at every few sizes, smallest first, since a user's large network is slow to load."""
    sizes = in_rising_order(ranges)
    for place in sorted({*range(0, len(sizes), len(sizes) // 16 + 1), len(sizes) - 1}):
        with suppress(NothingThere):
            networks = _first_networks(arguments, [sizes[place]])
            in_bulk = "map" not in arguments and all(getattr(net, "on_arrays", False) for net in networks)
            if max(net.size for net in networks) * len(sizes) > (QUICK_ON_ARRAYS if in_bulk else QUICK_NODES):
                return False
    return True


def _claim(arguments: Mapping[str, Any], ranges: Ranges) -> SizedMap | str:
    members = _first_networks(arguments, rising_from(ranges) if is_open(ranges) else in_rising_order(ranges))
    guest, host = (_named(arguments[role], net) for role, net in zip(("guest", "host"), members, strict=True))
    if guest is None or host is None:
        sized = ", ".join(known.name for known in FAMILIES.values() if known.resize)
        return f"Proofs for all sizes cover only {sized}, and a family of your own."
    dilation, congestion = arguments.get("dilation"), arguments.get("congestion")
    if "map" not in arguments:
        return SizedMap(guest, host, ranges, dilation or 1, congestion or 1)
    if dilation is None and congestion is None:
        return "A proof for all sizes needs a bound to prove, such as --dilation 1."
    if isinstance(given := arguments["map"], str | os.PathLike) and names_in(str(given)):
        return "A proof for all sizes needs one map for them all. It may name the networks' parameters."
    if not isinstance(function := load_map(given, *members)[0], UserFunction):
        return "A proof for all sizes needs a map that is a function of the addresses."
    return SizedMap(guest, host, ranges, dilation, congestion, function)


def _named(given: Any, member: Network) -> Named | None:
    """None unless it is one formula, or the name is a family's own and then its numbers."""
    given = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    if not isinstance(member, FormulaNetwork):
        return None
    if not (isinstance(given, str | os.PathLike) and names_in(str(given))):
        return Named("", member)
    parts, family = family_and_sides(str(given)), family_of(member)
    if not (parts and family):
        return None
    if family.definition:
        is_own = isinstance(given, FamilyTemplate) or family_in(str(given)) is not None
        is_own = is_own and len(parts[1]) == len(family.definition.parameters)
    else:
        is_own = family.resize is not None and parts[0].strip().lower().replace("_", "-") == family.name
    return Named(str(given), member) if is_own else None


def _extents(topology: Topology) -> Terms:
    sizes, network = topology.sizes, topology.network
    if sizes.extents:
        return sizes.extents
    # The test for a node has just one value bound to it: the size, the shape or the depth.
    bound = next(iter(getattr(sizes.is_node, "keywords", {}).values()), network.size)
    return bound if isinstance(bound, tuple) else (bound,)


def _by_given_map(asked: SizedMap) -> Result | Unproved:
    """Short walks are far fewer, so a bound that is not tight is proved by a smaller one."""
    for dilation in sorted({1, min(asked.dilation or 1, 2), asked.dilation or 1}):
        if isinstance(found := asked.prove_given(dilation), Result):
            break
    return found


def _by_construction(asked: SizedMap) -> Result | Unproved | str:
    """If none is proved, the size up to which the best of them is."""
    (guest, host), bound = asked.topologies, asked.dilation or 1
    ways = list(candidates(guest.network, _extents(guest), host.network, _extents(host)))
    tries = [(way, 1) for way in ways] + [(way, 2) for way in ways if way.dilation == 2 <= bound]
    tries += [(way, bound) for way in ways if bound > min(way.dilation, 2) or way.dilation == 1 < bound]
    gaps, why = [], ""
    for way, dilation in tries:
        try:
            with time_limit(max(SECONDS_EACH, seconds_left() / 3)):
                found = asked.prove_construction(way.name, way.place, dilation)
        except (Untranslatable, OutOfTime) as error:
            check_time()
            why = why or f" As to {way.name}: {why_unproved(error)}"
            continue
        if isinstance(found, Result):
            return found
        gaps.append(found)
    if why or not gaps:
        return f"None of our constructions is proved for all these sizes.{why}"
    return max(gaps, key=lambda gap: _rank(gap.size))


def _rank(size: Size) -> tuple[int, ...]:
    return sum(size.values()), *size.values()


def _from_first_unproved(
    command: Command, arguments: Mapping[str, Any], asked: SizedMap, first: Size
) -> Result | str:
    """Run the command on the sizes from there on, in search of a failure."""
    ranges, tried = asked.ranges, list[Result]()
    sizes = rising_from(ranges, *_rank(first)[:-1]) if is_open(ranges) else in_rising_order(ranges)
    later = (size for size in sizes if _rank(size) >= _rank(first))
    with suppress(OutOfTime), time_limit(TRYING_SECONDS):
        for size in islice(filter(asked.exists, islice(later, _SIZES_SEARCHED)), TRIED_SIZES):
            try:
                result = command(**at_size(arguments, size) | {"method": "auto"})
            except TooLarge as error:
                result = undecided_size(str(error))
            except InputError as error:
                raise InputError(f"for {show_size(size)}: {error}") from error
            tried.append(replace(result, name=show_size(size), parameters=size))
            if result.verdict is Verdict.REFUTED:
                return asked.refuted(tried)
    what = "The solver's proof of the map" if asked.given else "The best of our constructions"
    return f"{what} stops at {show_size(first)}. It covers every size before that."
