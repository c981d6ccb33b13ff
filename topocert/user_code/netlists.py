"""`topocert.netlist`, by which a user's code reads the gates of a router."""

import sys
from pathlib import Path

from topocert.formats.chips.aiger import MAX_BYTES, read_netlist
from topocert.formats.output import PathLike
from topocert.formats.text import read_bytes
from topocert.user_code.neighbours import note_source
from topocert.verify.functions.call import is_being_checked
from topocert.verify.functions.netlist import Netlist
from topocert.verify.runtime.errors import InputError


def netlist(path: PathLike) -> Netlist:
    """Read an AIGER file as a function from its input ports to its output ports: `route(x=1, dst_x=3).port`.

    A relative path is sought beside the Python file that names it, and then in the current folder.
    """
    if is_being_checked.get():
        raise InputError(f"read {path} once, outside the function, so that the verdict can name its gates")
    named = Path(path)
    beside = Path(sys._getframe(1).f_globals.get("__file__") or "").parent / named
    file = named if named.exists() and not beside.exists() else beside
    data = read_bytes(file, MAX_BYTES)
    note_source(file.resolve(), data)
    return read_netlist(file, data)
