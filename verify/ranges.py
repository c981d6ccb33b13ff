"""The sizes that a claim is about: a range of whole numbers for each name, as in k=2..8, and names such as mesh:{k}."""

import ast
import itertools
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from topocert.verify.runtime.errors import InputError, refuse_above

MAX_SIZES = 10**6
# In FILE.py:NAME:busy={1,2} the braces are those of a Python literal.
_PLACEHOLDER = re.compile(r"""(?!(?<==)\{(?:[^{}]*[,:'"][^{}]*|[\d\s()-]*)\})\{([^{}]*)\}""")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
}


class From(NamedTuple):
    """Every value from `least` on."""

    least: int


Ranges = dict[str, Sequence[int] | From]
Size = dict[str, int]


def is_open(ranges: Ranges) -> bool:
    return any(isinstance(span, From) for span in ranges.values())


def in_rising_order(ranges: Ranges) -> list[Size]:
    """Every size of closed ranges. "Smallest" means of least sum, and then first in the order of the names."""
    spans = list(ranges.values())
    refuse_above(MAX_SIZES, math.prod(map(len, spans)), "the sweep has {} sizes", "Narrow a range.")
    sizes = sorted(itertools.product(*spans), key=lambda values: (sum(values), values))
    return [dict(zip(ranges, values, strict=True)) for values in sizes]


def show_size(size: Mapping[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in size.items())


def show_ranges(ranges: Ranges) -> str:
    def shown(values: Sequence[int] | From) -> str:
        if isinstance(values, From):
            return f"{values.least}.."
        unbroken = len(values) > 1 and values[-1] - values[0] == len(values) - 1
        return f"{values[0]}..{values[-1]}" if unbroken else ",".join(map(str, values))

    return ", ".join(f"{name}={shown(values)}" for name, values in ranges.items())


def names_in(template: str) -> set[str]:
    return {name for inside in _PLACEHOLDER.findall(template) for name in re.findall(r"[^\W\d]\w*", inside)}


def filled(template: str, size: Mapping[str, int]) -> str:
    """
    >>> filled("path:{6*d**2}", {"d": 3})
    'path:54'
    """

    def value(node: ast.expr) -> int:
        if isinstance(node, ast.Constant) and type(node.value) is int:
            return node.value
        if isinstance(node, ast.Name):
            return size[node.id]
        if not isinstance(node, ast.BinOp):
            raise SyntaxError
        left, right = value(node.left), value(node.right)
        if isinstance(node.op, ast.Pow) and not 0 <= right * max(left.bit_length(), 1) <= 8192:
            raise OverflowError
        return _OPERATORS[type(node.op)](left, right)

    try:
        return _PLACEHOLDER.sub(
            lambda found: str(value(ast.parse(found[1].strip(), mode="eval").body)), template
        )
    except (SyntaxError, KeyError, ArithmeticError, ValueError, RecursionError) as error:
        allowed = f"whole numbers, {', '.join(size)} and + - * // **"
        raise InputError(
            f"cannot work out '{template}' for {show_size(size)}: braces may hold {allowed}"
        ) from error
