"""Time whole processes, and print the results as Markdown."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

TOPOCERT = (sys.executable, "-m", "topocert")


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """Peak resident memory."""
    status: int
    output: str


def run(command: Sequence[object], repeats: int = 1, timeout: float | None = None) -> Run:
    """The run of median wall time. One that passes the timeout is killed, and has a negative status."""
    runs = sorted(_once([str(part) for part in command], timeout) for _ in range(repeats))
    return runs[len(runs) // 2]


def _once(command: list[str], timeout: float | None) -> Run:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.DEVNULL
        )
        alarm = threading.Timer(timeout or threading.TIMEOUT_MAX, process.kill)
        alarm.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            alarm.cancel()
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Run(
            seconds,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / 1024,
            process.returncode,
            output.read(),
        )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (
            f"{cell:,.0f}"
            if isinstance(cell, float) and cell >= 100
            else f"{cell:.3g}"
            if isinstance(cell, float)
            else cell
            for cell in row
        )
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
