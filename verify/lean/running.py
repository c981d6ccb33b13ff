"""Runs the `lean` on PATH on files that import each other, and reads what it says."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Generator, Iterable
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from topocert.verify.runtime.limits import check_time

VERSION = "4.33"
STANDARD_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})
"""`sorry` and native evaluation each show as a further axiom."""
_POLL_SECONDS = 0.02
_VERSION_SECONDS = 30
_LONGEST_MESSAGE = 120


class NoLean(Exception):
    """The pinned version of Lean cannot be run."""


class Checked(NamedTuple):
    module: str
    output: str
    failure: str | None
    """In a sentence, why Lean did not accept it or something that it imports."""


def find_lean() -> str:
    """The path of the program."""
    advice = f"Install it with: micromamba install -c conda-forge lean4={VERSION}"
    program = shutil.which("lean")
    if program is None:
        raise NoLean(f"There is no lean on PATH. {advice}")
    try:
        said = subprocess.check_output(
            [program, "--version"], stderr=subprocess.STDOUT, timeout=_VERSION_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        raise NoLean(f"The lean on PATH does not run. {advice}") from None
    if f"version {VERSION}.".encode() not in said:
        raise NoLean(f"The lean on PATH is not version {VERSION}. {advice}")
    return os.path.abspath(program)


def file_of(module: str, suffix: str = ".lean") -> str:
    return module.replace(".", "/") + suffix


def check_modules(
    program: str, folder: Path, wanted: Iterable[str], jobs: int
) -> Generator[Checked, None, None]:
    """Compile these modules of the folder and those that they import, giving each outcome as it comes."""
    imports = _imports(folder, wanted)
    order = TopologicalSorter(imports)
    order.prepare()
    failures: dict[str, str | None] = {}
    ready: list[str] = []
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        while order.is_active():
            check_time()
            ready += order.get_ready()
            ended = [
                _outcome(folder, name, running.pop(name))
                for name in list(running)
                if running[name].poll() is not None
            ]
            while ready and len(running) < jobs:
                module = ready.pop(0)
                if failure := next(filter(None, map(failures.get, imports[module])), None):
                    ended.append(Checked(module, "", failure))
                else:
                    running[module] = _start(program, folder, module)
            for checked in ended:
                failures[checked.module] = checked.failure
                order.done(checked.module)
                yield checked
            if not ended:
                time.sleep(_POLL_SECONDS)
    finally:
        for process in running.values():
            process.kill()
            process.wait()


def _imports(folder: Path, wanted: Iterable[str]) -> dict[str, list[str]]:
    """For each module that is needed, its imports from the folder. Lean finds or misses any others itself."""
    found: dict[str, list[str]] = {}
    modules = list(wanted)
    for module in modules:
        if module not in found:
            text = (folder / file_of(module)).read_text(encoding="utf-8")
            names = re.findall(r"^import ([\w.]+)", text, re.MULTILINE)
            found[module] = [name for name in names if (folder / file_of(name)).is_file()]
            modules += found[module]
    return found


def _start(program: str, folder: Path, module: str) -> "subprocess.Popen[bytes]":
    command = [program, "-j1", "-o", file_of(module, ".olean"), file_of(module)]
    with open(folder / file_of(module, ".log"), "wb") as log:
        environment = os.environ | {"LEAN_PATH": str(folder)}
        return subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )


def _outcome(folder: Path, module: str, process: "subprocess.Popen[bytes]") -> Checked:
    output = (folder / file_of(module, ".log")).read_text(encoding="utf-8", errors="replace")
    if process.returncode == 0:
        return Checked(module, output, None)
    if error := re.search(r":(\d+):\d+: error[^:]*: (.*)", output):
        return Checked(
            module, output, f"Lean rejects {file_of(module)}, line {error[1]}: {error[2][:_LONGEST_MESSAGE]}"
        )
    return Checked(module, output, f"Lean stopped on {file_of(module)} with status {process.returncode}.")


def doubt_about(theorem: str, output: str) -> str | None:
    """Why not to believe a theorem, given the output of a file that has `#print axioms` for it."""
    report = rf"'{re.escape(theorem)}' (?:does not depend on any axioms|depends on axioms: \[([^\]]*)\])"
    reports = re.findall(report, output)
    if not reports:
        return f"Lean did not list the axioms of {theorem}."
    others = set(" ".join(reports).replace(",", " ").split()) - STANDARD_AXIOMS
    if "sorryAx" in others:
        return f"The proof of {theorem} is unfinished: it uses sorry."
    return f"{theorem} rests on the further axiom {min(others)}." if others else None
