# setup.py builds a kernel that cimports from here for AVX2 and AVX-512 too.
from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastaspect._kernels.common.simd cimport prefetch_far


cdef enum:
    GROUP = 16  # whole registers in any build


cdef extern from "integers.h" nogil:
    enum: INTEGERS

    # Declared as one integer, so that Cython leaves the operators to C.
    ctypedef uint32_t uw

    uw uw_load(const uint32_t *source)
    void uw_store(uint32_t *target, uw a)
    uw uw_is_zero(uw a)
    uint64_t uw_bits(uw a)  # a bit for each lane that is not 0
    # For each lane, the four fields of the entry that starts 8 * place bytes into the table.
    void uw_take(const void *table, const uint32_t *places, uw *fields)
    void keep_in_memory(const void *stored)


cdef inline int64_t groups_for(int64_t count) noexcept nogil:
    return <uint64_t>(count + GROUP - 1) // GROUP


cdef inline void ask_for_group(const void *table, const uint32_t *places) noexcept nogil:
    """Prefetch what `uw_take` will read."""
    cdef int index
    keep_in_memory(places)
    for index in range(GROUP):
        prefetch_far(<const uint64_t *>table + places[index])
