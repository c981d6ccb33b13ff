"""A routing as formulas, for a proof by induction on its hops. The network's sizes may be unknowns.

The proof is given as a witness: an invariant, which is true of every state that a packet can reach, and quantities
that rise or fall along its route. A search supplies the witness, and induction.py checks it. Each network is
finite, so a quantity that rises at every hop rules out loops. It needs a bound only if it reads the header.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any, NamedTuple

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.arguments import arguments_of
from topocert.verify.hop import EJECT
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import MAX_VCS
from topocert.verify.runtime.limits import check_time
from topocert.verify.smt.bounds import Bounds
from topocert.verify.smt.encode import BITWISE, encode
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.operators import truth
from topocert.verify.smt.solver import Solution, Undecided, decide, solve
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import (
    Expr,
    Term,
    add,
    and_,
    arithmetic,
    bottom_up,
    eq,
    implies,
    ite,
    le,
    lt,
    not_,
    or_,
    sub,
    variable,
)
from topocert.verify.smt.translate import Run, Translator
from topocert.verify.smt.values import UNBOUND, Value, first_of
from topocert.verify.symbolic.packets.first_headers import Pick, Picking
from topocert.verify.symbolic.packets.header_layout import HeaderLayout, NewShape
from topocert.verify.symbolic.packets.message_classes import NO_MESSAGES, MessageClasses
from topocert.verify.symbolic.states import offers, whole_numbers

Terms = tuple[Any, ...]
MAX_PORTS = 512
"""Of one node, for a proof."""
_SECONDS_AT_ONCE = 1.0
_SPARE_BITS = 16
"""A field of a header may have so many more than an address, where that is bounded."""
_KNOWN = {"src", "prev", "vc", "header"}
_MAKERS: dict[str, Callable[..., Any]] = {"le": le, "eq": eq, "not": not_, "and": and_, "ite": ite}


def substitute(roots: Iterable[Expr], old: Sequence[Term], new: Sequence[Expr]) -> Terms:
    roots, made = tuple(roots), dict[Any, Expr](zip(old, new, strict=True))
    for term in bottom_up(roots, set(old)):
        args = [made[arg] if isinstance(arg, Term) else arg for arg in term.args]
        made[term] = term if term.label else _MAKERS.get(term.op, partial(arithmetic, term.op))(*args)
    return tuple(made[root] if isinstance(root, Term) else root for root in roots)


def unknowns_in(roots: Iterable[Expr]) -> set[Term]:
    return {term for term in bottom_up(roots) if term.label}


def same(a: Terms, b: Terms) -> Any:
    return and_(*(eq(x, y) for x, y in zip(a, b, strict=True)))


def below(a: Terms, b: Terms) -> Any:
    """Compared from the left."""
    answer: Expr = False
    for x, y in reversed(list(zip(a, b, strict=True))):
        answer = or_(lt(x, y), and_(eq(x, y), answer))
    return answer


class Sizes(NamedTuple):
    """A set of networks of one family: what differs between them, in terms of unknowns."""

    unknowns: tuple[Term, ...]
    premise: Expr
    parameters: Mapping[str, Any]
    is_node: Callable[[Any], Any]
    ports: Expr
    extents: Terms = ()
    """A number above each coordinate, where that is known. It only guides the search and the solver."""


class Topology:
    """What the running code says of the nodes and links of one network, or of a set of them.

    An address is a tuple here, even on a network whose addresses are integers. Raises Untranslatable.
    """

    def __init__(self, network: FormulaNetwork, sizes: Sizes | None = None, few_ports: bool = True) -> None:
        self.network, self._length = network, network.numbering.length
        self.sizes = sizes or Sizes((), True, network.parameters, network.numbering.is_node, network.ports)
        self.most_ports: int = Bounds([self.sizes.premise])[self.sizes.ports][1]
        if few_ports and self.most_ports > MAX_PORTS:
            why = f"a node may have more than {MAX_PORTS} ports" + ". Give the range an end" * bool(sizes)
            raise Untranslatable(why, "the network")

    def solve(self, facts: Sequence[Expr], seconds: float | None = None) -> Solution | None:
        """Over the integers where that can be. A step round a ring of unknown size is far harder on words."""
        on_integers = self.sizes.unknowns and not any(term.op in BITWISE for term in bottom_up(facts))
        return decide(encode(facts, prefer_words=False if on_integers else None), seconds)

    def unknown_address(self, name: str) -> Terms:
        return tuple(variable(f"{name}[{axis}]") for axis in range(self._length or 1))

    def address(self, coordinates: Terms) -> Any:
        return coordinates if self._length else coordinates[0]

    def resized(self, function: "partial[Any]") -> "partial[Any]":
        """The function, with these sizes in place of those of the one network."""
        changed = self.sizes.parameters.keys() & function.keywords.keys()
        return partial(function, **{name: self.sizes.parameters[name] for name in changed})

    def is_node(self, coordinates: Terms) -> Any:
        translator, given = Translator([self.sizes.premise]), [self.address(coordinates)]
        run = translator.perform(lambda f: truth(f, translator.call(f, self.sizes.is_node, given, {})))
        assert translator.never(run.trouble), "the test for a node never faults"
        return run.value

    def through(self, node: Terms, port: Expr, premise: Expr) -> tuple[Terms, Expr]:
        """Where a port leads if the premise holds, and the condition under which the function fails instead."""
        return self._through(Translator([premise]), node, port)

    def _through(self, translator: Translator, node: Terms, port: Expr) -> tuple[Terms, Expr]:
        neighbour, given = self.resized(self.network.neighbour), [self.address(node), port]
        run = translator.perform(
            lambda frame: whole_numbers(frame, translator.call(frame, neighbour, given, {}), self._length)
        )
        return (node, True) if run.value is UNBOUND else (run.value, run.trouble)


class System(Topology):
    """A packet's state, its next hop, and the hop after that, as unknowns; and what the running code says of them.

    A hop is the next node, the header after the hop, and last the virtual channel. Unless the routing reads them, the
    header and the message have no terms. A packet may be of any class of `messages`.
    """

    def __init__(
        self, routing: FunctionRouting, sizes: Sizes | None = None, messages: MessageClasses = NO_MESSAGES
    ) -> None:
        assert isinstance(routing.network, FormulaNetwork)
        assert messages.are_well_formed
        self.messages, classes = messages, messages.names
        if unknown := sorted(routing.reads - _KNOWN - ({"message"} if classes else set())):
            raise Untranslatable(f"it reads `{unknown[0]}`, which no proof covers", routing.name)
        super().__init__(routing.network, sizes)
        self.routing, self.classes, self.has_header = routing, classes, "header" in routing.reads
        self.node, self.dst, self.src, self.prev, self.next, after = map(
            self.unknown_address, ("node", "dst", "src", "prev", "next", "after")
        )
        self.vc, self.next_vc, after_vc = (variable(f"vc[{hops}]", 0, MAX_VCS - 1) for hops in range(3))
        self.message: Terms = (variable("message", 0, len(classes) - 1),) * ("message" in routing.reads)
        nodes = map(self.is_node, (self.node, self.dst, self.src, self.prev))
        # A packet with a header is also asked at its destination.
        apart = not_(same(self.src if self.has_header else self.node, self.dst))
        self.premise = and_(self.sizes.premise, *nodes, apart)
        self.injected = and_(same(self.node, self.src), same(self.node, self.prev), eq(self.vc, 0))
        self._proved: set[Expr] = set()

        translator = Translator([self.premise])
        run, first = self._translated(translator)
        self.next_header, after_header = (
            self._unknown_header("next header"),
            self._unknown_header("last header"),
        )
        fixed = (*self.dst, *self.src)
        self.state: Terms = (*self.node, *fixed, *self.prev, *self.message, *self.header, self.vc)
        self.successor: Terms = (
            *self.next,
            *fixed,
            *self.node,
            *self.message,
            *self.next_header,
            self.next_vc,
        )
        self.hop: Terms = (*self.next, *self.next_header, self.next_vc)
        self.second_hop: Terms = (*after, *after_header, after_vc)

        self.first_headers: list[tuple[Expr, Terms]] = [] if first.value is UNBOUND else first.value
        """Each with the condition under which a source may pick it. Both may read `picks`."""
        self.starts = and_(
            self.injected, or_(*(and_(o, same(h, self.header)) for o, h in self.first_headers))
        )
        self.first_events, self.events = first.events, run.events
        answers = () if run.value is UNBOUND else run.value
        self.offers: list[tuple[Expr, Terms]] = [
            (offered, (*(to if self._length else (to,)), *(header or self.header), vc))
            for offered, to, vc, header in answers
            if to is not EJECT
        ]
        self.moves = or_(*(offered for offered, _ in self.offers))
        self.taken = and_(self.is_node(self.next), or_(*(and_(o, same(h, self.hop)) for o, h in self.offers)))
        self.is_asked_again = self.has_header or not_(same(self.next, self.dst))
        self.goes_on = self.then(self.moves)[0] if self.has_header else self.is_asked_again
        """Whether the packet may take another hop after this one."""

        ports = [
            (lt(port, self.sizes.ports), *self._through(translator, self.node, port))
            for port in range(self.most_ports)
        ]
        self.heads = [head for _, head, _ in ports]
        """Where each port leads, at the sizes that have it."""
        ways = (and_(present, same(head, self.next)) for present, head, _ in ports)
        self.linked = and_(self.is_node(self.next), or_(*ways), not_(same(self.node, self.next)))
        self.runs = not_(or_(run.trouble, *(and_(present, fails) for present, _, fails in ports)))
        stays_inside = (implies(offered, self.is_node(hop[: len(after)])) for offered, hop in self.offers)
        ejects = or_(*(answer.offered for answer in answers if answer.next is EJECT))
        self.can_move = and_(
            or_(self.moves, ejects), *stays_inside, implies(ejects, same(self.node, self.dst))
        )

    def _unknown_header(self, name: str) -> Terms:
        return self.layout.unknown(name) if self.has_header else ()

    def is_of(self, classes: Iterable[int]) -> Expr:
        """Whether the packet may be of one of these classes, which are places in `messages.names`."""
        return or_(*(and_(*(eq(message, one) for message in self.message)) for one in classes))  # type: ignore[no-any-return]

    @property
    def vnet(self) -> Expr:
        """The packet's virtual network. It is 0 for all if the routing does not tell their classes apart."""
        each = enumerate(self.messages.vnet_of) if self.message else ()
        return first_of([*((self.is_of([one]), vnet) for one, vnet in each), (True, 0)])  # type: ignore[no-any-return]

    def arguments(self, with_header: bool = True) -> dict[str, Value]:
        """The state, as a function is given it."""
        addresses = {"node": self.node, "dst": self.dst, "src": self.src, "prev": self.prev}
        given = {name: self.address(value) for name, value in addresses.items()} | {"vc": self.vc}
        if self.message:
            given["message"] = first_of((self.is_of([at]), one) for at, one in enumerate(self.classes))
        return given | {"header": self.layout.value(self.header) if self.has_header and with_header else 0}

    def _translated(self, translator: Translator) -> tuple[Run, Run]:
        """The offers and the first headers. They are translated again until the layout has each header's shape."""
        bounds = (translator.bounds[x] for x in self.node)
        most = max(abs(end) for ends in bounds for end in ends)
        self.layout = HeaderLayout((), most if most == math.inf else (int(most) + 1) << _SPARE_BITS)
        function = self.resized(self.routing.function)
        writing: list[Any] = [lambda frame, header: self.layout.terms(frame, header)] * self.has_header
        while True:
            self.header = self._unknown_header("header")
            try:
                first = self._first_headers()
                if self.has_header and not self.layout.shapes:
                    raise Untranslatable("it gives no header", f"`headers` of {self.routing.name}")
                given = self.arguments()
                arguments = {name: given[name] for name in arguments_of(function) or () if name in given}
                return offers(translator, function, self._length, *writing, **arguments), first
            except NewShape as new:
                self.layout = self.layout.widened(new.shape)

    def _first_headers(self) -> Run:
        translator, stated = Picking([self.premise]), self.routing.stated_headers
        self.picks: list[Pick] = translator.picks

        def read(frame: Frame) -> list[tuple[Expr, Terms]]:
            headers, found = [0], list[tuple[Expr, Terms]]()
            if stated:
                given = self.arguments(with_header=False)
                arguments = {name: given[name] for name in stated.reads}
                headers = translator.call(frame, self.resized(stated.function), [], arguments)

            def note(header: Value) -> None:
                terms = self.layout.terms(frame, header)
                found.append((frame.guard, terms))

            for present, header in frame.entries(headers):
                frame.when(present, partial(note, header))
            return found

        return translator.perform(read) if self.has_header else Run([(True, ())], ())

    @property
    def has_a_first_header(self) -> Expr:
        """Whether some header is given, with each pick near an end of its range, or a coordinate of the flow."""
        found = or_(*(given for given, _ in self.first_headers))
        for item, among in reversed(self.picks):
            near = [*(add(among.start, steps * among.step) for steps in range(3)), sub(among.stop, 1)]
            found = or_(*(substitute([found], [item], [x])[0] for x in (*near, *self.src, *self.dst)))
        return found  # type: ignore[no-any-return]

    def where(self, condition: Expr) -> "System":
        """The same routing on fewer sizes."""
        require_only([condition], self.sizes.unknowns)
        fewer = copy(self)
        fewer.premise = and_(self.premise, condition)
        return fewer

    def then(self, *terms: Expr) -> Terms:
        """The same terms, one hop later."""
        return substitute(terms, (*self.state, *self.hop), (*self.successor, *self.second_hop))

    def counterexample(self, statement: Expr) -> dict[Term, int] | None:
        if (denial := and_(self.premise, not_(statement))) in self._proved:
            return None
        unknowns = (*self.sizes.unknowns, *self.state, *self.hop, *self.second_hop)
        for fixed, found in self._solutions(denial):
            if found is not None:
                return {x: fixed[x] if x in fixed else found[x] for x in unknowns}
        self._proved.add(denial)
        return None

    def _solutions(self, facts: Expr) -> Iterator[tuple[dict[Term, int], Solution | None]]:
        """Asks about all sizes at once, unless that is slow and the ports of a user's family vary with few values."""
        deciding = list(unknowns_in([self.sizes.ports])) if self.sizes.extents else []
        if len(deciding) != 1 or (span := deciding[0].label).high - span.low > MAX_PORTS:
            yield {}, self.solve([facts])
            return
        try:
            yield {}, self.solve([facts], _SECONDS_AT_ONCE)
        except Undecided:
            for value in range(span.low, span.high + 1):
                check_time()
                yield {deciding[0]: value}, solve(substitute([facts], deciding, [value]))


class Witness(NamedTuple):
    invariant: Expr = True
    """True of every state that a packet can reach."""
    distance: Terms = ()
    """Parts that add up to the distance from the node to the destination, if every route is a shortest one."""
    progress: Terms = ()
    """Otherwise, something that rises from each hop to the next. It may read the whole state."""
    rank: Terms = ()
    """Of the channel that the hop takes."""
    escape: Expr = True
    """Whether that channel is an escape channel. If not all are, there must be a floor."""
    floor: Terms = ()
    """A rank that a packet in this state is sure to be offered, as in `deadlock.escape`."""
    way_out: Terms = ()
    """The hop that offers it."""
    limit: Expr = 0
    """No part of `progress` that reads the header is further from 0 than this."""


def require_only(terms: Iterable[Expr], allowed: Iterable[Term]) -> None:
    if stray := unknowns_in(terms) - set(allowed):
        raise ValueError(f"the witness reads {sorted(map(repr, stray))} where it may not")
