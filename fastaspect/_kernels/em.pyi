from fastaspect.arrays import Floats, Floats32, Ids, Ints

def expect(
    row_modifiers: Ids,
    row_contexts: Ids,
    row_offsets: Ints,
    heads: Ids,
    counts: Floats32,
    head_table: Floats32,
    modifier_table: Floats32,
    prior_table: Floats32,
    first_row: int,
    stop_row: int,
    head_gradient: Floats32,
    modifier_gradient: Floats32,
    prior_gradient: Floats32,
) -> float: ...
def maximise_words(
    table: Floats32, gradient: Floats32, pseudo_counts: Floats32, totals: Floats
) -> float: ...
def maximise_priors(
    prior_table: Floats32,
    gradient: Floats32,
    frequencies: Floats,
    pseudo_counts: Floats,
    n_topics: int,
) -> float: ...
