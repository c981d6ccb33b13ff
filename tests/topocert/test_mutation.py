import importlib
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_each_mutant_is_one_change_with_a_name_of_its_own(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    source = "def f(x: int = 5):\n    return min(x + 1, 1)\ndef g(x):\n    return x - 1\n"
    found = list(importlib.import_module("mutate").mutants("m", source, {"f"}))
    lines = [
        "max(x + 1, 1)",
        "min(x - 1, 1)",
        "min(x + 2, 1)",
        "min(x + 0, 1)",
        "min(x + 1, 2)",
        "min(x + 1, 0)",
    ]
    assert [mutant.name for mutant in found] == [f"m.f: return {line}" for line in lines]
    for mutant, line in zip(found, lines, strict=True):
        assert f"return {line}\n" in mutant.source and mutant.source.endswith("return x - 1")


def test_prove_refutes_a_mutant_in_the_copy():
    command = [
        sys.executable,
        BENCHMARKS / "mutate.py",
        "lcq",
        "--only",
        "lcq.network.diameter",
        "--sample",
        "1",
        "--jobs",
        "1",
    ]
    assert "| lcq | 1 | 1 | 0 | 0 | 0 | 0 |" in subprocess.check_output(command, text=True)
