"""Run the tasks of a sweep on this machine's cores or on a Dask cluster. Either way, results come in order."""

import hashlib
import io
import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from topocert.sweeps.workers import OUT_OF_TIME, Failure, in_processes
from topocert.user_code.neighbours import digest, sources_run
from topocert.verify.functions.bytecode import file_of, is_library, uses
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, check_time, seconds_left, time_limit
from topocert.verify.runtime.threads import workers

T = TypeVar("T")

LOCAL_BATCH = 4096
CONNECT_SECONDS = 10
_PARTS = ("algorithms", "proofs", "verify")

_folder_free = threading.Condition()
_folders_in_use: list[Path] = []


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
    return {file: digest(file) for file in inside}


@cache
def _release() -> str:
    """A digest of topocert's own source, since two copies with one version number may differ."""
    root = Path(__file__).parents[1]
    folders = [root, *(Path(import_module(f"topocert.{name}").__path__[0]) for name in _PARTS)]
    digests = {str(digest(file)) for folder in folders for file in folder.rglob("*.py")}
    return hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()


@contextmanager
def _inside(folder: Path) -> Iterator[None]:
    """A worker's threads share one current folder, so the tasks of a client in another folder must wait."""
    with _folder_free:
        _folder_free.wait_for(lambda: set(_folders_in_use) <= {folder})
        if folder.is_dir():
            os.chdir(folder)
        _folders_in_use.append(folder)
    try:
        yield
    finally:
        with _folder_free:
            _folders_in_use.pop()
            _folder_free.notify_all()


def _remotely(
    packed: bytes, seconds: float, folder: Path, files: Sequence[Path], digests: object, release: str
) -> tuple[Any, dict[Path, str | None]]:
    """The value, and the Python files that gave it. With other files, a worker would answer another question."""
    sources: dict[Path, str | None] = {}
    if _release() != release:
        return Failure("A worker has another version of topocert."), sources
    noting = sources_run.set(sources)
    try:
        with _inside(folder), time_limit(seconds):
            if _digests(files) != digests:
                return Failure(
                    f"A worker does not see the same {', '.join(map(str, files))} in {folder}."
                ), {}
            value = pickle.loads(packed)()
            if _digests(files) != digests:
                return Failure("A file changed while a worker read it."), {}
            return value, sources
    except OutOfTime:
        return OUT_OF_TIME, {}
    finally:
        sources_run.reset(noting)


def _users_modules() -> list[ModuleType]:
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and vars(module).get("__name__") == name
        and name.partition(".")[0] != "topocert"
        and not is_library(file := vars(module).get("__file__"))
        and str(file).lower().endswith(".py")
    ]


def _packed(task: object, modules: Sequence[ModuleType]) -> bytes:
    """The user's modules are sent whole. If only their names were, a worker would import its own version."""
    import cloudpickle

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if type(value) is FunctionType and not is_library(file_of(value)):
                _refuse_late_imports(value)
            return super().reducer_override(value)

    registered = cloudpickle.list_registry_pickle_by_value()
    added = [module for module in modules if module.__name__ not in registered]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        Packer(file := io.BytesIO()).dump(task)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"the question cannot be sent to a Dask worker: {error}") from error
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


def _refuse_late_imports(function: Any) -> None:
    for name, names, level in uses(function.__code__).imports:
        with suppress(ImportError):
            module = function.__builtins__["__import__"](name, function.__globals__, None, names, level)
            if not is_library(
                vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None)
            ):
                raise InputError(
                    f"{function.__name__} imports {name} as it runs, and a Dask worker might find another "
                    f"{name}. Import it at the top of the file"
                )


def _on_cluster(
    tasks: Iterable[Callable[[], T]], scheduler: str, files: Sequence[Path]
) -> Generator[T | Failure, None, None]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install topocert with the extra [cluster]") from error
    try:
        client = Client(scheduler, timeout=min(CONNECT_SECONDS, seconds_left()), set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"there is no Dask scheduler at {scheduler}: {error}") from error
    remotely = partial(_remotely, folder=Path.cwd(), files=files, digests=_digests(files), release=_release())
    modules, here = _users_modules(), cache(digest)
    pending: deque[Any] = deque()
    with client:
        while True:
            ahead = 4 * max(sum(client.nthreads().values()), 1) if len(pending) < 2 else 1 + len(pending)
            for task in islice(tasks, ahead - len(pending)):
                check_time()
                pending.append(client.submit(remotely, _packed(task, modules), seconds_left(), pure=False))
            if not pending:
                return
            future = pending.popleft()
            # Dask gives the task of a lost worker to another, so waiting is all that it takes.
            while True:
                check_time()
                try:
                    value, sources = future.result(timeout=min(1, max(seconds_left(), 0.01)))
                    if others := [file for file, found in sources.items() if here(file) != found]:
                        value = Failure(f"A worker does not see the same {others[0]}.")
                    break
                except TimeoutError:
                    continue
                except KilledWorker:
                    value = Failure("Every worker that took this task was lost.")
                    break
            yield value
