"""Gives Python the layout of ClauseRater's network, which the kernels' headers define."""

from fastaspect._kernels.clause cimport clause_forward, clause_table

HIDDEN = clause_forward.HIDDEN
LEVELS = clause_forward.LEVELS
DIRECT = clause_forward.DIRECT
POOLS = clause_forward.POOLS
NEGATOR = clause_forward.NEGATOR
ENDS_NEGATION = clause_forward.ENDS_NEGATION
COMMA = clause_forward.COMMA
ROLE_SHIFT = clause_forward.ROLE_SHIFT
SEED_SHIFT = clause_forward.SEED_SHIFT

SYMBOL_BITS = clause_table.SYMBOL_BITS
VALUE_BITS = clause_table.VALUE_BITS
