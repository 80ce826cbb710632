"""Limits well above real use. Input past one is refused before any work starts."""

from fastaspect.errors import LimitError

MAX_TEXT_CHARACTERS = 16_000_000
MAX_ASPECTS = 256
MAX_SEEDS = 256
MAX_THEMES = 2000
MAX_THEME_ROWS = 2_000_000
MAX_EXAMPLES = 500
MAX_PHRASE_CHARACTERS = 1000
MAX_SCALE_POINTS = 1001
MAX_UNPACKED_BYTES = 2**30
MAX_TABLE_CELLS = 2**28


def check_limit(what: str, amount: float, limit: int) -> None:
    if amount > limit:
        raise LimitError(f"{what} is {amount:,.0f}, past the limit of {limit:,}")
