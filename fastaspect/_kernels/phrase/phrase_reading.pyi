from fastaspect._utils.arrays import Floats32, Ids, Ints

def read_reviews(
    heads: Ids,
    modifiers: Ids,
    offsets: Ints,
    contexts: Ids,
    head_table: Floats32,
    modifier_table: Floats32,
    prior_table: Floats32,
    level_stars: Floats32,
    hard: bool,
    first_review: int,
    stop_review: int,
    mass: Floats32,
    weighted_stars: Floats32,
    mentions: Ids,
    log_likelihood: Floats32,
) -> None: ...
