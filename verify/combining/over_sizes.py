"""One verdict on a range of sizes, from the verdict at each size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from topocert.verify.counterexample import Counterexample
from topocert.verify.functions.user_function import values_in
from topocert.verify.ranges import Ranges, Size, in_rising_order, is_open, show_ranges, show_size
from topocert.verify.result import DONE, Result, Verdict, conjunction
from topocert.verify.runtime.errors import InputError, NothingThere

_LINES_SHOWN = 30


@dataclass(frozen=True)
class AtSize(Counterexample):
    """The counterexample at one size of a range. A refutation by an argument alone has none."""

    failure: Counterexample | None
    size: Size

    def to_json(self) -> dict[str, Any]:
        return {**(self.failure.to_json() if self.failure else {}), "parameters": self.size}

    def words(self) -> tuple[str, ...]:
        return self.failure.words() if self.failure else ()


def over_sizes(
    subject: str, ranges: Ranges, outcomes: Sequence[tuple[Size, Result | NothingThere]], gap: str | None
) -> Result:
    """The verdict on the command that `subject` spells out. It holds only with an outcome for every size.

    The outcomes come smallest first. `gap` says why some sizes have none.
    """
    results = [
        replace(r, name=show_size(size), parameters=size) for size, r in outcomes if isinstance(r, Result)
    ]
    empty = [(show_size(size), why) for size, why in outcomes if isinstance(why, NothingThere)]
    if is_open(ranges) or [size for size, _ in outcomes] != in_rising_order(ranges):
        gap = gap or "Some sizes were not tried."
    elif not results:
        raise InputError("there is nothing to check at any size. For {}: {}".format(*empty[0]))
    span, lines = show_ranges(ranges), [str(result).partition("\n")[0] for result in results]
    if len(lines) > _LINES_SHOWN:
        lines[20:-5] = [f"… and {len(lines) - 25} more, which --json lists …"]
    if empty:
        span += f", except {_some([size for size, _ in empty])}, with nothing to check"
        lines.append("Left out: {} with nothing to check, such as {}: {}.".format(len(empty), *empty[0]))
    undecided = [result for result in results if result.verdict is Verdict.UNKNOWN]
    combined = Result(
        f"the claim of `{subject}` holds for {span}{values_in(results)}",
        conjunction([*(result.verdict for result in results), *[Verdict.UNKNOWN] * bool(gap)]),
        scope=f"each size in {span}{_scope_at_each(results)}",
        method=" and ".join(sorted({result.method for result in results})) or "exhaustive",
        assumptions=tuple(dict.fromkeys(step for result in results for step in result.assumptions)),
        facts={"sizes": len(results), "left_out": len(empty)},
        reason=gap or (f"For {undecided[0].name}: {undecided[0].reason}" if undecided else None),
        results=tuple(results),
        details=tuple(lines),
        read=tuple(dict.fromkeys(line for result in results for line in result.read)),
    )
    if combined.verdict is Verdict.REFUTED:
        return _led_by_the_first_failure(combined)
    if combined.verdict is Verdict.HOLDS and all(result.label == DONE for result in results):
        return replace(
            combined, label=DONE, headline=f"{len(results)} size{'s' * (len(results) != 1)} measured"
        )
    return combined


def _some(sizes: list[str]) -> str:
    return " and ".join(sizes) if len(sizes) <= 3 else f"{sizes[0]} and {len(sizes) - 1:,} other sizes"


def _scope_at_each(results: Sequence[Result]) -> str:
    scopes = {result.scope for result in results} - {Result.scope}
    if len(scopes) == 1:
        return "; " + scopes.pop().removeprefix(f"{Result.scope}, ")
    return ", as its result states" * bool(scopes)


def _led_by_the_first_failure(combined: Result) -> Result:
    verdicts = [result.verdict for result in combined.results]
    failed = combined.results[place := verdicts.index(Verdict.REFUTED)]
    smallest = Verdict.UNKNOWN not in verdicts[:place]
    note = "No smaller size fails." if smallest else "A smaller size is undecided, and may fail too."
    return replace(
        combined,
        failure=AtSize(failed.failure, dict(failed.parameters or {})),
        headline=f"for {failed.name}: {failed.headline or f'it is false that {failed.claim}'}",
        reason=None,
        details=(*failed.details, *filter(None, [failed.reason]), note, *combined.details),
    )
