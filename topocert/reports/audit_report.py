"""An audit as one HTML page that needs no other file and runs no script."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from topocert.formats.output import PathLike, writing
from topocert.reports.audit_table import ABOUT_REMARKS, Entry, Section
from topocert.verify.claims.claim import READING, OurReading, Status, answered, outcome
from topocert.verify.result import Result, Verdict, printable

MAX_JSON = 20_000
OUTCOMES = {
    Verdict.HOLDS: "True within its scope. A range of sizes says nothing of other sizes.",
    Verdict.REFUTED: "There is a counterexample.",
    Status.REMARK: ABOUT_REMARKS,
    Status.UNTESTABLE: "The paper gives too little.",
    Status.STATISTICAL: "There are only samples or simulations.",
    Status.UNDECIDED: "The check ran out of time, crashed or gave up.",
}
_METHODS = {"exhaustive": "Computed directly", "smt": "Decided by the SMT solver", "statistical": "Sampled"}

_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 70rem; margin: 0 auto;
  padding: 1rem; overflow-wrap: anywhere }
h2 { margin: 2.5rem 0 0 } h3 { margin: 0 0 .1rem; font-size: 1.05rem } a { color: #0a5a9c }
table { border-collapse: collapse; overflow-wrap: normal } nav { overflow-x: auto }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: right }
th:first-child { text-align: left; padding-left: 0 }
form { margin: 1rem 0 } label { display: inline-block; margin-right: 1rem }
article { display: flex; flex-wrap: wrap; gap: .5rem 1.5rem; border-top: 1px solid #ddd; padding: .9rem 0;
  break-inside: avoid }
article > div { flex: 1 1 24rem; min-width: 0 } article:target { background: #fffbe6 }
figure { flex: 0 1 auto; min-width: min(30rem, 100%); margin: 0 } svg { max-width: 100%; height: auto }
dl { display: grid; grid-template-columns: 8.2rem minmax(0, 1fr); gap: .15rem .6rem; margin: .4rem 0;
  font-size: .93rem }
dt, small, summary, .about { color: #595959 } dd { margin: 0 } small { display: block }
summary { font-size: .85rem } summary { cursor: pointer } .about { margin: .2rem 0 .6rem }
pre { white-space: pre-wrap; font-size: .8rem; background: #f5f5f5; padding: .5rem; margin: .3rem 0 }
mark { color: #fff; background: #666; border-radius: .25rem; padding: .05rem .45rem; font-size: .8rem;
  font-weight: 600; white-space: nowrap; print-color-adjust: exact }
mark.holds { background: #0072b2 } mark.refuted { background: #b84a00 } mark.undecided { background: #000 }
@media (max-width: 34rem) { dl { display: block } dt { margin-top: .3rem } }
@media print { form { display: none } }
"""


def write_report(path: PathLike, audit: Result, sections: Sequence[Section]) -> None:
    with writing(path) as temporary:
        temporary.write_text("\n".join(_page(audit, sections)) + "\n", encoding="utf-8")


def _text(value: object) -> str:
    return escape(printable(str(value)))


def _slug(kind: str) -> str:
    return kind.replace(" ", "-")


def _badge(kind: str) -> str:
    return f'<mark class="{_slug(kind)}">{kind}</mark>'


