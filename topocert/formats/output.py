"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from topocert.formats.overwriting import refuse_if_read
from topocert.verify.runtime.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike | None) -> None:
    """Refuse a bad output path before the work, not after it."""
    if path is None:
        return
    if os.path.isdir(Path(path)):
        raise InputError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(Path(path).parent):
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    folder = os.path.dirname(os.path.realpath(path))
    if not _is_stream(path) and not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: no file can be made in {folder}")


def _is_stream(path: PathLike) -> bool:
    """A device or pipe must be written to, never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def writing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    check_writable(path)
    refuse_if_read()
    try:
        if _is_stream(path):
            yield Path(path)
        else:
            with _replacing(Path(os.path.realpath(path)), Path(path).suffix) as temporary:
                yield temporary
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _replacing(target: Path, suffix: str) -> Iterator[Path]:
    temporary = target.with_name(f".topocert-{os.urandom(8).hex()}{suffix}")
    try:
        # What replaces a private file is never open to others, even while it is written.
        temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        yield temporary
        with suppress(FileNotFoundError):
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def writing_text(path: PathLike) -> Iterator[TextIO]:
    with writing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        yield file
