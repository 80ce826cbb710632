from fastaspect._utils.arrays import Floats, Floats32, Ids

TILE: int

def expect(
    row_modifiers: Ids,
    row_contexts: Ids,
    block_rows: Ids,
    heads: Ids,
    counts: Floats32,
    head_pairs: Floats32,
    modifier_pairs: Floats32,
    prior_pairs: Floats32,
    first_block: int,
    stop_block: int,
    row_pairs: Floats32,
) -> float: ...
def maximise_words(pairs: Floats32, pseudo_counts: Floats32, totals: Floats) -> float: ...
def maximise_priors(
    prior_table: Floats32,
    gradient: Floats32,
    frequencies: Floats,
    pseudo_counts: Floats,
    n_topics: int,
) -> float: ...
