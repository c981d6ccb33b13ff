"""`--for`: run a command at each size of some ranges, smallest first."""

import inspect
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from topocert.algorithms.family import FamilyTemplate
from topocert.algorithms.ranking.hints import Hints
from topocert.sweeps.ranges import (
    TRIED_SIZES,
    TRYING_SECONDS,
    AllSizes,
    Command,
    OutOfReach,
    at_size,
    rising_from,
    undecided_size,
)
from topocert.sweeps.spread import spread
from topocert.sweeps.workers import Failure
from topocert.user_code.loading import names_code, reference_in
from topocert.verify.combining.over_sizes import over_sizes
from topocert.verify.functions.user_function import name_of
from topocert.verify.ranges import Ranges, Size, filled, in_rising_order, is_open, names_in, show_size
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError, NothingThere, TooLarge
from topocert.verify.runtime.limits import OutOfTime, time_limit, tracked

_FILES_WRITTEN = ("certificate", "output", "draw")
_ONLY_THE_MEANS = ("jobs", "labels", "method", "no_title", "scheduler", "seed", "timeout")


def _texts_of(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [str(one) for one in values if isinstance(one, str | os.PathLike)]


def as_typed(command: Command, arguments: Mapping[str, Any]) -> str:
    """The command line, with all the arguments that its claim depends on."""
    words, parameters = [command.__name__], inspect.signature(command).parameters
    for name, value in arguments.items():
        if name in (*_FILES_WRITTEN, *_ONLY_THE_MEANS):
            continue
        if parameters[name].default is not inspect.Parameter.empty:
            words.append("--" + name.replace("_", "-"))
        if value is not True:
            words += _texts_of(value) or [
                name_of(value) or "<function>" if callable(value) else f"{value!s:.60}"
            ]
    return " ".join(words)


def _at_one_size(command: Command, arguments: Mapping[str, Any]) -> Result | InputError:
    try:
        return command(**arguments)
    except TooLarge as error:
        return undecided_size(str(error))
    except InputError as error:
        return error


class Sweep:
    """A command whose arguments have a {name} for each of the ranges."""

    def __init__(
        self, command: Command, arguments: dict[str, Any], ranges: Ranges, wants_proof: bool = False
    ) -> None:
        """With `wants_proof`, one proof is tried even where it is quicker to check each size."""
        self._wants_proof = wants_proof
        self._command, self._arguments, self._ranges = command, arguments, ranges
        self._inputs = {
            text
            for name, value in arguments.items()
            if name not in _FILES_WRITTEN
            for text in _texts_of(value)
        }
        used = set().union(*map(names_in, self._inputs))
        if unused := ranges.keys() - used:
            raise InputError(f"--for gives {min(unused)}, but no argument has {{{min(unused)}}} in it")
        if missing := used - ranges.keys():
            raise InputError(f"an argument has {{{min(missing)}}} in it, but no --for gives its range")
        for option in _FILES_WRITTEN:
            if (file := arguments.get(option)) and names_in(str(file)) != used:
                example = "-".join(f"{{{name}}}" for name in ranges) + Path(file).suffix
                raise InputError(f"in a sweep, --{option} needs a file for each size, such as '{example}'")

    def sizes(self) -> list[Size]:
        """Those that are tried if no proof covers them all."""
        ranges = self._ranges
        return list(islice(rising_from(ranges), TRIED_SIZES)) if is_open(ranges) else in_rising_order(ranges)

    def run(self, all_sizes: AllSizes | None) -> Result:
        timeout, endless = self._arguments.get("timeout"), is_open(self._ranges)
        with time_limit(timeout):
            proof = None
            with suppress(OutOfTime):
                if all_sizes and self._wants_proof:
                    proof = all_sizes({"method": "smt"} | self._arguments, self._ranges)
                elif all_sizes and (endless or self._is_one_proof_quicker()):
                    proof = all_sizes(self._arguments, self._ranges)
            if isinstance(proof, Result):
                return proof
            seeks_failure = endless or isinstance(proof, OutOfReach)
            with time_limit(TRYING_SECONDS if seeks_failure and not timeout else None):
                outcomes, gap = self._try(until_refuted=seeks_failure)
        if endless or (seeks_failure and gap):
            gap = proof or "No proof for all sizes was found."
        return over_sizes(as_typed(self._command, self._arguments), self._ranges, outcomes, gap)

    def _is_one_proof_quicker(self) -> bool:
        """On a closed range. A sweep of hypercubes soon takes minutes, and a user's family may grow as fast."""
        arguments = self._arguments
        may_grow = isinstance(arguments.get("network"), FamilyTemplate) or any(
            names_code(name) or name.strip().lower().startswith("hypercube")
            for name in _texts_of(arguments.get("network"))
        )
        may_grow = may_grow or "guest" in arguments  # An embedding judges that for itself.
        return (may_grow or any(map(arguments.get, Hints._fields))) and not arguments.get("draw")

    def _try(self, until_refuted: bool) -> tuple[list[tuple[Size, Result | NothingThere]], str | None]:
        """The outcome at each size, and if some are left undone, why."""
        # The sweep has one time limit and one set of workers, so each size needs neither.
        each = self._arguments | {"timeout": None, "scheduler": None, "jobs": 1}
        sizes, scheduler = self.sizes(), self._arguments.get("scheduler")
        tasks = (partial(_at_one_size, self._command, at_size(each, size)) for size in sizes)
        files = sorted(set(self._files_read(sizes))) if scheduler else []
        outcomes: list[tuple[Size, Result | NothingThere]] = []
        try:
            with closing(spread(tasks, self._arguments.get("jobs"), scheduler, files)) as values:
                for size, value in zip(tracked(sizes, len(sizes), "Sweeping"), values, strict=True):
                    if not isinstance(value, Result | Failure | NothingThere):
                        raise InputError(f"for {show_size(size)}: {value}")
                    outcomes.append(
                        (size, undecided_size(value.reason) if isinstance(value, Failure) else value)
                    )
                    if until_refuted and isinstance(value, Result) and value.verdict is Verdict.REFUTED:
                        break
        except (KeyboardInterrupt, OutOfTime) as stop:
            cause = "Time ran out" if isinstance(stop, OutOfTime) else "It was interrupted"
            return outcomes, f"{cause} after {len(outcomes)} of {len(sizes)} sizes."
        if until_refuted and not any(isinstance(value, Result) for _, value in outcomes):
            raise InputError(
                f"there is nothing to check at any size. For {show_size(sizes[0])}: {outcomes[0][1]}"
            )
        return outcomes, None

    def _files_read(self, sizes: list[Size]) -> Iterator[Path]:
        for template in self._inputs:
            for text in (filled(template, size) for size in (sizes if names_in(template) else [{}])):
                if os.path.exists(file := code.file if (code := reference_in(text)) else text):
                    yield Path(file)
