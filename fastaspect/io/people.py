"""The names that a column of people gives, where they stand in that row's own text."""

import re
from collections.abc import Iterable, Sequence

from fastaspect.io import names

_NOT_A_NAME = {"kind", "count", "date", "link", "location", "detail", "question"}
_WORD = re.compile(r"[^\W\d_]{2,}")
_LONGEST_CELL = 200


def names_people(header: str) -> bool:
    """Whether a column's name says that it holds people's names, handles or addresses."""
    hints = names.hints(header)
    is_asked = {"person", "question"} <= hints and "name" in names.plain(header).split()
    return is_asked or hints == {"name"} or ("person" in hints and not hints & _NOT_A_NAME)


def named_within(texts: Sequence[str], columns: Iterable[Sequence[object]]) -> list[str | None]:
    """For each text, the words of its row's cells that it may hold, in lower case and joined by
    spaces. So no name is kept that the text does not give away itself."""
    # What follows the @ of an address names a company.
    given = (
        [c[:_LONGEST_CELL].partition("@")[0] or c if type(c) is str else "" for c in cells]
        for cells in columns
    )
    rows = map(" ".join, zip([""] * len(texts), *given, strict=True))
    found: list[str | None] = []
    for text, words in zip(texts, map(_WORD.findall, map(str.lower, rows)), strict=True):
        if held := list(filter(text.lower().__contains__, words)):
            # "Customer" and "user" stand in for the name of someone who gave none.
            held = [
                word for word in held if not {"person", "neutral"} & set(names.word_hints(word))
            ]
        found.append(" ".join(dict.fromkeys(held)) if held else None)
    return found
