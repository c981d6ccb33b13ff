"""Runs Lean for the tests. Those that need it are skipped without it, but not where CI asks for it."""

import os
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from topocert.proofs.lean_papers import SOURCES
from topocert.verify.lean.running import NoLean, find_lean


@cache
def lean():
    try:
        return find_lean()
    except NoLean as error:
        if os.environ.get("TOPOCERT_NEEDS_LEAN"):
            raise
        pytest.skip(str(error))


def lean_output(text):
    """What Lean says about a text that follows the definitions of Python.lean."""
    definitions = (SOURCES / "Python.lean").read_text(encoding="utf-8").partition("/-! ## Lemmas")[0]
    with TemporaryDirectory() as folder:
        (file := Path(folder, "Test.lean")).write_text(f"{definitions}end Py\n{text}", encoding="utf-8")
        ran = subprocess.run([lean(), "-j1", file], capture_output=True, encoding="utf-8", timeout=600)
    assert ran.returncode == 0, ran.stdout[:3000]
    return ran.stdout
