"""The way from a command's options to its result: load the question once, decide it, and present the answer."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from topocert.formats.output import check_writable
from topocert.pictures import check_picture, pictured
from topocert.pictures.look import look_of
from topocert.questions.deciding import is_for_lean, refuse_lean_file, timed_out, with_reading
from topocert.questions.files import sparing_inputs
from topocert.sweeps.ranges import AllSizes, Command, at_size, parse_ranges
from topocert.user_code.loading import as_one_question
from topocert.verify.network import Network
from topocert.verify.ranges import names_in
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, time_limit
from topocert.verify.runtime.threads import workers


class Posed(NamedTuple):
    """A question whose networks, routing or map have been loaded."""

    claim: str
    """What is reported as unknown if time runs out."""
    networks: tuple[Network, ...]
    decide: Callable[[], Result]


def answer(
    command: Command, given: Mapping[str, Any], pose: Callable[[], Posed], all_sizes: AllSizes | None = None
) -> Result:
    """Run a command that takes `for_`, `timeout`, `draw` and `save_test`. `given` has its arguments by name.

    Without `for_`, the one question is posed and decided. With it, `all_sizes` may prove every size at once,
    and otherwise the command is called for each size.
    """
    arguments = _without_defaults(command, given)
    if listed := {name: list(value) for name, value in arguments.items() if isinstance(value, Iterator)}:
        # A second size, or a saved test, would find an iterator used up.
        return command(**arguments | listed)
    ranges, test = parse_ranges(arguments.pop("for_", None) or ()), arguments.pop("save_test", None)
    workers(arguments.get("jobs"))
    check_writable(test)
    if test is not None and Path(test).suffix != ".py":
        raise InputError(f"a test is saved as a .py file, not as {test}")
    sweep, outputs, lean_file = None, {**arguments, "save_test": test}, None
    if ranges and command.__name__ in ("deadlock", "paths") and is_for_lean(arguments.get("certificate")):
        check_writable(lean_file := arguments.pop("certificate"))
        if names_in(str(lean_file)):
            raise InputError(
                f"one Lean file covers all the sizes, so its name cannot vary as {lean_file} does"
            )
    refuse_lean_file(arguments.get("certificate"))
    if ranges:
        from topocert.sweeps.sizes import Sweep

        sweep = Sweep(command, arguments, ranges, wants_proof=lean_file is not None)
    with sparing_inputs(outputs, sweep.sizes if sweep else None):
        result = sweep.run(all_sizes) if sweep else as_one_question(partial(_once, command, arguments, pose))
        if lean_file is not None:
            from topocert.certificates.lean_writing import write_lean_certificate

            result = write_lean_certificate(result, lean_file, arguments.get("timeout"))
        if test is None or result.verdict is not Verdict.REFUTED:
            return result
        from topocert.reports.saved_tests import save_test
        from topocert.verify.combining.over_sizes import AtSize

        failing = at_size(arguments, result.failure.size) if isinstance(result.failure, AtSize) else arguments
        save_test(Path(test), command.__name__, failing, result)
        return replace(result, details=(*result.details, f"Test: {test}"))


def _without_defaults(command: Command, given: Mapping[str, Any]) -> dict[str, Any]:
    def is_default(value: object, default: object) -> bool:
        return type(value) is type(default) and value == default

    parameters = inspect.signature(command).parameters.values()
    return {p.name: given[p.name] for p in parameters if not is_default(given[p.name], p.default)}


def _once(command: Command, arguments: Mapping[str, Any], pose: Callable[[], Posed]) -> Result:
    timeout, picture, posed = arguments.get("timeout"), arguments.get("draw"), None
    check_picture(picture)
    check_writable(arguments.get("certificate"))
    try:
        with time_limit(timeout):
            posed = pose()
            look = look_of(
                posed.networks[-1], arguments.get("labels", "plain"), bool(arguments.get("no_title"))
            )
            result = posed.decide()
    except OutOfTime:
        if posed is None:
            from topocert.sweeps.sizes import as_typed

            return timed_out(timeout, f"the claim of `{as_typed(command, arguments)}` holds")
        result = timed_out(timeout, posed.claim)
    return pictured(with_reading(result, *posed.networks), picture, *posed.networks, look=look)
