"""The strategies of circuit switching, as rules that the model check in verify/circuits/ can explore."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

from topocert.algorithms.family import traits
from topocert.algorithms.hypercycle.circuit_switching import Strategy, axes, long_route
from topocert.algorithms.hypercycle.network import diameter_of
from topocert.algorithms.hypercycle.routing import factor_distance
from topocert.verify.circuits.model_check import CircuitRules, Flow, remembered
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import State
from topocert.verify.runtime.errors import refuse_above

MAX_PORTS = 2**14
LONGEST_ROUND = 6


class StrategyRules(CircuitRules):
    """The channels that a strategy may take, and what it does when they are all busy."""

    def __init__(
        self,
        strategy: Strategy,
        neighbours: Callable[[int], Sequence[int]],
        distance: Callable[[int, int], int],
        e_cube: Callable[[int, int], int],
        long: int,
        half_duplex: bool,
    ) -> None:
        super().__init__(half_duplex)
        # The model has no clock, so to persist for a while before retreating is just to retreat.
        persists = strategy in (Strategy.PERSIST, Strategy.PERSIST_LENGTH)
        self._strategy, self._long = Strategy.RANDOM if persists else strategy, long
        self.name, self.behaviour = strategy.value, (self._strategy, long, half_duplex)
        self._neighbours, self._distance, self._e_cube = neighbours, distance, e_cube

    def _follows_e_cube(self, src: int, dst: int) -> bool:
        is_long = self._strategy is Strategy.MIXED and self._distance(src, dst) >= self._long
        return self._strategy is Strategy.E_CUBE or is_long

    def next_nodes(self, path: tuple[int, ...], dst: int) -> list[int]:
        node = path[-1]
        if self._follows_e_cube(path[0], dst):
            return [self._e_cube(node, dst)]
        here = self._distance(node, dst)
        return [head for head in self._neighbours(node) if self._distance(head, dst) < here]

    def retreats(self, path: tuple[int, ...], dst: int) -> range:
        if self._strategy is Strategy.UNORDERED or self._follows_e_cube(path[0], dst):
            return range(0)
        depth = len(path) - 1
        least = 1 if self._strategy is Strategy.KEEP_FIRST else 0
        return range(least, min(depth, 1) if self._strategy is Strategy.ORIGIN else depth)


def protocol_on(
    network: FormulaNetwork, strategy: Strategy, half_duplex: bool = False, long: int | None = None
) -> StrategyRules:
    """The rules of a strategy on one hypercycle."""
    refuse_above(
        MAX_PORTS, network.ports, f"a node of {network.name} has {{}} ports", "Try a smaller network."
    )
    family, dimensions = traits(network), axes(network)
    e_cube = FunctionRouting(network, family.routings["e-cube"].function, "e-cube", built_in=True)

    @remembered
    def distance(node: int, dst: int) -> int:
        return sum(factor_distance(node // by % m, dst // by % m, m, rho) for m, rho, by in dimensions)

    def neighbours(node: int) -> list[int]:
        return list(map(network.number, network.neighbours(network.address(node))))

    def e_cube_hop(node: int, dst: int) -> int:
        here = network.address(node)
        return network.number(e_cube.hops(State(here, network.address(dst), here, here, 0))[0].next)

    long = long_route(diameter_of(network), long)
    return StrategyRules(strategy, neighbours, distance, e_cube_hop, long, half_duplex)


def chases(network: FormulaNetwork) -> Iterator[tuple[Flow, ...]]:
    """Messages that chase each other round a square or a ring through node 0: the classic way to jam."""
    dimensions = axes(network)
    for (*_, a), (*_, b) in itertools.pairwise(dimensions):
        yield tuple(sorted([(0, a + b), (a, b), (a + b, 0), (b, a)]))
    for m, rho, stride in dimensions:
        # Each holds an arc of long hops and wants one more, which keeps it short of half the ring.
        arc, length = max((m - 1) // 2 // rho - 1, 1), m // math.gcd(m, rho)
        if m >= 4 * rho and length <= arc * LONGEST_ROUND:
            ends = [(start, min(start + arc, length) + 1) for start in range(0, length, arc)]
            yield tuple((src * rho % m * stride, dst * rho % m * stride) for src, dst in ends)
