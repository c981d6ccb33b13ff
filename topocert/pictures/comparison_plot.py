"""The picture that `compare` draws: a panel for each measure."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from topocert.formats.output import PathLike
from topocert.pictures.figures import drawing
from topocert.verify.result import printable

Row = Mapping[str, Any]
_MARKERS = "osD^v<>ph*"
_WIDE_RANGE = 200
"""Values that differ by more than this factor get a logarithmic axis."""
_MAX_LABEL = 40


def draw_comparison(
    path: PathLike, rows: Sequence[Row], series: Sequence[str], measures: Mapping[str, str]
) -> None:
    """Curves against the size if each series has several networks, or else a bar for each network."""
    groups: dict[str, list[Row]] = {}
    for name, row in zip(series, rows, strict=True):
        groups.setdefault(name, []).append(row)
    if all(len(group) > 1 for group in groups.values()) and len(rows) > 3:
        _curves(path, groups, {key: title for key, title in measures.items() if key != "nodes"})
    else:
        _bars(path, rows, [list(groups).index(name) for name in series], measures)


def _label(name: str) -> str:
    return printable(name if len(name) <= _MAX_LABEL else f"…{name[1 - _MAX_LABEL :]}")


def _number(value: float | None) -> str:
    if value is None:
        return "none"
    if isinstance(value, int):
        return f"{value:,}" if value < 10**7 else f"2^{math.log2(value):.4g}"
    return f"{value:.3g}"


def _placed(values: Sequence[Any], axis: Any, logarithmic: bool = False) -> list[float]:
    """Where the values go on the axis. Logarithms are taken here, as a size may be too large for a float."""
    from matplotlib.ticker import MaxNLocator

    known = [value for value in values if value is not None]
    whole = all(isinstance(value, int) for value in known)
    positive = [value for value in known if value > 0]
    if whole and positive and (logarithmic or max(positive) > min(_WIDE_RANGE * min(positive), 10**7)):
        axis.set_major_locator(MaxNLocator(5 if logarithmic else 3, integer=True))
        axis.set_major_formatter(lambda power, _: f"{2**power:,g}" if power < 14 else f"2^{power:g}")
        axis.set_label_text("logarithmic scale")
        return [math.log2(value) if value else math.nan for value in values]
    axis.set_major_locator(MaxNLocator(5, integer=whole))
    return [math.nan if value is None else float(value) for value in values]


def _bars(path: PathLike, rows: Sequence[Row], colours: list[int], measures: Mapping[str, str]) -> None:
    with drawing(path, 2 + 2.2 * len(measures), min(1.2 + 0.35 * len(rows), 60)) as figure:
        panels: Any = figure.subplots(1, len(measures), sharey=True)
        for panel, (key, title) in zip(panels, measures.items(), strict=True):
            values = [row[key] for row in rows]
            lengths = [0 if math.isnan(length) else length for length in _placed(values, panel.xaxis)]
            bars = panel.barh(range(len(rows)), lengths, color=[f"C{colour % 10}" for colour in colours])
            panel.bar_label(bars, list(map(_number, values)), padding=3, fontsize=9)
            panel.set(title=title, xlim=(0, 1.4 * max(lengths) or 1))
            panel.spines[["top", "right"]].set_visible(False)
        panels[0].set_yticks(range(len(rows)), [_label(row["network"]) for row in rows])
        panels[0].invert_yaxis()


def _curves(path: PathLike, groups: Mapping[str, list[Row]], measures: Mapping[str, str]) -> None:
    points = [
        (name, row) for name, group in groups.items() for row in sorted(group, key=lambda r: r["nodes"])
    ]
    with drawing(path, 10, 7) as figure:
        panels: Any = figure.subplots(2, (len(measures) + 1) // 2)
        for panel, (key, title) in zip(panels.flat, measures.items(), strict=False):
            xs = _placed([row["nodes"] for _, row in points], panel.xaxis, logarithmic=True)
            ys = _placed([row[key] for _, row in points], panel.yaxis)
            for number, series in enumerate(groups):
                own = [(x, y) for (name, _), x, y in zip(points, xs, ys, strict=True) if name == series]
                panel.plot(*zip(*own, strict=True), marker=_MARKERS[number % 10], fillstyle="none")
            panel.set(title=title, xlabel="nodes")
            panel.grid(alpha=0.3)
        figure.legend(panels.flat[0].lines, list(map(_label, groups)), loc="outside lower center", ncols=4)
