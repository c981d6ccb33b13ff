"""Stop a function that takes the `hash` of a value whose hash differs from one run of Python to the next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from inspect import currentframe
from numbers import Number
from types import FunctionType
from typing import Any


class UnsteadyHash(BaseException):
    """It is no Exception, so that the function's own handlers let it pass."""


@contextmanager
def watching_hash(functions: Sequence[FunctionType]) -> Iterator[None]:
    """Within the block, `hash` in these functions gives the same number as ever, or raises UnsteadyHash."""
    homes = [function.__globals__ for function in functions if "hash" not in function.__globals__]
    for home in homes:
        home["hash"] = _watched_hash
    try:
        yield
    finally:
        for home in homes:
            home.pop("hash", None)


def _watched_hash(value: Any) -> int:
    if not _is_steady(value):
        frame = currentframe()
        # A dictionary calls __hash__ to find a key, and the number does not show in its answer.
        if not (frame and frame.f_back and frame.f_back.f_code.co_name == "__hash__"):
            raise UnsteadyHash(f"{value!r:.40}")
    return hash(value)


def _is_steady(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_steady, value))
    if is_dataclass(value) and type(value).__hash__ is not object.__hash__:
        return all(_is_steady(getattr(value, field.name)) for field in fields(value))
    return isinstance(value, int | Number)
