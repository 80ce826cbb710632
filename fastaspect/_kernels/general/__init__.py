"""The general model's kernels."""
