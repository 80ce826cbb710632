"""Tables of findings as Matplotlib figures. Needs the `plot` extra."""

import io
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect.errors import InputError, import_extra

_Columns = dict[str, NDArray[Any]]
# Blue and orange stay apart for colour-blind readers, as do the colours of the lines.
_SIDES = {"complaint": "#e07b3c", "praise": "#4a90c8", "request": "#14263a", "neutral": "#8a949e"}
_LINES = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
_MOST_BARS, _MOST_ROWS, _MOST_TICKS, _LONGEST_LABEL = 15, 10, 8, 40


class Plot(NamedTuple):
    """How to draw a table. `name` and `shares` are the columns of what is counted, and of its share
    with the bounds. `periods` says of each leading column, which labels groups, if it has periods.
    """

    name: str
    shares: tuple[str, str, str]
    periods: list[bool]

    def figure(self, columns: _Columns) -> Any:
        if not len(columns[self.name]):
            raise InputError("the table has no rows to plot")
        if any(self.periods) and len(self.periods) > 1:
            raise InputError(
                "a trend is of one period and no other group; filter the reviews first"
            )
        figure = import_extra("matplotlib.figure", "plot").Figure((8, 4.8), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        if self.periods:
            handles = (self._trend if any(self.periods) else self._differences)(axes, columns)
        else:
            handles = (_aspects if "praise" in columns else _themes)(axes, columns)
        labels = map(_label, handles)
        figure.legend(handles.values(), labels, loc="outside lower center", ncols=3, frameon=False)
        # A notebook shows a figure by itself only once pyplot has been used.
        figure._repr_png_ = partial(_png, figure)
        return figure

    def _labels(self, columns: _Columns) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each row's group, and what it counts. A theme and an aspect may have one name."""
        labels = zip(*list(columns.values())[: len(self.periods)], strict=True)
        groups = [", ".join("(none)" if x is None else str(x) for x in own) for own in labels]
        kinds = columns.get("kind", np.full(len(groups), self.name))
        names = [
            f"“{n}”" if k == "theme" else n for n, k in zip(columns[self.name], kinds, strict=True)
        ]
        return np.array(groups, object), np.array(names, object)

    def _largest(self, keys: NDArray[Any], weights: NDArray[Any], n: int) -> list[str]:
        distinct, places = np.unique(keys, return_inverse=True)
        sums = np.bincount(places, np.nan_to_num(weights.astype(np.float64)))
        return [str(distinct[i]) for i in np.argsort(-sums, kind="stable")[:n] if sums[i]]

    def _counted(self, columns: _Columns) -> NDArray[Any]:
        """What makes a row worth showing: its complaints, unless the table has none."""
        weights = columns[self.shares[0]] * (columns.get("sentiment", "complaint") == "complaint")
        return weights if np.nansum(weights) else columns[self.shares[0]]

    def _trend(self, axes: Any, columns: _Columns) -> dict[str, Any]:
        (groups, names), handles = self._labels(columns), {}
        is_dated = np.not_equal(next(iter(columns.values())), None)  # type: ignore[call-overload]
        periods, places = np.unique(groups[is_dated], return_inverse=True)
        shown = self._largest(names, self._counted(columns), len(_LINES))
        for name, colour in zip(shown, _LINES, strict=False):
            rows = names[is_dated] == name
            share, lower, upper = (columns[part][is_dated][rows] for part in self.shares)
            [handles[name]] = axes.plot(places[rows], share, "o-", color=colour, markersize=3)
            axes.fill_between(places[rows], lower, upper, color=colour, alpha=0.12, linewidth=0)
        ticks = np.arange(0, len(periods), len(periods) // _MOST_TICKS + 1)
        axes.set_xticks(ticks, periods[ticks])
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(_percent)
        axes.set_title("Complaints as a share of reviews, with 90% intervals", loc="left")
        return handles

    def _differences(self, axes: Any, columns: _Columns) -> dict[str, Any]:
        (groups, names), handles = self._labels(columns), {}
        shown = self._largest(names, self._counted(columns), _MOST_ROWS)
        largest = self._largest(groups, columns["reviews"], len(_LINES))
        for place, (group, colour) in enumerate(zip(largest, _LINES, strict=False)):
            rows = np.flatnonzero((groups == group) & np.isin(names, shown))
            heights = [
                shown.index(name) + 0.7 * ((place + 0.5) / len(largest) - 0.5)
                for name in names[rows]
            ]
            share, lower, upper = (columns[part][rows] for part in self.shares)
            axes.hlines(heights, lower, upper, color=colour)
            [handles[group]] = axes.plot(share, heights, "o", color=colour, markersize=4)
        _name_rows(axes, shown)
        axes.xaxis.set_major_formatter(_percent)
        some = f", in the {len(largest)} largest groups" * (len(set(groups)) > len(largest))
        axes.set_title(f"Complaints as a share of reviews, with 90% intervals{some}", loc="left")
        return handles


def _aspects(axes: Any, columns: _Columns) -> dict[str, Any]:
    names, handles = columns["aspect"][:_MOST_BARS], {}
    for side, column, sign in ("complaint", "complaints", -1), ("praise", "praise", 1):
        counts = columns[column][:_MOST_BARS]
        handles[column] = axes.barh(range(len(names)), sign * counts, color=_SIDES[side])
        axes.bar_label(handles[column], [f"{count:,}" for count in counts], padding=3)
    _name_rows(axes, names)
    axes.set_xticks([])
    axes.margins(x=0.1)
    axes.set_title(f"Praise and complaints in {columns['reviews'][0]:,} reviews", loc="left")
    return handles


def _themes(axes: Any, columns: _Columns) -> dict[str, Any]:
    sides, handles = columns["sentiment"][:_MOST_BARS], {}
    for side, colour in _SIDES.items():
        if len(rows := np.flatnonzero(sides == side)):
            handles[side] = axes.barh(rows, columns["reviews"][rows], color=colour)
            axes.bar_label(handles[side], fmt="{:,.0f}", padding=3)
    _name_rows(axes, columns["theme"][:_MOST_BARS])
    axes.set_title("The largest themes, in reviews", loc="left")
    return handles


def _name_rows(axes: Any, names: Any) -> None:
    axes.set_yticks(range(len(names)), list(map(_label, names)))
    axes.invert_yaxis()


def _label(text: str) -> str:
    """Between two dollar signs, Matplotlib would read a formula."""
    short = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
    return "".join(c if c.isprintable() else " " for c in short).replace("$", r"\$")


def _percent(share: float, _: int) -> str:
    return f"{100 * share:.3g}%"


def _png(figure: Any) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png")
    return file.getvalue()
