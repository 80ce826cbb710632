# A token's code is its word's id above four flags. Saved corpora hold these codes.
cdef enum:
    FLAG_BITS = 4
    FLAG_MASK = 15
    CLAUSE_START = 1
    SENTENCE_START = 2
    CAPITALISED = 4
    ALL_CAPITALS = 8
