"""All that a function can read besides its arguments, found by following the names in its bytecode.

Code that never runs counts too, so a rare draw of a random number is found as surely as a common one.
The user's own code is followed to any depth. What belongs to a library is judged by its name.
"""

import hashlib
import inspect
import logging
import sys
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from enum import Enum
from functools import cached_property, partial
from io import IOBase
from itertools import chain, islice
from numbers import Number
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from topocert.verify.functions.arguments import global_value, layers
from topocert.verify.functions.bytecode import ANY_NAME, file_of, is_library, uses
from topocert.verify.hop import Hop
from topocert.verify.runtime.limits import check_time

RANDOM = "draws random numbers"
_CLOCK, _PROCESS = "reads a clock", "reads the state of its process"
_UNSTEADY = {
    **dict.fromkeys(("random", "_random", "secrets", "numpy.random", "scipy.stats"), RANDOM),
    **dict.fromkeys(("posix.urandom", "posix.getrandom", "nt.urandom", "uuid.uuid1", "uuid.uuid4"), RANDOM),
    **dict.fromkeys(("time", "timeit", "posix.times", "datetime.date.today"), _CLOCK),
    **{f"datetime.datetime.{name}": _CLOCK for name in ("now", "utcnow", "today")},
    **dict.fromkeys(("os._Environ", "os.getenv", "posix.getpid", "builtins.input"), _PROCESS),
    **dict.fromkeys(("builtins.eval", "builtins.exec"), "runs code that is made as it goes"),
    **dict.fromkeys(
        ("builtins.__import__", "importlib.import_module"), "imports a module by a computed name"
    ),
    "time.sleep": None,
}
_ATOMS = frozenset({int, bool, float, complex, str, bytes, range, type(None)})
_CONTAINERS = (tuple, frozenset, list, set, dict, deque)
_MAKING = ("__init__", "__new__", "__post_init__")
_MISSING = object()


def random_source(function: Any) -> str | None:
    """Words such as "draws random numbers, through rng", if any branch of the function can reach a generator."""
    return HiddenInputs(function).random


