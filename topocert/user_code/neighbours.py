"""The imports of a user's file. Its neighbours, the modules in its folder, are found before any other.

For each question, a file's neighbours are run afresh from their source, inside a package of their own.
So neither `sys.modules`, the current folder nor a .pyc file can put another module in the place of one.
"""

import builtins
import importlib
import linecache
import os
import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
)
from importlib.util import module_from_spec
from itertools import count, takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from topocert.verify.functions.bytecode import is_library

sources_run: ContextVar[dict[Path, str | None] | None] = ContextVar("sources_run", default=None)
"""If set, it collects the digest of each file that is run, and None for a neighbour that was sought in vain."""

_modules: ContextVar[dict[Path, ModuleType] | None] = ContextVar("modules", default=None)

_PREFIX = "_topocert_neighbours_"
_KEPT = 64
"""How many of these packages stay loaded. A long sweep would otherwise keep one for each size."""
_numbers = count()
_packages: deque[str] = deque()


def _sha256(data: bytes) -> str:
    import hashlib  # It loads OpenSSL, and only a sweep on a cluster needs it.

    return hashlib.sha256(data).hexdigest()


def digest(file: Path) -> str | None:
    return _sha256(file.read_bytes()) if file.is_file() else None


_first_digest = cache(digest)


def note_source(file: Path, source: bytes | None) -> None:
    if (noted := sources_run.get()) is not None:
        noted[file] = None if source is None else _sha256(source)


@contextmanager
def each_file_once() -> Iterator[None]:
    """Within the block, a file that has been run is not run again, whether it is named or imported."""
    token = _modules.set({})
    try:
        yield
    finally:
        _modules.reset(token)


def already_run(file: Path) -> ModuleType | None:
    return (_modules.get() or {}).get(file.resolve())


