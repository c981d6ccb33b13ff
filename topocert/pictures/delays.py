"""The plot of simulated delay against load, with a curve for each strategy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from topocert.algorithms.hypercycle.circuit_simulation import Point, by_strategy
from topocert.algorithms.hypercycle.circuit_switching import (
    PAPERS_STRATEGIES,
)
from topocert.pictures.figures import drawing


def plot_delays(path: str | Path, points: Sequence[Point], title: str) -> None:
    with drawing(path, 7.5, 4.8) as figure:
        axes = figure.subplots()
        for strategy, column in by_strategy(points).items():
            index = PAPERS_STRATEGIES.index(strategy)
            steady = [(point.load, *point.delay) for point in column if point.delay]
            ended = next((point for point in column if point.overloaded), None)
            label = f"{strategy} ({ended.state} at {ended.load:g})" if ended else str(strategy)
            load, delay, error = zip(*steady, strict=True) if steady else ((), (), ())
            style: Any = {"marker": "osx^vD"[index], "color": f"C{index}", "markerfacecolor": "none"}
            axes.errorbar(load, delay, error, label=label, capsize=2, linewidth=1.2, **style)
        # The curves climb without bound near saturation, which would flatten the rest of them.
        highest = max((point.delay.mean + point.delay.error for point in points if point.delay), default=2)
        lowest = min((point.delay.mean for point in points if point.delay), default=1)
        axes.set_ylim(1 - (min(highest, 10 * lowest) - 1) / 20, min(highest * 1.05, 10 * lowest))
        axes.set_xlim(left=0)
        axes.set_xlabel("Offered load (share of the network's capacity)")
        axes.set_ylabel("Mean delay (data times), with 95% interval")
        axes.set_title(title, fontsize=11)
        axes.grid(alpha=0.3)
        axes.legend(loc="upper left", fontsize=9)
