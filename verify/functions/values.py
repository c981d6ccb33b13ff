"""Name the data that a function reads apart from its arguments. A verdict is for those values only."""

import inspect
import re
import reprlib
from collections.abc import Collection, Mapping
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from topocert.verify.functions.contents import fields_of
from topocert.verify.functions.hidden_inputs import HiddenInputs

_LONGEST_VALUE = 60
_MOST_VALUES = 20
_DATA = (int, float, str, bytes, bytearray, range, tuple, list, set, frozenset, dict, Enum, np.generic)


def values_read(function: Any) -> dict[str, str]:
    """By name, in short: the globals, closure values, attributes and helpers' defaults that the function reads."""
    return {name: in_short(value) for name, value in HiddenInputs(function).data.items()}


def is_data(value: Any) -> bool:
    return value is None or isinstance(value, (*_DATA, np.ndarray))


def in_short(value: Any) -> str:
    """On one line, and without the addresses that differ from one process to the next."""
    text = " ".join(_Short().repr(value).split())
    text = text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."
    if "..." in text and (isinstance(value, np.ndarray) or hasattr(value, "__contains__")):
        count = value.size if isinstance(value, np.ndarray) else isinstance(value, Collection) and len(value)
        text += f" ({count:,} items)" if count else ""
    return text


def phrases(bound: Mapping[str, Any], data: Mapping[str, Any]) -> list[str]:
    """Such as ["first=1", "BUSY = set()"], for the values of arguments and then for other data."""
    values = [*bound.items(), *((name, value) for name, value in data.items() if name not in bound)]
    shown = [f"{name}{'=' if name in bound else ' = '}{in_short(v)}" for name, v in values[:_MOST_VALUES]]
    more = len(values) - len(shown)
    return shown + [f"and {more:,} more values as they stand"] * bool(more)


def where(values: Mapping[str, str], at_first: Mapping[str, str]) -> str:
    """A clause for a scope. `at_first` has the values from when the statement was made."""
    parts = [
        f"{name} = {value}" + (f" (not {old}, as when it was stated)" if old != value else "")
        for name, value in values.items()
        for old in [at_first.get(name, value)]
    ]
    return f", where {', '.join(parts)}" if parts else ""


def explained(scope: str, words: str | None) -> str:
    """Nothing checks an author's words, so they come last, and marked as words."""
    return f"{scope} (in words: {words})" if words and words != scope else scope


class _Short(reprlib.Repr):
    def repr1(self, value: Any, level: int) -> str:
        kind: Any = type(value)
        if kind is int and value.bit_length() > 4096:  # Python refuses to print the very largest.
            return f"<an integer of {value.bit_length():,} bits>"
        if isinstance(value, np.ndarray | np.generic):
            corner: Any = (*[slice(self.maxlist + 1)] * value.ndim, ...)
            return self.repr1(np.asarray(value)[corner].tolist(), level)
        if isinstance(value, partial):
            return self._call("partial", [value.func, *value.args], value.keywords, level)
        if isinstance(value, type) or inspect.isroutine(value):
            return str(getattr(value, "__name__", kind.__name__))
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            return self._call(kind.__name__, [], value._asdict(), level)
        if isinstance(value, dict) and kind is not dict:
            return f"{kind.__name__}({self.repr_dict(value, level)})"
        if kind.__repr__ is object.__repr__ and kind.__str__ is object.__str__:
            return self._call(kind.__name__, [], fields_of(value), level)
        return super().repr1(value, level)

    def repr_instance(self, value: Any, level: int) -> str:
        kind: Any = type(value)
        try:
            return re.sub(r" at 0x\w+", "", (str if kind.__repr__ is object.__repr__ else repr)(value))
        except Exception:  # The user's own __repr__ has no bearing on the verdict.
            return f"<{kind.__name__}>"

    def _call(self, name: str, parts: list[Any], named: Mapping[str, Any], level: int) -> str:
        if level <= self.maxlevel - 3:
            return f"{name}(...)"
        shown = [self.repr1(part, level - 1) for part in parts]
        shown += [f"{key}={self.repr1(part, level - 1)}" for key, part in named.items()]
        return f"{name}({', '.join(shown)})"
