"""Lean expressions with their types, and the conversions between types.

An operation that can raise is written `(← operation)`, which Lean runs before the statement that holds it.
That may change the order of operations. It is harmless, since all exceptions are the one value `none` and
no expression changes anything. An operation that Python may skip gets a `do` block of its own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from topocert.verify.hop import Hop
from topocert.verify.lean.types import (
    BOOL,
    INT,
    NOTHING,
    HopTo,
    Known,
    Sequence,
    Tuple,
    Type,
    common,
    described,
    inner_types,
    is_kind,
    known,
    lean_type,
)
from topocert.verify.smt.source import Untranslatable

ATOM, APPLICATION, RELATION = 1024, 1000, 50
"""How tightly an expression binds, on Lean's own scale."""
MAX_TEXT = 200_000
MAX_CONSTANT_BITS = 4096


@dataclass(frozen=True)
class Term:
    text: str
    type: Type
    binds: int = ATOM
    value: int | None = None
    """Of a constant number or Boolean."""
    parts: tuple["Term", ...] = ()
    """Of a tuple that is written out."""
    statement: "Term | None" = None
    """Of a Boolean, the proposition that it decides. Proofs find that easier."""
    action: str | None = None
    """Of `(← action)`."""
    is_new: bool = False
    """Of a list, that nothing else refers to it."""

    def __post_init__(self) -> None:
        if len(self.text) > MAX_TEXT:
            raise Untranslatable(f"this expression takes more than {MAX_TEXT:,} characters")

    def within(self, binds: int = ATOM) -> str:
        return self.text if self.binds >= binds else f"({self.text})"

    @property
    def may_raise(self) -> bool:
        return "←" in self.text

    @property
    def typed(self) -> "Term":
        """Lean takes a bare numeral for a natural number, unless its neighbours say otherwise."""
        is_numeral = self.value is not None and self.type == INT
        return Term(f"({self.text} : Int)", INT) if is_numeral else self


def applied(function: str, type_: Type, *arguments: Term) -> Term:
    return Term(" ".join([function, *(argument.within() for argument in arguments)]), type_, APPLICATION)


def run(action: str, type_: Type) -> Term:
    return Term(f"(← {action})", type_, action=action)


def attempted(function: str, type_: Type, *arguments: Term) -> Term:
    """The result of a Lean function that gives an `Option`."""
    return run(applied(function, type_, *arguments).text, type_)


def as_action(term: Term) -> str:
    """An `Option` that keeps the term's exceptions to itself."""
    if term.action and "←" not in term.action:
        return term.action
    action = term.action or f"pure {term.within()}"
    return f"(do {action})" if term.may_raise else action


def infix(left: Term, symbol: str, right: Term, binds: int, type_: Type) -> Term:
    return Term(
        f"{left.within(binds + (binds <= RELATION))} {symbol} {right.within(binds + 1)}", type_, binds
    )


def constant(value: Any) -> Term:
    if type(value) is bool:
        return Term(str(value).lower(), BOOL, value=value)
    if type(value) is int:
        if value.bit_length() > MAX_CONSTANT_BITS:
            raise Untranslatable(f"a constant has more than {MAX_CONSTANT_BITS} bits")
        return Term(str(value), INT, ATOM if value >= 0 else 0, value)
    if type(value) is tuple:
        return tuple_of([constant(part) for part in value])
    if type(value) is list:
        return list_of([constant(part) for part in value])
    if type(value) is range:
        bounds = map(constant, (value.start, value.stop, value.step))
        return applied("Py.rangeBy", Sequence(INT, "range"), *bounds)
    if type(value) is Hop and value == Hop(value.next, value.vc):
        return hop(constant(value.next), constant(value.vc))
    return Term("()", known(value))


def decided_by_types(value: Any, *terms: Term) -> Term:
    """A constant in place of an operation on these terms."""
    result = constant(value)
    for term in terms:
        if term.may_raise:
            result = applied(f"Function.const _ {result.typed.within()}", result.type, term)
    return result


def kept(term: Term) -> Term:
    """A value that is named, passed on or put in a container."""
    if is_kind(term.type, "iterator"):
        raise Untranslatable("an iterator can be used only where it is made")
    return term


def hop(address: Term, vc: Term) -> Term:
    return applied("Py.Hop.mk", HopTo(address.type), kept(address).typed, number(vc))


