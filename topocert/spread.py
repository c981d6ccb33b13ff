"""Run the tasks of a sweep on this machine's cores or on a Dask cluster. Either way, results come in order."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from topocert.formats.user_code import loaded_modules
from topocert.verify.errors import InputError
from topocert.verify.limits import OutOfTime, check_time, seconds_left, time_limit
from topocert.verify.threads import workers
from topocert.workers import Failure, in_processes

T = TypeVar("T")

LOCAL_BATCH = 4096
CONNECT_SECONDS = 10


def spread(
    tasks: Iterable[Callable[[], T]], jobs: int | None, scheduler: str | None, files: Sequence[Path] = ()
) -> Generator[T | Failure, None, None]:
    """Each task's value. Raises OutOfTime at the time limit. `files` are those that the tasks read."""
    tasks, count = iter(tasks), workers(jobs)
    if scheduler is not None:
        yield from _on_cluster(tasks, scheduler, files)
        return
    while batch := list(islice(tasks, LOCAL_BATCH)):
        with closing(in_processes(batch, count)) as values:
            for value in values:
                if isinstance(value, Failure):
                    check_time()
                yield value


def _digests(files: Sequence[Path]) -> dict[Path, str | None]:
    inside = [part for file in files for part in (sorted(file.rglob("*")) if file.is_dir() else [file])]
    return {
        file: hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None for file in inside
    }


def _remotely(
    packed: bytes, seconds: float, folder: Path, files: Sequence[Path], digests: object, release: str
) -> Any:
    """A worker that has other files, or another topocert, would answer another question."""
    import pickle
    from importlib.metadata import version

    if version("topocert") != release:
        return Failure(f"A worker has topocert {version('topocert')}, not {release}.")
    if files and folder.is_dir():
        os.chdir(folder)
    if _digests(files) != digests:
        return Failure(f"A worker does not see the same {', '.join(map(str, files))} in {folder}.")
    try:
        with time_limit(seconds):
            return pickle.loads(packed)()
    except OutOfTime:
        return Failure("The time limit passed.")


def _on_cluster(
    tasks: Iterable[Callable[[], T]], scheduler: str, files: Sequence[Path]
) -> Generator[T | Failure, None, None]:
    from importlib.metadata import version

    try:
        import cloudpickle
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install topocert with the extra [cluster]") from error
    try:
        client = Client(scheduler, timeout=min(CONNECT_SECONDS, seconds_left()), set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"there is no Dask scheduler at {scheduler}: {error}") from error
    for module in loaded_modules.values():
        cloudpickle.register_pickle_by_value(module)
    remotely = partial(
        _remotely, folder=Path.cwd(), files=files, digests=_digests(files), release=version("topocert")
    )
    pending: deque[Any] = deque()
    with client:
        while True:
            ahead = 4 * max(sum(client.nthreads().values()), 1) if len(pending) < 2 else 1 + len(pending)
            for task in islice(tasks, ahead - len(pending)):
                check_time()
                pending.append(client.submit(remotely, cloudpickle.dumps(task), seconds_left(), pure=False))
            if not pending:
                return
            future = pending.popleft()
            # Dask gives the task of a lost worker to another, so waiting is all that it takes.
            while True:
                check_time()
                try:
                    value = future.result(timeout=min(1, max(seconds_left(), 0.01)))
                    break
                except TimeoutError:
                    continue
                except KilledWorker:
                    value = Failure("Every worker that took this task was lost.")
                    break
            yield value
