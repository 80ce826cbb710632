"""Cells as people type them, to texts, labels and ratings."""

import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import NamedTuple

from fastaspect._utils.columns import MISSING_MARKS
from fastaspect.io.chunks import Cell

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?"
_RATING = re.compile(
    rf"(?:'|rated |(?:ui_bubble_rating )?bubble_)?(?P<value>{_NUMBER})"
    rf"(?: ?(?:/|out of|of|von|sur|de|su|van|из) ?(?P<top>{_NUMBER})| ?(?P<percent>%))?"
    r"(?: ?(?:(?P<stars>stars?|bubbles|sternen?|étoiles?|estrell?as?|stelle|[★⭐*星])"
    r"|points?|pts|分))?"
    # A label may follow, but "4-May" is what a spreadsheet makes of 4/5.
    r"(?!-(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$)"
    r"(?: ?[-–=:] ?[^\W\d]\D*| ?\(\D+\))?"
)
_DRAWN = re.compile(r"([★⭐]*)(½?)(☆*)")
_LONGEST = 60
THUMBS = {
    **dict.fromkeys(["false", "no", "n", "down", "thumbs down", "not recommended", "👎"], 0),
    **dict.fromkeys(["true", "yes", "y", "up", "thumbs up", "recommended", "👍"], 1),
}
# Links, addresses, and lists or records of anything but sentences.
CODED = re.compile(r"""(?:https?:/|www\.|/)\S*$|\S+@\S+$|\[?\s*\{\s*["']|\[['"\]].{0,30}['"],""")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")
_LETTERS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
# Controls but for tab and line feed, overrides of the writing direction, and what XML forbids.
UNSAFE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def without_controls(text: str) -> str:
    return text if text.isprintable() else UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return "true" if cell is True else "false" if cell is False else str(cell)
    if isinstance(cell, Decimal):
        return format(cell, "f")
    if isinstance(cell, bytes):
        return cell.hex()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time() and not cell.tzinfo:
        return cell.date().isoformat()
    return "" if cell is None else cell.isoformat() if isinstance(cell, date) else str(cell)


def as_labels(cells: Sequence[Cell]) -> list[str | None]:
    """Names to group by. Stray spaces, and how an accent is encoded, make no difference."""
    labels = {
        cell: " ".join(unicodedata.normalize("NFC", as_text(cell)).split()) or None
        for cell in set(cells)
    }
    return list(map(labels.__getitem__, cells))


def spelling(cell: Cell) -> str:
    """A short cell in one case and one width."""
    text = unicodedata.normalize("NFKC", as_text(cell).strip()[: 2 * _LONGEST])
    return " ".join(text.replace("−", "-").replace("\ufe0f", "").casefold().split())


def is_missing(cell: Cell) -> bool:
    return spelling(cell) in MISSING_MARKS


def is_prose(text: str) -> bool:
    """Whether a cell has a few words, and is not capitalised as names and addresses are."""
    if CODED.match(text := text[: 5 * _LONGEST]):
        return False
    words = _LETTERS.findall(text)
    if len(words) < 3 or len(text.split(maxsplit=2)) < 3:
        return len(_UNSPACED.findall(text)) > 5
    is_shouted = text.isupper() and len(words) > 5
    return is_shouted or 3 * sum(not word[0].isupper() for word in words) > len(words)


class Rating(NamedTuple):
    """A number, and the top of its scale if the cell gives that too, as "4/5" does."""

    value: float
    top: float | None = None
    says_stars: bool = False


def parse_rating(text: str) -> Rating | None:
    """From a cell's `spelling`. NaN for a missing rating, and None for what is not a rating."""
    if text in MISSING_MARKS:
        return Rating(math.nan)
    if len(text) > _LONGEST:
        return None
    if drawn := _DRAWN.fullmatch(text := text.replace("1⁄2", "½")):
        return Rating(len(drawn[1]) + len(drawn[2]) / 2, len(text) if drawn[3] else None, True)
    if not (match := _RATING.fullmatch(text)):
        return None
    top = "100" if match["percent"] else match["top"]
    value = float(match["value"].replace(",", "."))
    return Rating(value, float(top.replace(",", ".")) if top else None, bool(match["stars"]))


def is_number(cell: Cell) -> bool:
    rating = parse_rating(spelling(cell))
    return rating is not None and not math.isnan(rating.value)
