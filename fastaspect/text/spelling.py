"""The one spelling of a head or a modifier, for extracted phrases and users' words alike."""

from fastaspect.text.characters import fold
from fastaspect.text.flat import NEGATION

_IRREGULAR = {
    "children": "child",
    "feet": "foot",
    "knives": "knife",
    "loaves": "loaf",
    "men": "man",
    "mice": "mouse",
    "shelves": "shelf",
    "teeth": "tooth",
    "wives": "wife",
    "women": "woman",
    "buses": "bus",
    "busses": "bus",
    "lenses": "lens",
    "bonuses": "bonus",
    "viruses": "virus",
    "campuses": "campus",
    "menus": "menu",
    "taxis": "taxi",
    "martinis": "martini",
    "delis": "deli",
    "jacuzzis": "jacuzzi",
    "skis": "ski",
    "cpus": "cpu",
    "tvs": "tv",
    "pcs": "pc",
}
_PLURAL_ENDINGS = ("s", *(plural for plural in _IRREGULAR if not plural.endswith("s")))
_UNCHANGED = frozenset(
    """always angeles christmas clothes downstairs fries headquarters lens news orleans
    overseas perhaps premises series species texas thanks upstairs vegas""".split()  # noqa: SIM905
)
_ENDS_IN_E = ("ache", "quiche", "niche", "brioche", "mousse", "cookie", "movie", "brownie")
_ENDS_IN_IE = ("smoothie", "veggie", "freebie", "goodie", "calorie", "brasserie", "foodie")
_TAKES_ES = ("sses", "shes", "ches", "xes", "zzes", "atoes", "itoes", "goes", "heroes")


def singular(noun: str) -> str:
    """An English noun without its plural ending."""
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if (
        not noun.endswith("s")
        or len(noun) < 4
        or noun.endswith(("ss", "us", "is", "'s"))
        or not noun[-2].isalpha()
        or noun in _UNCHANGED
    ):
        return noun
    stem = noun[:-1]
    if stem in _ENDS_IN_E or stem in _ENDS_IN_IE or stem.endswith("headache"):
        return stem
    if noun.endswith("ies") and len(noun) > 4:
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(_TAKES_ES) else _IRREGULAR.get(stem, stem)


def plurals(noun: str) -> list[str]:
    """Every other spelling that `singular` turns into this noun."""
    irregular = [many + s for many, one in _IRREGULAR.items() if one == noun for s in ("", "s")]
    candidates = [noun + "s", noun + "es", noun[:-1] + "ies", *irregular]
    return [word for word in dict.fromkeys(candidates) if singular(word) == noun]


def normalise_head(term: str, language: str) -> str:
    """Spell a head as extracted phrases do: "Front Desks" is "front desk"."""
    folded = " ".join(fold(term).split())
    return last_in_singular(folded) if language == "en" else folded


def last_in_singular(term: str) -> str:
    """Of a folded English term."""
    if not term.endswith(_PLURAL_ENDINGS):
        return term
    others, space, last = term.rpartition(" ")
    return others + space + singular(last)


def normalise_modifier(term: str, language: str) -> str:
    """Spell a modifier as extracted phrases do: "Not Clean" is "not clean"."""
    words = fold(term).split()
    if language == "en" and len(words) > 1 and words[0] in ("never", "n't"):
        return NEGATION + " ".join(words[1:])
    return " ".join(words)
