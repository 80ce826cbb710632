"""The cleaning of scraped text, as regular expressions."""

import re

from fastaspect._kernels.text.cleaning import (
    BLOCK_TAGS,
    INLINE_TAGS,
    NAMED_CHARACTERS,
    NEGATED_VERBS,
)

SEPARATOR = "\x1f"
NAME = "|".join(NAMED_CHARACTERS)
REFERENCE = re.compile(rf"(?:#([0-9]{{1,7}})|#[xX]([0-9a-fA-F]{{1,7}})|({NAME}));")
SPACES = r"[ \t\r\n]*"
HOST = r"(?:\w|[.-](?=\w))*+"
AFTER_HOST = rf"(?::(?=\d){HOST})?(?P<path>[/?#][!#-;=?-~]*)?"
VERBS = "|".join(NEGATED_VERBS.decode().split())
PATTERNS = {
    "tag": rf"</?(?P<name>[a-z\d]++){SPACES}(?:[a-z][a-z\d:-]*{SPACES}=[^<>\0]*|/{SPACES})?>",
    "link": rf"(?:https?://|(?<!\w)www\.(?=\w)){HOST}{AFTER_HOST}",
    "handle": r"(?<!\w)@[a-z_]\w*",
    "address": rf"\w(?:\w|[.+-](?=\w))*@(?=[a-z_])(?P<host>{HOST})",
    "negation": rf"(?<![a-z\d])(?P<verb>{VERBS})(?P<gap> ?(?P<n>n) ?['’]? ?)(?<!n)t"
    r"(?![A-\x7f\xc0-\u07ff\d]|[-&][a-z\d])",
}
FLAGS = re.IGNORECASE | re.ASCII


def read_reference(text, at):
    match = REFERENCE.match(text, at)
    if not match:
        return None, at
    decimal, hexadecimal, name = match.groups()
    point = NAMED_CHARACTERS[name] if name else int(decimal or hexadecimal, 10 if decimal else 16)
    if not 0 < point <= 0x10FFFF:
        return None, at
    in_windows = 128 <= point < 160
    return bytes([point]).decode("cp1252", "replace") if in_windows else chr(point), match.end()


def decode(text):
    decoded, origins, at = "", [], 0
    while at < len(text):
        origins.append(at)
        character, at = text[at], at + 1
        while character == "&" and (found := read_reference(text, at))[0]:
            character, at = found
        decoded += character
    return decoded, [*origins, len(text)]


def edits(text, english):
    """(the place that decides the order, start, end, replacement) of each possible edit."""
    for kind, pattern in PATTERNS.items():
        for start in range(len(text)):
            match = re.compile(pattern, FLAGS).match(text, start)
            if not match:
                continue
            end = match.end()
            if kind == "tag":
                name = match["name"].lower().encode()
                if name in BLOCK_TAGS.split() + INLINE_TAGS.split():
                    yield start, start, end, "\n" if name in BLOCK_TAGS.split() else SEPARATOR
            elif kind == "link":
                end = start + len(match[0].rstrip(".,;:!?()[]{}'*"))
                yield (
                    start + (match[0].index(":") if match[0][0] in "hH" else 1),
                    start,
                    end,
                    SEPARATOR,
                )
            elif kind == "handle":
                yield start, start, end, SEPARATOR
            elif kind == "address":
                if re.search(r"\.[a-zA-Z]{2,}$", match["host"]):
                    yield text.index("@", start), start, end, SEPARATOR
            else:
                is_name = len(match["verb"]) == 2 and text.startswith("n T", match.start("n"))
                if english and " " in match["gap"] and not is_name:
                    yield end - 2, *match.span("gap"), match["n"] + "'"


def clean(text, english):
    """The cleaned text, and where each of its characters, and its end, was in the text."""
    text, origins = decode(text)
    cleaned, kept = "", []
    while first := min(edits(text, english), default=None):
        _, start, end, new = first
        cleaned += text[:start] + new
        kept += origins[:start] + [origins[start]] * len(new)
        text, origins = text[end:], origins[end:]
    return cleaned + text, kept + origins
