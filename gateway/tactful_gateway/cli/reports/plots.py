"""Plots as SVG."""

import base64
import io
import warnings
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tactful_gateway.evaluation.findings import Plot

# Names are users' text, so "$" is no formula. With a fixed salt and no date, equal findings are equal files.
_STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "tactful", "font.size": 9}
_BINS = 20
_MOST_HISTOGRAMS = 6


def as_data_url(plot: Plot) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        figure = Figure(figsize=(5.5, 3.4), layout="constrained")
        axes = figure.subplots()
        axes.set_title(plot.title)
        _DRAW[plot.kind](axes, plot)
        figure.savefig(svg := io.BytesIO(), format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type"]))
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def _one_row_each(axes: Any, names: list[str]) -> None:
    axes.figure.set_figheight(max(3.4, 1 + 0.22 * len(names)))
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()


def _intervals(axes: Any, plot: Plot) -> None:
    known = {name: item for name, item in plot.series.items() if item}
    for place, item in enumerate(known.values()):
        axes.hlines(place, item["low"], item["high"])
        axes.plot(item["value"], place, "oC0")
    _one_row_each(axes, list(known))


def _histograms(axes: Any, plot: Plot) -> None:
    known = {name: values[~np.isnan(values)] for name, values in plot.series.items()}
    if len(known) > _MOST_HISTOGRAMS:
        axes.boxplot(
            list(known.values()), positions=range(len(known)), orientation="horizontal", showfliers=False
        )
        _one_row_each(axes, list(known))
        return
    edges = np.histogram_bin_edges(np.concatenate(list(known.values())), _BINS)
    steps = [axes.stairs(np.histogram(values, edges)[0], edges, linewidth=1.5) for values in known.values()]
    axes.legend(steps, list(known))
    axes.set_ylabel("count")


def _bars(axes: Any, plot: Plot) -> None:
    pd.DataFrame(plot.series, index=plot.labels).plot.bar(ax=axes, rot=0)


def _scatter(axes: Any, plot: Plot) -> None:
    for name, point in plot.series.items():
        axes.plot(*point, "oC0")
        axes.annotate(name, point, xytext=(4, 2), textcoords="offset points", fontsize=7)
    axes.set(xlabel=plot.labels[0], ylabel=plot.labels[1])


def _matrix(axes: Any, plot: Plot) -> None:
    names, edges = list(plot.series), np.arange(len(plot.series) + 1) - 0.5
    correlations = pd.DataFrame(plot.series).corr("spearman")
    axes.figure.colorbar(axes.pcolormesh(edges, edges, correlations, cmap="RdBu", vmin=-1, vmax=1))
    axes.set_xticks(range(len(names)), names, rotation=90)
    _one_row_each(axes, names)
    axes.figure.set_figheight(2 + 0.18 * len(names))


_DRAW = {
    "intervals": _intervals,
    "histograms": _histograms,
    "bars": _bars,
    "scatter": _scatter,
    "matrix": _matrix,
}
