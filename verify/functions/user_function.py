"""A user's routing or map, resolved once: which arguments it is given, and the words that name it in a claim."""

import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping
from inspect import Parameter
from itertools import islice
from typing import Any

import numpy as np

from topocert.verify.functions.arguments import arguments_of, bind, bound_by_name, layers
from topocert.verify.functions.hidden_inputs import HiddenInputs
from topocert.verify.runtime.errors import InputError

_LONGEST_VALUE = 60
_MOST_VALUES = 20


class UserFunction:
    """Refuses a function that takes an unknown argument, or that is no function of its arguments.

    `state` names the arguments that differ from call to call. Without it the function is a map, whose first
    argument is an address. `parameters` are the network's, which the function may name too.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        name: str,
        where: str,
        parameters: Mapping[str, Any],
        state: Collection[str] = (),
    ) -> None:
        self._given, self._name, self._is_map = function, name, not state
        bound = bound_by_name(function)
        if self._is_map:
            parameters = {key: value for key, value in parameters.items() if key not in bound}
        self.taken = self._arguments()
        """The arguments, less a map's address."""
        for argument in self.taken:
            self._check(argument, where, parameters, state, bound)
        self.function = bind(
            function, {a.name: parameters[a.name] for a in self.taken if a.name in parameters}
        )
        """With the network's parameters fixed."""
        self._hidden = HiddenInputs(function)
        if self._hidden.unsteady:
            raise unsteady(name, self._hidden.unsteady, self._is_map)
        typed = re.findall(r"(\w+)\s*=", name.partition(".py:")[2])
        values = [
            f"{key}={_abridged(value)}" if key in bound else f"{key} = {_abridged(value)}"
            for key, value in (bound | self._hidden.data).items()
            if not (key in typed and key in bound and value is bound[key])
        ]
        if len(values) > _MOST_VALUES:
            values[_MOST_VALUES:] = [f"and {len(values) - _MOST_VALUES:,} more values as they stand"]
        self.name = f"{name} (with {', '.join(values)})" if values else name
        """With the values that the user bound, and the data that the function reads."""

    def _arguments(self) -> list[Parameter]:
        try:
            found = arguments_of(self._given)
        except ValueError as error:
            raise InputError(f"{self._name} does not take what is bound to it: {error.__cause__}") from error
        if found is None and not self._is_map:
            raise InputError(f"{self._name} does not name its arguments, as a routing must")
        taken = list((found or {}).values())
        for argument in taken:
            if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
                raise InputError(
                    f"{self._name} takes '{argument}', which does not say what it reads. Name each argument. "
                    "A decorator may take (*args, **kwargs) if it only passes them on, as f(*args, **kwargs)"
                )
        return taken[self._is_map :]

    def _check(
        self,
        argument: Parameter,
        where: str,
        parameters: Mapping[str, Any],
        state: Collection[str],
        bound: Mapping[str, Any],
    ) -> None:
        key, own = argument.name, argument.default
        if key in state:
            overridden = key in bound
        else:
            is_set = key in bound or not (own is argument.empty or own is None)
            overridden = key in parameters and is_set and not np.array_equal(own, parameters[key])
        if overridden:  # To replace a value that the user has set would be to check another function.
            raise InputError(
                f"{self._name} sets {key}={own!r:.40}, but on {where} that name "
                "is given another value. Leave out the value, or rename the argument"
            )
        if argument.kind is argument.POSITIONAL_ONLY:
            raise InputError(f"{self._name} takes '{key}' by position only, but it is given by name")
        if not (key in state or key in parameters or key in bound):
            known = ["the guest address"] * self._is_map + [*state, *parameters]
            value = "VALUE" if own is argument.empty else _abridged(own)
            raise InputError(
                f"{self._name} takes '{key}', but a {'map' if self._is_map else 'routing'} on {where} may name only "
                f"{', '.join(known)}. To check it for one value, bind that with functools.partial, or as "
                f"FILE.py:NAME:{key}={value}"
            )

    def confirm_unchanged(self) -> None:
        """Refuse a function that has changed its data, since its answers then depend on the order of the calls."""
        before, now = self._hidden.contents, HiddenInputs(self._given).contents
        for label in before | now:
            if before.get(label) != now.get(label):
                what = f"changes {label}, and so has a memory (functools.cache is fine)"
                raise unsteady(self._name, what, self._is_map)


def unsteady(name: str, what: str, is_map: bool = False) -> InputError:
    advice = "make its table first, and only read that" if is_map else "yield every hop that it may take"
    return InputError(f"{name} {what}. One run would check only some of its choices: {advice}")


def name_of(function: Any) -> str | None:
    """The name in the source, through `partial`. A lambda has none."""
    names = (getattr(layer, "__name__", None) for layer in islice(layers(function), 100))
    name = next(filter(None, names), None)
    return None if name in ("<lambda>", "__call__") else name


def values_in(claims: Iterable[str]) -> str:
    """The words that carry the values which some claims name into a claim about all of them."""
    found = {
        named[1] if (named := re.search(r" \((with .*)\) (?:routing on|places) ", claim)) else None
        for claim in claims
    }
    if not any(found):
        return ""
    return f", {found.pop()}" if len(found) == 1 else ", with the values that each result names"


def _abridged(value: Any) -> str:
    """On one line, and the same in every process."""
    if callable(value):
        return name_of(value) or "a function"
    if isinstance(value, np.ndarray):
        if value.size > _MOST_VALUES:
            return f"an array of {value.size:,} items, from {', '.join(map(str, value.flat[:4]))}, ..."
        value = value.tolist()
    text = " ".join(re.sub(r" at 0x\w+", "", reprlib.repr(value) if _has_repr(value) else str(value)).split())
    text = text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."
    if "..." in text and isinstance(value, Collection):
        text += f" ({len(value):,} items)"
    return text


def _has_repr(value: object) -> bool:
    return type(value).__repr__ is not object.__repr__
