"""How a header is written as a tuple of terms, of one length whatever its own."""

import math
from typing import Any, NamedTuple

from topocert.verify.smt.frame import Frame
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, eq, not_, number, variable, within
from topocert.verify.smt.values import Value, first_of, is_number

MAX_SHAPES = 4

Shape = int | None
"""The length of a tuple, or None for an integer."""


class NewShape(Exception):
    """A header has a shape that the layout lacks."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape


class HeaderLayout(NamedTuple):
    """The fields, padded with 0. Where there are several shapes, the place of the header's own comes first."""

    shapes: tuple[Shape, ...] = ()
    largest: float = math.inf
    """Words of bits need a bound. A field that passes it is a fault, which a proof must rule out."""

    @property
    def _width(self) -> int:
        return max([1, *(shape or 1 for shape in self.shapes)])

    def widened(self, shape: Shape) -> "HeaderLayout":
        if len(self.shapes) >= MAX_SHAPES:
            raise Untranslatable(f"it has more than {MAX_SHAPES} different lengths", "the header")
        return self._replace(shapes=(*self.shapes, shape))

    def unknown(self, name: str) -> tuple[Term, ...]:
        fields = (variable(f"{name}[{at}]", -self.largest, self.largest) for at in range(self._width))
        return (*[variable(f"{name}.shape", 0, len(self.shapes) - 1)] * (len(self.shapes) > 1), *fields)

    def value(self, terms: tuple[Any, ...]) -> Value:
        """The header, as the routing is given it."""
        fields = terms[-self._width :]
        each = [fields[0] if shape is None else fields[:shape] for shape in self.shapes]
        return first_of((eq(terms[0], at) if len(each) > 1 else True, one) for at, one in enumerate(each))

    def terms(self, frame: Frame, header: Value) -> tuple[Expr, ...]:
        """The reverse of `value`. What is no header is a fault. Raises NewShape."""

        def of_fields(shape: Shape, *fields: Value) -> tuple[Expr, ...]:
            frame.fault_if(not all(is_number(field) for field in fields), "a header is not made of integers")
            if shape not in self.shapes:
                raise NewShape(shape)
            numbers = [*map(number, fields), *[0] * (self._width - len(fields))]
            fits = and_(*(within(field, -self.largest, self.largest) for field in numbers))
            frame.fault_if(not_(fits), f"a header passes {self.largest}")
            return (*[self.shapes.index(shape)] * (len(self.shapes) > 1), *numbers)

        def of_one(one: Value) -> Value:
            shape, fields = (len(one), one) if type(one) is tuple else (None, (one,))
            return frame.each(lambda *parts: of_fields(shape, *parts), *fields)

        return frame.each(of_one, header)  # type: ignore[no-any-return]
