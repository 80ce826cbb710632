"""ClauseRater's kernels."""