class Neighbours:
    """The modules in a file's folder, and in any folder that the file adds to `sys.path`."""

    def __init__(self, module: ModuleType, file: Path) -> None:
        self._name, self._folder = f"{_PREFIX}{next(_numbers)}", file.parent
        self._path_before: list[str] | None = None
        self._package = module_from_spec(ModuleSpec(self._name, None, is_package=True))
        self._package.__path__ = [str(file.parent)]
        self._package.__dict__["__neighbours__"] = self
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._is_neighbour = {"topocert": False, file.stem: False}
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self._import_module, __getattr__=importlib.__getattribute__
        )
        sys.modules[self._name] = self._package
        # A neighbour may import the file in turn.
        if file.stem != "topocert" and not _is_installed(file.stem):
            sys.modules[f"{self._name}.{file.stem}"], self._is_neighbour[file.stem] = module, True
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        _packages.append(self._name)
        if len(_packages) > _KEPT:
            oldest = _packages.popleft()
            for name in [name for name in list(sys.modules) if name.partition(".")[0] == oldest]:
                del sys.modules[name]

    def run(self, module: ModuleType, file: Path, source: bytes) -> None:
        note_source(file, source)
        linecache.cache.pop(str(file), None)
        vars(module)["__builtins__"] = self._builtins
        with self._own_path():
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        if (modules := _modules.get()) is not None:
            modules[file.resolve()] = module

    @contextmanager
    def _own_path(self) -> Iterator[None]:
        """Keep what the file adds to `sys.path` from the next file."""
        if self._path_before is not None:
            yield
            return
        self._path_before = before = list(sys.path)
        try:
            yield
        finally:
            self._take_added_folders()
            libraries = [entry for entry in sys.path if entry not in before and _holds_libraries(entry)]
            sys.path[:], self._path_before = before + libraries, None

    def _take_added_folders(self) -> None:
        if self._path_before is None:
            return
        added = Counter(sys.path) - Counter(self._path_before)
        first = next((place for place, entry in enumerate(sys.path) if entry not in added), 0)
        ahead, behind = sys.path[:first], [entry for entry in sys.path[first:] if entry in added]
        ahead, behind = ([entry for entry in side if not _holds_libraries(entry)] for side in (ahead, behind))
        folders = [*ahead, *self._package.__path__, *behind]
        self._package.__path__ = list(dict.fromkeys(str(Path(folder).resolve()) for folder in folders))

    def _has(self, name: str) -> bool:
        if name not in self._is_neighbour:
            self._take_added_folders()
            spec = _Finder.find_spec(f"{self._name}.{name}", self._package.__path__)
            if spec is None:
                note_source(self._folder / f"{name}.py", None)
                note_source(self._folder / name / "__init__.py", None)
                if folder := self._other_home(name):
                    self._package.__path__.append(str(folder))
                    spec = _Finder.find_spec(f"{self._name}.{name}", self._package.__path__)
            # As in Python, a folder without __init__.py gives way to a library.
            if spec and name not in sys.builtin_module_names and (spec.loader or not _is_installed(name)):
                self._is_neighbour[name] = True
        return self._is_neighbour.get(name, False)

    def _packages_around(self) -> list[Path]:
        """The folders of the packages that hold the file, the innermost first."""
        return list(takewhile(lambda f: (f / "__init__.py").is_file(), [self._folder, *self._folder.parents]))

    def _other_home(self, name: str) -> Path | None:
        """The folder of a package that holds the file, or of a lone module of the user's on `sys.path`."""
        if _holds_libraries(self._folder):
            return None
        for folder in self._packages_around():
            if folder.name == name:
                return folder.parent
        origin = (spec := PathFinder.find_spec(name)) and not spec.submodule_search_locations and spec.origin
        return Path(origin).resolve().parent if origin and not is_library(origin) else None

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        if (
            level
            and not (globals or {}).get("__package__")
            and (around := self._packages_around()[level - 1 :])
        ):
            # The file was run by its path, so Python does not know its package.
            name, level = ".".join([folder.name for folder in reversed(around)] + [name] * bool(name)), 0
        top = name.partition(".")[0]
        if level == 0 and self._has(top):
            module = builtins.__import__(f"{self._name}.{name}", fromlist=fromlist)
            return module if fromlist else sys.modules[f"{self._name}.{top}"]
        module = builtins.__import__(name, globals, locals, fromlist, level)
        if level == 0 and (noted := sources_run.get()) is not None:
            noted |= _sources_of(top)
        return self._importlib if module is importlib else module

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        is_neighbour = not name.startswith(".") and self._has(name.partition(".")[0])
        return importlib.import_module(f"{self._name}.{name}" if is_neighbour else name, package)


def _sources_of(package: str) -> dict[Path, str | None]:
    """A package of the user's from elsewhere is imported only once, so its files count as they first were."""
    if package == "topocert" or is_library(getattr(sys.modules[package], "__file__", None)):
        return {}
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == package]
    files = [Path(file) for module in modules if (file := getattr(module, "__file__", None))]
    return {file: _first_digest(file) for file in files}


def _holds_libraries(folder: str | Path) -> bool:
    return is_library(f"{Path(folder).absolute()}{os.sep}")


def _is_installed(name: str) -> bool:
    libraries = [folder for folder in sys.path if _holds_libraries(folder)]
    return name in sys.stdlib_module_names or PathFinder.find_spec(name, libraries) is not None


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if (earlier := already_run(Path(self.path))) is not None:
            sys.modules[self.name] = earlier
            return
        neighbours: Neighbours = sys.modules[self.name.partition(".")[0]].__neighbours__
        neighbours.run(module, Path(self.path), Path(self.path).read_bytes())


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            return None
        # A new FileFinder has no listing of the folder that could be out of date.
        loaders = (ExtensionFileLoader, EXTENSION_SUFFIXES), (_Loader, [".py"])
        specs = [spec for folder in path or () if (spec := FileFinder(folder, *loaders).find_spec(name))]
        return min(specs, key=lambda spec: spec.loader is None, default=None)
