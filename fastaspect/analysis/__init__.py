"""Statistics on a model's output. The names in `__all__` are public; the rest may change."""

from fastaspect.analysis.evaluation import evaluate
from fastaspect.analysis.mismatch import Mismatches, mismatches
from fastaspect.analysis.opinion_scores import evaluate_opinions

__all__ = ["Mismatches", "evaluate", "evaluate_opinions", "mismatches"]
