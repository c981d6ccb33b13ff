"""InfiniBand fabrics, from the files that OpenSM and the diagnostic tools write.

A *dump* is one such file. A GUID names a device or a port for good, and a LID is the address that packets carry.
A packet's service level (SL) decides its virtual lane (VL) on each link.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from topocert.formats.infiniband.kinds import DumpKind, files_in, is_named_as_dump, kind_of

if TYPE_CHECKING:
    from topocert.verify.described.network import DescribedNetwork


def looks_like_fabric(path: Path) -> bool:
    """Whether this is an InfiniBand dump, or a folder that holds one. Only the start of a file is read."""
    # Three numbers on a line could as well be an edge list, so path SLs alone show nothing.
    return any(
        kind_of(file) not in (None, DumpKind.PATH_SLS) or is_named_as_dump(file) for file in files_in(path)
    )


def read_fabric(paths: list[Path]) -> "DescribedNetwork":
    """The fabric that some files and folders describe together."""
    from topocert.formats.infiniband.reading import read

    return read(paths)
