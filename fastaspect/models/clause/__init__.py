"""The parts of ClauseRater. docs/clause-rater.md has its equations."""
