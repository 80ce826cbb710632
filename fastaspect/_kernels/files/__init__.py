"""Kernels for reading files. They make Python strings, so they hold the GIL."""
