"""The scanner and the clause splitter, a character and a token at a time."""

import re

from fastaspect._kernels.text.clauses import Role
from fastaspect._kernels.text.scanner import Kind
from fastaspect.text.characters import fold, kind_of, unstretch
from fastaspect.text.flat import ALL_CAPITALS, CAPITALISED, CLAUSE_START, SENTENCE_START
from fastaspect.text.languages import clause_roles
from tests.reference.cleaning import clean

CLITIC = re.compile("(?:[sdm]|ll|re|ve)(?![a-z])", re.IGNORECASE | re.ASCII)
INITIAL = re.compile(r"(?:^|\.)[a-zA-Z]\.[a-zA-Z]$")
SCORE = re.compile(r"(0|[1-9][0-9]{0,2})(?:[.,].?[0-9])?/(5|100|10)(?![/.,:-]?[0-9])")
EMOTICON = re.compile(r"[:;]-?(\))+|:-?([(Dd])\2*|:-?(/)(?!/)|<(3)(?![/.,:-][0-9])")
HEADINGS = (Role.HEADING, Role.HEADING_OR_NAME)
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


def score_end(text, kinds, start, end):
    score = SCORE.match(text, start)
    if not score or score.start(2) != end + 1 or kinds[score.end()] in IN_WORDS:
        return end
    in_date = re.search("[0-9]/\\Z", text[:start])
    return end if in_date or int(score[1]) > int(score[2]) + 1 else score.end()


def emoticon_at(text, kinds, at):
    found = EMOTICON.match(text, at)
    set_off = found and kinds[at - 1] not in IN_WORDS and kinds[found.end()] not in IN_WORDS
    return found if set_off else None


def scan(text, language):
    """(word, flags, start, end) of each token."""
    english = language == "en"
    text, origins = clean(text, english)
    text += "\0\0\0"
    kinds = [kind_of(character) for character in text]
    tokens, at, flags = [], 0, 0
    while at < len(text):
        kind, end = kinds[at], at + 1
        if kind in (Kind.SPACE, Kind.LINE_BREAK, Kind.MARK):
            flags |= SENTENCE_START * (kind == Kind.LINE_BREAK or text.startswith("   ", at))
            at += 1
            continue
        longest = spelling = None
        if kind in IN_WORDS:
            end = word_end(text, kinds, at, english)
            letters = [kind for kind in kinds[at:end] if kind in LETTERS]
            flags |= CAPITALISED * (kind == Kind.UPPER)
            flags |= ALL_CAPITALS * (len(letters) > 1 and Kind.LOWER not in letters)
            end = score_end(text, kinds, at, end)
        elif emoticon := emoticon_at(text, kinds, at):
            end, spelling = emoticon.end(), text[at] + emoticon[0][-1]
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
        word = unstretch(fold(spelling or kept).replace(" ", ""), language)
        tokens.append((word, flags, origins[at], origins[end]))
        at, flags = end + (text[end] == " "), 0
    return tokens


def is_heading(tokens, roles, index):
    if roles[index] not in HEADINGS or not 0 < index < len(tokens) - 1:
        return False
    capitalised, following = tokens[index][1] & CAPITALISED, roles[index + 1]
    if not (following == Role.COLON or (following == Role.DASH and capitalised)):
        return False
    if roles[index] == Role.HEADING_OR_NAME:
        return bool(capitalised and not tokens[index - 1][1] & CAPITALISED)
    paired = index >= 2 and roles[index - 2] in HEADINGS
    return not paired or roles[index - 1] in (Role.COLON, Role.DASH)


def tokenize(text, language):
    tokens = scan(text, language)
    roles = [clause_roles(language).get(word, Role.PLAIN) for word, *_ in tokens]
    marked, pending = [], 0
    for index, (word, flags, start, end) in enumerate(tokens):
        role, previous = roles[index], roles[index - 1] if index else Role.PLAIN
        if index == 0 or flags & SENTENCE_START:
            bullet = role in (Role.DASH, Role.BULLET)
            if previous == Role.LINK and not flags & CAPITALISED and not bullet:
                flags &= ~SENTENCE_START
            else:
                flags, pending = flags | BOTH, 0
        elif role == Role.OPENER and flags == CAPITALISED and previous != Role.LINK:
            flags |= BOTH
        flags |= BOTH * is_heading(tokens, roles, index)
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
