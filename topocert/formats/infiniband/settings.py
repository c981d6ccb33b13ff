"""What OpenSM's configuration and log show that the tables do not: lanes and adaptive routing."""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from topocert.formats.infiniband.kinds import pattern
from topocert.formats.infiniband.lines import lines_of

_CONFIGURATION, _LOG = pattern(r".*\.(?:conf|opts)"), pattern(r".*sm.*\.log")
_ROUTED = b" tables configured on all switches"


class Settings(NamedTuple):
    """For each thing, the file and words that show it, or None."""

    lanes: str | None = None
    discards: str | None = None
    """That some SL is mapped to VL15."""
    adaptive: str | None = None


_SIGNS = (
    pattern(r"routing_engine .*\b(?:lash|dfsssp|nue|torus-2qos)\b.*|qos true"),
    pattern(r"qos_\w*sl2vl .*\b15\b.*"),
    pattern(r"routing_engine .*\b(?:ar_\w|dfp).*|event_plugin_name .*\barmgr\b.*"),
)


def may_hold_settings(path: Path) -> bool:
    return path.is_file() and bool(_CONFIGURATION.fullmatch(path.name) or _LOG.fullmatch(path.name))


def read_settings(paths: list[Path]) -> Settings:
    said = [(path, text) for path in paths for text in _statements(path)]
    return Settings._make(
        next((f"{path} shows '{text:.60}'" for path, text in said if sign.fullmatch(text)), None)
        for sign in _SIGNS
    )


def _statements(path: Path) -> Iterator[str]:
    """The lines of a configuration. Of a log, the engine that routed last, in the same words."""
    if _CONFIGURATION.fullmatch(path.name):
        yield from (text.partition("#")[0].strip() for _, text in lines_of(path))
    elif path.stat().st_size:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as log:
            if (end := log.rfind(_ROUTED)) > 0:
                yield f"routing_engine {log[log.rfind(b' ', 0, end) + 1 : end].decode(errors='replace')}"
