"""What the files beside the dumps show that the tables do not: the routing engine, adaptive routing and lanes."""

import re
from collections.abc import Iterator
from pathlib import Path

from topocert.formats.infiniband.statements import (
    ADAPTS,
    LANE_FILE,
    NOT_TEXT,
    NVIDIA,
    ROUTED_BY,
    Statement,
    reader_of,
)
from topocert.verify.fabric.model import Settings

LANE_ENGINES = {"lash", "dfsssp", "nue", "torus-2qos"}
STATIC_ENGINES = {"minhop", "updn", "dnup", "ftree", "dor", "sssp", "file"} | LANE_ENGINES
"""The engines of OpenSM 3.3, each of which gives a LID one port. Any other may adapt."""

_OFF = r"0|0x0+|false|none|\(null\)|"
_MODES = {"ar_mode": f"{_OFF}|3", "shield_mode": f"{_OFF}|3", "adv_routing_engine": f"{_OFF}|auto"}
"""The options by which NVIDIA's manager adapts, with the values that say no or leave it to the engine."""
_TUNING = r"(?:\w*_)?(?:ar|adaptive|shield|w?hbf|pfrn)(?:_\w*)?"
_LANES_BY_CODE = {"1": 1, "2": 2, "3": 4, "4": 8}
"""The values of max_op_vls."""


def read_settings(paths: list[Path], lids_per_host: int) -> tuple[Settings, list[Path]]:
    """The settings, and the files that were read for them. `lids_per_host` is what the dumps show."""
    readers = {path: read for path in paths if (read := reader_of(path))}
    said = [statement for path, read in readers.items() for statement in read(path)]
    configured, logged = _engines(said, "routing_engine"), _engines(said, ROUTED_BY)
    # The manager falls back on another engine if one fails, so the log outranks the configuration.
    routed = logged or configured
    # Nue keeps to one lane unless QoS is on. Only a configuration can show that it is off.
    laned = [source for name, source in routed.items() if name in LANE_ENGINES - ({"nue"} & set(configured))]
    limits = [
        (_LANES_BY_CODE[s.value], s.source)
        for s in said
        if s.key == "max_op_vls" and s.value in _LANES_BY_CODE
    ]
    settings = Settings(
        static=next((source for name, source in routed.items() if name in STATIC_ENGINES), None),
        doubt=next(_doubts(said, configured | logged, lids_per_host), None),
        lanes=next(iter(laned + _sources(said, "qos", "true") + _sources(said, LANE_FILE)), None),
        discards=next(iter(_sources(said, r"qos_\w*sl2vl", r".*\b(?:15|0x0*f|017)\b.*")), None),
        lane_limit=min(limits, default=None),
    )
    return settings, list(readers)


def _sources(said: list[Statement], key: str, value: str = ".*") -> list[str]:
    return [s.source for s in said if re.fullmatch(key, s.key) and re.fullmatch(value, s.value)]


def _engines(said: list[Statement], key: str) -> dict[str, str]:
    """Each engine that is named, and where."""
    return {
        name: statement.source
        for statement in said
        if statement.key == key
        for name in re.findall(r"[^\s,;]+", statement.value)
        if name not in ("no_fallback", "(null)", "null")
    }


def _doubts(said: list[Statement], engines: dict[str, str], lids_per_host: int) -> Iterator[str]:
    """Each reason to think that the tables are not the whole routing."""
    for name, source in engines.items():
        if name not in STATIC_ENGINES:
            yield f"{source}, and {name:.30} is not known to be a static engine"
    has_mode = bool(_sources(said, "ar_mode"))
    for key, value, source in said:
        if _shows_adapting(key, value, has_mode):
            yield f"{source}, a sign of adaptive routing"
        elif not engines and (key == NVIDIA or key in _MODES):
            yield f"{source} and no engine, and NVIDIA's manager adapts by default"
        elif key == NOT_TEXT:
            yield source
        elif key == "lmc" and re.fullmatch("[1-7]", value) and 0 < lids_per_host < 2 ** int(value):
            yield f"{source}, but the dumps give a host fewer LIDs"


def _shows_adapting(key: str, value: str, has_mode: bool) -> bool:
    if key in _MODES:
        return not re.fullmatch(_MODES[key], value)
    if re.fullmatch(_TUNING, key):
        # NVIDIA's manager writes out every option, in use or not. Where the mode is given, it decides.
        return not has_mode and not re.fullmatch(_OFF, value)
    return key == ADAPTS or (key.startswith("event_plugin") and "armgr" in value)
