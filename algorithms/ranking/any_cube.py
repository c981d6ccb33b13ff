"""Terms for guessing ranks, simple enough that a proof on small cubes covers all larger ones."""

from collections.abc import Iterator

from topocert.algorithms.ranking.samples import Rows, values
from topocert.algorithms.ranking.vocabulary import BitStrings, Named
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, arithmetic, eq, not_, sub
from topocert.verify.symbolic.all_sizes import System, Terms
from topocert.verify.symbolic.cut_off.goals import price_of_terms


def _lowest_bit(word: Expr) -> Expr:
    return arithmetic("bitand", word, sub(0, word))  # type: ignore[no-any-return]


def _highest_bit(word: Expr) -> Expr:
    return arithmetic("shl", 1, sub(arithmetic("bit_length", word), 1))  # type: ignore[no-any-return]


class AnyCube(BitStrings):
    """Keeps the terms that have a price: the number of dimensions that `cut_off` needs on their account."""

    def __init__(self, system: System, half_duplex: bool) -> None:
        super().__init__(system, half_duplex)
        flipped = arithmetic("bitxor", *system.node, *system.next)
        self.linked = and_(not_(eq(flipped, 0)), eq(arithmetic("bitand", flipped, sub(flipped, 1)), 0))

    def _has_a_price(self, term: Expr) -> bool:
        try:
            price_of_terms(self.system, [term])
        except Untranslatable:
            return False
        return True

    def headings(self) -> list[Expr]:
        return []

    def own_tests(self, *reading: Terms) -> list[Term]:
        """The tests in the routing whose price is known and is not 0."""
        tests = filter(self._has_a_price, super().own_tests(*reading))
        return [test for test in tests if price_of_terms(self.system, [test])]

    def potentials(self) -> Iterator[Named]:
        return (potential for potential in super().potentials() if self._has_a_price(potential.term))

    def restated(self, hop: Terms, rows: Rows) -> Terms:
        (node,), (there, vc) = self.system.node, values(hop, rows)
        for pick in (_lowest_bit, _highest_bit):
            plain = arithmetic("bitxor", node, pick(self.differing))
            if (values([plain], rows)[0] == there).all():
                return plain, int(vc[0]) if (vc == vc[0]).all() else hop[-1]
        return hop
