"""Column names: how they compare, and the ones whose meaning is obvious."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

_RATING_WORDS = ("rating", "ratings", "score", "stars")
_WHOSE = r"(?:reviews?|customer|guest|user)?"
_THINGS = (
    "entity|hotel|restaurant|company|employer|airline|asin|gmap|offering|酒店|餐厅|商家|店铺|商品"
)
# Any of these may also be an aspect, or a coarser grouping than the thing that is reviewed.
_PERHAPS_THINGS = "product|business|item|app|listing|property|place|venue|store|shop|course|movie"
_OTHER_THINGS = (
    "bank|brand|branch|outlet|clinic|hospital|school|university|game|seller"
    "|vendor|provider|organi[sz]ation|firm|attraction|resort"
)
_PEOPLE = (
    "user|author|reviewer|guest|customer|client|member|respondent|profile|display|screen|nick"
    "|first|last|full|given|family|sur|your|contact|agent|employee|staff|host|owner|manager|file"
)
# Before the names of the record that holds a list of reviews.
PARENT = "parent."

# For each role, patterns over `key`, the surest first.
TEXT = (
    rf"{_WHOSE}(?:full)?(?:text|body|content|comments?|feedback)|{_WHOSE}review|reviews|verbatim"
    "|kommentar|commentaire|avis|texte|texto|testo|comentario|reseña|recensione|отзыв|текст"
    "|评论|评论内容|评价内容|内容",
)
PERHAPS_TEXT = (
    rf"{_WHOSE}(?:remarks?|opinions?|testimonial|message|snippet)|.+reviews?|ulasan|yorum|opinie"
)
_DETAIL = "(?:review|text|comments?|feedback|points)?"
PROS_AND_CONS = (
    rf".*pros|{_WHOSE}(?:pros|liked|likes|positives?|advantages){_DETAIL}"
    "|what(?:did|do)youlike(?!least).*|vorteile|плюсы|достоинства|优点",
    rf".*cons|{_WHOSE}(?:cons|disliked|dislikes|negatives?|disadvantages){_DETAIL}"
    "|what(?:did|do)you(?:dislike|notlike|likeleast).*|nachteile|минусы|недостатки|缺点",
)
OVERALL = (
    rf"{_WHOSE}(?:rating|score)?overall(?:rating|score|stars|satisfaction|experience)?|总分|总评分",
    rf"{_WHOSE}(?:rating|score|stars?|starrating)|reviewerscore|sterne|estrellas|оценка|评分|星级",
)
# These count only where the numbers are small: a "rate" may be a price.
PERHAPS_OVERALL = (
    rf"{_WHOSE}(?:rate|ratings|rating(?:value|score|stars?))|bewertung|nota|puntuación|bintang"
)
ENTITY = (rf"(?:{_THINGS})(?:name|id)?", rf"(?:{_PERHAPS_THINGS})(?:name|id)?")
PARENT_ENTITY = (
    rf"parent(?:{_THINGS}|{_PERHAPS_THINGS})(?:name)?",
    "parentname",
    "parenttitle",
    rf"parent(?:{_THINGS}|{_PERHAPS_THINGS})?id",
)
# These count only where their values repeat.
PERHAPS_ENTITY = rf"(?:{_OTHER_THINGS})(?:name)?|(?!.*(?:{_PEOPLE})s?name$).+name"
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
_REPLY = re.compile(r"repl(?:y|ies|ied)|antwort|réponse|respuesta|balasan|回复")
_ANSWER = re.compile(r"responses?|answers?|comments?")
_OWNER = re.compile(
    "owner|developer|dev|management|manager|host|seller|vendor|merchant|business|company|hotel"
    "|official|admin|agent|support|our"
)
_QUESTION = re.compile(r"(?:please|tell|describe|share|what|how|why|any)\b.*|.*[?？:]", re.I | re.S)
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
    group, _, last = column.rpartition(".")
    spellings = [aspect, column, *[last] * says_rating(group)]
    ours, *theirs = (key(aspect_name(name)).removesuffix("s") for name in spellings)
    return bool(ours) and ours in theirs


def says_rating(column: str) -> bool:
    return not set(words(column)).isdisjoint(_RATING_WORDS)


def is_reply(column: str) -> bool:
    """Whether a column is named as the owner's answer to a review."""
    found = words(column)
    if any(map(_REPLY.fullmatch, found)):
        return True
    # "Comments on our hotel" is a guest's, and "Hotel response" is not.
    answers = [word for word in found if _ANSWER.fullmatch(word)]
    owners = [word for word in found if _OWNER.fullmatch(word)]
    if answers and answers[0].startswith("comment"):
        return bool({"owner", "developer", "management", "manager"} & set(found[:-1]))
    return bool(answers and owners)


def is_question(column: str) -> bool:
    return bool(_QUESTION.fullmatch(column[:_LONGEST]))


def ends_in_rating(column: str) -> bool:
    return words(_without_note(column))[-1:] == ["rating"]


def is_count(column: str) -> bool:
    found = words(_without_note(column))
    counts = [word for word in found if _COUNTS.fullmatch(word)]
    if set(found) & set(_RATING_WORDS):
        return set(counts) & {"id", "count", "total", "average", "avg", "mean", "overall"} != set()
    return not found or bool(counts)


@lru_cache(4096)
def _keys(name: str) -> tuple[str, str]:
    own = key(_without_note(name))
    return own, own.removeprefix("ratings")


def matching(header: Sequence[str], pattern: str) -> list[int]:
    """The columns whose names fit a pattern. A nested name such as "ratings.overall" fits too."""
    fits = re.compile(pattern).fullmatch
    return [index for index, name in enumerate(header) if any(map(fits, _keys(name[:_LONGEST])))]


def _any_of(named: Iterable[str]) -> list[str]:
    return [re.escape(own) for name in named if (own := _keys(name[:_LONGEST])[0])]


def has_text(header: Sequence[str], named: Iterable[str]) -> bool:
    """Whether one of these names is that of a text: one of `named`, or else an obvious one."""
    return bool(matching(header, "|".join(_any_of(named) or [*TEXT, *PROS_AND_CONS])))


def count_known(cells: Sequence[str], named: Iterable[str]) -> int:
    """How many of these cells read as column names, which tells a header from a title."""
    usual = [*TEXT, *OVERALL, *ENTITY, *DATE, "pros|cons|(?:respondent|collector|response)id"]
    return len(matching(cells, "|".join([*usual, *_any_of(named)])))


def listed(names: Iterable[str], most: int = 40) -> str:
    shown = [repr(name if len(name) <= 60 else name[:57] + "...") for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))
