"""The arguments that a function takes, read from the code that runs.

`inspect.signature` believes `__wrapped__` and `__signature__`, which may describe another function.
"""

import dis
import gc
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from inspect import Parameter, Signature
from itertools import islice
from types import FunctionType, MethodType
from typing import Any, TypeVar

T = TypeVar("T")

_CACHED = type(cache(len))
_MAX_LAYERS = 100
_PASSING_ON = re.compile(r"<(\w+)> \*args BUILD_MAP \*kwargs DICT_MERGE CALL_FUNCTION_EX")


def global_value(function: Any, name: str, missing: object) -> Any:
    """What a name that the function does not bind means to it now."""
    if name in function.__code__.co_freevars:
        try:
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        except ValueError:
            return missing
    return function.__globals__.get(name, function.__builtins__.get(name, missing))


def layers(function: Any) -> Iterator[Any]:
    """The callable, then the one that it hands its arguments to, and so on."""
    while function is not None:
        yield function
        function = _inner(function)


def _inner(function: Any) -> Any:
    if type(function) is FunctionType:
        return _passed_on_to(function)
    if type(function) is MethodType:
        return function.__func__
    if type(function).__call__ is partial.__call__:
        return function.func
    if type(function) is _CACHED:
        named = getattr(function, "__wrapped__", None)
        return named if any(held is named for held in gc.get_referents(function)) else None
    if (numba := sys.modules.get("numba.core.dispatcher")) and isinstance(function, numba.Dispatcher):
        return function.py_func
    method = inspect.getattr_static(type(function), "__call__", None)
    return MethodType(method, function) if type(method) is FunctionType else None


def _passed_on_to(wrapper: FunctionType) -> Any:
    """`f`, if the wrapper takes just `*args, **kwargs` and uses them only as in `f(*args, **kwargs)`."""
    code, both = wrapper.__code__, inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
    if code.co_flags & both != both or code.co_argcount or code.co_kwonlyargcount:
        return None
    own = dict(zip(code.co_varnames, ("*args", "*kwargs"), strict=False))
    words = []
    for step in dis.get_instructions(code):
        if step.is_jump_target:  # As in `(f if x else g)(*args, **kwargs)`.
            words.append("jump")
        if step.opcode in dis.haslocal or step.opcode in dis.hasfree:
            names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            is_outer = step.opname == "LOAD_DEREF" and step.argval in code.co_freevars
            words += [f"<{step.argval}>"] if is_outer else [own.get(name, "local") for name in names]
        elif step.opname not in ("PUSH_NULL", "EXTENDED_ARG"):
            words.append(f"<{step.argval}>" if step.opname == "LOAD_GLOBAL" else step.opname)
    called = set(_PASSING_ON.findall(text := " ".join(words)))
    if len(called) != 1 or "*" in _PASSING_ON.sub("", text) or "<locals>" in words:
        return None
    return global_value(wrapper, called.pop(), None)


def arguments_of(function: Any) -> Mapping[str, Parameter] | None:
    """Its parameters by name, or None if it is not Python code.

    Raises ValueError if `partial` binds a parameter that is not there.
    """
    *outer, core = islice(layers(function), _MAX_LAYERS)
    if type(core) is not FunctionType:
        return None
    bare = FunctionType(core.__code__, {}, None, core.__defaults__, core.__closure__)
    bare.__kwdefaults__ = core.__kwdefaults__
    signature = inspect.signature(bare)
    for layer in reversed(outer):
        if isinstance(layer, partial):
            signature = _after_binding(signature, *layer.args, **layer.keywords)
        elif type(layer) is MethodType:
            signature = _after_binding(signature, layer.__self__)
    return signature.parameters


def _after_binding(signature: Signature, /, *values: Any, **named: Any) -> Signature:
    def stand_in() -> None: ...

    stand_in.__signature__ = signature  # type: ignore[attr-defined]
    return inspect.signature(partial(stand_in, *values, **named))


def bound_by_name(function: Any) -> dict[str, Any]:
    """What `partial` has bound, at any depth."""
    partials = [layer for layer in islice(layers(function), _MAX_LAYERS) if isinstance(layer, partial)]
    return {name: value for layer in reversed(partials) for name, value in layer.keywords.items()}


def bind(function: Callable[..., T], parameters: Mapping[str, Any]) -> "partial[T]":
    """Fix those of the parameters that the function names."""
    named = arguments_of(function) or {}
    values = {name: value for name, value in parameters.items() if name in named}
    if type(function) is partial:  # Python does not flatten one that has attributes.
        return partial(function.func, *function.args, **function.keywords | values)
    return partial(function, **values)
