"""Collapsed Gibbs sampling over phrases, for ARID, ARIM and SATM."""