def tuple_of(parts: Iterable[Term]) -> Term:
    parts = tuple(map(kept, parts))
    if len(parts) < 2:
        return of_kind(list_of(parts), "tuple")
    text = ", ".join(part.typed.text for part in parts)
    return Term(f"({text})", Tuple(tuple(part.type for part in parts)), parts=parts)


def list_of(parts: Iterable[Term], item: Type = NOTHING) -> Term:
    parts = tuple(map(kept, parts))
    type_ = Sequence(common(item, *(part.type for part in parts)), "list")
    text = ", ".join(converted(part, type_.item).typed.text for part in parts)
    return Term(f"[{text}]" if parts else f"([] : {lean_type(type_)})", type_, parts=parts)


def of_kind(term: Term, kind: Any) -> Term:
    """The same items in a new tuple, list or iterator."""
    term = items(term)
    return replace(term, type=Sequence(item_type(term), kind), is_new=kind == "list")


def parts_of(term: Term) -> tuple[Term, ...]:
    """Of a tuple of fixed length."""
    types = inner_types(term.type)
    paths = [".2" * at + ".1" * (at < len(types) - 1) for at in range(len(types))]
    return term.parts or tuple(
        Term(term.within() + path, type_) for path, type_ in zip(paths, types, strict=True)
    )


def items(term: Term) -> Term:
    """What a loop over the term would meet, as a list."""
    if isinstance(term.type, Tuple):
        listed = list_of(parts_of(term))
        return replace(listed, type=Sequence(item_type(listed)))
    if not isinstance(term.type, Sequence):
        raise Untranslatable(f"a sequence is needed here, not {described(term.type)}")
    return term


def item_type(term: Term) -> Type:
    return common(*inner_types(term.type))


def unpacked(term: Term, count: int) -> Term:
    """The term as a tuple of `count` parts, which is at least 2."""
    if isinstance(term.type, Tuple) and len(term.type.parts) == count:
        return term
    if isinstance(term.type, HopTo):
        raise Untranslatable("a Hop is read by the names of its fields")
    function = "Py.pair"
    for _ in range(count - 2):
        function = f"Py.oneMore ({function})"
    return attempted(function, Tuple((item_type(items(term)),) * count), items(term))


def converted(term: Term, wanted: Type) -> Term:
    """The same Python value, in a type that `common` gave."""
    if term.type == wanted:
        return term
    if term.type == NOTHING:
        return Term(f"(Empty.elim {term.within()} : {lean_type(wanted)})", wanted)
    match term.type, wanted:
        case _ if (term.type, wanted) == (BOOL, INT):
            return chosen(term, constant(1), constant(0))
        case Tuple(), Tuple(types):
            return tuple_of(map(converted, parts_of(term), types))
        case HopTo(old), HopTo(new) if old == new:
            return replace(term, type=wanted)
        case HopTo(old), HopTo(new):
            address, vc = Term(f"{term.within()}.next", old), Term(f"{term.within()}.vc", INT)
            return replace(hop(converted(address, new), vc), type=wanted)
        case _, HopTo(new, True):
            return replace(hop(converted(term, new), constant(0)), type=wanted)
        case Tuple(), Sequence(item):
            return replace(list_of(parts_of(term), item), type=wanted)
        case Sequence(), Sequence(item) if term.parts or term.text == "([] : List Empty)":
            return replace(list_of(term.parts, item), type=wanted, is_new=term.is_new)
        case Sequence(), Sequence(item):
            return replace(mapped(term, lambda one: converted(one, item)), type=wanted, is_new=term.is_new)
    raise Untranslatable(f"{described(wanted)} is needed here, not {described(term.type)}")


