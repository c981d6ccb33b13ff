"""Streams that are closed, full or not in UTF-8; nowhere to cache; a pool of processes."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import pytest

import topocert
from topocert.verify import checker
from topocert.verify.runtime.jit import jitted

ROOT = Path(__file__).parents[2]
TOPOCERT = f"'{sys.executable}' -m topocert"
CHECKER = f"'{sys.executable}' '{checker.__file__}' '{ROOT}/tests/fixtures/certificates-2/embedding.json'"
ASCII = "LC_ALL=C PYTHONUTF8=0 PYTHONCOERCECLOCALE=0 PYTHONIOENCODING=ascii"
CHATTY = "paths path:{k} --for k=2 --routing chatty.py"


def shell(line, folder=None):
    return subprocess.run(["sh", "-c", line], cwd=folder, capture_output=True, encoding="ascii")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no full device")
@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        (f"{TOPOCERT} {CHATTY} >&- 2>&- <&-", 0, ""),
        (f"{TOPOCERT} {CHATTY} 2>/dev/full", 0, "HOLDS"),
        (f"{TOPOCERT} deadlock ring:5 >/dev/full", 2, "cannot write to standard output"),
        (f"{TOPOCERT} info --help >/dev/full", 2, "cannot write to standard output"),
        (f"{TOPOCERT} --help >/dev/full 2>&1", 2, ""),
        (f"{TOPOCERT} info --help >&-", 0, ""),
        (f"{TOPOCERT} info nothing 2>&-", 2, ""),
        (f"{CHECKER} >/dev/full", 2, "cannot write to standard output"),
        (f"{CHECKER} >&- 2>&-", 2, ""),
        (f"{ASCII} {CHECKER}", 0, "places 1 x "),
        (f"{ASCII} {TOPOCERT} deadlock ring:5", 1, "0->2 holds 0->1 and waits for 1->2"),
        (f"{ASCII} {TOPOCERT} deadlock --help", 0, "value,...]"),
    ],
    ids=lambda value: str(value)[-36:],
)
def test_a_stream_never_changes_the_verdict(line, status, said, tmp_path):
    (tmp_path / "chatty.py").write_text("def route(node):\n    print('é')\n    return 1 - node\n")
    done = shell(line, tmp_path)
    text = done.stdout + done.stderr
    assert done.returncode == status and "Traceback" not in text
    assert said in text if said else not text


def test_a_loop_is_compiled_though_there_is_nowhere_to_cache_it():
    assert jitted(eval("lambda n: n + 1"))(2) == 3  # numba finds no folder for a function that has no file.


def in_a_pool():
    results = [
        topocert.deadlock("ring:{k}", for_="k=4..5"),
        topocert.prove("balance", jobs=1),
        topocert.audit("lcq/diameter"),
    ]
    return [(result.verdict, len(result.results)) for result in results]


def test_commands_that_fork_run_in_a_pool():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(in_a_pool) == in_a_pool()
