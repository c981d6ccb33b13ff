"""A user's function, resolved once: which arguments it is given, and the words that name it in a claim."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from inspect import Parameter
from itertools import islice
from typing import Any

import numpy as np

from topocert.verify.functions.arguments import arguments_of, bind, bound_by_name, layers
from topocert.verify.functions.call import GuardedCall
from topocert.verify.functions.contents import alike
from topocert.verify.functions.hidden_inputs import HiddenInputs
from topocert.verify.functions.values import in_short, phrases
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError

_values_named: ContextVar[list[str] | None] = ContextVar("values_named", default=None)
_FOR_A_ROUTING = "yield every hop that it may take"
_FOR_A_MAP = "make its table first, and only read that"


class OwnCode:
    """A user's function, with what it reads besides its arguments. `advice` tells how to make it steady."""

    def __init__(self, function: Callable[..., Any], name: str, advice: str = _FOR_A_ROUTING) -> None:
        self._given, self._name, self._advice = function, name, advice
        self.hidden = HiddenInputs(function, watch=True)
        self.call = GuardedCall(name, tuple(self.hidden.hashing))
        if not self.hidden.unsteady:
            self._refresh_caches()

    def _refresh_caches(self) -> None:
        """A cache may hold answers for other values than those that the claim is about to name."""
        kept = list(self.hidden.kept)
        for cache in self.hidden.caches:
            if arguments_of(cache):
                cache.cache_clear()
            elif cache.cache_info().currsize:  # The user may have changed its one value on purpose.
                kept.append((f"{cache.__name__}()", cache(), cache.__wrapped__))
        for label, value, compute in kept:
            with GuardedCall(label).blamed(dict):
                is_fresh = alike(value, compute())
            if not is_fresh:
                raise InputError(
                    f"{self._name} reads {label}, whose cached value is not what it would compute now. "
                    "Clear the cache, or keep the value in a variable"
                )

    def values(self, apart_from: Collection[str]) -> list[str]:
        """Its bound values, defaults and data, in words. `apart_from` names arguments that need none."""
        bound = bound_by_name(self._given)
        with suppress(ValueError):  # What it does not take is reported when it is called.
            taken = (arguments_of(self._given) or {}).values()
            bound |= {a.name: a.default for a in taken if a.default is not a.empty}
        data = {k: v for k, v in self.hidden.data.items() if not (k in bound and v is bound[k])}
        data = {f"{k} (another)" if k in bound else k: v for k, v in data.items()}
        words = phrases({k: v for k, v in bound.items() if k not in apart_from}, data)
        # Long values are cut short, but each netlist is named whole.
        netlists = dict.fromkeys(map(repr, self.hidden.netlists))
        return words + [netlist for netlist in netlists if not any(netlist in phrase for phrase in words)]

    def require_steady(self) -> None:
        if self.hidden.unsteady:
            raise _refusal(self._name, self.hidden.unsteady, self._advice)

    def confirm_unchanged(self) -> None:
        """Refuse a function that has changed its data, since its answers then depend on the order of the calls."""
        before, now = self.hidden.contents, HiddenInputs(self._given, watch=True).contents
        for label in before | now:
            if before.get(label) != now.get(label):
                what = f"changes {label}, and so has a memory (functools.cache is fine)"
                raise _refusal(self._name, what, self._advice)


class UserFunction(OwnCode):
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
        role: str = "routing",
    ) -> None:
        super().__init__(function, name, _FOR_A_ROUTING if state else _FOR_A_MAP)
        self._is_map, self._role = not state, role if state else "map"
        self.bound = bound = bound_by_name(function)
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
        self.require_steady()
        given = {*state, *parameters}.difference(bound)
        self.name = with_values(name, self.values(given | typed_names(name)))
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
            article = "an" if self._role[0] in "aeiou" else "a"
            value = "VALUE" if own is argument.empty else in_short(own)
            raise InputError(
                f"{self._name} takes '{key}', but {article} {self._role} on {where} may name only "
                f"{', '.join(known)}. To check it for one value, bind that with functools.partial, or as "
                f"FILE.py:NAME:{key}={value}"
            )


def unsteady(name: str, what: str, is_map: bool = False) -> InputError:
    return _refusal(name, what, _FOR_A_MAP if is_map else _FOR_A_ROUTING)


def _refusal(name: str, what: str, advice: str) -> InputError:
    return InputError(f"{name} {what}. One run would check only some of its choices: {advice}")


def name_of(function: Any) -> str | None:
    """The name in the source, through `partial`. A lambda has none."""
    names = (getattr(layer, "__name__", None) for layer in islice(layers(function), 100))
    name = next(filter(None, names), None)
    return None if name in ("<lambda>", "__call__") else name


def typed_names(reference: str) -> set[str]:
    """The arguments whose values FILE.py:NAME:key=value shows already."""
    return set(re.findall(r"(\w+)\s*=", reference.partition(".py:")[2]))


def with_values(name: str, values: list[str]) -> str:
    """The name as a claim gives it."""
    if (named := _values_named.get()) is not None:
        named += values
    return f"{name} (with {', '.join(values)})" if values else name


def noting_values(decide: Callable[[], Result]) -> Result:
    """The result, with the values that were named on the way to it as its `values`."""
    named: list[str] = []
    token = _values_named.set(named)
    try:
        return replace(decide(), values=tuple(dict.fromkeys(named)))
    finally:
        _values_named.reset(token)


def values_in(results: Iterable[Result]) -> str:
    """The words that carry the values of some results into a claim about all of them."""
    found = {result.values for result in results}
    if not any(found):
        return ""
    return f", with {', '.join(found.pop()) if len(found) == 1 else 'the values that each result names'}"
