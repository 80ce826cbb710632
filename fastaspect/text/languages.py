"""Language codes, and the words that end sentences and clauses in each language."""

import re
from functools import cache

from fastaspect._kernels.text.clauses import Role
from fastaspect.errors import InputError
from fastaspect.text.characters import fold

_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")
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
    match = _CODE.fullmatch(language.strip().lower()) if isinstance(language, str) else None
    if not match:
        raise InputError(
            "language must be a code of two or three letters, such as 'en', 'zh' or 'de'; "
            f"got {language!r:.40}"
        )
    if match[1] in _WITHOUT_SPACES.split():
        raise InputError(
            f"language {match[1]!r} is written without spaces between words: put them in with a "
            "word segmenter, and give the language as 'xx'"
        )
    return _ALIASES.get(match[1], match[1])


@cache
def clause_roles(language: str) -> dict[str, int]:
    groups = [*_PUNCTUATION.items(), (Role.CONTRAST, _CONTRASTS.get(language, ""))]
    if language == "en":
        groups = [*reversed(_ENGLISH.items()), *groups]
    elif language == "zh":
        groups.append((Role.PAUSE, ", ,, ~ ~~"))
    return {word: int(role) for role, words in groups for word in fold(words).split()}
