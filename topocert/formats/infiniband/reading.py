"""Sort the given files by kind, and read them as one fabric."""

import os
from pathlib import Path

import numpy as np

from topocert.formats.infiniband.fabric import Fabric
from topocert.formats.infiniband.forwarding import read_forwarding
from topocert.formats.infiniband.kinds import DumpKind, files_in, is_named_as_dump, kind_of, pattern
from topocert.formats.infiniband.lanes import read_lanes
from topocert.formats.infiniband.lines import FileLine, lines_of
from topocert.formats.infiniband.service_levels import read_levels
from topocert.formats.infiniband.settings import read_settings
from topocert.formats.infiniband.statements import only_looks_like_dump
from topocert.formats.infiniband.subnet import Subnet
from topocert.formats.infiniband.subnet_list import read_subnet_list
from topocert.verify.described.network import Doubt
from topocert.verify.fabric.routing import FabricRouting
from topocert.verify.runtime.errors import InputError

_MULTICAST_ROW = pattern(r"0x[c-f][0-9a-f]{3}\b")


def read(paths: list[Path]) -> Fabric:
    try:
        return _read(paths)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from error


def _read(paths: list[Path]) -> Fabric:
    name, named = _name(paths), set(paths)
    files: dict[DumpKind | None, list[Path]] = {kind: [] for kind in (*DumpKind, None)}
    for file in sorted({file.resolve(): file for path in paths for file in files_in(path)}.values()):
        if file in named and not file.is_file():
            raise InputError(f"{file} is not a regular file. Save the dump to one first")
        kind = None if only_looks_like_dump(file) else kind_of(file)
        if kind is None and is_named_as_dump(file):
            what = (
                "empty"
                if file.is_file() and not file.stat().st_size
                else "not the plain-text dump that its name suggests"
            )
            raise FileLine(file, 1).error(f"the file is {what}. Dump it again, unpack it, or remove it")
        files[kind].append(file)

    topologies = list(map(read_subnet_list, files[DumpKind.SUBNET]))
    if files[DumpKind.DISCOVERY]:
        from topocert.formats.infiniband.discovery import read_discovery  # its patterns are slow to compile

        # These come first, so that their names, which may come from a node name map, are the ones shown.
        topologies[:0] = map(read_discovery, files[DumpKind.DISCOVERY])
    if not topologies:
        raise InputError(f"{name} has no topology. Add opensm-subnet.lst or the output of ibnetdiscover")
    for other in topologies[1:]:
        topologies[0].absorb(other)
    fabric = Fabric(name, subnet := Subnet(topologies[0]))
    if not files[DumpKind.TABLES]:
        return fabric

    fabric.forwarding = read_forwarding(subnet, files[DumpKind.TABLES])
    addresses = fabric.forwarding.addresses
    if files[DumpKind.LANES]:
        fabric.lanes = read_lanes(subnet, addresses, files[DumpKind.LANES])
    if files[DumpKind.PATH_SLS] or files[DumpKind.PATH_RECORDS]:
        fabric.levels = read_levels(subnet, addresses, files[DumpKind.PATH_SLS], files[DumpKind.PATH_RECORDS])
    beside = _beside(paths, {file for found in files.values() for file in found})
    hosts = addresses.owner[addresses.owner >= subnet.switches]
    lids_per_host = int(np.bincount(hosts).max(initial=0))
    fabric.settings, heeded = read_settings(files[None] + beside, lids_per_host)
    if sign := fabric.settings.doubt:
        why = f"Packets may take routes that no table lists, as {sign}."
        advice = "For a verdict on the tables alone, copy the dumps to a folder of their own."
        fabric.doubts = (Doubt(why, FabricRouting, only_adds_routes=True, advice=advice),)
    if multicast := [path for path in files[DumpKind.MULTICAST] if _has_groups(path)]:
        fabric.unchecked.append(f"the multicast tables in {_some(multicast)}")
    named.difference_update(heeded)
    if strangers := [path for path in files[None] if path in named and "mcfdbs" not in path.name]:
        fabric.unchecked.append(f"{_some(strangers)}, not recognised as a dump")
    return fabric


def _beside(paths: list[Path], given: set[Path]) -> list[Path]:
    """The other files of the same folders, and of ibdiagnet's folder in them. They may cast doubt on the dumps."""
    folders = sorted({path if path.is_dir() else path.parent for path in paths})
    folders += [inner for folder in folders for inner in sorted(folder.glob("ibdiagnet*")) if inner.is_dir()]
    return [file for folder in folders for file in files_in(folder) if file not in given]


def _name(paths: list[Path]) -> str:
    """The folder, so that the order of the files makes no difference."""
    folders = sorted({str(path if path.is_dir() else path.parent) for path in paths})
    if len(paths) == 1:
        return "the fabric" if folders == [os.curdir] and paths[0].is_dir() else str(paths[0])
    return folders[0] if len(folders) == 1 and folders != [os.curdir] else "the fabric"


def _some(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths[:3]) + f" and {len(paths) - 3} more" * (len(paths) > 3)


def _has_groups(path: Path) -> bool:
    found = False
    for line, text in lines_of(path):
        if _MULTICAST_ROW.match(text):
            found = True
        else:
            FileLine(path, line).pass_over(text, DumpKind.MULTICAST)
    return found
