"""All that a function can read besides its arguments, found by following the names in its bytecode.

Code that never runs counts too, so a rare draw of a random number is found as surely as a common one.
The user's own code is followed to any depth. What belongs to a library is judged by its name.
"""

import inspect
import logging
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import is_dataclass
from enum import Enum, EnumType
from functools import cached_property, partial
from io import IOBase
from itertools import chain, islice
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, cast

import numpy as np

from topocert.verify.functions.arguments import global_value, layers
from topocert.verify.functions.bytecode import ANY_NAME, file_of, is_library, uses
from topocert.verify.functions.contents import ATOMS, CONTAINERS, mark, opened
from topocert.verify.functions.netlist import Netlist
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
_MAKING = ("__init__", "__new__", "__post_init__")
_INCIDENTAL = ("__repr__", "__str__", "__eq__", "__hash__", "__lt__", "__le__", "__gt__", "__ge__")
"""Methods that print or compare the fields of an object, which draws from no generator among them."""
_MISSING = object()


def random_source(function: Any) -> str | None:
    """Words such as "draws random numbers, through rng", if any branch of the function can reach a generator."""
    return HiddenInputs(function).random


class HiddenInputs:
    """What a function reaches, at this moment. Only with `watch` is `contents` fit to be compared later."""

    def __init__(self, function: Any, watch: bool = False) -> None:
        self.data: dict[str, Any] = {}
        """The values that a claim must name: all but code that goes by its own name."""
        self.contents: dict[str, list[object]] = {}
        """For each name, a copy of what can change under it."""
        self.unsteady: str | None = None
        """Why the function may answer the same question in two ways."""
        self.random: str | None = None
        """The same, if the cause is a random generator."""
        self.caches: list[Any] = []
        """The user's functions that are under `functools.cache`."""
        self.kept: list[tuple[str, Any, Callable[[], Any]]] = []
        """Each filled `cached_property`: its name, its value, and how to compute it afresh."""
        self.hashing: list[FunctionType] = []
        """The user's functions that name `hash`."""
        self.netlists: list[Netlist] = []
        self._watch = watch
        self._seen: dict[int, Any] = {}
        self._named: dict[str, set[int]] = {}
        self._attributes: set[str] = set()
        self._incidental: set[str] = set()
        self._owners: list[tuple[str, Any, set[str]]] = []
        """Modules, classes and objects, each with the attributes that have been followed."""
        self._layers = list(islice(layers(function), 100)) or [None]
        core = self._layers[-1]
        self._package = str(getattr(core, "__module__", "")).partition(".")[0] if _is_python(core) else None
        self._waiting = deque([("", function)])
        while self._waiting:
            while self._waiting:
                check_time()
                self._visit(*self._waiting.popleft())
            for label, owner, followed in self._owners:
                self._follow_attributes(label, owner, followed)

    @property
    def reached(self) -> list[Any]:
        """The function, and all that it refers to, at any depth."""
        return list(self._seen.values())

    def _is_users(self, module: object, file: str | None) -> bool:
        """The package that the function comes from is the user's, even if it is installed."""
        package = str(module).partition(".")[0]
        is_ours = package == "topocert" or package in sys.stdlib_module_names
        return not is_library(file) or (package in ("__main__", self._package) and not is_ours)

    def _is_users_class(self, kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        return module is None or self._is_users(kind.__module__, getattr(module, "__file__", None))

    def _found(self, label: str, value: Any) -> None:
        """Note a value that has a name."""
        if self._needs_naming(label.rpartition(".")[2], value):
            alike = self._named.setdefault(label, set())
            if id(value) not in alike and label.rpartition(".")[0] not in self.data:
                self.data[f"{label} (another, {len(alike)})" if alike else label] = value
                alike.add(id(value))
        self._waiting.append((label, value))

    def _needs_naming(self, name: str, value: Any) -> bool:
        if isinstance(value, Enum):
            return name != value.name
        if isinstance(value, (*CONTAINERS, Netlist)):
            return True
        if _is_python(value):  # As in `policy = xy`.
            is_chosen = value.__name__ not in (name, "<lambda>") and value.__qualname__.count(".") == 0
            return is_chosen and not is_library(file_of(value)) and not self._is_layer(value)
        if callable(value) or isinstance(value, ModuleType | logging.Logger | IOBase):
            return False
        if type(value).__module__.startswith("topocert."):
            return hasattr(value, "neighbours")  # A network is data. A statement or a result is not.
        if hasattr(type(value), "__get__") or type(value).__module__ in ("_thread", "dataclasses"):
            return False
        return not self._has_named_attributes(value)

    def _is_layer(self, value: Any) -> bool:
        return any(value is layer for layer in self._layers)

    def _has_named_attributes(self, value: Any) -> bool:
        return self._is_users_class(type(value)) or type(value).__name__.endswith("Namespace")

    def _visit(self, label: str, value: Any) -> None:
        if type(value) in ATOMS or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if type(value) in CONTAINERS:
            self._visit_object(label, value)
        elif isinstance(value, Netlist):
            self.netlists.append(value)
        elif isinstance(value, ModuleType) and _UNSTEADY.get(value.__name__) != RANDOM:
            self._owners.append((label, value, set()))
        elif why := self._why_unsteady(value):
            words = f"{why}, through {label}" if label else why
            self.unsteady = self.unsteady or words
            self.random = self.random or (words if why == RANDOM else None)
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
            held = {name: global_value(function, name, None) for name in code.co_freevars}
            called = [*held.values(), *getattr(function, "registry", {}).values()]  # as in singledispatch
            self._waiting += [(function.__name__, value) for value in called if _is_python(value)]
            if function is self._layers[0]:  # The library's globals are constants, but its closures vary.
                self.data |= {name: v for name, v in held.items() if isinstance(v, (*ATOMS, *CONTAINERS))}
            return
        used = uses(code)
        if used.assigned:
            self.unsteady = self.unsteady or f"changes {used.assigned[0]}, and so has a memory"
        if "hash" in used.read and code.co_name != "__hash__":
            self.hashing.append(function)
        attributes = self._incidental if code.co_name in _INCIDENTAL else self._attributes
        attributes |= used.attributes | (ANY_NAME & {*used.read})
        self._owners.append((function.__name__, function, set()))
        for name in function.__globals__ if "globals" in used.read else used.read:
            if not name.startswith("__") or name == "__import__":
                value = __import__ if name == "__import__" else global_value(function, name, _MISSING)
                if value is not _MISSING and value is not NotImplemented:
                    self._found(name, value)
        positional = reversed(code.co_varnames[: code.co_argcount])
        defaults = zip(positional, reversed(function.__defaults__ or ()), strict=False)
        for name, value in chain(defaults, (function.__kwdefaults__ or {}).items()):
            if self._is_layer(function) or code.co_name in _MAKING:
                self._waiting.append((name, value))
            else:
                self._found(f"{code.co_name}'s default {name}", value)
        for name, names, level in used.imports:
            # If it fails, so will the function, and that is reported with its line.
            with suppress(Exception, SystemExit), redirect_stdout(sys.stderr):
                module = function.__builtins__["__import__"](name, function.__globals__, None, names, level)
                self._waiting.append((name if names else name.partition(".")[0], module))

    def _visit_object(self, label: str, value: Any) -> None:
        copy, parts = opened(value, skip_defaults=self._watch)
        if copy is not None:
            self.contents.setdefault(label, []).append(copy)
        self._waiting += [(label, part) for part in parts]
        if type(value) in CONTAINERS or isinstance(value, logging.Logger | IOBase):
            return
        self._owners.append((label or "self", value, set()))
        if isinstance(value, Enum | EnumType):
            self._waiting += [(label, part) for part in ([value.value] if isinstance(value, Enum) else value)]
        elif isinstance(value, partial):
            names = getattr(getattr(value.func, "__code__", None), "co_varnames", ())
            for place, item in enumerate(value.args):
                self._found(names[place] if place < len(names) else f"argument {place + 1}", item)
            for name, item in value.keywords.items():
                self._found(name, item)
            self._waiting.append((label, value.func))
        elif not isinstance(value, type) and not self._has_named_attributes(value):
            self._visit_library_object(label, value)

    def _visit_library_object(self, label: str, value: Any) -> None:
        """It may hold the user's function, as a cache or a theorem does, or the user's data, as a queue does."""
        own = getattr(value, "__dict__", {})
        held = [*islice(layers(value), 1, 2), *map(own.get, ("__wrapped__", "pyfunc", "function"))]
        self._waiting += [(label, inner) for inner in held if callable(inner)]
        if hasattr(type(value), "cache_clear"):
            *_, core = islice(layers(value), 100)
            if _is_python(core) and self._is_users(core.__module__, file_of(core)):
                self.caches.append(value)
        elif not callable(value) and not type(value).__module__.startswith("topocert."):
            public = (part for name, part in own.items() if not name.startswith("_"))
            self._waiting += [(label, p) for p in public if isinstance(p, (*CONTAINERS, np.ndarray))]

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
            is_users = bool(classes) or _is_python(owner) or self._has_named_attributes(owner)
        names = self._attributes | self._incidental
        if names & ANY_NAME and is_users:
            names |= {name for name in chain(own, *map(vars, classes)) if not name.startswith("_")}
        # Python calls the special methods without their names.
        special = {
            name for kind in classes for name, v in vars(kind).items() if name[:2] == "__" and _is_python(v)
        }
        if is_dataclass(owner) and cast(Any, owner).__dataclass_params__.frozen:
            special -= {"__setattr__", "__delattr__"}  # These only raise.
        names |= special if isinstance(owner, type) else special.difference(_MAKING)
        for name in sorted(names - followed):
            followed.add(name)
            path = f"{label}.{name}"
            if not is_users:
                self._follow_into_library(path, owner, name)
                continue
            found = [vars(kind)[name] for kind in classes if name in vars(kind)]
            cached = next((value for value in found if isinstance(value, cached_property)), None)
            if name in own and cached is None:
                found = [own[name], *filter(_is_python, found)]
            elif name in own and cached and not isinstance(owner, type):
                self.kept.append((path, own[name], partial(cached.func, owner)))
            for value in found:
                if isinstance(value, MemberDescriptorType):
                    value = getattr(owner, name, None)
                if self._is_idle_generator(name, value):
                    followed.discard(name)  # Code that is reached later may yet use it.
                    continue
                self.contents.setdefault(path, []).append(mark(value))
                self._found(path, value)

    def _is_idle_generator(self, name: str, value: Any) -> bool:
        """Whether it is only printed or compared: no other code names it, and none names a way to draw from it."""
        if name not in self._incidental or name in self._attributes or self._why_unsteady(value) != RANDOM:
            return False
        named = (self._attributes | self._incidental) - {"seed"}
        draws = named & ANY_NAME or any(hasattr(value, word) for word in named if not word.startswith("_"))
        return not (draws or callable(value))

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
