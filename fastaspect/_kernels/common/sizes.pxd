# Bounds on the arrays that kernels keep on the stack.
cdef enum:
    MAX_WIDTH = 512  # topics, with their padding
    MAX_LEVELS = 11  # rating levels

# Five stars. Kernels are compiled for this number too, so that their loops over levels unroll.
cdef enum:
    USUAL_LEVELS = 5
