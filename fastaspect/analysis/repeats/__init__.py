"""Finds the reviews that are plainly the same review again, so that each counts once."""
