"""The scanner and the clause splitter, a character and a token at a time."""

import re

from fastaspect._kernels.text.clauses import Role
from fastaspect._kernels.text.scanner import Kind
from fastaspect.text.characters import fold, kind_of
from fastaspect.text.flat import ALL_CAPITALS, CAPITALISED, CLAUSE_START, SENTENCE_START
from fastaspect.text.languages import clause_roles

CLITIC = re.compile("(?:[sdm]|ll|re|ve)(?![a-z])", re.IGNORECASE | re.ASCII)
INITIAL = re.compile(r"(?:^|\.)[a-zA-Z]\.[a-zA-Z]$")
LETTERS = (Kind.LOWER, Kind.UPPER)
IN_WORDS = (*LETTERS, Kind.DIGIT)
BOTH = SENTENCE_START | CLAUSE_START


def word_end(text, kinds, start, english):
    for at in range(start + 1, len(text)):
        so_far = [kind for kind in kinds[start:at] if kind != Kind.MARK]
        if kinds[at] == Kind.UPPER:
            long_enough = sum(kind in LETTERS for kind in so_far) >= 4
            goes_on = not (
                english
                and long_enough
                and so_far[-3:] == [Kind.LOWER] * 3
                and "a" <= text[at + 1] <= "z"
            )
        elif kinds[at] in (*IN_WORDS, Kind.MARK):
            goes_on = True
        elif kinds[at] == Kind.HYPHEN:
            goes_on = kinds[at + 1] in IN_WORDS
        elif kinds[at] == Kind.APOSTROPHE:
            goes_on = english and kinds[at + 1] in LETTERS and not CLITIC.match(text, at + 1)
        elif so_far[-1] == Kind.DIGIT:
            goes_on = text[at] in ".,:" and kinds[at + 1] == Kind.DIGIT
        else:
            initial = text[at] == "." and INITIAL.search(text[start : at + 2])
            goes_on = initial and text[at + 1] != "\n" and kinds[at + 2] < Kind.MARK
        if not goes_on:
            return at
    raise AssertionError("the text ends in spaces")


def scan(text, english):
    """(word, flags, start, end) of each token."""
    text += "\0\0\0"
    kinds = [kind_of(character) for character in text]
    tokens, at, flags = [], 0, 0
    while at < len(text):
        kind, end = kinds[at], at + 1
        if kind in (Kind.SPACE, Kind.LINE_BREAK, Kind.MARK):
            flags |= SENTENCE_START * (kind == Kind.LINE_BREAK or text.startswith("   ", at))
            at += 1
            continue
        longest = None
        if kind in IN_WORDS:
            end = word_end(text, kinds, at, english)
            letters = [kind for kind in kinds[at:end] if kind in LETTERS]
            flags |= CAPITALISED * (kind == Kind.UPPER)
            flags |= ALL_CAPITALS * (len(letters) > 1 and Kind.LOWER not in letters)
        elif kind == Kind.APOSTROPHE:
            end = clitic.end() if english and (clitic := CLITIC.match(text, end)) else end
        elif kind == Kind.HYPHEN:
            while text[end] == "-":
                end += 1
        elif text[at].isascii():
            longest = 2
            while text[end] == text[at]:
                end += 1
        else:
            while kinds[end] == Kind.MARK:
                end += 1
        kept = text[at:end][:longest].encode()[:128].decode(errors="ignore")
        tokens.append((fold(kept).replace(" ", ""), flags, at, end))
        at, flags = end + (text[end] == " "), 0
    return tokens


def tokenize(text, language):
    tokens = scan(text, language == "en")
    roles = [clause_roles(language).get(word, Role.PLAIN) for word, *_ in tokens]
    marked, pending = [], 0
    for index, (word, flags, start, end) in enumerate(tokens):
        role, previous = roles[index], roles[index - 1] if index else Role.PLAIN
        if index == 0 or flags & SENTENCE_START:
            if previous == Role.LINK and not flags & CAPITALISED:
                flags &= ~SENTENCE_START
            else:
                flags, pending = flags | BOTH, 0
        elif role == Role.OPENER and flags == CAPITALISED and previous != Role.LINK:
            flags |= BOTH
        flags |= CLAUSE_START * (role == Role.CONTRAST)
        capital_next = index + 1 < len(tokens) and tokens[index + 1][1] & CAPITALISED
        shortened = previous == Role.TITLE or (previous == Role.ABBREVIATION and not capital_next)
        if role == Role.STOP or (role == Role.FULL_STOP and not shortened):
            pending = BOTH
        elif role == Role.PAUSE:
            pending |= CLAUSE_START
        elif role not in (Role.CLOSER, Role.FULL_STOP):
            flags, pending = flags | pending, 0
        marked.append((word, flags, start, end))
    return marked
