"""A progress bar on standard error, which appears only once a run has turned out to be long."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from topocert.verify.result import printable
from topocert.verify.runtime.limits import watcher

QUIET_SECONDS = 1.0
LOG_SECONDS = 15.0
"""Between lines, when standard error is not a terminal."""


class _Bar:
    def __init__(self) -> None:
        self._process = os.getpid()
        self._display: Any = None
        self._tasks: dict[str, Any] = {}
        self._due = time.monotonic() + (QUIET_SECONDS if sys.stderr.isatty() else LOG_SECONDS)

    def __call__(self, description: str, done: int, total: int) -> None:
        description = printable(description)
        if os.getpid() != self._process:
            return
        if done >= total:
            if description in self._tasks:
                self._display.remove_task(self._tasks.pop(description))
                if not self._tasks:
                    self.close()
        elif (now := time.monotonic()) >= self._due:
            if sys.stderr.isatty():
                self._draw(description, done, total)
            else:
                print(f"{description}: {100 * done // total}%", file=sys.stderr)
            self._due = now + (0.1 if sys.stderr.isatty() else LOG_SECONDS)

    def _draw(self, description: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        if self._display is None:
            self._display = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
            self._display.start()
        if description not in self._tasks:
            self._tasks[description] = self._display.add_task(escape(description), total=total)
        self._display.update(self._tasks[description], completed=done, refresh=True)

    def close(self) -> None:
        if self._display is not None:
            self._display.stop()
            self._display = None


@contextmanager
def progress_bar() -> Iterator[None]:
    bar = _Bar()
    token = watcher.set(bar)
    try:
        yield
    finally:
        watcher.reset(token)
        bar.close()
