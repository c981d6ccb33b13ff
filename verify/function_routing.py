"""A routing that is a plain Python function."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice, repeat
from types import GeneratorType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topocert.verify.functions.arguments import arguments_of, bind, bound_by_name
from topocert.verify.functions.call import GuardedCall
from topocert.verify.functions.first_headers import FirstHeaders
from topocert.verify.functions.stated_router import refuse_unstated_headers, stated_router
from topocert.verify.functions.user_function import UserFunction
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.headers import WANTED, Headers, as_header
from topocert.verify.hop import EJECT, Ejection, Header, Hop
from topocert.verify.network import Address, Network, is_integer
from topocert.verify.result import Standing
from topocert.verify.routing import EJECTED, MAX_VCS, Offers, Routing, State, States
from topocert.verify.runtime.errors import InputError

_READABLE = (*State._fields, "message")
MAX_OFFERS = 2**16
"""Hops from one call of a routing, which bounds a generator that never ends."""
WORTH_COMPILING = 1.5
"""Seconds. To load numba, prove a function safe and compile it takes about this long."""


class FunctionRouting(Routing):
    """A plain function that names what it reads, and returns one hop or yields several."""

    def __init__(
        self,
        network: Network,
        function: Callable[..., Any],
        name: str,
        options: Mapping[str, Any] | None = None,
        built_in: bool = False,
        compiler: Callable[["FunctionRouting"], Routing | None] | None = None,
    ) -> None:
        """`compiler` gives a faster form of the routing, or None. Without one, the function is interpreted."""
        self._compiler = compiler
        self.network, self.name, self.built_in = network, name, built_in
        parameters = {**network.parameters, **(options or {})}
        self.sees_failures = _sees_failures(function) and "failed" not in parameters
        readable = (*_READABLE, "failed") if self.sees_failures else _READABLE
        self.user = None if built_in else UserFunction(function, name, network.name, parameters, readable)
        self.buffers, self.choice, headers = stated_router(function)
        named = arguments_of(function) or {}
        self.function = self.user.function if self.user else bind(function, parameters)
        """The function with the network's parameters fixed. It takes `arguments` by name."""
        if self.sees_failures:
            self.function = bind(self.function, {"failed": frozenset()})
        self.arguments = tuple(name for name in named if name in State._fields)
        leading = list(named.values())[: len(self.arguments)]
        self._by_position = all(
            p.name in State._fields and p.kind is p.POSITIONAL_OR_KEYWORD for p in leading
        )
        self.reads = frozenset(self.arguments) - {"node", "dst"}
        self._call = self.user.call if self.user else GuardedCall(name)
        if self.user:
            self.name = self.user.name
            others = " and the values named" * (self.name != name)
            pure = f"What {name} offers depends on its arguments{others} alone."
            self.assumptions = (Standing(pure, "a pure routing"),)
        self.headers = Headers(name)
        self._first = FirstHeaders(headers, name, network.name, parameters) if headers else None
        if "message" in named or (self._first and "message" in self._first.reads):
            self.reads |= {"message"}
        if self._first and "header" not in self.reads:
            raise InputError(f"{name} states headers, but does not take the argument 'header'")
        if self._first and self.user:
            picks = f"A source may pick any header that {self._first.user.name} gives."
            self.assumptions += (Standing(picks, "any stated header"),)
        elif self.user and "header" in self.reads:
            refuse_unstated_headers(name, named["header"], self.user.hidden.reached)
            self.assumptions += ("Every packet starts with the header 0, since no `headers` are stated.",)

    def for_message(self, message: str) -> "FunctionRouting":
        routing = copy.copy(self)
        routing.function, routing.reads = bind(self.function, {"message": message}), self.reads - {"message"}
        if self._first:
            routing._first = copy.copy(self._first)
            routing._first.function = bind(self._first.function, {"message": message})
        return routing

    def told_of(self, failed: frozenset[tuple[Address, Address]]) -> "FunctionRouting":
        routing = copy.copy(self)
        routing.function = bind(self.function, {"failed": failed})
        return routing

    @property
    def stated_headers(self) -> FirstHeaders | None:
        return self._first

    def headers_between(self, src: Address, dst: Address) -> list[Header]:
        return self._first.between(src, dst) if self._first else [0]

    def first_headers(self, source: Ints, dst: Ints) -> tuple[Ints, Ints]:
        if not (self._first and len(source)):
            return super().first_headers(source, dst)
        each = self._first.numbered(
            self._addresses[source].tolist(), self._addresses[dst].tolist(), self.headers
        )
        return np.arange(len(each)).repeat(list(map(len, each))), np.concatenate(each)

    def confirm_unchanged(self) -> None:
        if self.user:
            self.user.confirm_unchanged()
        if self.user and self._first:
            self._first.user.confirm_unchanged()

    def hops(self, state: State) -> tuple[Hop, ...]:
        arguments = {name: getattr(state, name) for name in self.arguments}
        with self._call.blamed(lambda: arguments):
            answer = _drained(self.function(**arguments))
        return self._read(answer, arguments)

    def _read(self, answer: Any, arguments: dict[str, Any]) -> tuple[Hop, ...]:
        if answer is None:
            return ()
        several = isinstance(answer, list)
        if several and len(answer) > MAX_OFFERS:
            raise self._call.complaint(f"offered more than {MAX_OFFERS} hops", arguments)
        hops = [hop if isinstance(hop, Hop) else Hop(hop) for hop in (answer if several else [answer])]
        for hop in hops:
            if not (isinstance(hop.vc, (int, np.integer)) and 0 <= hop.vc < MAX_VCS):
                wanted = f"a whole number from 0 to {MAX_VCS - 1}"
                raise self._call.complaint(f"gave the virtual channel {hop.vc!r}, not {wanted},", arguments)
            if not self._could_be_address(hop.next):
                wanted = f"an address such as {self.network.address(0)!r}"
                raise self._call.complaint(f"gave {hop.next!r}, not {wanted},", arguments)
            if hop.header is not None and as_header(hop.header) is None:
                raise self._call.complaint(f"gave the header {hop.header!r:.40}, not {WANTED},", arguments)
        return tuple(dict.fromkeys(map(_normalised, hops)))

    def _could_be_address(self, value: object) -> bool:
        """A step off the edge of a mesh is a wrong hop. A value of another kind is a mistake in the code."""
        return value is EJECT or value in self.network or _kind(value) == _kind(self.network.address(0))

    @cached_property
    def _addresses(self) -> NDArray[Any]:
        return np.fromiter(self.network.addresses, object, self.network.size)

    def offers(self, states: States) -> Offers:
        links, count = self.network.links, len(states.node)
        prev = None if states.via is None else links.previous(states.node, states.via)
        numbers: dict[str, Any] = dict(zip(State._fields, states._replace(via=prev), strict=True))
        columns = {name: self._values(name, numbers[name]) for name in self.arguments}

        def arguments(row: int) -> dict[str, Any]:
            return {name: column[row] for name, column in columns.items()}

        if self._by_position and columns:
            calls: Iterable[Any] = map(self.function, *columns.values())
        else:
            calls = (self.function(**arguments(row)) for row in range(count))
        answers: list[Any] = []
        with self._call.blamed(lambda: arguments(len(answers))):
            answers.extend(answer if type(answer) in _SINGLE else _drained(answer) for answer in calls)
            if len(answers) < count:  # `map` takes it for the end of the columns
                raise StopIteration
        rows, targets, vcs, written = _flattened(answers)
        is_usual = _are_plain(targets, vcs) and _are_headers(written) and _are_few(rows)
        head = self._numbers_of(targets) if is_usual else None
        if head is None or NONE in head:
            # Something is unusual, and may be a mistake in the code, which `_read` names.
            rows, targets, vcs, written = _flattened(
                [[*self._read(a, arguments(row))] for row, a in enumerate(answers)]
            )
            head = self._numbers_of(targets)
        link = np.where(head < 0, head, links.find(states.node[rows], head))
        vc = np.array(vcs, np.int64) if vcs else np.zeros_like(link)
        header = None if states.header is None else states.header[rows]
        if header is not None and written:
            header[list(written)] = self.headers.numbers(list(written.values()))
        offers = Offers(rows, link, vc, header)
        return offers.each_once() if (rows[1:] == rows[:-1]).any() else offers

    def _values(self, name: str, numbers: Ints) -> list[Any]:
        if name == "header":
            return self.headers.of(numbers)
        return list((numbers if name == "vc" else self._addresses.take(numbers)).tolist())

    @cached_property
    def _numbers(self) -> Mapping[Any, int]:
        """Any other routing is asked only on the way, where EJECT is a hop over no link."""
        numbers = self.network.numbers
        return {**numbers, EJECT: EJECTED} if "header" in self.reads else numbers

    def _numbers_of(self, addresses: Sequence[Address]) -> Ints:
        return np.fromiter(map(self._numbers.get, addresses, repeat(NONE)), np.int64, len(addresses))

    def accelerated(self, seconds: float) -> Routing | None:
        return self._compiled if seconds >= WORTH_COMPILING or "_compiled" in vars(self) else None

    @cached_property
    def _compiled(self) -> Routing | None:
        return self._compiler(self) if self._compiler else None

    def __getstate__(self) -> dict[str, Any]:
        """A copy may be given another function, so it is compiled afresh."""
        return {name: value for name, value in vars(self).items() if name != "_compiled"}


