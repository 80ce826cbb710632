"""Summaries, changes and comparisons of opinions, and which of them lead a report."""

from fastaspect.analysis.findings.api import Findings, analyse

__all__ = ["Findings", "analyse"]
