"""A family of networks that is given by a few functions of its parameters, as `@topocert.family` takes them.

Building one network runs them, and a proof for all sizes translates the same functions.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from topocert.verify.functions.arguments import arguments_of, bind
from topocert.verify.functions.user_function import OwnCode
from topocert.verify.network import FormulaNetwork, grid, integers, is_integer
from topocert.verify.routing import State
from topocert.verify.runtime.errors import InputError, NothingThere

_ADVICE = "make it a function of the parameters alone"
_TAKEN_NAMES = {*State._fields, "port", "next", "header", "message", "failed", "shape", "reach"}


@dataclass(frozen=True, eq=False)
class FamilyDefinition:
    """`nodes`, `ports` and `exists` are each a function that names some of the parameters, or a constant."""

    name: str
    neighbour: Callable[..., Any]
    nodes: Any
    ports: Any
    exists: Any = True
    directed: bool = False

    def __post_init__(self) -> None:
        taken = list((arguments_of(self.neighbour) or {}).values())
        if len(taken) < 3 or any(a.kind is not a.POSITIONAL_OR_KEYWORD for a in taken):
            raise InputError(
                f"{self.name} must take a node, a port and then each parameter, as (node, port, n)"
            )
        if clash := _TAKEN_NAMES.intersection(self.parameters):
            raise InputError(
                f"rename the parameter '{min(clash)}' of {self.name}: that name has another meaning"
            )
        if not isinstance(self.directed, bool):
            raise InputError(f"directed is True or False, not {self.directed!r:.40}")
        for role, function in self.functions.items():
            named = arguments_of(function)
            if named is None or set(named) - set(self.parameters):
                raise InputError(
                    f"`{role}` of {self.name} may take only its parameters, by name: {', '.join(self.parameters)}"
                )

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(arguments_of(self.neighbour) or ())[2:]

    @property
    def functions(self) -> dict[str, Callable[..., Any]]:
        """Those of `exists`, `nodes` and `ports` that are not constants."""
        given = {"exists": self.exists, "nodes": self.nodes, "ports": self.ports}
        return {role: function for role, function in given.items() if callable(function)}

    def values(self) -> list[str]:
        """The data that the functions read, in words. Refuses one that can draw a random number, or the like."""
        codes = [self._code(role, function) for role, function in self.functions.items()]
        codes.append(self._code("neighbour", self.neighbour))
        named = (value for code in codes for value in code.values({"node", "port", *self.parameters}))
        return list(dict.fromkeys(named))

    def _code(self, role: str, function: Callable[..., Any]) -> OwnCode:
        code = OwnCode(function, f"`{role}` of {self.name}", _ADVICE)
        code.require_steady()
        return code

    def _value(self, role: str, parameters: Mapping[str, int]) -> Any:
        if not callable(function := getattr(self, role)):
            return function
        code = self._code(role, function)
        with code.call.blamed(lambda: parameters):
            value = bind(function, parameters)()
        code.confirm_unchanged()
        return value

    def network(self, parameters: Mapping[str, int]) -> FormulaNetwork:
        """Its links are not yet checked. Raises NothingThere if the family has no such member."""
        name = f"{self.name}:{','.join(map(str, parameters.values()))}"

        def wrong(role: str, value: object, wanted: str) -> InputError:
            return InputError(f"for {name}, `{role}` gives {value!r:.40}, not {wanted}")

        exists = self._value("exists", parameters)
        if not isinstance(exists, int | np.bool_ | np.integer):
            raise wrong("exists", exists, "True or False")
        if not exists:
            raise NothingThere(f"{name} does not exist: `exists` is false")
        nodes = self._value("nodes", parameters)
        sides = nodes if isinstance(nodes, tuple) else (nodes,)
        if not sides or not all(map(is_integer, sides)):
            raise wrong("nodes", nodes, "a whole number or a tuple of sides")
        if min(sides) < 1:
            raise NothingThere(f"{name} does not exist: it has no nodes")
        ports = self._value("ports", parameters)
        if not is_integer(ports) or ports < 0:
            raise wrong("ports", ports, "a whole number")
        numbering = grid(tuple(map(int, sides))) if isinstance(nodes, tuple) else integers(int(nodes))
        return FormulaNetwork(name, parameters, numbering, self.neighbour, int(ports), directed=self.directed)
