from fastaspect._utils.arrays import Ints

def split_records(
    text: bytes,
    start: int,
    separator: bytes,
    strict: bool,
    ends: Ints,
    widths: Ints,
    sizes: Ints,
    heights: Ints,
) -> tuple[list[str], int, int]: ...
