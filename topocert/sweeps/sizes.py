"""`--for`: run a command at each size, and report the smallest failure."""

import inspect
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from topocert.sweeps.ranges import (
    Ranges,
    Size,
    filled,
    in_rising_order,
    is_open,
    names_in,
    rising_from,
    show_ranges,
    show_size,
)
from topocert.user_code.loading import reference_in
from topocert.verify.functions.user_function import name_of, values_in
from topocert.verify.result import Result, Verdict, conjunction
from topocert.verify.runtime.errors import InputError, NothingThere, TooLarge
from topocert.verify.runtime.limits import OutOfTime, time_limit, tracked

Command = Callable[..., Result]
AllSizes = Callable[[Mapping[str, Any], Ranges], Result | str | None]
"""Given a command's arguments and ranges, gives one verdict on every size, or may say why it cannot."""

TRIED_SIZES = 40
TRYING_SECONDS = 20
"""What the search for a failure gets when a range is open and no proof is found."""

FILES_WRITTEN = ("certificate", "output", "draw")
_ONLY_THE_MEANS = ("jobs", "method", "scheduler", "seed", "timeout")


def texts_of(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [str(one) for one in values if isinstance(one, str | os.PathLike)]


def file_named(text: str) -> Path:
    return Path(code.file if (code := reference_in(text)) else text)


def at_size(arguments: Mapping[str, Any], size: Mapping[str, int]) -> dict[str, Any]:
    def fill(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(fill, value))
        return filled(str(value), size) if isinstance(value, str | os.PathLike) else value

    return {name: fill(value) for name, value in arguments.items()}


def as_typed(command: Command, arguments: Mapping[str, Any]) -> str:
    """The command with all that its claim depends on."""
    words = [command.__name__]
    for name, parameter in inspect.signature(command).parameters.items():
        value = arguments.get(name, parameter.default)
        if name in (*FILES_WRITTEN, *_ONLY_THE_MEANS) or value is parameter.default:
            continue
        if parameter.default is not parameter.empty:
            words.append("--" + name.replace("_", "-"))
        if value is not True:
            words += texts_of(value) or [
                name_of(value) or "<function>" if callable(value) else f"{value!s:.60}"
            ]
    return " ".join(words)


def _decide(name: str, arguments: Mapping[str, Any]) -> Result | InputError:
    import topocert

    try:
        result: Result = getattr(topocert, name)(**arguments)
        return result
    except TooLarge as error:
        return Result("the claim holds at this size", Verdict.UNKNOWN, reason=str(error))
    except InputError as error:
        return error


def _some(sizes: list[str]) -> str:
    return " and ".join(sizes) if len(sizes) <= 3 else f"{sizes[0]} and {len(sizes) - 1:,} other sizes"


class Sweep:
    def __init__(
        self, command: Command, arguments: dict[str, Any], jobs: int | None, scheduler: str | None
    ) -> None:
        self.name, self.arguments, self.jobs, self.scheduler = command.__name__, arguments, jobs, scheduler
        self.timeout = arguments.get("timeout")
        # The sweep has one time limit and one set of workers, so each size needs neither.
        self.each = {name: value for name, value in arguments.items() if name not in ("timeout", "scheduler")}
        self.each["jobs"] = 1
        templates = [
            text for name, value in arguments.items() if name not in FILES_WRITTEN for text in texts_of(value)
        ]
        self.used = set().union(*map(names_in, templates))
        self.subject = as_typed(command, arguments)
        self.results: list[Result] = []
        self.skipped: list[tuple[Size, NothingThere]] = []

    def check(self, ranges: Ranges) -> None:
        if unused := ranges.keys() - self.used:
            raise InputError(f"--for gives {min(unused)}, but no argument has {{{min(unused)}}} in it")
        if missing := self.used - ranges.keys():
            raise InputError(f"an argument has {{{min(missing)}}} in it, but no --for gives its range")
        for option in FILES_WRITTEN:
            if (file := self.arguments.get(option)) and names_in(str(file)) != self.used:
                example = "-".join(f"{{{name}}}" for name in ranges) + Path(file).suffix
                raise InputError(f"in a sweep, --{option} needs a file for each size, such as '{example}'")

    def run(self, ranges: Ranges, all_sizes: AllSizes | None) -> Result:
        with time_limit(self.timeout):
            proof = None
            with suppress(OutOfTime):
                if all_sizes and (is_open(ranges) or self._is_one_proof_quicker()):
                    proof = all_sizes(self.arguments, ranges)
            if isinstance(proof, Result):
                return proof
            if not is_open(ranges):
                return self._summary(ranges, self._try(in_rising_order(ranges), until_refuted=False))
            with time_limit(None if self.timeout else TRYING_SECONDS):
                self._try(list(itertools.islice(rising_from(ranges), TRIED_SIZES)), until_refuted=True)
            return self._summary(ranges, proof or "No proof for all sizes was found.")

    def _is_one_proof_quicker(self) -> bool:
        """On a closed range. Each hypercube is twice the last, so a sweep of them soon takes minutes."""
        names = texts_of(self.arguments["network"])
        on_cubes = any(name.strip().lower().startswith("hypercube") for name in names)
        return on_cubes and not self.arguments.get("draw")

    def _try(self, sizes: Sequence[dict[str, int]], until_refuted: bool) -> str | None:
        """Collect the results. If some sizes are left undone, say why."""
        from topocert.sweeps.spread import spread
        from topocert.sweeps.workers import Failure

        tasks = (partial(_decide, self.name, at_size(self.each, size)) for size in sizes)
        files = self._files_read(sizes) if self.scheduler else []
        try:
            with closing(spread(tasks, self.jobs, self.scheduler, files)) as values:
                for size, value in zip(tracked(sizes, len(sizes), "Sweeping"), values, strict=True):
                    if isinstance(value, NothingThere):
                        self.skipped.append((size, value))
                        continue
                    if isinstance(value, InputError):
                        raise InputError(f"for {show_size(size)}: {value}")
                    if isinstance(value, Failure):
                        value = Result("the claim holds at this size", Verdict.UNKNOWN, reason=value.reason)
                    self.results.append(replace(value, name=show_size(size), parameters=size))
                    if until_refuted and value.verdict is Verdict.REFUTED:
                        break
        except (KeyboardInterrupt, OutOfTime) as stop:
            cause = "Time ran out" if isinstance(stop, OutOfTime) else "It was interrupted"
            return f"{cause} after {len(self.results) + len(self.skipped)} of {len(sizes)} sizes."
        if not self.results:
            raise InputError(f"there is nothing to check at any size. For {self._first_skipped}")
        return None

    @property
    def _first_skipped(self) -> str:
        size, why = self.skipped[0]
        return f"{show_size(size)}: {why}"

    def _files_read(self, sizes: Sequence[dict[str, int]]) -> list[Path]:
        texts = {
            text for name, value in self.each.items() if name not in FILES_WRITTEN for text in texts_of(value)
        }
        names = {filled(text, size) for text in texts for size in (sizes if names_in(text) else [{}])}
        paths = map(file_named, sorted(names))
        return [path for path in paths if os.path.exists(path)]

    def _summary(self, ranges: Ranges, unfinished: str | None) -> Result:
        results, span = self.results, show_ranges(ranges)
        if self.skipped:
            span += f", except {_some([show_size(size) for size, _ in self.skipped])}, with nothing to check"
        verdict = conjunction(
            [*(result.verdict for result in results), *[Verdict.UNKNOWN] * bool(unfinished)]
        )
        failed = next((result for result in results if result.verdict is Verdict.REFUTED), None)
        undecided = [result for result in results if result.verdict is Verdict.UNKNOWN]
        lines = [str(result).partition("\n")[0] for result in results]
        if len(lines) > 30:
            lines[20:-5] = [f"… and {len(lines) - 25} more, which --json lists …"]
        if self.skipped:
            lines.append(
                f"Left out: {len(self.skipped)} with nothing to check, such as {self._first_skipped}."
            )
        reason = unfinished or (f"For {undecided[0].name}: {undecided[0].reason}" if undecided else None)
        counterexample = headline = None
        if failed is not None:
            smallest = not any(
                result.verdict is Verdict.UNKNOWN for result in results[: results.index(failed)]
            )
            counterexample = {**(failed.counterexample or {}), "parameters": failed.parameters}
            headline = f"for {failed.name}: {failed.headline or f'it is false that {failed.claim}'}"
            first = "No smaller size fails." if smallest else "A smaller size is undecided, and may fail too."
            lines[:0] = [*failed.details, *filter(None, [failed.reason]), first]
            reason = None
        scopes = {result.scope.removeprefix("this instance").removeprefix(", ") for result in results} - {""}
        return Result(
            f"the claim of `{self.subject}` holds for {span}{values_in(r.claim for r in results)}",
            verdict,
            scope=f"each size in {span}"
            + (f"; {scopes.pop()}" if len(scopes) == 1 else ", as its result states" * bool(scopes)),
            method=" and ".join(sorted({result.method for result in results})) or "exhaustive",
            assumptions=tuple(dict.fromkeys(step for result in results for step in result.assumptions)),
            facts={"sizes": len(results), "left_out": len(self.skipped)},
            counterexample=counterexample,
            reason=reason,
            results=tuple(results),
            headline=headline,
            details=tuple(lines),
        )
