"""Only verify/ can build a verdict that holds, or word its claim and scope."""

import ast
from pathlib import Path

import grimp
import networkx as nx
import pytest

ROOT = Path(__file__).parent.parent
WORDING = {"claim", "scope", "verdict", "assumptions", "label"}


def offences(source):
    """Results that are not plainly unknown or refuted, changes to a result's words, and ways round both."""
    for node in ast.walk(ast.parse(source)):
        if (
            isinstance(node, ast.alias)
            and node.name in ("Result", "Verdict")
            and node.asname not in (None, node.name)
        ):
            yield node.lineno
        if not isinstance(node, ast.Call):
            continue
        name, named = ast.unparse(node.func).rpartition(".")[2], {k.arg: k.value for k in node.keywords}
        if name == "Result":
            verdict = node.args[1] if len(node.args) > 1 else named.get("verdict")
            if verdict is None or ast.unparse(verdict) not in ("Verdict.UNKNOWN", "Verdict.REFUTED"):
                yield node.lineno
        elif (name == "replace" and named.keys() & {*WORDING, None}) or (
            name == "__setattr__" and any(getattr(part, "value", None) in WORDING for part in node.args)
        ):
            yield node.lineno


def test_nothing_outside_verify_says_holds():
    files = [
        file for folder in ("algorithms", "proofs", "topocert") for file in (ROOT / folder).rglob("*.py")
    ]
    outside = [file for file in files if not file.resolve().is_relative_to(ROOT.resolve() / "verify")]
    found = [f"{file}:{line}" for file in outside for line in offences(file.read_text(encoding="utf-8"))]
    assert len(outside) > 100 and found == []


@pytest.mark.parametrize(
    "source",
    [
        "Result('it is so', Verdict.HOLDS)",
        "result.Result(claim, verdict=found)",
        "replace(result, scope='all sizes')",
        "dataclasses.replace(result, **changes)",
        "object.__setattr__(result, 'verdict', found)",
        "from topocert.verify.result import Result as Answer",
    ],
)
def test_each_way_to_say_it_is_noticed(source):
    assert list(offences(source)) == [1]


@pytest.mark.skipif(not (ROOT / "topocert" / "verify").is_dir(), reason="grimp follows the symbolic links")
def test_the_only_import_circle_is_the_recursive_interpreter():
    imports = grimp.build_graph("topocert", cache_dir=None)
    graph = nx.DiGraph((a, b) for a in imports.modules for b in imports.find_modules_directly_imported_by(a))
    circles = [modules for modules in nx.strongly_connected_components(graph) if len(modules) > 1]
    assert [{module.rpartition(".")[0] for module in circle} for circle in circles] == [
        {"topocert.verify.smt"}
    ]
