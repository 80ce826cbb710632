"""Column names: how they compare, and the ones whose meaning is obvious."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_RATING_WORDS = ("rating", "ratings", "score", "stars")
_WHOSE = r"(?:reviews?|customer|guest|user)?"
_THINGS = (
    "entity|hotel|restaurant|company|employer|airline|asin|gmap|offering|酒店|餐厅|商家|店铺|商品"
)
# Any of these may also be an aspect, or a coarser grouping than the thing that is reviewed.
_PERHAPS_THINGS = "product|business|item|app|listing|property|place|venue|store|shop|course|movie"

# For each role, patterns over `key`, the surest first.
TEXT = (
    rf"{_WHOSE}(?:full)?(?:text|body|content|comments?|feedback)|{_WHOSE}review|reviews|verbatim"
    "|kommentar|commentaire|avis|texte|texto|testo|comentario|reseña|recensione|отзыв|текст"
    "|评论|评论内容|评价内容|内容",
)
PROS_AND_CONS = (r".*pros|liked|positive(?:review)?", r".*cons|disliked|negative(?:review)?")
OVERALL = (
    rf"{_WHOSE}(?:rating|score)?overall(?:rating|score|stars|satisfaction|experience)?|总分|总评分",
    rf"{_WHOSE}(?:rating|score|stars?|starrating)|reviewerscore|sterne|estrellas|оценка|评分|星级",
)
ENTITY = (rf"(?:{_THINGS})(?:name|id)?", rf"(?:{_PERHAPS_THINGS})(?:name|id)?")
DATE = (
    rf"{_WHOSE}(?:date|datetime)|dateofreview|datum|fecha|дата|日期",
    rf"{_WHOSE}(?:time|timestamp)|(?:date)?(?:created|published|posted|submitted)(?:at|on|date)?"
    "|unixreviewtime|时间",
)
# Small whole numbers that are not ratings.
_COUNTS = re.compile(
    r"id|no|nr|num|number|n|index|idx|row|page|unnamed|count|total|votes?|helpful|useful|funny|cool"
    r"|likes|thumbs|nights?|days?|weekday|weeks?|months?|quarter|years?|age|guests|adults|children"
    r"|quantity|qty|version|fold|split|class|category|type|group|code|floor|rank|wave|photos"
    r"|reviews|average|avg|mean|overall|label|sentiment|predicted|mentions|lower|upper"
)
_LONGEST = 300


def words(name: str) -> list[str]:
    """The words of "Front Desk", "front_desk" and "frontDesk" are the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:_LONGEST]))
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in spaced.casefold())
    return "".join(kept).split()


def key(name: str) -> str:
    return "".join(words(name))


def _without_note(name: str) -> str:
    """ "Rating (1-5)" is "Rating"."""
    return re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]\s*$", "", name[:_LONGEST])


def aspect_name(column: str) -> str:
    """ "Seat Width Rating" rates seat_width."""
    found = words(_without_note(column))
    return "_".join([word for word in found if word not in _RATING_WORDS] or found)


def names_aspect(column: str, aspect: str) -> bool:
    ours, theirs = (key(aspect_name(name)).removesuffix("s") for name in (aspect, column))
    return bool(ours) and ours == theirs


def ends_in_rating(column: str) -> bool:
    return words(_without_note(column))[-1:] == ["rating"]


def is_count(column: str) -> bool:
    found = words(_without_note(column))
    counts = [word for word in found if _COUNTS.fullmatch(word)]
    if set(found) & set(_RATING_WORDS):
        return set(counts) & {"id", "count", "total", "average", "avg", "mean", "overall"} != set()
    return not found or bool(counts)


def matching(header: Sequence[str], pattern: str) -> list[int]:
    """The columns whose names fit a pattern. A nested name such as "ratings.overall" fits too."""
    keys = [key(_without_note(name)).removeprefix("ratings") for name in header]
    return [index for index, name in enumerate(keys) if re.fullmatch(pattern, name)]


def count_known(cells: Sequence[str], named: Iterable[str]) -> int:
    """How many of these cells read as column names, which tells a header from a title."""
    wanted = (re.escape(key(name)) for name in named if key(name))
    return len(matching(cells, "|".join([*TEXT, *OVERALL, *ENTITY, *DATE, *wanted])))


def listed(names: Iterable[str], most: int = 40) -> str:
    shown = [repr(name if len(name) <= 60 else name[:57] + "...") for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))
