"""How well clauses fit phrases: each vector of a phrase meets its nearest among a clause's.

The products are of whole numbers, so a clause gets the same fits in any batch.
"""

from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int64_t, uint8_t

from fastaspect._kernels.common.wide cimport (
    WIDTH, fw, fw_fma, fw_load, fw_max, fw_mul, fw_splat, fw_store, iw, iw_to_floats, iw_zero,
)
from fastaspect._kernels.general.byte_products cimport (
    BYTE_ZERO, TILE_ROWS, TILE_VECTORS, iw_add_byte_products,
)

cpdef enum Size:
    # The phrases' vectors are padded to a multiple of this, and lie as
    # (vectors / COLUMNS, dimensions / 4, COLUMNS, 4).
    COLUMNS = 64
    LARGEST_WEIGHT = 63
    # No build's tile has more rows.
    ROWS = 6

cdef enum:
    # What is added to a clause's signed numbers before they are multiplied.
    SHIFT = 128 - BYTE_ZERO


cdef inline float store_row(const int8_t *row, int size, uint8_t *shifted) noexcept nogil:
    """Returns the factor that gives the row a length of 1."""
    cdef int at, square = 0
    for at in range(size):
        square += row[at] * row[at]
        shifted[at] = <uint8_t>(row[at] + SHIFT)
    return 1 / sqrtf(max(square, 1))


cdef inline void multiply_rows(
    const uint8_t *rows, int size, const int8_t *panels, Py_ssize_t n_columns, float *products
) noexcept nogil:
    cdef iw sums[TILE_ROWS * TILE_VECTORS]
    cdef const int8_t *own
    cdef Py_ssize_t block, column, four
    cdef int row, vector
    for block in range(n_columns // (TILE_VECTORS * WIDTH)):
        column = block * TILE_VECTORS * WIDTH
        own = panels + column // COLUMNS * COLUMNS * size + 4 * (column % COLUMNS)
        for row in range(TILE_ROWS * TILE_VECTORS):
            sums[row] = iw_zero()
        for four in range(size // 4):
            for row in range(TILE_ROWS):
                for vector in range(TILE_VECTORS):
                    sums[row * TILE_VECTORS + vector] = iw_add_byte_products(
                        sums[row * TILE_VECTORS + vector],
                        rows + row * size + 4 * four,
                        own + 4 * (four * COLUMNS + vector * WIDTH),
                    )
        for row in range(TILE_ROWS):
            for vector in range(TILE_VECTORS):
                fw_store(
                    products + row * n_columns + column + vector * WIDTH,
                    iw_to_floats(sums[row * TILE_VECTORS + vector]),
                )


def find_fits(
    const int8_t[:, ::1] table,     # (vectors, dimensions): the clauses', of any length
    const int64_t[::1] rows,        # (all the clauses' vectors): rows of `table`
    const int64_t[::1] owners,      # the same: each one's clause, in order
    const int8_t[::1] panels,       # the phrases' vectors
    const float[::1] totals,        # (columns): the sum of each one's numbers
    const float[::1] weights,       # (columns): its share in its phrase, over its length
    const int64_t[::1] offsets,     # (phrases + 1): each phrase's first column
    uint8_t[:, ::1] shifted,        # scratch (ROWS, dimensions)
    float[:, ::1] products,         # scratch (ROWS + 1, columns)
    float[:, ::1] fits,             # OUT (clauses, phrases), for the clauses with any vector
):
    cdef Py_ssize_t n_rows = rows.shape[0], n_columns = totals.shape[0]
    cdef Py_ssize_t tile, row, at, column, phrase
    cdef int size = table.shape[1], place
    cdef float scales[ROWS]
    cdef float *best = &products[<int>ROWS, 0]
    cdef float total
    cdef fw value
    cdef bint is_first
    with nogil:
        for tile in range((n_rows + TILE_ROWS - 1) // TILE_ROWS):
            for place in range(TILE_ROWS):
                row = rows[min(tile * TILE_ROWS + place, n_rows - 1)]
                scales[place] = store_row(&table[row, 0], size, &shifted[place, 0])
            multiply_rows(&shifted[0, 0], size, &panels[0], n_columns, &products[0, 0])
            for place in range(min(<Py_ssize_t>TILE_ROWS, n_rows - tile * TILE_ROWS)):
                row = tile * TILE_ROWS + place
                is_first = row == 0 or owners[row] != owners[row - 1]
                for at in range(n_columns // WIDTH):
                    column = at * WIDTH
                    value = fw_load(&products[place, column])
                    value = fw_fma(fw_load(&totals[column]), fw_splat(-SHIFT), value)
                    value = fw_mul(value, fw_splat(scales[place]))
                    if not is_first:
                        value = fw_max(value, fw_load(best + column))
                    fw_store(best + column, value)
                if row + 1 < n_rows and owners[row + 1] == owners[row]:
                    continue
                for phrase in range(offsets.shape[0] - 1):
                    total = 0
                    for column in range(offsets[phrase], offsets[phrase + 1]):
                        total += weights[column] * best[column]
                    fits[owners[row], phrase] = total
