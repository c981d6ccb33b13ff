"""The types of printed values. They follow from the arguments of a call, and never from annotations."""

from dataclasses import dataclass, field
from typing import Any, Literal

from topocert.verify.smt.source import Untranslatable


@dataclass(frozen=True)
class Plain:
    lean: str


@dataclass(frozen=True)
class Tuple:
    """A tuple of a fixed length, which is at least 2."""

    parts: tuple["Type", ...]


@dataclass(frozen=True)
class Sequence:
    """Any number of items. All kinds are lists in Lean, but Python treats them differently."""

    item: "Type"
    kind: Literal["tuple", "list", "range", "iterator"] = "tuple"


@dataclass(frozen=True)
class HopTo:
    address: "Type"
    may_be_bare: bool = False
    """The value may be just the address. Then it can be offered by a routing, but not looked into."""


@dataclass(frozen=True)
class Known:
    """One object that is known while printing, such as a function, a module, a string or None."""

    identity: int | str
    value: Any = field(compare=False)


@dataclass(frozen=True)
class Special:
    """A type that only the few operations which name it accept."""

    lean: str
    described: str


Type = Plain | Tuple | Sequence | HopTo | Known | Special

INT, BOOL = Plain("Int"), Plain("Bool")
NOTHING = Plain("Empty")
"""The type of the items of an empty list."""
INTS, PAIR = Sequence(INT), Tuple((INT, INT))
ARRAY, COLUMNS = Special("(List Int)", "an array"), Special("(List (Int × Int))", "two columns")
ENTRY = Special("Int", "an entry of an array")


def known(value: Any) -> Known:
    return Known(value if isinstance(value, str) else id(value), value)


def lean_type(type_: Type, nested: bool = False) -> str:
    match type_:
        case Plain(name) | Special(name):
            return name
        case Known():
            return "Unit"
        case Tuple(parts):
            text = " × ".join(lean_type(part, isinstance(part, Tuple)) for part in parts)
        case Sequence(item):
            text = f"List {lean_type(item, True)}"
        case HopTo(address):
            text = f"Py.Hop {lean_type(address, True)}"
    return f"({text})" if nested else text


def described(type_: Type) -> str:
    match type_:
        case Sequence(item, kind):
            return f"{kind} of {described(item)}"
        case Tuple(parts):
            return f"({', '.join(map(described, parts))})"
        case HopTo(_, may_be_bare):
            return "Hop or address" if may_be_bare else "Hop"
        case Special(_, words):
            return words
        case Known(_, value):
            return "None" if value is None else type(value).__name__
    return {INT: "int", BOOL: "bool", NOTHING: "nothing"}[type_]


def is_kind(type_: Type, *kinds: str) -> bool:
    return ("tuple" if isinstance(type_, Tuple) else getattr(type_, "kind", None)) in kinds


def inner_types(type_: Type) -> tuple[Type, ...]:
    match type_:
        case Tuple(parts):
            return parts
        case Sequence(inner) | HopTo(inner):
            return (inner,)
    return ()


def may_change(type_: Type) -> bool:
    """Whether such a value may be a list, hold one, or read one later."""
    return is_kind(type_, "list", "iterator") or any(map(may_change, inner_types(type_)))


def common(*types: Type) -> Type:
    """The one type that can hold values of all these. A Boolean that meets a number becomes 0 or 1."""
    result: Type = NOTHING
    for type_ in types:
        result = _common(result, type_)
    return result


def _common(one: Type, other: Type) -> Type:
    if NOTHING in (one, other) or one == other:
        return other if one == NOTHING else one
    match one, other:
        case Plain(), Plain():
            return INT
        case Tuple(left), Tuple(right) if len(left) == len(right):
            return Tuple(tuple(map(_common, left, right)))
        case Sequence(left_item, kind), Sequence(right_item, other_kind) if kind == other_kind:
            return Sequence(_common(left_item, right_item), kind)
        case HopTo(left_address, left_bare), HopTo(right_address, right_bare):
            return HopTo(_common(left_address, right_address), left_bare or right_bare)
        case (HopTo(address), bare) | (bare, HopTo(address)):
            return HopTo(_common(address, bare), may_be_bare=True)
    if is_kind(one, "tuple") and is_kind(other, "tuple"):
        return Sequence(common(*inner_types(one), *inner_types(other)))
    raise Untranslatable(f"one value may be of two types, {described(one)} and {described(other)}")
