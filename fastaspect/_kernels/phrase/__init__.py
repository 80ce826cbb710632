"""Kernels of the phrase models that EM fits, and of reading phrases."""
