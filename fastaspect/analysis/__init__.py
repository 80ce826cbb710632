"""Statistics on a model's output. The names in `__all__` are public; the rest may change."""

from fastaspect.analysis.opinion_scores import evaluate_opinions
from fastaspect.analysis.ratings.evaluation import evaluate
from fastaspect.analysis.ratings.mismatch import Mismatches, mismatches

__all__ = ["Mismatches", "evaluate", "evaluate_opinions", "mismatches"]
