"""Gives Python the constants that the kernels' headers define, so that each has one source."""

from fastaspect._kernels.common cimport codes, simd, sizes

FLAG_BITS = codes.FLAG_BITS
CLAUSE_START = codes.CLAUSE_START
SENTENCE_START = codes.SENTENCE_START
CAPITALISED = codes.CAPITALISED
ALL_CAPITALS = codes.ALL_CAPITALS

LANES = simd.LANES

MAX_LEVELS = sizes.MAX_LEVELS
