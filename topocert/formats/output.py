"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from topocert.verify.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike | None) -> None:
    """Refuse a bad output path before the work, not after it."""
    if path is None:
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")


@contextmanager
def writing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    check_writable(path)
    # A device or pipe must be written to, never replaced.
    stream = Path(path).exists() and not Path(path).is_file()
    target = Path(path) if stream else Path(path).resolve()
    temporary = target if stream else target.with_name(f".{os.getpid()}.{target.name}")
    try:
        yield temporary
        if not stream:
            temporary.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if not stream:
            temporary.unlink(missing_ok=True)


@contextmanager
def writing_text(path: PathLike) -> Iterator[TextIO]:
    with writing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        yield file
