"""What a file says about its links besides their ends: in comments, further columns and attributes.

That may make a link one-way, or deny that it is a link. So whatever is not understood is refused by name, unless
it plainly cannot matter.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from topocert.formats.cells import Cells, Header, heading, is_about
from topocert.formats.text import bad_line, line_at, quoted
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.runtime.errors import InputError


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ONE_WAY, TWO_WAY, _REFUSED = 1, 0, -2
_ONE = "directed one.?way uni.?dir(?:ectional)? simplex asym digraph"
_TWO = "undirected two.?way bi.?dir(?:ectional)? (?:full.?|half.?)?duplex sym"
_WAY = re.compile(rf"\b(?:({_ONE.replace(' ', '|')})|{_TWO.replace(' ', '|')})\b", re.IGNORECASE)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_UP = _words("up active ok enabled connected online installed linkup true yes 1")
_DOWN = _words("down inactive disabled disconnected offline failed broken unplugged")
_NO_AMOUNT = re.compile(
    r"\s*(?:-.*|[0.,]+(?:e[-+]?\d+)?\s*[a-z/]*|inf\w*|∞|nan|none|no|false)\s*", re.IGNORECASE
)

# The words of which titles are made. Those in _OF only say whose property a column holds.
_OF = _words(
    "source src from target dst dest destination to local remote a b u v link edge node switch is in of"
)
_AMOUNTS = _words(
    "weight w value capacity bandwidth bw speed rate width lanes count cost metric distance dist length len "
    "latency delay km m ns us ms gbps mbps"
)
_STATES = _words("status state up active enabled connected")
_KINDS = _words("type kind")
_LABELS = _words(
    "id index key no number name label cable port interface lid guid serial color colour medium media vendor model "
    "rack slot site location layer level tier dim dimension group"
)
_KINDS_OF_CABLE = _words(
    "copper fiber fibre optical electrical dac aoc ethernet infiniband ib nvlink pcie local global internal external "
    "uplink downlink access trunk backbone core mesh wrap wraparound ring chord express"
)


def _way(text: str) -> int:
    if found := _WAY.fullmatch(text.strip()):
        return ONE_WAY if found[1] else TWO_WAY
    return TWO_WAY if heading(text) in ("both", "mutual") else NONE


def way_in_comments(path: Path, text: str, titles_end: int = 0) -> int:
    """ONE_WAY or TWO_WAY if a comment above the links says so, as SNAP's, KONECT's and Pajek's do. Else NONE.

    Any other comment, or title, that speaks of the opposite way is refused.
    """
    top = re.match(r"(?>\s+|(?:[#%]|//).*|\*(?i:arcs)\b.*)*+", text)
    assert top
    top_end, said, mentions = max(top.end(), titles_end), NONE, []
    remarks = list(re.finditer(r".+", text[:top_end]))
    remarks += re.compile(r'"[^"\n]*"|(?:[#%]|//).*').finditer(text, top_end)
    for remark in remarks:
        content = re.sub(r"(?i)^\s*\*arcs\b", "directed", remark[0]).lstrip("#%/ \t")
        for word in _WAY.finditer(content) if content[:1] != '"' or remark.start() < top_end else ():
            way, rest = _way(word[0]), content[word.end() :]
            if (truth := _TRUTH.get(heading(rest))) is not None:
                way = way if truth else 1 - way
            elif re.search(r"(?i)^\s*[:=?]|\b(?:not?|false|except|only)\b", rest):
                mentions.append((ONE_WAY if said != ONE_WAY else TWO_WAY, remark))
                continue
            if said == NONE and not word.start() and remark.start() < top_end:
                said = way
            mentions.append((way, remark))
    for way, remark in mentions:
        if way != max(said, TWO_WAY):
            what = f"{quoted(remark[0].strip())} leaves it unclear which links are one-way"
            hint = "Let one comment speak of that, '# Directed' or '# Undirected' at the top, or add a column directed"
            raise bad_line(path, line_at(text, remark.start()), f"{what}. {hint}")
    return said


def _is(title: str, words: frozenset[str]) -> bool:
    return is_about(title, words | _OF) and not is_about(title, _OF)


@lru_cache
def presence_test(title: str) -> Callable[[str], bool] | None:
    """For a status or an amount, such as a weight: whether a value leaves no doubt that the link is there."""
    if _is(title, _STATES):
        return lambda text: heading(text) in _UP
    return (lambda text: not _NO_AMOUNT.fullmatch(text)) if _is(title, _AMOUNTS) else None


def refuse_absent_link(path: Path, tail: object, head: object, attributes: Mapping[str, object]) -> None:
    """Refuse a link whose status is not up, or whose weight or the like is 0, negative or infinite."""
    for title, value in attributes.items():
        if tail != head and (is_present := presence_test(str(title))) and not is_present(str(value)):
            raise InputError(
                f"{path}: from {quoted(tail)} to {quoted(head)}, {quoted(title)} is {quoted(value)}, so this may "
                "be no link. Remove it if it is none; if it is one, call the attribute note"
            )


def _reader_of(title: str) -> tuple[Callable[[str], int], str] | None:
    """How the cells under a known title are read, and what is wrong with one that gives _REFUSED."""
    no_link = "so this may be no link. Remove the row if it is none; if it is one, call the column note"
    if (way := _way(re.sub(r"(?i)^is[ _]?", "", title))) != NONE:
        ways = {word: way if truth else 1 - way for word, truth in _TRUTH.items()}
        return lambda text: ways.get(heading(text), _REFUSED), "but it must be true or false"
    if _is(title, _KINDS | {"direction", "dir"}):
        kinds = _KINDS_OF_CABLE if _is(title, _KINDS) else ()
        return (
            lambda text: _way(text) if _way(text) != NONE or not text or is_about(text, kinds) else _REFUSED,
            "but a direction must be one-way or two-way. If the column has no bearing, call it note",
        )
    if is_present := presence_test(title):
        return lambda text: NONE if is_present(text) else _REFUSED, no_link
    if _is(title, _LABELS | _AMOUNTS | _KINDS):
        return (
            lambda text: NONE if text.isdigit() else _REFUSED if text.lower() in _DOWN else _way(text),
            no_link,
        )
    return None


def ways_in_columns(header: Header, cells: Cells) -> tuple[Ints, list[str]]:
    """For each row, ONE_WAY or TWO_WAY if a column says so, or else NONE; and the columns that never do."""
    ignored = {place: header.cells[place] for place in header.others}
    ways: Ints = np.full(len(cells), NONE)
    is_link = np.not_equal(*(cells.codes[:, place] for place in header.columns.values()))
    for place in header.filled_others(cells):
        if not (reader := _reader_of(title := header.cells[place])):
            header.refuse_unknown(cells, place, ("source", "target", "directed", "weight", "label"))
            continue
        said = cells.read(place, reader[0])
        for row in np.flatnonzero((said == _REFUSED) & is_link)[:1]:
            raise cells.error(row, f"{title} is {quoted(cells.text(row, place))}, {reader[1]}")
        cells.refuse(
            (said >= 0) & (ways == 1 - said), lambda _: "one column says one-way, and another two-way"
        )
        ways = np.where(said >= 0, said, ways)
        if (said >= 0).any():
            del ignored[place]
    return ways, list(filter(None, ignored.values()))
