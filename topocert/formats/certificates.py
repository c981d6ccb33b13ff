"""Write a certificate, once the standalone checker has accepted it."""

import json
from dataclasses import replace

from topocert.alarm import cut_off_in_time
from topocert.formats.output import PathLike, writing
from topocert.verify import checker
from topocert.verify.certificate import certificate_of
from topocert.verify.errors import InputError
from topocert.verify.result import Result, Verdict


def write_certificate(result: Result, path: PathLike) -> Result:
    """The result, with a line that says what was written."""
    certificate = None
    if result.verdict is not Verdict.UNKNOWN:
        with cut_off_in_time():
            certificate = certificate_of(result)
    if certificate is None:
        why = (
            "there is no verdict"
            if result.verdict is Verdict.UNKNOWN
            else "the checker cannot confirm this argument"
        )
        note = f"No certificate was written to {path}: {why}."
    else:
        for part in certificate["subject"].values():
            if isinstance(part, dict) and len(set(map(repr, nodes := part.get("nodes", ())))) < len(nodes):
                raise InputError(f"two nodes of {part['name']} would have the same name in the certificate")
        with cut_off_in_time():
            checker.check(certificate)
        with writing(path) as temporary:
            temporary.write_text(json.dumps(certificate, separators=(",", ":")) + "\n", encoding="ascii")
        note = f"Certificate: {path}"
    facts = {**result.facts, "certified": certificate is not None}
    return replace(result, details=(*result.details, note), facts=facts)
