"""What a routing is: for a packet in some state, the hops that it may take next."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from topocert.verify.errors import InputError
from topocert.verify.hop import Hop
from topocert.verify.links import NONE, Ints
from topocert.verify.network import Address, FormulaNetwork, Network, bind, is_integer, show

MAX_VCS = 256
MAX_OFFERS = 2**16
"""Hops from one call of a routing, which bounds a generator that never ends."""
WORTH_COMPILING = 500_000
"""States. The interpreter takes as long over this many as numba takes to compile."""


class State(NamedTuple):
    """All that a routing may read about a packet. At injection `prev` is `node` and `vc` is 0."""

    node: Address
    dst: Address
    src: Address
    prev: Address
    vc: int


class States(NamedTuple):
    """Many states, as columns of numbers. A column that the routing does not read is None."""

    node: Ints
    dst: Ints
    src: Ints | None
    """The label that a packet keeps from injection on: its source, unless the traffic says otherwise."""
    via: Ints | None
    """The link from `prev`, or NONE at injection."""
    vc: Ints | None

    def take(self, rows: Any) -> "States":
        return States._make(None if column is None else column[rows] for column in self)


class Offers(NamedTuple):
    """The hops offered in many states, state after state. A hop over no link has the link NONE."""

    state: Ints | None
    """The row that each hop is offered in, or None if each row offers exactly one."""
    link: Ints
    vc: Ints | None
    """None if every hop is on virtual channel 0."""


class Routing(ABC):
    """A routing on one network."""

    name: str
    network: Network
    reads: frozenset[str] = frozenset()
    """Which of "src", "prev" and "vc" its hops may depend on. Every routing reads `node` and `dst`."""
    oblivious: bool = False
    """Whether, unless the user says otherwise, a blocked packet is tied to the one hop that it chose."""
    built_in: bool = False
    assumptions: tuple[str, ...] = ()

    @abstractmethod
    def offers(self, states: States) -> Offers:
        """The hops of packets that have not arrived. It may be called from several threads at once."""

    def hops(self, state: State) -> tuple[Hop, ...]:
        """The hops of one packet, by address. A hop over no link goes to None, unless more is known."""
        network, links = self.network, self.network.links
        node, dst, src, prev = (np.array([network.number(address)]) for address in state[:4])
        offers = self.offers(self.states(node, dst, src, links.find(prev, node), np.array([state.vc])))
        vcs = np.zeros_like(offers.link) if offers.vc is None else offers.vc
        return tuple(
            Hop(None if link == NONE else network.address(links.head[link]), vc)
            for link, vc in zip(offers.link.tolist(), vcs.tolist(), strict=True)
        )

    def states(self, node: Ints, dst: Ints, src: Ints, via: Ints, vc: Ints) -> States:
        """The given columns, less those that this routing does not read."""
        read = self.reads
        return States(
            node,
            dst,
            src if "src" in read else None,
            via if "prev" in read else None,
            vc if "vc" in read else None,
        )

    def accelerated(self, states: int) -> "Routing | None":
        """The same routing in a form that frees the interpreter, if one pays for this many states."""
        return self


@dataclass(frozen=True)
class Call:
    """A user's function, whose failures are the user's to mend and so are bad input."""

    function: Callable[..., Any]
    name: str

    def failure(self, error: BaseException, arguments: Mapping[str, Any]) -> InputError:
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        line = f" on line {trace.tb_lineno}" if trace else ""
        return self.complaint(f"raised {type(error).__name__}{line} ({error})", arguments)

    def complaint(self, what: str, arguments: Mapping[str, Any]) -> InputError:
        called = ", ".join(f"{name}={show(value)}" for name, value in arguments.items())
        return InputError(f"{self.name} {what} when called with {called}")


class FunctionRouting(Routing):
    """A plain function that names what it reads, and returns one hop or yields several."""

    def __init__(
        self,
        network: Network,
        function: Callable[..., Any],
        name: str,
        options: Mapping[str, Any] | None = None,
        built_in: bool = False,
    ) -> None:
        self.network, self.name, self.built_in = network, name, built_in
        parameters = {**network.parameters, **(options or {})}
        named = inspect.signature(function).parameters
        for parameter in named.values():
            known = parameter.name in State._fields or parameter.name in parameters
            by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if not by_name or (not known and parameter.default is parameter.empty):
                raise InputError(
                    f"{name} takes '{parameter.replace(annotation=parameter.empty)}', but a routing on "
                    f"{network.name} may name only {', '.join([*State._fields, *parameters])}"
                )
        self.function = bind(function, parameters)
        """The function with the network's parameters fixed. It takes `arguments` by name."""
        self.arguments = tuple(field for field in State._fields if field in named)
        self.reads = frozenset(self.arguments) - {"node", "dst"}
        self._call = Call(function, name)
        if not built_in:
            self.assumptions = (f"What {name} offers depends on its arguments alone.",)

    def hops(self, state: State) -> tuple[Hop, ...]:
        arguments = {name: getattr(state, name) for name in self.arguments}
        return self._read(self._answer(arguments), arguments)

    def _answer(self, arguments: dict[str, Any]) -> Any:
        try:
            answer = self.function(**arguments)
            return list(islice(answer, MAX_OFFERS + 1)) if isinstance(answer, Iterator) else answer
        except (Exception, SystemExit) as error:
            raise self._call.failure(error, arguments) from error

    def _read(self, answer: Any, arguments: dict[str, Any]) -> tuple[Hop, ...]:
        if answer is None:
            return ()
        several = isinstance(answer, list | set)
        if several and len(answer) > MAX_OFFERS:
            raise self._call.complaint(f"offered more than {MAX_OFFERS} hops", arguments)
        hops = [hop if isinstance(hop, Hop) else Hop(hop) for hop in (answer if several else [answer])]
        for hop in hops:
            if not (is_integer(hop.vc) and 0 <= hop.vc < MAX_VCS):
                wanted = f"a whole number from 0 to {MAX_VCS - 1}"
                raise self._call.complaint(f"gave the virtual channel {hop.vc!r}, not {wanted},", arguments)
            if not self._could_be_address(hop.next):
                wanted = f"an address such as {self.network.address(0)!r}"
                raise self._call.complaint(f"gave {hop.next!r}, not {wanted},", arguments)
        return tuple(dict.fromkeys(hops))

    def _could_be_address(self, value: object) -> bool:
        """A step off the edge of a mesh is a wrong hop. A value of another kind is a mistake in the code."""
        return value in self.network or _kind(value) == _kind(self.network.address(0))

    @cached_property
    def _exits(self) -> list[dict[Address, int]]:
        links, addresses = self.network.links, self.network.addresses
        exits: list[dict[Address, int]] = [{} for _ in addresses]
        for link, (tail, head) in enumerate(zip(links.tail.tolist(), links.head.tolist(), strict=True)):
            exits[tail].setdefault(addresses[head], link)
        return exits

    def offers(self, states: States) -> Offers:
        addresses, exits = self.network.addresses, self._exits
        numbers = {"node": states.node, "dst": states.dst, "src": states.src}
        if states.via is not None:
            numbers["prev"] = np.where(states.via == NONE, states.node, self.network.links.tail[states.via])
        columns = {
            name: [addresses[number] for number in column.tolist()]
            for name, column in numbers.items()
            if column is not None and name in self.arguments
        }
        if states.vc is not None:
            columns["vc"] = states.vc.tolist()
        names, offered = list(columns), []
        for row, (node, *values) in enumerate(zip(states.node.tolist(), *columns.values(), strict=True)):
            arguments = dict(zip(names, values, strict=True))
            answer = self._answer(arguments)
            if _is_plain(answer) and answer in exits[node]:
                offered.append((row, exits[node][answer], 0))
            else:
                for hop in self._read(answer, arguments):
                    offered.append((row, exits[node].get(hop.next, NONE), hop.vc))
        return Offers(*np.array(offered, np.int64).reshape(-1, 3).T.copy())

    def accelerated(self, states: int) -> Routing | None:
        if states < WORTH_COMPILING or not isinstance(self.network, FormulaNetwork):
            return None
        if not self.built_in:
            return None
        from topocert.verify.compiled import compile_routing

        return compile_routing(self, self.network)


def _is_plain(value: object) -> bool:
    kind = type(value)
    return kind is int or kind is str or (kind is tuple and set(map(type, value)) <= {int, str})  # type: ignore[call-overload]


def _kind(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_kind, value))
    return int if is_integer(value) else type(value)
