"""Summaries, changes and comparisons of opinions, and which of them lead a report."""
