"""What the deciding commands share: the time limit, the choice of method, and the files that they write."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, get_args

from topocert.formats.output import PathLike
from topocert.verify.network import Network, is_integer
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, time_limit

Method = Literal["auto", "exhaustive", "smt", "search"]
CheckMethod = Literal["auto", "exhaustive", "smt"]
"""Where the routing or map is given, there is nothing to search for."""


def check_method(method: str, kind: object = Method) -> None:
    if method not in get_args(kind):
        raise InputError(f"the method must be one of {', '.join(get_args(kind))}, not {method!r}")


def within(timeout: float | None, claim: str, decide: Callable[[], Result]) -> Result:
    """The result, or *unknown* if time runs out."""
    try:
        with time_limit(timeout):
            return decide()
    except OutOfTime:
        return timed_out(timeout, claim)


def timed_out(timeout: float | None, claim: str) -> Result:
    allowed = "The time allowed" if timeout is None else f"The time limit of {timeout:g} s"
    return Result(claim, Verdict.UNKNOWN, reason=f"{allowed} ran out.")


def with_reading(result: Result, *networks: Network) -> Result:
    """The result, saying how each network that came from a file was read."""
    sentences = (network.reading for network in networks if network.reading)
    return replace(result, read=tuple(dict.fromkeys([*result.read, *sentences])))


def is_for_lean(certificate: object) -> bool:
    return str(certificate).lower().endswith(".lean")


def refuse_lean_file(certificate: PathLike | None) -> None:
    if is_for_lean(certificate):
        raise InputError(
            f"{certificate} would be a Lean file, and only `deadlock` and `paths` write one, for a range of sizes "
            "such as 'mesh:{k}x{k}' --for k=2.. . For one network, name a .json file"
        )


def certified(result: Result, certificate: PathLike | None) -> Result:
    """Write the certificate, if one is wanted."""
    if certificate is None:
        return result
    refuse_lean_file(certificate)
    from topocert.certificates.writing import write_certificate

    return write_certificate(result, certificate)


def require_positive(**bounds: int | None) -> None:
    for name, bound in bounds.items():
        if bound is not None and not (is_integer(bound) and bound >= 1):
            raise InputError(f"the {name} must be a whole number, at least 1, not {bound!r}")
