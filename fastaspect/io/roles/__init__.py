"""Which column holds what, and the texts, ratings and dates in them, whatever the format."""
