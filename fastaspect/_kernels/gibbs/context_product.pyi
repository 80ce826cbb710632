from fastaspect._utils.arrays import Floats32, Ids

def multiply(
    rows: Floats32,
    contexts: Ids,
    matrices: Floats32,
    products: Floats32,
) -> None: ...
