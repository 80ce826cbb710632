from fastaspect._utils.arrays import Floats32, Ids

def refresh(
    counts: Ids,
    prior: Floats32,
    rate: float,
    clear: bool,
    weights: Floats32,
    mean: Floats32,
    totals: Ids,
) -> None: ...
