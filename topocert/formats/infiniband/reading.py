"""From a heap of files to one fabric."""

import os
from pathlib import Path

from topocert.formats.infiniband.fabric import Fabric
from topocert.formats.infiniband.forwarding import read_forwarding
from topocert.formats.infiniband.kinds import Kind, files_in, is_named_as_dump, kind_of, pattern
from topocert.formats.infiniband.lanes import LaneMaps
from topocert.formats.infiniband.lines import Place, lines_of
from topocert.formats.infiniband.service_levels import ServiceLevels
from topocert.formats.infiniband.settings import may_hold_settings, read_settings
from topocert.formats.infiniband.subnet import Subnet
from topocert.formats.infiniband.subnet_list import read_subnet_list
from topocert.verify.errors import InputError

_MULTICAST_ROW = pattern(r"0x[c-f][0-9a-f]{3}\b")


def read(paths: list[Path]) -> Fabric:
    try:
        return _read(paths)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from error


def _read(paths: list[Path]) -> Fabric:
    name, named = _name(paths), set(paths)
    files: dict[Kind | None, list[Path]] = {kind: [] for kind in (*Kind, None)}
    for file in sorted({file.resolve(): file for path in paths for file in files_in(path)}.values()):
        if file in named and not file.is_file():
            raise InputError(f"{file} is not a regular file. Save the dump to one first")
        kind = kind_of(file)
        if kind is None and is_named_as_dump(file):
            what = (
                "empty"
                if file.is_file() and not file.stat().st_size
                else "not the plain-text dump that its name suggests"
            )
            raise Place(file, 1).error(f"the file is {what}. Dump it again, unpack it, or remove it")
        files[kind].append(file)

    topologies = list(map(read_subnet_list, files[Kind.SUBNET]))
    if files[Kind.DISCOVERY]:
        from topocert.formats.infiniband.discovery import read_discovery  # its patterns are slow to compile

        # These come first, so that their names, which may come from a node name map, are the ones shown.
        topologies[:0] = map(read_discovery, files[Kind.DISCOVERY])
    if not topologies:
        raise InputError(f"{name} has no topology. Add opensm-subnet.lst or the output of ibnetdiscover")
    for other in topologies[1:]:
        topologies[0].absorb(other)
    fabric = Fabric(name, subnet := Subnet(topologies[0]))
    if not files[Kind.TABLES]:
        return fabric

    fabric.forwarding = read_forwarding(subnet, files[Kind.TABLES])
    addresses = fabric.forwarding.addresses
    if files[Kind.LANES]:
        fabric.lanes = LaneMaps(subnet, addresses, files[Kind.LANES])
    if files[Kind.PATH_SLS] or files[Kind.PATH_RECORDS]:
        fabric.levels = ServiceLevels(subnet, addresses, files[Kind.PATH_SLS], files[Kind.PATH_RECORDS])
    fabric.settings = read_settings(settings := list(filter(may_hold_settings, files[None])))
    if multicast := [path for path in files[Kind.MULTICAST] if _has_groups(path)]:
        fabric.unchecked.append(f"the multicast tables in {_some(multicast)}")
    named.difference_update(settings)
    if strangers := [path for path in files[None] if path in named and "mcfdbs" not in path.name]:
        fabric.unchecked.append(f"{_some(strangers)}, not recognised as a dump")
    return fabric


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
            Place(path, line).pass_over(text, Kind.MULTICAST)
    return found
