"""How much each row of a file of flows sends."""

import math
import re

import numpy as np

from topocert.formats.cells import Cells, Header, is_about
from topocert.formats.text import bad_line, quoted
from topocert.verify.graphs.links import Floats

RATES = re.findall(
    r"\w+",
    "rate injection pir bandwidth bw throughput demand load traffic volume weight probability mbps gbps",
)
SIZES = re.findall(r"\w+", "size length count packet packets flits bytes messages mb gb")
TIMES = re.findall(r"\w+", "time start end duration latency")
NAMES = re.findall(r"\w+", "flow id name label")
# In 1,000 the comma might part thousands.
_DECIMAL_COMMA = re.compile(r"0,[0-9]+|[0-9]+,(?![0-9]{3}$)[0-9]+")


def read_rates(header: Header, cells: Cells) -> Floats | None:
    """The one column that gives rates, or None. Any doubt about which it is, is refused."""
    titles = {place: header.cells[place] for place in header.filled_others(cells)}
    amounts = [
        p for p, t in titles.items() if is_about(t, [*RATES, *SIZES, "flow"]) and not is_about(t, NAMES)
    ]
    rates = [place for place in amounts if not is_about(titles[place], [*SIZES, "flow"])]
    if not amounts:
        return None
    if len(rates) != 1:
        listed = " or ".join(quoted(titles[place]) for place in rates or amounts)
        advice = "Call the one that does rate, and any other note"
        raise bad_line(cells.path, header.line, f"it is not clear whether {listed} gives the rates. {advice}")
    values = np.array(list(map(_number, cells.texts)))[cells.codes[:, rates[0]]]
    cells.refuse(
        ~((values >= 0) & np.isfinite(values)),
        lambda row: f"a rate is a number, at least 0, such as 0.25, not {quoted(cells.text(row, rates[0]))}",
    )
    return np.asarray(values)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text.strip()) else text)
    except ValueError:
        return math.nan
