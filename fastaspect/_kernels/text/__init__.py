"""Kernels from characters to tokens, clauses and phrases."""
