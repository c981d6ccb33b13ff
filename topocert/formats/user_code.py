"""Run a Python file that the user has named. Nothing else in topocert runs a file."""

import linecache
import os
import re
import sys
import traceback
import zlib
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from topocert.formats.output import PathLike
from topocert.verify.alarm import cut_off_in_time
from topocert.verify.errors import InputError
from topocert.verify.limits import check_time

loaded_modules: dict[str, ModuleType] = {}
"""No other process can import these, so their functions must be sent to it whole."""


def names_code(text: object) -> bool:
    """Whether the text has the form FILE.py or FILE.py:NAME."""
    return isinstance(text, str | os.PathLike) and bool(re.search(r"\.py(:\w*)?$", str(text), re.IGNORECASE))


def load_module(path: PathLike) -> ModuleType:
    file = Path(path).resolve()
    if file.suffix.lower() != ".py":
        raise InputError(f"{path} is not a .py file")
    try:
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    module = ModuleType(f"{file.stem}_{zlib.crc32(bytes(file)):08x}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = loaded_modules[module.__name__] = module
    linecache.cache.pop(str(file), None)
    # Last on the path, so that the file can import its siblings but cannot shadow a library.
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        with redirect_stdout(sys.stderr), cut_off_in_time():
            exec(compile(source, file, "exec", dont_inherit=True), module.__dict__)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        check_time()
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        where = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path}{where}: {type(error).__name__}: {error}") from error
    return module


def load_object(reference: PathLike) -> Any:
    """What FILE.py:NAME names. NAME may be left out if the file defines just one function."""
    path, name = re.fullmatch(r"(.*?)(?::(\w*))?", str(reference), re.DOTALL).groups()  # type: ignore[union-attr]
    module = load_module(path)
    own = [
        key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__
    ]
    if not name and len(own) == 1:
        name = own[0]
    if not name or not hasattr(module, name):
        problem = (
            f"{path} defines no '{name}'" if name else f"say which name in {path} to use, as {path}:NAME"
        )
        raise InputError(problem + (f" (it defines {', '.join(own)})" if own else ""))
    return getattr(module, name)