_SINGLE = frozenset({int, tuple, Hop, type(Hop(0, header=0)), str})


def _sees_failures(function: Callable[..., Any]) -> bool:
    """Whether it takes `failed`, and the user has not given that a value of their own."""
    with suppress(ValueError):  # `UserFunction` says what is wrong.
        if (taken := (arguments_of(function) or {}).get("failed")) and "failed" not in bound_by_name(
            function
        ):
            return taken.default is taken.empty or not taken.default
    return False


def _normalised(hop: Hop) -> Hop:
    if type(hop.vc) is int and hop.header is None:
        return hop
    return Hop(hop.next, int(hop.vc), header=as_header(hop.header))


def _drained(answer: Any) -> Any:
    """The hops of a generator, or a copy of a list that the function may go on to change."""
    several = isinstance(answer, (GeneratorType, list, set, range, Iterator))
    return list(islice(answer, MAX_OFFERS + 1)) if several else answer


def _types(values: Iterable[Any]) -> set[type]:
    return set(map(type, values))


def _flattened(answers: list[Any]) -> tuple[Ints, Sequence[Any], Sequence[Any], dict[int, Any]]:
    """For each hop: its row, its address, and unless none names one, its virtual channel. Last, the headers that
    are written, by the places of their hops.
    """
    rows, hops = np.arange(len(answers)), answers
    if list in (kinds := _types(answers)):
        lists = [answer if type(answer) is list else [answer] for answer in answers]
        rows, hops = rows.repeat(list(map(len, lists))), list(chain.from_iterable(lists))
        kinds = _types(hops)
    if not any(issubclass(kind, Hop) for kind in kinds):
        return rows, hops, (), {}
    targets = [hop.next if isinstance(hop, Hop) else hop for hop in hops]
    vcs = [hop.vc if isinstance(hop, Hop) else 0 for hop in hops]
    may_write = any(issubclass(kind, Hop) for kind in kinds - {Hop})
    headers = (hop.header if isinstance(hop, Hop) else None for hop in hops) if may_write else ()
    return rows, targets, vcs, {place: header for place, header in enumerate(headers) if header is not None}


def _are_plain(targets: Sequence[Any], vcs: Sequence[Any]) -> bool:
    """Whether they are of the usual types, in which equal values mean the same."""
    if Ejection in (kinds := _types(targets)):
        return _are_plain([target for target in targets if target is not EJECT], vcs)
    parts = _types(chain.from_iterable(targets)) if kinds == {tuple} else kinds
    return parts <= {int, str} and _types(vcs) <= {int, bool} and all(0 <= vc < MAX_VCS for vc in set(vcs))


def _are_headers(written: Mapping[int, Any]) -> bool:
    kinds = _types(written.values())
    tuples = (header for header in written.values() if type(header) is tuple) if tuple in kinds else ()
    return kinds <= {int, tuple} and _types(chain.from_iterable(tuples)) <= {int}


def _are_few(rows: Ints) -> bool:
    return not (rows[MAX_OFFERS:] == rows[:-MAX_OFFERS]).any()


def _kind(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_kind, value))
    return int if is_integer(value) else type(value)
