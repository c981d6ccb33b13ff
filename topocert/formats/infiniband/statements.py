"""Read what the files beside a fabric's dumps state: OpenSM's configuration and log, and ibdiagnet's reports."""

import mmap
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from topocert.formats.infiniband.kinds import as_typed, head_of, pattern
from topocert.formats.infiniband.lines import lines_of

# Keys for what is no option of OpenSM. Each has a space, so that no option can be taken for it.
ROUTED_BY = "routed by"
ADAPTS = "sign of adaptive routing"
NVIDIA = "NVIDIA's manager"
LANE_FILE = "lane data"
NOT_TEXT = "not text"


class Statement(NamedTuple):
    key: str
    value: str
    """The value of an option, in lower case."""
    source: str
    """A clause that gives the file and its words."""


def _shown(path: Path, words: str, key: str, value: str = "") -> Statement:
    return Statement(key, value, f"{path} shows '{words:.70}'")


_OPTION = pattern(r"([a-z]\w*+)[\s;,=:]++(.*)")


def _option(path: Path, text: str) -> Iterator[Statement]:
    if match := _OPTION.fullmatch(text := text.partition("#")[0].strip()):
        yield _shown(path, text, match[1].lower(), match[2].strip("\"'; ").lower())


def _configuration(path: Path) -> Iterator[Statement]:
    for _, text in lines_of(path):
        yield from _option(path, text)


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap]:
    """A log may have gigabytes, of which a few lines count."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def _line_at(data: mmap.mmap, at: int) -> str:
    end = data.find(b"\n", at)
    return data[at : end if end >= 0 else None].decode(errors="replace").strip()


def _log(path: Path) -> Iterator[Statement]:
    """The engine that routed last, and what the manager has said since the start of that run."""
    with _mapped(path) as log:
        if (end := log.rfind(b" tables configured on all switches")) > 0:
            words = _line_at(log, log.rfind(b" ", 0, end) + 1)
            yield _shown(path, words, ROUTED_BY, words.partition(" ")[0].lower())
        start = log.rfind(b"-> OpenSM ", 0, end if end > 0 else len(log))
        if start >= 0 and "MLNX" in (banner := _line_at(log, start + 3)):
            yield _shown(path, banner, NVIDIA)
        for plug_in in (b"AR_MGR", b"armgr"):
            if (at := log.find(plug_in, max(start, 0))) >= 0:
                yield _shown(path, _line_at(log, at), ADAPTS)
        for option in re.compile(rb"Loading Cached Option:(.*)").findall(log, max(start, 0)):
            yield from _option(path, option.decode(errors="replace"))


def _ibdiagnet_log(path: Path) -> Iterator[Statement]:
    enabled = pattern(r"(?:adaptive routing|hash based forwarding|shield|fast recovery) is enabled on [1-9]")
    yield from (_shown(path, text, ADAPTS) for _, text in lines_of(path) if enabled.search(text))


def _database(path: Path) -> Iterator[Statement]:
    """The section AR_INFO has a row for each switch that can adapt, and the column `e` says whether it does."""
    with _mapped(path) as data:
        if (start := data.find(b"START_AR_INFO")) < 0:
            return
        section = data[start : data.find(b"END_AR_INFO", start)].decode(errors="replace")
    rows = [line.strip().split(",") for line in section.splitlines()[1:] if line.strip()]
    for row in rows[1:]:
        fields = dict(zip(rows[0], row, strict=False))
        if fields.get("e") != "0" or fields.get("fr_enabled", "0") != "0":
            yield _shown(path, f"AR_INFO {','.join(row)}", ADAPTS)


def _adaptive_tables(path: Path) -> Iterator[Statement]:
    """These files exist for adaptive routing, so any line counts that is not known to be harmless."""
    off = r"[a-z][\w\x20]*+[:=] ?(?:0x0+|0|false|no|disabled)\b ?"
    harmless = pattern(
        rf"#.*|[-=\s]+|file version.*|(?:(?:\w+: )?switch 0x[0-9a-f]+ ?)?(?>{off})*+"
        r"|(?:groups|lft) definition:|(?:group|lid)(?> [a-z]++)++"
        r"|(?:0x[0-9a-f]+|\d+) \d+ static(?: \d+)?"
    )
    for _, text in lines_of(path):
        if not harmless.fullmatch(text):
            yield _shown(path, text, ADAPTS)
            return


def _lane_file(path: Path) -> Iterator[Statement]:
    yield Statement(LANE_FILE, "", f"{path} lies beside the dumps that were named")


def _not_text(path: Path) -> Iterator[Statement]:
    yield Statement(NOT_TEXT, "", f"{path} may name an adaptive engine, and is not plain text")


Reader = Callable[[Path], Iterator[Statement]]

_OLDER = r"(?:[^a-z].*)?"
"""What is added to the name of a file that was rotated or kept: a number, a date or a word."""
_NAMES: dict[Reader, str] = {
    _adaptive_tables: r".*\.(?:f?ar|far_flid|plft|vl2vl)|ar_?mgr\.\w+",
    _ibdiagnet_log: rf"ibdiagnet.*\.log{_OLDER}",
    _database: r".*\.db_csv",
    _log: rf".*sm.*\.log{_OLDER}",
    _configuration: rf".*sm.*\.(?:conf|opts){_OLDER}",
}
_PACKED = r"\.(?:t?gz|xz|bz2|zstd?|zip|lz4|lzma|7z|z)"
_NAME = pattern("(?:" + "|".join(f"({name})" for name in _NAMES.values()) + rf")(?:\.txt|{_PACKED})?")
_CONTENTS: dict[Reader, str] = {
    _log: r"\] 0x[0-9a-f]{2} -> ",
    _configuration: r"\n[ \t]*+(?:routing_engine|qos|qos_\w+|ar_mode|shield_mode|event_plugin_name|max_op_vls)[\s;,=]",
    _ibdiagnet_log: r"routing is enabled on \d",
    _adaptive_tables: r"\n[ \t]*+(?:groups definition|lft definition|dump_ar):",
}
_LOG_WORDS = ("tables configured on all switches", "loading cached option:")
_ANY_CONFIGURATION = pattern(r".*\.(?:conf|opts)")
_LANE_NAME = pattern(r".*(?:sl2vl\.dump|path[-_]?sl\.txt|\.slvl|\.psl)")


def only_looks_like_dump(path: Path) -> bool:
    """Rows of ibdiagnet's database can pass for path SLs, and its VL-to-VL tables for SL-to-VL tables."""
    return any(re.fullmatch(_NAMES[read], path.name, re.IGNORECASE) for read in (_adaptive_tables, _database))


def reader_of(path: Path) -> Reader | None:
    """The name tells what a file states, or else its start does."""
    if not path.is_file() or not path.stat().st_size:
        return None
    if named := _NAME.fullmatch(path.name):
        # A log that was rotated while open starts with zeros.
        is_text = "\0" not in head_of(path).lstrip("\0") and not re.fullmatch(_PACKED, path.suffix.lower())
        return list(_NAMES)[(named.lastindex or 1) - 1] if is_text else _not_text
    if _LANE_NAME.fullmatch(path.name):
        return _lane_file
    if not os.access(path, os.R_OK):
        return None
    if _ANY_CONFIGURATION.fullmatch(path.name):
        return _configuration
    # Patterns that start with a fixed character, on text in one letter case, are many times quicker.
    head = "\n" + as_typed(head_of(path)).lower()
    if any(words in head for words in _LOG_WORDS):
        return _log
    return next((read for read, text in _CONTENTS.items() if re.search(text, head)), None)