def offered(answer: Term, address: Type) -> Term:
    """A routing's answer as its list of hops. It may be None, an address, a hop, or a list of the last two."""
    if answer.type == known(None):
        answer = decided_by_types([], answer)
    several = answer if is_kind(answer.type, "list", "iterator") else list_of([answer])

    def as_hop(offer: Term) -> Term:
        if not isinstance(offer.type, HopTo):
            return hop(as_address(offer), constant(0))
        if offer.type.address == address:
            return replace(offer, type=HopTo(address))
        next_ = Term(f"{offer.within()}.next", offer.type.address)
        return hop(as_address(next_), Term(f"{offer.within()}.vc", INT))

    def as_address(node: Term) -> Term:
        if isinstance(address, Tuple) and is_kind(node.type, "tuple"):
            node = unpacked(node, len(address.parts))
        if node.type != NOTHING and common(node.type, address) != address:
            raise Untranslatable(f"an address is {described(address)}, not {described(node.type)}")
        return converted(node, address)

    if several.parts or (item_type(several) == NOTHING and not several.may_raise):
        return list_of(map(as_hop, several.parts), HopTo(address))
    return of_kind(several if item_type(several) == HopTo(address) else mapped(several, as_hop), "list")


def mapped(source: Term, change: Callable[[Term], Term]) -> Term:
    """For a change that reads nothing but the item."""
    item = Term("item'", item_type(source))
    return over("map", item, change(item), source)


def over(operation: str, item: Term, body: Term, source: Term, type_: Type | None = None) -> Term:
    """`List.map`, `List.filter` or the like, with the function from `item` to `body`."""
    type_ = type_ or Sequence(kept(body).type, "iterator")
    text = as_action(body.typed) if body.may_raise else body.typed.text
    function = Term(f"fun ({item.text} : {lean_type(item.type)}) => {text}", type_, 0)
    if body.may_raise:
        monadic = "findM?" if operation == "find?" else f"{operation}M"
        return attempted(f"List.{monadic} (m := Option)", type_, function, source)
    if operation in ("any", "all"):
        return applied(f"List.{operation}", type_, source, function)
    return applied(f"List.{operation}", type_, function, source)


def number(term: Term) -> Term:
    return converted(term, INT)


def boolean(statement: Term) -> Term:
    return replace(applied("decide", BOOL, statement), statement=statement)


def proposition(term: Term) -> Term:
    """That the term is true in Python's sense."""
    term = truth(term)
    return term.statement or Term(f"{term.within(RELATION + 1)} = true", BOOL, RELATION)


def truth(term: Term) -> Term:
    if term.type == BOOL:
        return term
    if term.value is not None:
        return constant(bool(term.value))
    if isinstance(term.type, Tuple) or (isinstance(term.type, HopTo) and not term.type.may_be_bare):
        return decided_by_types(True, term)
    if isinstance(term.type, Known) and (term.type.value is None or type(term.type.value) is str):
        return decided_by_types(bool(term.type.value), term)
    if isinstance(term.type, Sequence):
        return boolean(Term(f"{kept(term).within(RELATION + 1)} ≠ []", BOOL, RELATION))
    return boolean(Term(f"{number(term).within(RELATION + 1)} ≠ 0", BOOL, RELATION))


def negated(term: Term) -> Term:
    if (term := truth(term)).value is not None:
        return constant(not term.value)
    return boolean(Term(f"¬{proposition(term).within()}", BOOL, 40))


def chosen(test: Term, yes: Term, no: Term) -> Term:
    """`yes if test else no`."""
    type_, is_new = common(yes.type, no.type), yes.is_new and no.is_new
    yes, no = converted(yes, type_), converted(no, type_)
    if test.value is not None:
        return yes if test.value else no
    start = f"if {proposition(test).text} then"
    if yes.may_raise or no.may_raise:
        action = f"({start} {as_action(yes)} else {as_action(no)} : Option {lean_type(type_, True)})"
        return replace(run(action, type_), is_new=is_new)
    return Term(f"({start} {yes.text} else {no.text} : {lean_type(type_)})", type_, is_new=is_new)


def connected(left: Term, right: Term, is_and: bool) -> Term:
    """`left and right`, or `left or right`."""
    if left.type != BOOL or right.type != BOOL:
        return chosen(truth(left), right, left) if is_and else chosen(truth(left), left, right)
    if right.may_raise or left.value is not None:
        return chosen(left, right, constant(False)) if is_and else chosen(left, constant(True), right)
    return both_evaluated(left, right, is_and)


def both_evaluated(left: Term, right: Term, is_and: bool) -> Term:
    """`left & right`, or `left | right`, of Booleans."""
    symbol, binds = ("∧", 35) if is_and else ("∨", 30)
    text = f"{proposition(left).within(binds + 1)} {symbol} {proposition(right).within(binds)}"
    return boolean(Term(text, BOOL, binds))
