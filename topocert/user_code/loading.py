"""From FILE.py:NAME:key=value to the module or the object that it names."""

import ast
import os
import re
import sys
import traceback
import zlib
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from topocert.formats.output import PathLike
from topocert.user_code.neighbours import Neighbours, already_run, each_file_once
from topocert.verify.functions.user_function import noting_values
from topocert.verify.result import Result
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import check_time


class Reference(NamedTuple):
    """The parts of FILE.py:NAME:key=value,…, of which the last two may be empty."""

    file: str
    name: str
    values: str


def reference_in(text: object) -> Reference | None:
    if not isinstance(text, str | os.PathLike):
        return None
    found = re.fullmatch(r"(?is)(.*?\.py)(?::(\w*)(?::(.*))?)?", str(text))
    return Reference(*found.groups("")) if found else None


def names_code(text: object) -> bool:
    """Whether the text has the form FILE.py, FILE.py:NAME or FILE.py:NAME:key=value."""
    return reference_in(text) is not None


def as_one_question(decide: Callable[[], Result]) -> Result:
    """Run each file once, so that a routing sees the network's own graph, and note the values that are named."""
    with each_file_once():
        return noting_values(decide)


def load_module(path: PathLike) -> ModuleType:
    file = Path(path).resolve()
    if file.suffix.lower() != ".py":
        raise InputError(f"{path} is not a .py file")
    if (module := already_run(file)) is not None:
        return module
    try:
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    module = ModuleType(f"{file.stem}_{zlib.crc32(bytes(file)):08x}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    try:
        with redirect_stdout(sys.stderr), interrupt_at_time_limit():
            Neighbours(module, file).run(module, file, source)
    except SyntaxError as error:
        faulty = path if error.filename in (None, str(file)) else error.filename
        raise InputError(f"{faulty}, line {error.lineno}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        check_time()
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        where = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path}{where}: {type(error).__name__}: {error}") from error
    return module


def load_object(reference: PathLike) -> Any:
    """What FILE.py:NAME names, with any values bound. NAME may be left out if the file defines just one function."""
    path, name, text = reference_in(reference) or (str(reference), "", "")
    values = read_values(text)
    module = load_module(path)
    own = [
        key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__
    ]
    if not name and len(own) == 1:
        name = own[0]
    if not name or not hasattr(module, name):
        problem = (
            f"{path} defines no '{name}'" if name else f"say which name in {path} to use, as {path}:NAME"
        )
        raise InputError(problem + (f" (it defines {', '.join(own)})" if own else ""))
    found = getattr(module, name)
    if values and not callable(found):
        raise InputError(f"{path}:{name} is no function, so {text} cannot be bound to it")
    return partial(found, **values) if values else found


def read_values(text: str) -> dict[str, Any]:
    """The values that follow the name in FILE.py:NAME:key=value,….

    >>> read_values("busy=(1, 2), side='east'")
    {'busy': (1, 2), 'side': 'east'}
    """
    try:
        match ast.parse(f"bind({text})", mode="eval").body:
            case ast.Call(func=ast.Name(), args=[], keywords=keywords):
                values = {given.arg: ast.literal_eval(given.value) for given in keywords if given.arg}
                if len(values) == len(keywords):
                    return values
    except (SyntaxError, ValueError, TypeError, RecursionError):
        pass
    raise InputError(
        f"cannot read the values '{text}': give each name once, with a Python literal, as in fast=True,side='east'"
    )
