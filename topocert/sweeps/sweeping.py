"""The options that every deciding command gains: a sweep over sizes, a picture, and a saved test."""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import Any

from topocert.formats.output import PathLike, check_writable
from topocert.names import load_network
from topocert.pictures import check_picture, pictured
from topocert.questions.deciding import timed_out, with_reading
from topocert.questions.files import sparing_inputs
from topocert.sweeps.ranges import (
    Ranges,
    RangesLike,
    in_rising_order,
    is_open,
    parse_ranges,
    rising_from,
)
from topocert.sweeps.sizes import (
    FILES_WRITTEN,
    TRIED_SIZES,
    AllSizes,
    Command,
    Sweep,
    as_typed,
    at_size,
)
from topocert.verify.result import DONE, Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, time_limit
from topocert.verify.runtime.threads import workers

_NETWORKS = ("network", "guest", "host")
_ADDED = {
    "for_": (
        RangesLike,
        (),
        "A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.",
    ),
    "jobs": (int | None, None, "Cores to use. The default is all."),
    "scheduler": (str | None, None, "The address of a Dask scheduler, to spread a sweep over its cluster."),
    "draw": (PathLike | None, None, "Draw the result to this .svg, .png or .pdf file."),
    "save_test": (
        PathLike | None,
        None,
        "If the claim is refuted, write a pytest file that fails until it is mended.",
    ),
}


def sweepable(all_sizes: AllSizes | None = None) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters
        added = {name: entry for name, entry in _ADDED.items() if name not in own}
        extra = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            for name, (kind, default, _) in added.items()
        ]
        signature = inspect.Signature([*own.values(), *extra], return_annotation=Result)

        @wraps(command)
        def swept(*positional: Any, **named: Any) -> Result:
            given = signature.bind(*positional, **named).arguments
            # An iterator would be used up by the first size, and leave the others nothing to check.
            arguments: dict[str, Any] = {
                name: list(value) if isinstance(value, Iterator) else value
                for name, value in given.items()
                if name in own or name == "draw"
            }
            ranges, test = parse_ranges(given.get("for_") or ()), given.get("save_test")
            workers(given.get("jobs"))
            _check_test_file(test)
            sweep, sizes = None, []
            if ranges:
                sweep = Sweep(command, arguments, given.get("jobs"), given.get("scheduler"))
                sweep.check(ranges)
                if test or any(map(arguments.get, FILES_WRITTEN)):
                    sizes = _sizes_tried(ranges)
            with sparing_inputs({**arguments, "save_test": test}, sizes):
                result = (
                    _as_its_parts(sweep.run(ranges, all_sizes)) if sweep else _run_once(command, **arguments)
                )
                if test and result.verdict is Verdict.REFUTED:
                    from topocert.reports.saved_tests import save_test

                    size = (result.counterexample or {}).get("parameters", {})
                    save_test(
                        Path(test), command.__name__, at_size(arguments, size) if size else arguments, result
                    )
                    result = replace(result, details=(*result.details, f"Test: {test}"))
            return result

        helps = "".join(f"    {name}: {text}\n" for name, (_, _, text) in added.items())
        swept.__doc__ = re.sub(
            r"(Args:\n(?: .*\n)+)", lambda found: found[1] + helps, f"{inspect.getdoc(command)}\n"
        )
        swept.__signature__ = signature  # type: ignore[attr-defined]
        return swept

    return decorate


def _run_once(command: Command, /, draw: PathLike | None = None, **arguments: Any) -> Result:
    check_picture(draw)
    timeout = arguments.get("timeout")
    try:
        with time_limit(timeout):
            networks = {name: load_network(arguments[name]) for name in _NETWORKS if name in arguments}
            result = command(**arguments | networks)
    except OutOfTime:
        return timed_out(timeout, f"the claim of `{as_typed(command, arguments)}` holds")
    return pictured(with_reading(result, *networks.values()), draw, *networks.values())


def _sizes_tried(ranges: Ranges) -> list[dict[str, int]]:
    return list(islice(rising_from(ranges), TRIED_SIZES)) if is_open(ranges) else in_rising_order(ranges)


def _as_its_parts(sweep: Result) -> Result:
    """A sweep says how its sizes' files were read, and decides nothing if they decide nothing."""
    parts = sweep.results
    sweep = replace(sweep, read=tuple(dict.fromkeys(line for part in (sweep, *parts) for line in part.read)))
    if sweep.verdict is Verdict.HOLDS and parts and all(part.label == DONE for part in parts):
        return replace(sweep, label=DONE, headline=f"{len(parts)} size{'s' * (len(parts) != 1)} measured")
    return sweep


def _check_test_file(test: PathLike | None) -> None:
    check_writable(test)
    if test is not None and Path(test).suffix != ".py":
        raise InputError(f"a test is saved as a .py file, not as {test}")
