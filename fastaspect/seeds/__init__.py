"""Reading, suggesting and proposing aspects."""
