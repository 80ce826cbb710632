"""Column names: how they compare, and what their words hint at. data/columns.toml has the words."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from fastaspect._kernels.files.plain_words import plain_words

# Before the names of the record that holds a list of reviews.
PARENT = "parent."
RATING_HINTS = frozenset({"stars", "score", "rate", "overall"})
TEXT_HINTS = frozenset({"text", "pros", "cons"})
_LONGEST = 300
_NOT_IN_A_WORD = re.compile(r"[\W_]")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile("[\u3040-\u9fff]")
# The endings of words for people that the lists lack: "plumber", "tenant", "trainee".
_DOER = re.compile(r"\w{3}(?:er|or|ist|ant|ent|ee|ian) name")


@cache
def lexicon() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent.parent / "data/columns.toml").read_text("utf-8"))


@cache
def pattern(name: str) -> re.Pattern[str]:
    """One of the lexicon's patterns, for what `plain` returns."""
    return re.compile(_unaccented(lexicon()["patterns"][name]))


@cache
def _hint_of_word() -> dict[str, str]:
    lists = lexicon()["hints"].items()
    return {word: hint for hint, listed in lists for word in _unaccented(listed).split()}


def _unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def plain(text: str) -> str:
    """A short text's words in lower case, without accents or punctuation."""
    return plain_words([text], _LONGEST, _plain_character)[:-1]


def whole_matches(texts: Iterable[str], *patterns: str) -> dict[int, str]:
    """By their places, the `plain` words of the texts that are all one of the lexicon's patterns,
    or that have no words. One search of many lines is quicker than a search of each text."""
    lines = "\n" + plain_words(texts, _LONGEST, _plain_character)
    found, place, counted = {}, 0, 0
    for match in _line_pattern(patterns).finditer(lines):
        place += lines.count("\n", counted, match.start())
        found[place], counted = match[1], match.start()
    return found


@cache
def _line_pattern(patterns: tuple[str, ...]) -> re.Pattern[str]:
    own = (_unaccented(lexicon()["patterns"][name]).removeprefix("(?x)") for name in patterns)
    return re.compile(rf"\n({'|'.join(own)}|)(?=\n)", re.VERBOSE)


@lru_cache(1 << 14)
def _plain_character(character: str) -> bytes:
    return _NOT_IN_A_WORD.sub(" ", _unaccented(character.casefold())).encode()


def words(name: str) -> list[str]:
    """The words of "Front Desk", "front_desk" and "frontDesk" are the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:_LONGEST]))
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in spaced.casefold())
    return "".join(kept).split()


def key(name: str) -> str:
    return "".join(words(name))


def without_note(name: str) -> str:
    """ "Rating (1-5)" is "Rating"."""
    return re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]\s*$", "", name[:_LONGEST])


def word_hints(word: str) -> list[str]:
    """The hint of a word, or of each part of a compound such as "username"."""
    known = _hint_of_word()
    if hint := known.get(word) or known.get(word.removesuffix("s")):
        return [hint]
    if _UNSPACED.search(word):
        return [known[part] for part in sorted(filter(word.__contains__, known), key=word.find)
                if _UNSPACED.match(part)] or ["other"]  # fmt: skip
    for cut in range(3, min(len(word), 20)):
        first, last = known.get(word[:cut]) or known.get(word[:cut].removesuffix("s")), word[cut:]
        if first and last in known and (len(last) > 2 or last == "id"):
            return [first, known[last]]
    return ["neutral" if len(word) == 1 else "other"]


def side(question: str) -> str | None:
    """Whether a name or a question asks for "pros" or for "cons". It may ask for both."""
    text = plain(" ".join(words(question)))
    # "What did you not like?" holds the words of "What did you like?".
    rest, cons = pattern("cons").subn("_", text)
    pros = pattern("pros").search(rest) or (cons and re.search(r"\b(?:like|good) (?:or|and)", rest))
    return None if bool(pros) == bool(cons) else "cons" if cons else "pros"


@lru_cache(4096)
def hints(name: str) -> frozenset[str]:
    """What a name says of its column. "other" stands for any word that the lexicon lacks."""
    text = plain(re.sub(r"\d+", " ", " ".join(words(name.removeprefix(PARENT)))))
    each = [hint for word in text.split() for hint in word_hints(word) if hint != "neutral"]
    found = set(each)
    if name.rstrip().endswith(("?", "？")) or pattern("question").fullmatch(text):
        # A sentence mentions much that its column does not hold.
        kept = {"thing", "group"} if text.startswith("which") else {"text", "recommend"}
        found = found & (kept | RATING_HINTS) | {"question"} | ({"other"} - kept)
        found |= {"count"} if "how many" in text else {"person"} if "name" in each else set()
    elif ("answer" in found and found & {"owner", "thing", "group"}) or each == ["owner", "text"]:
        found = {"reply"} | found & {"date"}
    elif "review" in each[-1:] and found <= {"review", "person", "thing", "other", "derived"}:
        found.add("text")
    if found & {"text", "stars", "score"} and "name" not in found:
        # A customer's comment on a product is neither a customer nor a product.
        found -= {"person"} if found & RATING_HINTS else {"person", "thing", "group"}
    if found in ({"other", "name"}, {"location", "name"}):
        found = {"person" if _DOER.search(text) else "group", "name"}
    if heading := side(name):
        found = (found - {"other", "count", "opinion"}) | {heading}
    return frozenset(found | ({"parent"} if name.startswith(PARENT) else set()))


def is_rating(name: str) -> bool:
    found = hints(without_note(name)) - {"review"}
    return bool(found) and found <= RATING_HINTS


def has_text(header: Sequence[str], named: Iterable[str]) -> bool:
    """Whether one of these names is that of a text: one of `named`, or else an obvious one."""
    keys = set(map(key, named)) - {""}
    if keys:
        return not keys.isdisjoint(map(key, header))
    own = (hints(without_note(name)) - {"review"} for name in filter(_is_short, header))
    return any(found and found <= TEXT_HINTS for found in own)


def count_known(cells: Sequence[str], named: Iterable[str]) -> int:
    """How many of these cells read as column names, which tells a header from a title."""
    keys = set(map(key, named)) - {""}
    usual = RATING_HINTS | TEXT_HINTS | {"thing", "date", "created", "id"}
    own = (hints(without_note(cell)) - {"review", "name", "person"} for cell in cells)
    pairs = zip(cells, own, strict=True)
    return sum(key(c) in keys or (_is_short(c) and bool(h) and h <= usual) for c, h in pairs)


def _is_short(name: str) -> bool:
    """Whether a cell is worded like a name. A review may hold the same words among marks."""
    return len(words(name := without_note(name))) < 4 and not re.search(r"[,;|\t\n]", name)


def listed(names: Iterable[str], most: int = 40) -> str:
    shown = [repr(name if len(name) <= 60 else name[:57] + "...") for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))