class HiddenInputs:
    """What a function reaches, at this moment."""

    def __init__(self, function: Any) -> None:
        self.data: dict[str, Any] = {}
        """The values that a claim must name: all but code and constants."""
        self.contents: dict[str, list[object]] = {}
        """For each name, a copy of what can change under it."""
        self.unsteady: str | None = None
        """Why the function may answer the same question in two ways."""
        self.random: str | None = None
        """The same, if the cause is a random generator."""
        self._seen: dict[int, Any] = {}
        self._named: dict[str, set[int]] = {}
        self._attributes: set[str] = set()
        self._owners: list[tuple[str, Any, set[str]]] = []
        """Modules, classes and objects, each with the attributes that have been followed."""
        core = list(islice(layers(function), 100))[-1]
        self._package = str(getattr(core, "__module__", "")).partition(".")[0] if _is_python(core) else None
        self._waiting = deque([("", function)])
        while self._waiting and not self.random:
            while self._waiting and not self.random:
                check_time()
                self._visit(*self._waiting.popleft())
            for label, owner, followed in self._owners:
                self._follow_attributes(label, owner, followed)

    def _is_users(self, module: object, file: str | None) -> bool:
        """The package that the function comes from is the user's, even if it is installed."""
        package = str(module).partition(".")[0]
        is_ours = package == "topocert" or package in sys.stdlib_module_names
        return not is_library(file) or (package in ("__main__", self._package) and not is_ours)

    def _is_users_class(self, kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        return module is None or self._is_users(kind.__module__, getattr(module, "__file__", None))

    def _found(self, label: str, value: Any, is_constant: bool = False) -> None:
        """Note a value that has a name."""
        if self._is_data(value) and not (is_constant and _is_frozen(value)):
            alike = self._named.setdefault(label, set())
            if id(value) not in alike and label.rpartition(".")[0] not in self.data:
                self.data[f"{label} (another, {len(alike)})" if alike else label] = value
                alike.add(id(value))
        self._waiting.append((label, value))

    def _is_data(self, value: Any) -> bool:
        if isinstance(value, (*_CONTAINERS, Enum)):
            return not (isinstance(value, tuple) and value and all(map(callable, value)))
        if callable(value) or isinstance(value, ModuleType | logging.Logger | IOBase | SimpleNamespace):
            return False
        if hasattr(type(value), "__get__") or type(value).__module__.startswith(("topocert.", "_thread")):
            return False
        return not self._is_users_class(type(value))  # Of the user's objects, the attributes are named.

    def _visit(self, label: str, value: Any) -> None:
        if type(value) in _ATOMS or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if type(value) in _CONTAINERS:
            self._visit_object(label, value)
        elif isinstance(value, ModuleType) and _UNSTEADY.get(value.__name__) != RANDOM:
            self._owners.append((label, value, set()))
        elif why := self._why_unsteady(value):
            self.unsteady = f"{why}, through {label}" if label else why
            self.random = self.unsteady if why == RANDOM else None
        elif type(value) is FunctionType:
            self._visit_function(value)
        elif isinstance(value, property):
            self._waiting.append((label, value.fget))
        elif isinstance(value, cached_property):
            self._waiting.append((label, value.func))
        elif isinstance(value, staticmethod | classmethod):
            self._waiting.append((label, value.__func__))
        elif type(value) is MethodType:
            self._waiting.append((label, value.__func__))
            self._found(label or "self", value.__self__)
        elif inspect.isbuiltin(value) or inspect.ismethodwrapper(value):
            if value.__self__ is not None and not isinstance(value.__self__, ModuleType):
                self._found(label or "self", value.__self__)
        else:
            self._visit_object(label, value)

    def _why_unsteady(self, value: Any) -> str | None:
        if isinstance(value, ModuleType):
            return _UNSTEADY.get(value.__name__)
        if isinstance(value, Iterator) and not isinstance(value, IOBase):
            return "advances a counter or another iterator"
        if inspect.isroutine(value) and not _is_python(value):
            owner = getattr(value, "__self__", None)
            module = owner.__module__ if isinstance(owner, type) else getattr(value, "__module__", None)
            names = [f"{module}.{getattr(value, '__qualname__', '')}"]
        elif type(value) is FunctionType:
            if self._is_users(module := value.__globals__.get("__name__"), file_of(value)):
                return None
            if "random" in value.__name__ or {"seed", "rng", "random_state"} & {*value.__code__.co_varnames}:
                return RANDOM
            names = [f"{module}.{value.__qualname__}", f"{value.__module__}.{value.__qualname__}"]
        else:
            kinds = (value if isinstance(value, type) else type(value)).__mro__
            names = [f"{kind.__module__}.{kind.__name__}" for kind in kinds if not self._is_users_class(kind)]
        for name in names:
            while name and name not in _UNSTEADY:
                name = name.rpartition(".")[0]
            if name:
                return _UNSTEADY[name]
        return None

    def _visit_function(self, function: Any) -> None:
        code = function.__code__
        if not self._is_users(function.__globals__.get("__name__"), file_of(function)):
            if function.__module__ == "topocert":
                return  # A command may take a seed, but its result says for itself whether it is a sample.
            # A library's decorator may hold the user's function.
            held = [global_value(function, name, None) for name in code.co_freevars]
            held += getattr(function, "registry", {}).values()  # as functools.singledispatch does
            self._waiting += [(function.__name__, value) for value in held if _is_python(value)]
            return
        used = uses(code)
        if used.assigned:
            self.unsteady = f"changes {used.assigned[0]}, and so has a memory"
        self._attributes |= used.attributes | (ANY_NAME & {*used.read})
        self._owners.append((function.__name__, function, set()))
        for name in function.__globals__ if "globals" in used.read else used.read:
            if not name.startswith("__") or name == "__import__":
                value = __import__ if name == "__import__" else global_value(function, name, _MISSING)
                if value is not _MISSING and value is not NotImplemented:
                    self._found(name, value, _is_constant(name, value, function.__globals__))
        positional = reversed(code.co_varnames[: code.co_argcount])
        defaults = zip(positional, reversed(function.__defaults__ or ()), strict=False)
        for name, value in chain(defaults, (function.__kwdefaults__ or {}).items()):
            self._found(name, value, is_constant=True)
        for name, names, level in used.imports:
            # If it fails, so will the function, and that is reported with its line.
            with suppress(Exception, SystemExit), redirect_stdout(sys.stderr):
                module = function.__builtins__["__import__"](name, function.__globals__, None, names, level)
                self._waiting.append((name if names else name.partition(".")[0], module))

    def _visit_object(self, label: str, value: Any) -> None:
        if isinstance(value, _CONTAINERS):
            items = [*value, *value.values()] if isinstance(value, dict) else list(value)
            if isinstance(value, dict) and (make := getattr(value, "default_factory", None)):
                # To read a missing key adds it, which changes nothing that a later call reads.
                self._waiting.append((label, make))
                pairs = [pair for pair in value.items() if pair[1]]
                self.contents.setdefault(label, []).append([(id(key), _mark(item)) for key, item in pairs])
                items = [item for _, item in pairs]
            elif _are_rows(items):  # A large table of lists is copied in one go.
                rows = [item.copy() if type(item) in (list, set) else item for item in items]
                self.contents.setdefault(label, []).append(rows)
                items = []
            elif not isinstance(value, tuple | frozenset):
                self.contents.setdefault(label, []).append(list(map(_mark, items)))
            self._waiting += [(label, item) for item in _not_plain(items)]
        elif isinstance(value, np.ndarray) and value.dtype == object:
            self._waiting.append((label, list(value.flat)))
        elif isinstance(value, np.ndarray | bytearray):
            self.contents.setdefault(label, []).append(hashlib.sha256(np.asarray(value).tobytes()).digest())
        elif isinstance(value, Mapping) and type(value).__module__ in ("builtins", "collections"):
            self._waiting.append((label, dict(value)))
        elif isinstance(value, partial):
            names = getattr(getattr(value.func, "__code__", None), "co_varnames", ())
            for place, item in enumerate(value.args):
                self._found(names[place] if place < len(names) else f"argument {place + 1}", item)
            for name, item in value.keywords.items():
                self._found(name, item)
            self._waiting.append((label, value.func))
        elif callable(value) and not self._is_users_class(type(value)) and not isinstance(value, type):
            held = [
                *islice(layers(value), 1, 2),
                *map(getattr(value, "__dict__", {}).get, ("__wrapped__", "pyfunc", "function")),
            ]
            self._waiting += [(label, inner) for inner in held]
        if type(value) not in _CONTAINERS and not isinstance(value, logging.Logger | Enum | IOBase):
            self._owners.append((label or "self", value, set()))

    def _follow_attributes(self, label: str, owner: Any, followed: set[str]) -> None:
        """Follow each attribute whose name occurs anywhere in the code that has been reached."""
        is_module = isinstance(owner, ModuleType)
        kinds = () if is_module else (owner if isinstance(owner, type) else type(owner)).__mro__
        classes = [kind for kind in kinds if self._is_users_class(kind)]
        own = getattr(owner, "__dict__", {})
        if is_module:
            is_users = self._is_users(
                owner.__name__, own.get("__file__") or next(iter(own.get("__path__", ())), None)
            )
        else:
            is_users = bool(classes) or _is_python(owner) or type(owner).__name__.endswith("Namespace")
        names = set(self._attributes)
        if self._attributes & ANY_NAME and is_users:
            names |= {name for name in chain(own, *map(vars, classes)) if not name.startswith("_")}
        # Python calls the special methods without their names.
        special = {
            name for kind in classes for name, v in vars(kind).items() if name[:2] == "__" and _is_python(v)
        }
        names |= special if isinstance(owner, type) else special.difference(_MAKING)
        for name in sorted(names - followed):
            followed.add(name)
            path = f"{label}.{name}"
            if not is_users:
                self._follow_into_library(path, owner, name)
                continue
            found = [vars(kind)[name] for kind in classes if name in vars(kind)]
            if name in own and not any(isinstance(value, cached_property) for value in found):
                found = [own[name], *filter(_is_python, found)]
            for value in found:
                if isinstance(value, MemberDescriptorType):
                    value = getattr(owner, name, None)
                self.contents.setdefault(path, []).append(_mark(value))
                self._found(path, value, _is_constant(name, value, own if is_module else {}))

    def _follow_into_library(self, path: str, owner: Any, name: str) -> None:
        """A library's tables are not the user's data, and may change as it fills its caches."""
        if not isinstance(owner, ModuleType | type):
            if self._why_unsteady(value := getattr(owner, "__dict__", {}).get(name)) == RANDOM:
                self._waiting.append((path, value))
        elif name in dir(owner):  # Not `vars`: numpy imports `random` when it is first named.
            with warnings.catch_warnings(action="ignore"):
                value = getattr(owner, name, None)
            if callable(value) or isinstance(value, ModuleType) or self._why_unsteady(value):
                self._waiting.append((path, value))


def _is_python(value: object) -> bool:
    return type(value) is FunctionType


def _not_plain(items: list[Any]) -> Iterable[Any]:
    """Those that may hold more than numbers and text. A large table has none, which shows quickly."""
    kinds = set(map(type, items)) - _ATOMS
    tuples = (item for item in items if type(item) in kinds)
    if not kinds or (kinds <= {tuple, Hop} and not _not_plain(list(chain.from_iterable(tuples)))):
        return ()
    return [item for item in items if type(item) not in _ATOMS]


def _are_rows(items: list[Any]) -> bool:
    rows = [item for item in items if type(item) in (list, set)]
    others = [item for item in items if type(item) not in (list, set)]
    return bool(rows) and not _not_plain([*others, *chain.from_iterable(rows)])


class _Same(NamedTuple):
    """Equal only for one object, which it keeps alive so that no other can take its id."""

    identity: int
    value: object


def _mark(value: Any) -> object:
    return value if type(value) in _ATOMS or type(value) in (tuple, Hop) else _Same(id(value), value)


def _is_frozen(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_frozen, _not_plain(list(value))))
    return type(value) in _ATOMS or isinstance(value, Number | Enum) or callable(value)


def _is_constant(name: str, value: Any, home: Mapping[str, Any]) -> bool:
    """A name in capitals, unless it is a switch or a function beside it assigns to it."""
    if not name.isupper() or value is None or isinstance(value, bool):
        return False
    beside = chain(home.values(), *(vars(kind).values() for kind in home.values() if isinstance(kind, type)))
    return not any(name in uses(function.__code__).assigned for function in beside if _is_python(function))