def _page(audit: Result, sections: Sequence[Section]) -> Iterator[str]:
    counts = [Counter(outcome(entry.result) for entry in section.entries) for section in sections]
    kinds = [kind for kind in OUTCOMES if any(count[kind] for count in counts)]
    title = _text(f"Audit of {', '.join(section.name for section in sections)}")
    filters = "".join(
        f"body:has(#show-{kind}:not(:checked)) article.{kind} {{ display: none }}\n"
        for kind in map(_slug, kinds)
    )
    yield '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
    yield f"<title>{title}</title>\n<style>{_STYLE}{filters}</style>\n</head>\n<body>\n<h1>{title}</h1>"
    summary = _text(audit.headline or audit.claim)
    yield f"<p>{summary[0].upper()}{summary[1:]}. {_text(audit.reason or '')}</p>"
    yield (
        '<p class="about">topocert computed each verdict and counterexample. The paraphrases, the kinds of flaw, '
        "the notes and what counts as a remark are the judgement of whoever wrote the claims; for the "
        "built-in papers they are model-labelled. A picture shows one instance, and no verdict rests on it.</p>"
    )
    yield f"<nav><table><tr><th>Paper</th>{''.join(f'<th>{_badge(kind)}</th>' for kind in kinds)}</tr>"
    for section, count in zip(sections, counts, strict=True):
        name, cells = _text(section.name), "".join(f"<td>{count[kind]}</td>" for kind in kinds)
        yield f'<tr><th><a href="#{name}">{name}</a></th>{cells}</tr>'
    yield "</table></nav>\n<dl>"
    yield from (f"<dt>{_badge(kind)}</dt><dd>{OUTCOMES[kind]}</dd>" for kind in kinds)
    yield "</dl>\n<form>Show:"
    yield from (f'<label><input type="checkbox" id="show-{_slug(k)}" checked> {k}</label>' for k in kinds)
    yield "</form>"
    for section in sections:
        yield f'<h2 id="{_text(section.name)}">{_text(section.name)}</h2>'
        yield f'<p class="about">{_text(section.citation)}</p>'
        for entry in section.entries:
            yield from _article(entry)
    yield "</body>\n</html>"


def _article(entry: Entry) -> Iterator[str]:
    result, kind, name = entry.result, outcome(entry.result), _text(entry.result.name)
    about, anchor = result.facts["audit"], _slug(name)
    yield f'<article id="{anchor}" class="{_slug(kind)}"><div>'
    yield f"<h3>{_badge(kind)} {_text(answered(result.claim, about))}</h3>"
    yield f'<small>{_text(about["where"])} · <a href="#{anchor}">{name}</a></small>\n<dl>'
    yield from (f"<dt>{term}</dt><dd>{markup}</dd>" for term, markup in _rows(result, entry.trouble))
    yield "</dl>"
    lines = list(result.details)
    if result.counterexample:
        data = json.dumps(result.counterexample, ensure_ascii=False)
        lines.append(data[:MAX_JSON] + " … (--json has the rest)" * (len(data) > MAX_JSON))
    if body := "\n".join(map(_text, lines)):
        yield f"<details><summary>In full</summary><pre>{body}</pre></details>"
    yield "</div>"
    if entry.svg:
        yield f"<figure>{entry.svg}</figure>"
    yield "</article>"


def _rows(result: Result, trouble: str | None) -> Iterator[tuple[str, str]]:
    about = result.facts["audit"]
    if "witness" in about:
        yield "Counterexample", _text(about["witness"])
    if result.verdict is Verdict.REFUTED:
        yield "Kind of flaw", _text(about["flaw"])
    if "note" in about:
        yield "Note", _text(about["note"])
    if result.reason:
        yield "Reason", _text(result.reason)
    if result.method != "none":
        yield "Scope", _text(result.scope)
        yield "Evidence", _text(_how(result.method, result.facts))
    for assumption in result.assumptions:
        term = "Our reading" if isinstance(assumption, OurReading) else "Assumes"
        yield term, _text(assumption.removeprefix(READING))
    mended = "Instead" if "finding" in about else "Corrected"
    for correction in about.get("corrections", ()):
        term = mended if correction["verdict"] == Verdict.HOLDS else "Proposed correction"
        lines = [f"Scope: {correction['scope']}. {_how(correction['method'], correction['facts'])}."]
        lines += [f"Assumes: {assumption}" for assumption in correction["assumptions"]]
        small = "".join(f"<small>{_text(line)}</small>" for line in lines)
        yield term, f"<b>{_text(correction['claim'])}</b> {_badge(correction['verdict'])}{small}"
    if trouble:
        yield "No picture", _text(trouble)


def _how(method: str, facts: Mapping[str, Any]) -> str:
    shown = [
        f"{key.replace('_', ' ')}: {value}"
        for key, value in facts.items()
        if isinstance(value, int | float | str)
    ]
    return "; ".join([", ".join(_METHODS.get(each, each) for each in method.split(", ")), *shown])
