"""What every check returns: a claim, one of three verdicts, its scope, and the evidence."""

import html
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from types import MappingProxyType
from typing import Any, Self

from topocert.verify.consulted import consult
from topocert.verify.counterexample import Counterexample


class Verdict(StrEnum):
    HOLDS = "holds"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


DONE = "done"
"""The label of a result that decides nothing, such as a measurement or a file that was written."""
_COLOURS = {"holds": "#1a7f37", "refuted": "#cf222e", "invalid": "#cf222e", "unknown": "#9a6700"}
_READINGS_SHOWN = 10


class Standing(str):
    """An assumption that many verdicts share. It is a sentence, for which the text of a result shows `short`.

    Any other assumption is particular to its verdict, and is always shown whole.
    """

    short: str

    def __new__(cls, sentence: str, short: str) -> Self:
        standing = super().__new__(cls, sentence)
        standing.short = short
        return standing

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (str(self), self.short)


def conjunction(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on "all of these". Having checked nothing proves nothing."""
    seen = set(verdicts)
    if Verdict.REFUTED in seen:
        return Verdict.REFUTED
    return Verdict.HOLDS if seen == {Verdict.HOLDS} else Verdict.UNKNOWN


def printable(text: str) -> str:
    """Escape control characters, so that a name from a file cannot drive a terminal or forge a line."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


@dataclass(frozen=True, repr=False)
class Result:
    """A verdict on a claim. It is true only when the claim holds."""

    claim: str
    verdict: Verdict
    scope: str = "this instance"
    method: str = "exhaustive"
    assumptions: tuple[str, ...] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)
    counterexample: Mapping[str, Any] | None = field(default=None, init=False)
    """The JSON of `failure`."""
    reason: str | None = None
    """Why the verdict is unknown, or the argument behind a refutation."""
    name: str | None = None
    parameters: Mapping[str, int] | None = None
    results: tuple["Result", ...] = ()
    headline: str | None = None
    """What the text says after the verdict, where that is not the claim itself."""
    details: tuple[str, ...] = ()
    """Lines for a person, in the user's own node names. With `results`, they stand in for the list."""
    evidence: object = field(default=None, compare=False)
    """The checked objects, from which certificates and pictures are made."""
    picture: Callable[[], str | None] | None = field(default=None, compare=False)
    """Draws the result as SVG, for a notebook."""
    label: str | None = None
    """The word that a person sees in place of the verdict, where that would mislead."""
    read: tuple[str, ...] = ()
    """How each file was read, in a sentence."""
    failure: Counterexample | None = None
    """The counterexample as a typed value."""
    values: tuple[str, ...] = ()
    """The bound values and data of the user's code that the claim names, such as "BUSY = set()"."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "facts", MappingProxyType(dict(self.facts)))
        if self.failure is not None:
            object.__setattr__(self, "counterexample", self.failure.to_json())

    def __bool__(self) -> bool:
        consult(self)
        return self.verdict is Verdict.HOLDS

    def __getstate__(self) -> dict[str, Any]:
        # Evidence refers to the user's functions, which need not survive pickling.
        return {**self.__dict__, "facts": dict(self.facts), "evidence": None, "picture": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, facts=MappingProxyType(state["facts"]))

    def assuming(self, *sentences: str) -> "Result":
        """The same verdict, with more that it takes for granted."""
        return replace(self, assumptions=tuple(dict.fromkeys([*self.assumptions, *sentences])))

    def undecided(self, reason: str) -> "Result":
        """The same claim, with no verdict."""
        nothing: dict[str, Any] = dict.fromkeys(("failure", "headline", "evidence"))
        return replace(self, verdict=Verdict.UNKNOWN, reason=reason, **nothing)

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        optional = {
            "name": self.name,
            "parameters": self.parameters,
            "reason": self.reason,
            "read": list(self.read) or None,
            "results": [result.to_dict() for result in self.results] or None,
        }
        return {
            "claim": self.claim,
            "verdict": self.verdict.value,
            "scope": self.scope,
            "method": self.method,
            "assumptions": list(self.assumptions),
            "facts": dict(self.facts),
            "counterexample": self.counterexample,
            **{key: value for key, value in optional.items() if value is not None},
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def to_text(self, whole_assumptions: bool = False) -> str:
        """What the command prints: with `whole_assumptions`, as under `--assumptions`."""
        body = list(self.details or (part._first_line() for part in self.results))
        if self.reason:
            # Why a sweep is unknown must not be buried under the sizes that held.
            body.insert(0 if self.results and self.verdict is Verdict.UNKNOWN else len(body), self.reason)
        # Lists and tables are for programs; `details` shows them to people.
        shown = {k: v for k, v in self.facts.items() if isinstance(v, int | float | str)}
        if shown:
            body.append(", ".join(f"{k.replace('_', ' ')} {_number(v)}" for k, v in shown.items()))
        body += self.read[:_READINGS_SHOWN]
        if len(self.read) > _READINGS_SHOWN:
            body.append(f"… and {len(self.read) - _READINGS_SHOWN} more files, which --json lists.")
        body.append(f"Scope: {self.scope}. Method: {self.method}.")
        assumed = self.assumptions if whole_assumptions else self._assumed_in_short()
        body += [f"Assumes: {assumption}" for assumption in assumed]
        return "\n".join(map(printable, [self._first_line(), *(f"  {line}" for line in body)]))

    def _assumed_in_short(self) -> tuple[str, ...]:
        """The standing assumptions together, and then each of the others."""
        standing = dict.fromkeys(a.short for a in self.assumptions if isinstance(a, Standing))
        particular = tuple(a for a in self.assumptions if not isinstance(a, Standing))
        return (f"{', '.join(standing)}.", *particular) if standing else particular

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__

    @property
    def word(self) -> str:
        """What the text, and the title of a picture, begin with."""
        return self.label if self.label and self.verdict is not Verdict.UNKNOWN else self.verdict.value

    def _first_line(self) -> str:
        name = f"{self.name}: " if self.name else ""
        return f"{self.word.upper():7}  {name}{self.headline or self.claim}"

    def _repr_html_(self) -> str:
        colour = _COLOURS.get(self.word, "inherit")
        word, rest = html.escape(str(self)).split(" ", 1)
        text = f'<pre style="white-space:pre-wrap"><b style="color:{colour}">{word}</b> {rest}</pre>'
        return text + ((self.picture and self.picture()) or "")


def done(what: str, **fields: Any) -> Result:
    """The result of a job that decides nothing. It has exit status 0, but never reads as a claim that holds."""
    return Result(what, Verdict.HOLDS, label=DONE, **fields)


def _number(value: float | str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
