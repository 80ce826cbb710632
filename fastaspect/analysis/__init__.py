"""Statistics on a model's output. The names in `__all__` are public; the rest may change."""

from fastaspect.analysis.bias import bias_figure as bias_figure
from fastaspect.analysis.evaluation import evaluate
from fastaspect.analysis.mismatch import Mismatches, mismatches
from fastaspect.analysis.opinion_scores import evaluate_opinions
from fastaspect.analysis.standings import Standings as Standings
from fastaspect.analysis.trend import Periods as Periods
from fastaspect.analysis.trend import trends as trends

__all__ = ["Mismatches", "evaluate", "evaluate_opinions", "mismatches"]
