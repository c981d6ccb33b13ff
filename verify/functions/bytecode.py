"""Whose code a function is, and which names its bytecode uses."""

import dis
import os
import site
import sys
import sysconfig
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

ANY_NAME = frozenset({"getattr", "vars", "globals", "__dict__", "attrgetter", "methodcaller"})
"""Code that uses one of these may read an attribute without naming it."""


@cache
def _library_folders() -> tuple[str, ...]:
    # In an editable install the parts of topocert lie side by side, perhaps with a user's files among them.
    root = str(Path(__file__).parents[2])
    ours = [os.path.join(root, part) for part in ("algorithms", "proofs", "verify")]
    ours += sys.modules["topocert"].__path__
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), *ours]
    return tuple(folder + os.sep for folder in folders)


def is_library(file: str | None) -> bool:
    """Whether a module's file is part of Python, of topocert or of an installed package."""
    return not file or file.startswith(("<frozen", *_library_folders())) or "site-packages" in file


def file_of(function: FunctionType) -> str:
    """Code that is generated, as by networkx's decorators, belongs to the module whose names it reads."""
    file = function.__code__.co_filename
    return str(function.__globals__.get("__file__") or file) if file.startswith("<") else file


class Uses(NamedTuple):
    """The names in one function, and in the functions that are written inside it."""

    read: tuple[str, ...]
    """Globals, and names of an enclosing function."""
    assigned: tuple[str, ...]
    """Likewise."""
    attributes: frozenset[str]
    imports: tuple[tuple[str, tuple[str, ...], int], ...]
    """The name, `fromlist` and level of each."""


@lru_cache(maxsize=4096)
def uses(code: CodeType) -> Uses:
    read, assigned, attributes, imports = [], [], set(), []
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for place, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") or (
            step.opname == "LOAD_DEREF" and step.argval in code.co_freevars
        ):
            read.append(step.argval)
        elif step.opname == "STORE_GLOBAL" or (
            step.opname == "STORE_DEREF" and step.argval in code.co_freevars
        ):
            assigned.append(step.argval)
        elif step.opname == "IMPORT_NAME":
            imports.append((step.argval, steps[place - 1].argval or (), steps[place - 2].argval))
        elif step.opcode in dis.hasname:
            attributes.add(step.argval)
    read += code.co_freevars
    if ANY_NAME & {*read}:
        attributes |= {constant for constant in code.co_consts if isinstance(constant, str)}
    for inner in (uses(constant) for constant in code.co_consts if isinstance(constant, CodeType)):
        read += [name for name in inner.read if name not in code.co_cellvars]
        assigned += [name for name in inner.assigned if name not in code.co_cellvars]
        attributes |= inner.attributes
        imports += inner.imports
    return Uses(tuple(dict.fromkeys(read)), tuple(assigned), frozenset(attributes), tuple(imports))
