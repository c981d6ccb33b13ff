"""Tell the dumps of a fabric apart by their first lines."""

import re
from enum import StrEnum
from pathlib import Path

from topocert.verify.errors import InputError

HEAD = 2**16
"""Characters that may come before a dump's first record."""
GAP = r"[\x20\t;,]"
"""What separates the fields of a record."""


class Kind(StrEnum):
    DISCOVERY = "ibnetdiscover output"
    SUBNET = "a subnet list"
    TABLES = "forwarding tables"
    MULTICAST = "multicast tables"
    LANES = "SL-to-VL tables"
    PATH_RECORDS = "path records"
    PATH_SLS = "path SLs"


def pattern(text: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern in which a space stands for any gap, and letter case is ignored."""
    return re.compile(
        text.replace(" ?", f"{GAP}*+").replace(" ", f"{GAP}++"), re.IGNORECASE | re.ASCII | flags
    )


_OPENINGS = {
    Kind.DISCOVERY: r'(?:switch|ca|rt) \d+ "[shr]-[0-9a-f]{16}"|(?:ca|sw|rt) \d+ \d+ 0x[0-9a-f]{16} \S+x'
    r"|#\s*topology file:|(?:switch|ca)guid=0x",
    Kind.SUBNET: r"\{ \S+ ports:",
    Kind.TABLES: r"\w*dump_ucast_routes:|unicast lids \[",
    Kind.MULTICAST: r"lid ?: out port\(s\)|multicast mlids \[",
    Kind.LANES: r"(?:switch|channel adapter|router) 0x[0-9a-f]+ base lid|# sl2vl table|ports: in \d"
    r"|0x[0-9a-f]+ \d+ \d+(?: 0x[0-9a-f]{2}){8}",
    Kind.PATH_RECORDS: r"pathrecord dump",
    Kind.PATH_SLS: r"0x[0-9a-f]{5,16} \d+ \d+ ?$",
}
_OPENING = pattern(
    r"^ ?(?:" + "|".join(f"(?P<{kind.name}>{text})" for kind, text in _OPENINGS.items()) + ")",
    re.MULTILINE,
)
_CHATTER = pattern(r"^DR path slid.* -> (?:new|known) ", re.MULTILINE)
_DUMP_NAME = pattern(
    r"(?:.*(?:subnet\.lst|\.fdbs|lfts\.dump|\.psl|\.slvl)"
    r"|(?:.*(?:sl2vl|path[-_]?sl)|ibnetdiscover|ibroute|dump_l?fts)(?:[-_](?:p|[0-9a-fx]+))*(?:\.txt|\.dump|\.out)?)"
    r"(\.gz|\.xz|\.bz2|\.zst|\.zip)?"
)


def as_typed(text: str) -> str:
    """Without what a terminal or a web page adds to a paste: colour codes and non-breaking spaces."""
    return (re.sub(r"\x1b\[[0-9;]{0,20}[mK]", "", text) if "\x1b" in text else text).replace("\xa0", " ")


def kind_in(text: str) -> Kind | None:
    found = _OPENING.search(text)
    return Kind[found.lastgroup] if found and found.lastgroup else None


def kind_of(path: Path) -> Kind | None:
    if not path.is_file():
        return None
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            head = file.read(HEAD)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    # The progress lines of ibnetdiscover can fill the whole head.
    return kind_in(as_typed(head)) or (
        Kind.DISCOVERY if len(head) == HEAD and _CHATTER.search(head[:4096]) else None
    )


def is_named_as_dump(path: Path) -> bool:
    """An empty or garbled dump has only its name to show that it must not be passed over."""
    match = _DUMP_NAME.fullmatch(path.name)
    return bool(match) and not (match and match[1] and path.with_suffix("").exists())


def files_in(path: Path) -> list[Path]:
    try:
        return (
            sorted(p for p in path.iterdir() if p.name[0] != "." and not p.is_dir())
            if path.is_dir()
            else [path]
        )
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
