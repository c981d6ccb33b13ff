"""The table that an audit prints: a row for each claim, and under it what went wrong or is missing."""

import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from topocert.verify.claims.claim import Claim, OurReading, Status, answered, outcome
from topocert.verify.functions.values import explained
from topocert.verify.result import Result, Verdict, printable

LEGEND = "* rests on our reading of the paper.  † has assumptions.  [..] is the verdict's scope, in short."
ABOUT_REMARKS = "A remark is a question of the auditor's own. Its answer is not held against the paper."
_VERDICT_WIDTH = max(map(len, Status))
_MAX_NAME_WIDTH = 26
_MAX_NOTE = 400
_MAX_SCOPE = 70
_CLAUSE_END = re.compile(r"; | with | and |(?<=listed values) |(?<=\)), ")
_WORDS = re.compile(r" \(in words: ((?:[^()]|\([^()]*\))*)\)")


class Paper(NamedTuple):
    name: str
    citation: str
    claims: list[Claim]
    of_theorems: bool = False
    """It is no paper, but the theorems of a file that no claim decides."""


class Entry(NamedTuple):
    result: Result
    svg: str | None = None
    trouble: str | None = None
    """Why there is no picture, where there should be one."""


class Section(NamedTuple):
    name: str
    citation: str
    entries: Sequence[Entry]


def tabulate(
    rows: Iterable[tuple[Paper, Iterable[Entry]]],
    papers: list[Paper],
    file: str | None,
    show: Callable[[str], None],
) -> list[Section]:
    """Show each line as soon as it is known, and return the rows. `file` is the user's, if one was named."""
    claims = [claim for paper in papers for claim in paper.claims]
    seen: Counter[str | None] = Counter()
    sections = []
    for paper, found in rows:
        show(printable(f"{paper.name}: {paper.citation}" if paper.citation else paper.name))
        layout, entries = AuditTable([claim.name for claim in paper.claims]), []
        for entry in found:
            result = _numbered(entry.result, seen)
            entries.append(entry._replace(result=result))
            for line in layout.rows(result) if len(claims) > 1 else in_full(result):
                show(line)
        sections.append(Section(paper.name, paper.citation, entries))
        show("")
    if len(claims) > 1:
        results = [entry.result for section in sections for entry in section.entries]
        show(LEGEND)
        if Status.REMARK in map(outcome, results):
            show(ABOUT_REMARKS)
        refuted = {result.name for result in results if result.verdict is Verdict.REFUTED}
        name = next((claim for claim in claims if claim.name in refuted), claims[0]).name
        show(
            printable(f"To see one claim in full, name it: topocert audit {f'{file}:' if file else ''}{name}")
        )
    return sections


def _numbered(result: Result, seen: Counter[str | None]) -> Result:
    """Tell apart the claims that share a name."""
    seen[result.name] += 1
    return result if seen[result.name] == 1 else replace(result, name=f"{result.name} ({seen[result.name]})")


def in_full(result: Result) -> list[str]:
    first, *rest = result.to_text(whole_assumptions=True).split("\n")
    if outcome(result) == Status.REMARK:
        first = f"REMARK   {first.split(maxsplit=1)[1]}"
    return [first, *rest]


def _in_short(scope: str) -> str:
    """The start of the derived scope, and then any words that explain it."""
    derived = _WORDS.sub("", scope)
    words = "; ".join(dict.fromkeys(_WORDS.findall(scope)))
    room = max(_MAX_SCOPE - len(words), _MAX_SCOPE // 2)
    if len(derived) > room:
        # Cut between clauses, since half of a formula can read as another formula.
        ends = [found.start() for found in _CLAUSE_END.finditer(derived) if found.start() <= room]
        derived = f"{derived[: max(ends, default=room)]} …"
    return explained(derived, words)


def _notes(result: Result) -> list[str]:
    about = result.facts["audit"]
    if "finding" in about:
        mended, notes = "instead", [about[key] for key in ("note", "witness") if key in about]
    elif result.verdict is Verdict.REFUTED:
        mended, notes = "corrected", [f"{about['flaw']}: {about['witness']}"]
    else:
        return [result.reason] if result.reason and not result else []
    for correction in about.get("corrections", ()):
        verdict = correction["verdict"]
        label = mended if verdict == Verdict.HOLDS else f"proposed correction is {verdict}"
        mark = "†" if correction["assumptions"] else ""
        notes.append(f"{label}: {correction['claim']}{mark} [{_in_short(correction['scope'])}]")
    return notes


class AuditTable:
    """Lays out one paper's rows before their verdicts are known, so that they can be printed as they come."""

    def __init__(self, names: Sequence[str]) -> None:
        self._name_width = min(max(len(name.partition("/")[2]) for name in names), _MAX_NAME_WIDTH)
        self._margin = _VERDICT_WIDTH + self._name_width + 4
        self._width = max(min(shutil.get_terminal_size((140, 0)).columns, 160), self._margin + 36)

    def rows(self, result: Result) -> list[str]:
        word = outcome(result)
        word = word.upper() if word in (Verdict.REFUTED, Status.UNDECIDED) else word
        readings = [isinstance(line, OurReading) for line in result.assumptions]
        marks = "*" * any(readings) + "†" * (not all(readings))
        about = result.facts["audit"]
        is_true = about.get("finding", result.verdict) == Verdict.HOLDS
        scope = f" [{_in_short(result.scope)}]" if is_true and result.scope != Result.scope else ""
        name = (result.name or "").partition("/")[2]
        start = f"  {word:{_VERDICT_WIDTH}} {name:{self._name_width}} "
        lines = self._wrapped(f"{about['where']}: {answered(result.claim, about)}{marks}{scope}", start)
        for note in _notes(result):
            lines += self._wrapped(
                textwrap.shorten(note, _MAX_NOTE, placeholder=" …"), " " * self._margin + "→ "
            )
        return lines

    def _wrapped(self, text: str, start: str) -> list[str]:
        hanging = " " * (self._margin + 2)
        return textwrap.wrap(
            printable(text),
            self._width,
            initial_indent=start,
            subsequent_indent=hanging,
            break_on_hyphens=False,
        )
