"""Look inside one value: the parts that it holds, and a copy by which a later change can be seen."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain
from types import MemberDescriptorType
from typing import Any, NamedTuple

import numpy as np

from topocert.verify.hop import Hop

ATOMS: frozenset[type] = frozenset({int, bool, float, complex, str, bytes, range, type(None)})
CONTAINERS = (tuple, frozenset, list, set, dict, deque)
_ROWS = (list, set, dict)


class _Same(NamedTuple):
    """Equal only for one object, which it keeps alive so that no other can take its id."""

    identity: int
    value: object


def mark(value: Any) -> object:
    """What stands for a part in the copy of the whole."""
    return value if type(value) in ATOMS or type(value) in (tuple, Hop) else _Same(id(value), value)


def opened(value: Any, skip_defaults: bool) -> tuple[object, Iterable[Any]]:
    """A copy of what can change in the value, or None, and the parts that may hold more than numbers and text.

    With `skip_defaults` the entries that a defaultdict gains by being read are left out, which calls its factory.
    """
    if isinstance(value, defaultdict) and skip_defaults:
        items = list(chain.from_iterable(_entries_set(value).items()))
        return list(map(mark, items)), [value.default_factory, *_not_plain(items)]
    if isinstance(value, CONTAINERS):
        items = _items(value)
        if isinstance(value, tuple | frozenset):
            return None, _not_plain(items)
        if _are_rows(items):  # A large table is copied in one go.
            return [item.copy() if type(item) in _ROWS else item for item in items], ()
        return list(map(mark, items)), [getattr(value, "default_factory", None), *_not_plain(items)]
    if isinstance(value, np.ndarray) and value.dtype == object:
        return None, [list(value.flat)]
    if isinstance(value, Mapping) and type(value).__module__ in ("builtins", "collections"):
        return None, [dict(value)]
    if any(kind.__module__.startswith("networkx.") for kind in type(value).__mro__):
        return None, fields_of(value).values()
    return _digest(value), ()


def _digest(value: Any) -> bytes | None:
    """Of an array of any library."""
    with suppress(TypeError, ValueError, RuntimeError):
        array = np.asarray(value if hasattr(type(value), "__array__") else memoryview(value))
        return hashlib.sha256(
            repr(array.tolist()).encode() if array.dtype == object else array.tobytes()
        ).digest()
    return None


def fields_of(value: Any) -> dict[str, Any]:
    """An object's attributes, less those that it only keeps to save time."""
    members = {name: member for kind in type(value).__mro__[::-1] for name, member in vars(kind).items()}
    slots = [name for name, member in members.items() if isinstance(member, MemberDescriptorType)]
    fields = {name: getattr(value, name, None) for name in slots} | dict(getattr(value, "__dict__", {}))
    return {
        name: field
        for name, field in fields.items()
        if not name.startswith("__") and not isinstance(members.get(name), cached_property)
    }


def alike(one: Any, other: Any, depth: int = 8) -> bool:
    """Whether two values hold the same, down to some depth, even where their class does not define equality."""
    if one is other or not depth:
        return True
    if type(one) is not type(other):
        return False
    if type(one) in ATOMS or isinstance(one, set | frozenset):
        return bool(one == other or (one != one and other != other))
    if isinstance(one, defaultdict):
        one, other = _entries_set(one), _entries_set(other)
    elif not isinstance(one, CONTAINERS):
        if (digest := _digest(one)) is not None:
            return digest == _digest(other)
        if not fields_of(one):
            kind: Any = type(one)
            return kind.__eq__ is object.__eq__ or bool(one == other)
        one, other = fields_of(one), fields_of(other)
    return len(one) == len(other) and all(
        alike(a, b, depth - 1) for a, b in zip(_items(one), _items(other), strict=True)
    )


def _entries_set(table: defaultdict[Any, Any]) -> dict[Any, Any]:
    if table and table.default_factory:
        with suppress(Exception):  # If the factory fails, it made none of them.
            default = table.default_factory()
            return {key: item for key, item in table.items() if not alike(item, default)}
    return dict(table)


def _items(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else list(container)


def _not_plain(items: list[Any]) -> Iterable[Any]:
    """Those that may hold more than numbers and text. A large table has none, which shows quickly."""
    kinds = set(map(type, items)) - ATOMS
    tuples = (item for item in items if type(item) in kinds)
    if not kinds or (kinds <= {tuple, Hop} and not _not_plain(list(chain.from_iterable(tuples)))):
        return ()
    return [item for item in items if type(item) not in ATOMS]


def _are_rows(items: list[Any]) -> bool:
    rows = [item for item in items if type(item) in _ROWS]
    others = [item for item in items if type(item) not in _ROWS]
    return bool(rows) and not _not_plain([*others, *chain.from_iterable(map(_items, rows))])
