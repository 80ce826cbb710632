"""Language codes, and the words that end sentences and clauses in each language."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fastaspect._kernels.text.clauses import Role
from fastaspect.errors import InputError
from fastaspect.text.characters import fold

FOLDER = Path(__file__).parents[1] / "data" / "general"
# In place of a code: each review is in the language that it seems to be in.
AUTO = "auto"
NAMES = dict(
    pair.split(":")
    for pair in """ar:Arabic bg:Bulgarian bn:Bengali ca:Catalan cs:Czech da:Danish de:German
    el:Greek en:English es:Spanish fa:Persian fi:Finnish fr:French he:Hebrew hi:Hindi hu:Hungarian
    id:Indonesian is:Icelandic it:Italian ja:Japanese ko:Korean lt:Lithuanian lv:Latvian
    nl:Dutch no:Norwegian pl:Polish pt:Portuguese ro:Romanian ru:Russian sh:Serbo-Croatian
    sk:Slovak sl:Slovene sv:Swedish ta:Tamil tl:Filipino tr:Turkish uk:Ukrainian ur:Urdu
    vi:Vietnamese zh:Chinese am:Amharic hy:Armenian ka:Georgian te:Telugu th:Thai""".split()  # noqa: SIM905
)

_CODE = re.compile(r"([a-z]{2,3}|auto$)(?:[-_][a-z0-9]{2,8})*")
_ALIASES = {"eng": "en", "zho": "zh", "chi": "zh", "cmn": "zh", "cn": "zh"}
_WITHOUT_SPACES = "ja jp jpn th tha lo lao km khm my mya bur bo bod tib dz dzo yue"

_PUNCTUATION = {
    Role.FULL_STOP: ".",
    Role.STOP: ".. ... ! !! ? ?? 。 ؟ ۔ । ॥ ։ ። •",
    Role.PAUSE: "; ;; ؛ :) :( :d ;) :/",
    Role.CLOSER: ") )) ] } ” 」 』 <3",
    Role.COLON: ": ::",
    Role.DASH: "- -- – —",
    Role.BULLET: "* ** + · ● ○ ◦ ▪ ■ ‣ ► ✓ ✔",
}
_ENGLISH = {
    Role.TITLE: "mr mrs ms dr mt vs e.g i.e",
    Role.ABBREVIATION: "etc approx appx st ave blvd rd sq ft min mins hr hrs incl esp a.m p.m u.s",
    Role.OPENER: "the we this my our it they there these if when after having stayed",
    Role.HEADING: "pros cons con",
    Role.HEADING_OR_NAME: "pro",
    Role.LINK: 'at of in to from for with by on and or the a an like than as called near " ( , &',
}
_CONTRASTS = {
    "en": "but however although though whereas unfortunately nevertheless",
    "zh": "但 但是 可是 不过 不過 然而 只是 可惜",
    "cs": "ale avšak ačkoli",
    "da": "men selvom",
    "de": "aber jedoch allerdings obwohl sondern",
    "el": "αλλά αλλα όμως ομως ωστόσο",
    "es": "pero aunque",
    "fi": "mutta vaikka",
    "fr": "mais cependant pourtant toutefois",
    "id": "tapi tetapi namun",
    "it": "ma però tuttavia sebbene",
    "nl": "maar hoewel",
    "no": "men",
    "pl": "ale jednak chociaż",
    "pt": "mas porém embora contudo",
    "ro": "dar însă deși",
    "ru": "но однако хотя зато",
    "sv": "men fastän",
    "tr": "ama fakat ancak",
    "uk": "але проте однак хоча",
}


def check_language(language: str) -> str:
    """The language's code in lower case, without a region: "en-GB" is "en"."""
    if isinstance(language, str) and language in (AUTO, "en"):
        return language
    match = _CODE.fullmatch(language.strip().lower()) if isinstance(language, str) else None
    if not match:
        raise InputError(
            "language must be a code of two or three letters, such as 'en', 'zh' or 'de', "
            f"or 'auto'; got {language!r:.40}"
        )
    if match[1] in _WITHOUT_SPACES.split():
        raise InputError(
            f"language {match[1]!r} is written without spaces between words: put them in with a "
            "word segmenter, and give the language as 'xx'"
        )
    return _ALIASES.get(match[1], match[1])


def has_words(language: str) -> bool:
    """Whether its text can be cut into words here."""
    return language not in _WITHOUT_SPACES.split() and (
        language != "zh" or bool(find_spec("jieba"))
    )


@cache
def clause_roles(language: str) -> dict[str, int]:
    groups = [*_PUNCTUATION.items(), (Role.CONTRAST, _CONTRASTS.get(language, ""))]
    if language == "en":
        groups = [*reversed(_ENGLISH.items()), *groups]
    elif language == "zh":
        groups.append((Role.PAUSE, ", ,, ~ ~~"))
    return {word: int(role) for role, words in groups for word in fold(words).split()}
