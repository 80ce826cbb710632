"""Derives the constants behind ratings and intervals."""
