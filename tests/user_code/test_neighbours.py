"""Each file is run with the modules beside it, as they are now, here and on a worker."""

import os
import py_compile
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

import topocert
from topocert import InputError
from topocert.user_code.neighbours import digest

SAFE = "def axes(node, dst): return [a for a in (0, 1) if node[a] != dst[a]][:1]\n"
UNSAFE = SAFE.replace("[:1]", "[:2]")
ROUTE = """from topocert import replace
{early}
def route(node, dst):
    {late}
    return [replace(node, a, node[a] + (1 if dst[a] > node[a] else -1)) for a in axes(node, dst)]
"""
EARLY = ROUTE.format(early="from turns import axes", late="")
LATE = ROUTE.format(early="", late="from turns import axes")
WAYS = {
    "early": (EARLY, "turns.py"),
    "late": (LATE, "turns.py"),
    "package": (ROUTE.format(early="import lib.turns; axes = lib.turns.axes", late=""), "lib/turns.py"),
    "importlib": (
        ROUTE.format(early="import importlib; axes = importlib.import_module('turns').axes", late=""),
        "turns.py",
    ),
    "sys.path": ("import sys; sys.path.insert(0, __file__[:-8] + 'lib')\n" + EARLY, "lib/turns.py"),
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(folder, route, turns, where="turns.py"):
    Path(folder, where).parent.mkdir(parents=True, exist_ok=True)
    Path(folder, "route.py").write_text(route)
    Path(folder, where).write_text(turns)


def verdict(routing, **options):
    return topocert.deadlock("mesh:3x3", routing, **options).verdict


@pytest.mark.parametrize("way", WAYS)
def test_two_folders_keep_their_own_neighbours(way):
    route, where = WAYS[way]
    write("v1", route, SAFE, where)
    write("v2", route, UNSAFE, where)
    path = list(sys.path)
    swept = topocert.deadlock("mesh:3x3", "v{v}/route.py:route", for_="v=1..2", jobs=1)
    assert swept.counterexample["parameters"] == {"v": 2}
    assert [verdict(f"v{v}/route.py:route") for v in (1, 2, 1)] == ["holds", "refuted", "holds"]
    assert sys.path == path and "turns" not in sys.modules


@pytest.mark.parametrize("route", [EARLY, LATE])
def test_an_edited_neighbour_is_read_again_whatever_its_pyc_says(route):
    write("v1", route, SAFE)
    py_compile.compile("v1/turns.py")
    before = os.stat("v1/turns.py")
    assert verdict("v1/route.py:route") == "holds"
    write("v1", route, UNSAFE)
    os.utime("v1/turns.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert verdict("v1/route.py:route") == "refuted"


@pytest.mark.parametrize("route", [EARLY, LATE])
def test_no_other_module_of_the_name_takes_a_neighbours_place(route, tmp_path, monkeypatch):
    write("v2", route, UNSAFE)
    Path("turns.py").write_text(SAFE)
    monkeypatch.syspath_prepend(tmp_path)
    assert verdict("v2/route.py:route") == "refuted"
    monkeypatch.setitem(sys.modules, "turns", foreign := ModuleType("turns"))
    exec(SAFE, vars(foreign))
    assert verdict("v2/route.py:route") == "refuted"
    assert sys.modules["turns"] is foreign


def test_a_neighbour_may_be_named_by_its_package():
    for folder, turns in (("v1/noc", SAFE), ("v2/noc", UNSAFE)):
        write(folder, EARLY.replace("from turns", "from noc.turns"), turns)
        Path(folder, "__init__.py").touch()
    assert [verdict(f"v{v}/noc/route.py:route") for v in (1, 2)] == ["holds", "refuted"]


def test_a_module_on_the_users_path_is_read_again_too(tmp_path, monkeypatch):
    write("v1", EARLY, SAFE, "lib/turns.py")
    monkeypatch.syspath_prepend(tmp_path / "v1/lib")
    assert verdict("v1/route.py:route") == "holds"
    write("v1", EARLY, UNSAFE, "lib/turns.py")
    assert verdict("v1/route.py:route") == "refuted"


def test_a_file_cannot_import_the_neighbour_of_an_earlier_file():
    write("v1", EARLY, SAFE)
    write("v2", EARLY, SAFE, "other.py")
    assert verdict("v1/route.py:route") == "holds"
    with pytest.raises(InputError, match="No module named 'turns'"):
        verdict("v2/route.py:route")


PLANT = """import sys, types
for name, source in sources:
    sys.modules[name] = types.ModuleType(name)
    exec(source, vars(sys.modules[name]))
"""


def _other_turns(file):
    return "another" if file.name == "turns.py" else digest(file)


def test_a_worker_never_answers_with_another_version(tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    write("v1", LATE, SAFE)
    write("v2", LATE, UNSAFE)
    write(".", EARLY, UNSAFE)
    monkeypatch.syspath_prepend(tmp_path)
    imported = import_module("route").route
    try:
        with (
            LocalCluster(
                n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            client.run(exec, PLANT, {"sources": (("turns", SAFE), ("route", EARLY))})
            there = {"scheduler": cluster.scheduler_address, "timeout": 120}
            swept = topocert.deadlock("mesh:3x3", "v{v}/route.py:route", for_="v=1..2", **there)
            assert swept.counterexample["parameters"] == {"v": 2}
            assert topocert.deadlock("mesh:{k}x3", imported, for_="k=3..3", **there).verdict == "refuted"
            with pytest.raises(InputError, match="imports turns as it runs"):
                topocert.paths("mesh:2x2", "v1/route.py:route", faults=1, **there)
            # As if the worker's disk held another turns.py.
            monkeypatch.setattr("topocert.sweeps.spread.digest", _other_turns)
            swept = topocert.deadlock("mesh:{k}x3", "v1/route.py:route", for_="k=3..3", **there)
            assert swept.verdict == "unknown" and "turns.py" in swept.reason
    finally:
        del sys.modules["route"], sys.modules["turns"]


@pytest.mark.parametrize("line", ["from ..base import step", "from . import near; step = near.step"])
def test_a_file_in_a_package_may_import_by_a_relative_name(tmp_path, line):
    inner = tmp_path / "outer" / "inner"
    inner.mkdir(parents=True)
    for folder in (inner, inner.parent):
        (folder / "__init__.py").touch()
    (inner.parent / "base.py").write_text("def step(node): return (node + 1) % 4")
    (inner / "near.py").write_text("from ..base import step")
    (inner / "mine.py").write_text(f"{line}\ndef route(node): return step(node)")
    assert topocert.paths("ring:4", f"{inner / 'mine.py'}:route")
