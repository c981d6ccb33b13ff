"""Give an annotation that is a string the value that it would have had where it was written."""

import inspect
import linecache
import symtable
import sys
import typing
from contextlib import suppress
from functools import lru_cache
from types import FunctionType
from typing import Any

from topocert.verify.runtime.errors import InputError


def settled(annotation: Any, function: FunctionType) -> Any:
    """Call this as the function is defined, while the names round it have their values.

    A string that cannot be evaluated yet is returned as it is, to be tried again when it is needed.
    """
    with suppress(InputError):
        return evaluated(annotation, function)
    return annotation


def evaluated(annotation: Any, function: FunctionType) -> Any:
    if not isinstance(annotation, str):
        return annotation
    author = inspect.unwrap(function, stop=lambda outer: not _has_copied_annotations(outer))
    code, frame = author.__code__, inspect.currentframe()
    while frame and not any(constant is code for constant in frame.f_code.co_consts):
        frame = frame.f_back
    near = dict(frame.f_locals) if frame else {}
    return _value(annotation, code.co_qualname, author.__globals__, near, code.co_filename)


def field_types(record: type) -> dict[str, Any]:
    """The annotations of a NamedTuple."""
    names = getattr(sys.modules.get(record.__module__), "__dict__", {})
    return {
        field: _value(hint.__forward_arg__, record.__qualname__, names, {}, names.get("__file__", ""))
        if isinstance(hint, typing.ForwardRef)
        else hint
        for field, hint in inspect.get_annotations(record).items()
    }


def _has_copied_annotations(outer: Any) -> bool:
    inner = outer.__wrapped__
    return isinstance(inner, FunctionType) and outer.__annotations__ is inner.__annotations__


def _value(text: str, owner: str, names: dict[str, Any], near: dict[str, Any], file: str) -> Any:
    """`near` holds the local names that are still known. No global may stand in for one that is not."""
    hidden = _bound_around(owner, "".join(linecache.getlines(file, names))) - near.keys()
    try:
        return eval(text, {name: value for name, value in (names | near).items() if name not in hidden})
    except Exception as error:
        if isinstance(error, NameError) and error.name in hidden:
            raise InputError(
                f"the annotation {text} is a string, and the local name {error.name} is out of its reach: "
                "drop the quotes or `from __future__ import annotations`, or use types="
            ) from None
        raise InputError(f"the annotation {text} raises {type(error).__name__}: {error}") from None


@lru_cache(maxsize=256)
def _bound_around(owner: str, source: str) -> frozenset[str]:
    """The local names of the functions that enclose a qualified name, and of the class that holds it."""
    path = [part for part in owner.split(".")[:-1] if part != "<locals>"]
    if not path:
        return frozenset()
    tables: list[symtable.SymbolTable] = []
    with suppress(SyntaxError):
        tables = [symtable.symtable(source, "", "exec")]
    bound: set[str] = set()
    for part in path:
        tables = [inner for t in tables for inner in t.get_children() if inner.get_name() == part.strip("<>")]
        if not tables:
            raise InputError(f"its annotation is a string, and the source of {owner} is not in any file")
        for table in tables:
            if table.get_type() == "function" or owner.split(".")[-2] == part:
                bound |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_local()}
    return frozenset(bound)
