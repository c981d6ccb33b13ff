"""Write a pytest file that asks a refuted question again, and so fails until the claim holds."""

import inspect
import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from topocert.algorithms.families import FAMILIES, is_built_in
from topocert.algorithms.family import Family, FamilyTemplate, family_of
from topocert.formats.graph_objects import to_networkx
from topocert.formats.output import writing
from topocert.user_code.loading import read_values, reference_in
from topocert.verify.described.network import DescribedNetwork
from topocert.verify.functions.arguments import layers
from topocert.verify.functions.user_function import name_of
from topocert.verify.network import Network, is_integer
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError

_LEFT_OUT = ("certificate", "draw", "jobs", "labels", "no_title", "output", "scheduler")
_MAY_BE_FILES = (
    "network",
    "guest",
    "host",
    "routing",
    "map",
    "flows",
    "keep",
    "rank",
    "distance",
    "invariant",
)

_TEMPLATE = '''\
"""A counterexample that topocert found. The test fails until the claim holds."""

from pathlib import Path
{imports}
import topocert
{own_imports}from topocert.strategies import assert_holds

HERE = Path(__file__).parent
FOUND = [
{found}]


def test_{command}():
    result = topocert.{command}(
{arguments}    )
    assert_holds(result)
'''


def save_test(path: Path, command: str, arguments: Mapping[str, Any], result: Result) -> None:
    """Everything that came from the user is written with `repr`, so it stays data."""
    folder = path.resolve().parent
    lines = [
        f"        {name}={_source(value, folder if name in _MAY_BE_FILES else None)},\n"
        for name, value in arguments.items()
        if name not in _LEFT_OUT
    ]
    text = _TEMPLATE.format(
        imports="\nimport networkx as nx\n" if any("nx.compose(" in line for line in lines) else "",
        own_imports="from topocert.formats.graph_objects import from_networkx\n"
        * any("=from_networkx(" in line for line in lines),
        found="".join(f"    {line!r},\n" for line in str(result).splitlines()),
        command=command,
        arguments="".join(lines),
    )
    with writing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def _reference(function: Any) -> str:
    """FILE.py:NAME:key=value,… for a function, which the test runs afresh."""
    values = function.keywords if type(function) is partial and not function.args else {}
    named = function.func if values else function
    inner = named.definition.neighbour if isinstance(named, Family) and named.definition else named
    homes = [layer.__globals__ for layer in layers(inner) if inspect.isfunction(layer)]
    for home in homes:
        for name, value in home.items():
            if value is named and os.path.isfile(file := home.get("__file__", "")):
                bound = ",".join(f"{key}={value!r}" for key, value in values.items())
                return f"{file}:{name}" + f":{bound}" * bool(read_values(bound))
    raise InputError(
        f"a saved test cannot import {name_of(inner) or 'the function'}: define it at the top of a .py file"
    )


def _source(value: Any, folder: Path | None) -> str:
    if callable(value) and folder and not isinstance(value, Network):
        return _source(_reference(value), folder)
    if isinstance(value, FamilyTemplate):
        return _source(f"{_reference(value.family)}:{value.rpartition(':')[2]}", folder)
    if isinstance(value, str | os.PathLike):
        file = code.file if (code := reference_in(value)) else str(value)
        name = str(value).removeprefix(file)
        a_word = re.fullmatch(r"[\w-]+(:.*)?", file) and (
            not os.path.exists(file) or file.partition(":")[0] in FAMILIES
        )
        if folder is None or a_word:
            return repr(str(value))
        return f"str(HERE / {os.path.relpath(file, folder) + name!r})"
    if isinstance(value, DescribedNetwork):
        raise InputError(f"a saved test needs {value.name} by its file name, or it would lose the routing")
    if isinstance(value, Network):
        if is_built_in(value):
            return repr(value.name.partition(" ")[0])  # A remark may follow the name.
        if (family := family_of(value)) and family.definition:
            return _source(f"{_reference(family)}:{','.join(map(str, value.parameters.values()))}", folder)
        graph = _source(to_networkx(value), folder)
        if not value.parameters:
            return graph
        return f"from_networkx({graph}, {value.name!r}, {_source(value.parameters, None)})"
    if hasattr(value, "is_multigraph"):
        kind = f"nx.{'Multi' * value.is_multigraph()}{'Di' * value.is_directed()}Graph"
        nodes, edges = _source(list(value), None), _source(list(value.edges()), None)
        return f"nx.compose({kind}(dict.fromkeys({nodes}, ())), {kind}({edges}))"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_source(k, None)}: {_source(v, None)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple):
        return "(" + "".join(f"{_source(part, None)}, " for part in value) + ")"
    if isinstance(value, list | set):
        # A list may name files. A list inside it is a flow, which names nodes.
        parts = (_source(part, None if isinstance(part, list) else folder) for part in value)
        return "[" + ", ".join(parts) + "]"
    if value is None or isinstance(value, bool | float) or is_integer(value):
        return repr(int(value) if is_integer(value) else value)
    raise InputError(f"a saved test cannot hold {value!r:.80}")
