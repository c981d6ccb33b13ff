"""Running tasks on all cores, in processes that can be stopped at the time limit and replaced if they die."""

import os
import signal
import sys
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, seconds_left, watcher

T = TypeVar("T")


class Failure(NamedTuple):
    """Stands in for the value of a task that gave none."""

    reason: str


OUT_OF_TIME = Failure("The time limit passed.")


def _attempt(task: Callable[[], T]) -> T | Failure:
    try:
        return task() if seconds_left() > 0 else OUT_OF_TIME
    except OutOfTime:
        return OUT_OF_TIME
    except InputError as error:
        return Failure(f"The check is faulty: {error}")
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        return Failure(f"The check raised {type(error).__name__} in {place}: {error}")


def _serve(tasks: Sequence[Callable[[], Any]], pipe: Connection, parents_end: Connection) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C too, and ends its workers.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    watcher.set(None)
    sys.stdout = sys.stderr = sys.__stderr__  # What a task prints must stay out of the JSON.
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_attempt(tasks[pipe.recv()]))


def _flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with suppress(AttributeError, OSError, ValueError):  # It may be missing, full or closed.
            stream.flush()


class _Worker:
    """A forked process. It inherits the tasks, which therefore need not be pickled.

    It is no `multiprocessing.Process`, because a worker of a `multiprocessing.Pool` may not start one.
    """

    def __init__(self, tasks: Sequence[Callable[[], Any]]) -> None:
        self.pipe, theirs = Pipe()
        self._status: int | None = None
        _flush()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                _serve(tasks, theirs, self.pipe)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(1)  # It must never return into its parent's program.
        theirs.close()

    def stop(self) -> int | None:
        if not self.pipe.closed:
            with suppress(ProcessLookupError, ChildProcessError):  # The caller may reap children itself.
                os.kill(self._pid, signal.SIGKILL)
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            self.pipe.close()
        return self._status


def in_processes(tasks: Sequence[Callable[[], T]], jobs: int) -> Generator[T | Failure, None, None]:
    """Yield each task's value, in order, as soon as it is known. Close the iterator to stop early.

    Where processes cannot be forked, the tasks run here, and keep to the time limit only if they check it.
    """
    if not hasattr(os, "fork"):
        yield from map(_attempt, tasks)
        return
    waiting = deque(range(len(tasks)))
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, int]] = {}
    done: dict[int, T | Failure] = {}
    try:
        for wanted in range(len(tasks)):
            while wanted not in done and seconds_left() > 0:
                while waiting and len(busy) < jobs:
                    worker = idle.pop() if idle else _Worker(tasks)
                    busy[worker.pipe] = worker, waiting[0]
                    worker.pipe.send(waiting.popleft())
                for pipe in wait(list(busy), min(seconds_left(), 60)):
                    worker, number = busy[pipe]
                    try:
                        done[number] = worker.pipe.recv()
                        idle.append(worker)
                    except (EOFError, ConnectionError):
                        done[number] = Failure(f"The check ended its process, with status {worker.stop()}.")
                    del busy[pipe]
            yield done.pop(wanted, OUT_OF_TIME)
    finally:
        for worker in [*idle, *(worker for worker, _ in busy.values())]:
            worker.stop()
