"""What each character is to the tokenizer, and how spellings are folded."""

import re
import unicodedata
from functools import cache

from fastaspect._kernels.text.scanner import Kind

_APOSTROPHES = "'`´‘’ʼ′＇"
_HYPHENS = "-‐‑"
_LINE_BREAKS = "\n\r\v\f\u2028\u2029"
_ZERO_WIDTH_SPACE = "\u200b"
_KIND_OF_CATEGORY = {
    **dict.fromkeys(["Lu", "Lt"], Kind.UPPER),
    **dict.fromkeys(["Ll", "Lm", "Lo"], Kind.LOWER),
    **dict.fromkeys(["Nd", "Nl", "No"], Kind.DIGIT),
    **dict.fromkeys(["Mn", "Mc", "Me", "Cf"], Kind.MARK),
    **dict.fromkeys(["Zs", "Cc", "Cs"], Kind.SPACE),
}

_ANY_APOSTROPHE = re.compile(f"[{_APOSTROPHES[1:]}]")
# Soft hyphens, joiners, direction marks, variation selectors and the skin tones of emoji.
_INVISIBLE = re.compile(
    "[\xad\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff]"
)

_LETTERS = re.compile(r"[^\W\d_]+")
_STRETCH = re.compile(r"(.)\1\1+")
# One letter over and over (www, AAA), Roman numerals and clothes sizes.
_MEANT_AS_WRITTEN = re.compile(r"(.)\1+|x{0,3}(?:v?i{0,3}|i[vx])|x+[sl]")
_SELDOM_DOUBLED_IN_ENGLISH = "ahijkquvwxy"
# Ordinary words have these three times in a row: Schifffahrt, copiii.
_TRIPLED = {"de": "flmnprst", "ro": "i"}


def kind_of(character: str) -> Kind:
    if character in _APOSTROPHES:
        return Kind.APOSTROPHE
    if character in _HYPHENS:
        return Kind.HYPHEN
    if character in _LINE_BREAKS:
        return Kind.LINE_BREAK
    if character == _ZERO_WIDTH_SPACE:
        return Kind.SPACE
    if _INVISIBLE.match(character):
        return Kind.MARK
    return _KIND_OF_CATEGORY.get(unicodedata.category(character), Kind.SYMBOL)


@cache
def kinds_of_block(block: int) -> bytes:
    """The kinds of 256 characters. A table of all of Unicode would take a second to build."""
    return bytes(kind_of(chr(point)) for point in range(256 * block, 256 * block + 256))


def fold(text: str) -> str:
    """One spelling for all cases, widths, apostrophes and ways to encode an accent."""
    if text.isascii():
        return text.lower().replace("`", "'")
    text = unicodedata.normalize("NFKD", _INVISIBLE.sub("", _ANY_APOSTROPHE.sub("'", text)))
    # Folding leaves the dot of a Turkish capital İ on the small i.
    text = unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))
    return _ANY_APOSTROPHE.sub("'", text).replace("‐", "-")


def unstretch(word: str, language: str) -> str:
    """A folded word with each run of a letter cut to two, or to one if English seldom doubles it.

    "goooood" is "good" and "baaad" is "bad".
    """
    if any(map(str.isdigit, word)):
        return word

    def cut_run(run: re.Match[str]) -> str:
        letter = run[1]
        if not letter.islower() or (len(run[0]) == 3 and letter in _TRIPLED.get(language, "")):
            return run[0]
        return letter if language == "en" and letter in _SELDOM_DOUBLED_IN_ENGLISH else 2 * letter

    def cut_runs(part: re.Match[str]) -> str:
        return part[0] if _MEANT_AS_WRITTEN.fullmatch(part[0]) else _STRETCH.sub(cut_run, part[0])

    return _LETTERS.sub(cut_runs, word)
