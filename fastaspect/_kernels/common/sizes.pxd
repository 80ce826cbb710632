# Bounds on the arrays that kernels keep on the stack.
cdef enum:
    MAX_WIDTH = 512  # topics, with their padding
    MAX_LEVELS = 11  # rating levels
