from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints

def expect(
    heads: Ids,
    modifiers: Ids,
    offsets: Ints,
    overall: Ids,
    proportions: Floats32,
    head_table: Floats32,
    modifier_table: Floats32,
    log_frequencies: Floats,
    mass: Floats32,
    head_counts: Floats32,
    modifier_counts: Floats32,
) -> float: ...
