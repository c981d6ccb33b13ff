"""Name the data that a theorem or a check reads apart from its arguments. A verdict is for those values only."""

import dis
import inspect
import reprlib
import sys
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from topocert.verify.functions.arguments import global_value

_MISSING = object()
_DATA = (
    int,
    float,
    str,
    bytes,
    bytearray,
    range,
    tuple,
    list,
    set,
    frozenset,
    dict,
    Enum,
    np.generic,
    np.ndarray,
)


def values_read(function: Any) -> dict[str, str]:
    """By name, in short: globals, closure values and defaults, its own and those of the user's code that it names."""
    reader = _Reader()
    if isinstance(function, FunctionType):
        reader.read(function, is_root=True)
    else:
        reader.note("the check", function, only_data=not isinstance(function, partial | MethodType))
    return reader.found


def in_short(value: Any) -> str:
    return _Reader().repr(value)


def is_data(value: Any) -> bool:
    return value is None or isinstance(value, _DATA)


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


def _is_users(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package != "topocert" and package not in sys.stdlib_module_names and "site-packages" not in file


def _paths(code: CodeType, free: frozenset[str]) -> Iterator[list[str]]:
    """Each outer name that the code reads, with the attributes that follow it."""
    path: list[str] = []
    for step in dis.get_instructions(code):
        if path and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            path.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            if path:
                yield path
            is_outer = step.opname == "LOAD_GLOBAL" or (step.opname == "LOAD_DEREF" and step.argval in free)
            path = [step.argval] if is_outer else []
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _paths(inner, free.intersection(inner.co_freevars))


class _Reader(reprlib.Repr):
    """Shows values, and reads the user's functions and classes that it meets in them."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.found: dict[str, str] = {}
        self._seen: set[object] = set()

    def read(self, function: FunctionType, is_root: bool = False) -> None:
        code, is_users = function.__code__, _is_users(function.__globals__.get("__name__"))
        if function in self._seen or not (is_users or is_root):
            return
        self._seen.add(function)
        for name, *attributes in _paths(code, frozenset(code.co_freevars)):
            # The library's globals are constants, and its closures hold its own machinery.
            value = global_value(function, name, _MISSING)
            if not is_users and not (name in code.co_freevars and is_data(value)):
                continue
            while attributes and isinstance(value, ModuleType):
                name, value = f"{name}.{attributes[0]}", vars(value).get(attributes.pop(0), _MISSING)
            self.note(name, value, code.co_name, only_data=name not in code.co_freevars)
        if not is_root:
            named = reversed(code.co_varnames[: code.co_argcount])
            defaults = dict(zip(named, reversed(function.__defaults__ or ()), strict=False))
            for name, value in (defaults | (function.__kwdefaults__ or {})).items():
                self.note(f"{code.co_name}'s default {name}", value)

    def note(self, name: str, value: Any, reader: str = "", only_data: bool = True) -> None:
        """Code that goes by its own name needs no word, nor does a statement or a result."""
        if value is _MISSING or isinstance(value, ModuleType):
            return
        text = self.repr(value)
        if inspect.isroutine(value) or isinstance(value, type):
            is_plain = only_data and not isinstance(value, MethodType)
            if is_plain or text == name:
                return
        if (
            text.startswith("<")
            and not is_data(value)
            and type(value).__name__ in ("Theorem", "Claim", "Result")
        ):
            return
        if self.found.setdefault(name, text) != text:
            self.found[f"{name} in {reader}"] = text

    def repr1(self, value: Any, level: int) -> str:
        kind = type(value)
        if kind is int and value.bit_length() > 4096:  # Python refuses to print the very largest.
            return f"<an integer of {value.bit_length():,} bits>"
        if kind is FunctionType:
            self.read(value)
        elif isinstance(value, type):
            self._read_class(value)
        elif kind is partial:
            return self._call("partial", [value.func, *value.args], value.keywords, level)
        elif kind is MethodType:
            self.repr1(value.__func__, level)
            if _is_users(type(value.__self__).__module__):
                return f"{self.repr1(value.__self__, level)}.{value.__name__}"
        elif isinstance(value, np.ndarray):
            return f"<an array of shape {value.shape}>"
        elif isinstance(value, tuple) and hasattr(value, "_asdict"):
            self._read_class(kind)
            return self._call(kind.__name__, [], value._asdict(), level)
        elif is_data(value):
            return super().repr1(value, level)
        elif not inspect.isroutine(value):
            return self._object(value, level)
        return str(getattr(value, "__name__", kind.__name__))

    def _object(self, value: Any, level: int) -> str:
        kind = type(value)
        if _is_users(kind.__module__):
            self._read_class(kind)
            slots = [name for name, part in vars(kind).items() if inspect.ismemberdescriptor(part)]
            fields = {name: getattr(value, name) for name in slots if hasattr(value, name)}
            return self._call(kind.__name__, [], fields | getattr(value, "__dict__", {}), level)
        # A theorem or a cache stands for the function that it holds.
        for name in ("function", "__wrapped__"):
            if isinstance(inner := inspect.getattr_static(value, name, None), FunctionType):
                self.read(inner, is_root=name == "function" and _is_users(inner.__module__))
        title = inspect.getattr_static(value, "name", None)
        return f"<{kind.__name__} {title}>" if isinstance(title, str) else f"<{kind.__name__}>"

    def _call(self, name: str, parts: list[Any], named: Mapping[str, Any], level: int) -> str:
        if level <= 0:
            return f"{name}(...)"
        shown = [self.repr1(part, level - 1) for part in parts]
        shown += [f"{key}={self.repr1(part, level - 1)}" for key, part in named.items()]
        return f"{name}({', '.join(shown)})"

    def _read_class(self, kind: type) -> None:
        for base in kind.__mro__:
            if base in self._seen or not _is_users(base.__module__) or issubclass(base, Enum):
                continue
            self._seen.add(base)
            for name, member in vars(base).items():
                member = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
                if isinstance(member, FunctionType):
                    self.read(member, is_root=name == "__init__")
                elif is_data(member) and not name.startswith(("__", "_field")):
                    self.note(f"{base.__name__}.{name}", member)
