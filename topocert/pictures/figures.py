"""Saving a matplotlib figure as SVG, PNG or PDF, whole or not at all."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from topocert.formats.output import PathLike, writing
from topocert.verify.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# No date is recorded, so that the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "topocert",
    "pdf.fonttype": 42,
}


def picture_format(path: PathLike) -> str:
    """The format that a file name asks for. Call it before long work, to refuse a bad name at once."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _METADATA:
        raise InputError(f"cannot draw to '{path}': the name must end in .svg, .png or .pdf")
    return suffix


@contextmanager
def drawing(path: PathLike, width: float, height: float, dpi: float = 150) -> Iterator["Figure"]:
    """Yield a figure of that many inches, and save it at the end of the block.

    Dollar signs in text are not read as mathematics, so a logarithmic axis needs a plain tick formatter.
    """
    kind = picture_format(path)
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except OSError as error:  # It needs a folder to write in, if only a temporary one.
        raise InputError(f"cannot draw to '{path}': {error}") from error

    with rc_context(_STYLE), warnings.catch_warnings():
        if kind == "svg":  # The viewer's fonts draw the text.
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        with writing(path) as temporary:
            figure.savefig(temporary, format=kind, dpi=dpi, metadata=_METADATA[kind])
