import json
import os
import signal
import subprocess
import sys

import pytest

import topocert
from topocert import COMMANDS, cli
from topocert.formats.output import writing

XY = """
def route(node, dst):
    print("chatter")
    x, y = node
    if x != dst[0]:
        return (x + (1 if dst[0] > x else -1), y)
    return (x, y + (1 if dst[1] > y else -1))
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    (tmp_path / "mine.py").write_text(XY)

    def run(line):
        with pytest.raises(SystemExit) as ended:
            cli.main(line.split())
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "status", "facts"),
    [
        ("embed path:54 hex-cell:3", 0, {"dilation": 1, "congestion": 1, "expansion": 1}),
        ("embed torus:8x4 crossed-cube:6 --copies all", 0, {"copies": 2}),
        ("embed torus:8x8 crossed-cube:6", 1, {}),
        ("route kms:5,3,2 0 0x1FFFFFFE", 0, {"hops": 34}),
        ("route Mesh:3X3 0,0 (2,1)", 0, {"path": [[0, 0], [1, 0], [2, 0], [2, 1]]}),
        ("route hypercube:3 0b101 5", 0, {"hops": 0}),
        ("paths kms:2,2,1", 0, {"max_hops": 7, "minimal": False}),
        ("paths kms:2,2,1 --minimal", 1, {}),
        ("deadlock hypercycle:8x12/2,3", 0, {}),
        ("deadlock hypercycle:8/2 --routing e-cube:tie=parity", 1, {"channels": 32, "dependencies": 24}),
        ("deadlock ring:5 --routing dateline", 0, {"channels": 12, "dependencies": 10}),
        ("deadlock mesh:4x4 --routing mine.py:route", 0, {}),
        ("deadlock mesh:9x9 --timeout 0.000000001", 3, {}),
        ("deadlock mesh:{a}x{b} --for a=2.. --for b=2.. --routing west-first", 0, {}),
        ("info torus:2x4", 0, {"nodes": 8, "links": 12, "diameter": 3}),
        ("info kms:3,7,1", 0, {"nodes": 2**31, "max_degree": 10, "diameter": 33}),
        ("info torus:4x4 --bisection", 0, {"bisection_width": 8}),
    ],
)
def test_status_and_json(run, line, status, facts):
    code, out, _ = run(f"{line} --json")
    result = json.loads(out)
    assert (code, result["verdict"]) == (status, {0: "holds", 1: "refuted", 3: "unknown"}[status])
    assert facts.items() <= result["facts"].items()
    assert {"claim", "scope", "method", "assumptions", "counterexample"} <= result.keys()


def test_text_leads_with_the_verdict(run):
    lines = run("deadlock ring:5")[1].splitlines()
    assert lines[0] == "REFUTED  e-cube routing on ring:5 can deadlock (wormhole, 1 virtual channel)"
    assert lines[1] == "  0→2 holds 0→1 and waits for 1→2"
    assert "  No minimal routing avoids this with one virtual channel. Try --routing dateline." in lines


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("info tours:4x4", "Did you mean 'torus'"),
        ("info mesh:4,4", "write mesh:8x4"),
        ("info ring:-3", "whole numbers"),
        ("info ring:0", "at least 1"),
        ("info hypercycle:8/5", "reach"),
        ("info hypercube:99999999999", "above the limit"),
        ("info absent.gml", "no file or folder"),
        ("route ring:5 0 5", "from 0 to 4"),
        ("route mesh:3x3 0,0 1", "no node '1'"),
        ("deadlock ring:5 --routing datline", "Did you mean 'dateline'"),
        ("deadlock ring:5 --routing e-cube:tie=odd", "value of tie"),
        ("deadlock mesh:3x3 --routing mine.py:rout", "defines no 'rout'"),
        ("deadlock ring:5 --routing mine.py:route", "raised TypeError on line 4"),
        ("deadlock hypercube:40 --method exhaustive", "1,208,925,819,613,529,663,078,400 pairs"),
        ("deadlock ring:5 --certificate absent/c.json", "no folder absent"),
        ("deadlock ring:5 --timeout 0", "positive"),
        ("embed ring:4 ring:4 --copies 0", "copies"),
        ("dedlock ring:4", "Did you mean 'deadlock'"),
        ("deadlock ring:4 --switching bubble", "invalid choice"),
        ("route ring:4 1", "required: dst"),
        ("check mine.py", "not a certificate"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, line, message):
    code, out, err = run(line)
    assert (code, out) == (2, "")
    assert message in err.splitlines()[-1]
    assert "Traceback" not in err


@pytest.mark.parametrize("error", [RuntimeError, EOFError, BrokenPipeError, KeyboardInterrupt])
def test_a_crash_never_looks_like_a_verdict(run, monkeypatch, error):
    def crash(*_):
        raise error

    monkeypatch.setattr("topocert.commands.route.walk", crash)
    assert run("route ring:4 0 1")[:2] == (130 if error is KeyboardInterrupt else 70, "")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_has_help(run, command):
    assert all(action.help and action.help[0] != " " for action in cli.command_parser(command)._actions)
    assert run(f"{command} --help")[0] == 0


def test_small_commands_load_no_heavy_library():
    program = """import sys, topocert
topocert.deadlock("hypercycle:8x12/2,3"), topocert.paths("kms:2,2,1"), topocert.embed("path:54", "hex-cell:3")
print({"numba", "scipy", "networkx", "z3", "matplotlib"} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "c.json").write_text("old")
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "c.json") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (os.listdir(tmp_path), (tmp_path / "c.json").read_text()) == (["c.json"], "old")


def test_names_stay_text_in_a_terminal_and_a_notebook():
    import networkx as nx

    result = topocert.deadlock(nx.cycle_graph([f"\x1b[2J<b>{i}\nHOLDS" for i in range(5)]))
    assert "\x1b" not in str(result) and "\nHOLDS" not in str(result)
    assert "<b>" not in result._repr_html_()
