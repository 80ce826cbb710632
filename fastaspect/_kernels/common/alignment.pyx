"""Where an array lies in memory, which NumPy tells only through ctypes, and slowly."""

from libc.stdint cimport uintptr_t


def floats_to_boundary(const float[::1] floats, uintptr_t boundary):
    """How many of them come before the first address that is a multiple of `boundary`."""
    return (boundary - <uintptr_t>&floats[0] % boundary) % boundary // sizeof(float)
