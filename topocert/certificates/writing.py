"""Write a certificate, once the standalone checker has accepted it."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from topocert.certificates.building import certificate_of
from topocert.formats.output import PathLike, writing
from topocert.formats.text import collector_paused
from topocert.verify import checker
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import InputError

_compact = partial(json.dumps, separators=(",", ":"), check_circular=False)
_SLICE = 2**10


@collector_paused()
def write_certificate(result: Result, path: PathLike) -> Result:
    """The result, with a line that says what was written."""
    certificate, why = None, "there is no verdict"
    if result.verdict is not Verdict.UNKNOWN:
        with interrupt_at_time_limit():
            certificate, why = certificate_of(result), "the checker cannot confirm this argument"
            if certificate is not None:
                _require_distinct_names(certificate["subject"])
                checker.check(certificate)
    note = f"No certificate was written to {path}: {why}."
    if certificate is not None:
        with writing(path) as temporary, temporary.open("w", encoding="ascii") as file:
            file.writelines(_pieces(certificate))
            file.write("\n")
        note = f"Certificate: {path}"
    facts = {**result.facts, "certified": certificate is not None}
    return replace(result, details=(*result.details, note), facts=facts)


def _require_distinct_names(subject: dict[str, Any]) -> None:
    for part in subject.values():
        if isinstance(part, dict) and len(set(map(repr, nodes := part.get("nodes", ())))) < len(nodes):
            raise InputError(f"two nodes of {part['name']} would have the same name in the certificate")


def _pieces(value: Any) -> Iterator[str]:
    """JSON, a slice at a time. `json.dumps` would hold it all and ignore Ctrl-C, and `json.dump` is slow."""
    if isinstance(value, dict) and value:
        for place, key in enumerate(value):
            yield f"{',' if place else '{'}{_compact(key)}:"
            yield from _pieces(value[key])
        yield "}"
    elif isinstance(value, list) and value:
        for first in range(0, len(value), _SLICE):
            yield ("," if first else "[") + _compact(value[first : first + _SLICE])[1:-1]
        yield "]"
    else:
        yield _compact(value)
