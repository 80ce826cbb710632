"""The benchmarks' figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fastaspect._utils.arrays import Floats

_BLUE, _GREY = "#1f5fa8", "#8a8f98"


def speed(ratios: Sequence[tuple[str, str, float]], path: Path) -> None:
    """A bar for each (work, peer, times as fast)."""
    figure = Figure(figsize=(7.5, 0.6 + 0.4 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    labels = [f"{work}\nbeside {peer}" for work, peer, _ in ratios]
    bars = axes.barh(labels, [ratio for *_, ratio in ratios], 0.6, color=_BLUE)
    axes.bar_label(bars, fmt="%.1f×", padding=4)
    axes.axvline(1, color=_GREY, linewidth=1)
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.tick_params(axis="y", length=0, labelsize=8.5)
    axes.set_xlabel("Times as fast as the fastest peer, on one thread")
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(path, dpi=110)


def rating_bias(overall: Floats, aspects: Mapping[str, Floats], path: Path) -> None:
    """Fig. 1 of the RABI paper: hotels in the order of their overall rating."""
    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    axes = figure.subplots()
    order = np.argsort(overall)
    for (name, ratings), marker in zip(aspects.items(), "^ov", strict=False):
        axes.plot(ratings[order], marker, markersize=1.8, alpha=0.6, label=name)
    axes.plot(overall[order], color="black", label="overall")
    axes.set(xlabel="Hotels, by overall rating", ylabel="Mean rating", ylim=(1, 5.05))
    axes.legend(markerscale=4, loc="lower right", frameon=False)
    figure.savefig(path, dpi=100)


def predicted_against_real(predicted: Mapping[str, Floats], truth: Floats, path: Path) -> None:
    """A panel for each method, with a point for each hotel and aspect."""
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    panels = figure.subplots(2, -(-len(predicted) // 2), sharex=True, sharey=True)
    for axes, (name, ratings) in zip(panels.flat, predicted.items(), strict=False):
        axes.plot(truth.ravel(), ratings.ravel(), ".", markersize=1, alpha=0.25, color=_BLUE)
        axes.plot([1, 5], [1, 5], color=_GREY, linewidth=0.8)
        axes.set(xlim=(1, 5), ylim=(1, 5), aspect="equal")
        axes.set_title(name, fontsize=9)
    figure.supxlabel("Real rating", fontsize=10)
    figure.supylabel("Predicted rating", fontsize=10)
    figure.savefig(path, dpi=100)
