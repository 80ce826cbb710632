"""A review's text from its columns. Pros and cons keep their sign, as headings in the text."""

import json
import re

from fastaspect._utils.limits import MAX_TEXT_CHARACTERS, check_limit
from fastaspect.errors import InputError
from fastaspect.io.cells import as_text, is_missing, spelling
from fastaspect.io.chunks import Chunk, Nested
from fastaspect.io.layout import Layout

_WHAT = (
    "negatives?|positives?|cons?|pros?|complaints?|issues?|problems?|downsides?|dislikes?"
    "|comments?|bad|wrong|major|special|much|any|anything|one|thing|things"
)
_PADDING = (
    "i|we|there|it|is|are|was|were|have|had|has|that|really|absolutely|honestly|actually|at|all|so"
    "|far|yet|as|of|for|now|right|the|a|this|moment|time|in|particular|to|say|mention|report|add"
    "|note|complain|about|like|dislike|can|could|think|comes?|mind|me|whatsoever|real|applicable"
)
# A denial among words that name nothing: "Nothing", "No Negative", "None that I can think of".
_NO_OPINION = re.compile(
    rf"(?:(?:{_PADDING}) )*(?:nothing|none|no|not|nil|nope|n a|na|can ?t|cannot|couldn ?t)"
    rf"(?: (?:{_PADDING}|{_WHAT}))*|nichts|keine|rien|aucun|nada|niente|nulla|нет|无|没有"
)
# "Not bad" is an opinion, and so is "nothing to like".
_OPINION = re.compile(r"\bnot (?:\w+ )?bad|to like")
_LONGEST_DENIAL = 60


def review_texts(chunk: Chunk, layout: Layout) -> list[str]:
    """One text a row, with a blank line between columns so that no sentence runs across."""
    columns = [_texts(chunk, index) for index in layout.text]
    for heading, index in ("Pros", layout.pros), ("Cons", layout.cons):
        if index is not None:
            cells = _texts(chunk, index)
            columns.append([f"{heading}: {text}" if _has_opinion(text) else "" for text in cells])
    texts = columns[0]
    if len(columns) > 1:
        texts = ["\n\n".join(filter(None, parts)) for parts in zip(*columns, strict=True)]
    if (longest := max(map(len, texts), default=0)) > MAX_TEXT_CHARACTERS:
        number = chunk.numbers[list(map(len, texts)).index(longest)]
        what = f"the length of the text in {chunk.source}, {chunk.unit} {number}"
        check_limit(what, longest, MAX_TEXT_CHARACTERS)
    return texts


def _texts(chunk: Chunk, index: int) -> list[str]:
    cells = list(chunk.column(index))
    if {Nested, bytes} & set(map(type, cells)):
        for row, cell in enumerate(cells):
            if isinstance(cell, bytes):
                raise InputError(f"{chunk.place(row, index)} holds bytes that are not UTF-8 text")
            if isinstance(cell, Nested):
                parts = json.loads(cell)
                if not (isinstance(parts, list) and all(isinstance(p, str) for p in parts)):
                    raise InputError(
                        f"{chunk.place(row, index)} holds a list of records, not a text; "
                        "name another column, or give each review a row of its own"
                    )
                cells[row] = "\n".join(parts)
    return [as_text(cell).strip() for cell in cells]


def _has_opinion(text: str) -> bool:
    if len(text) > _LONGEST_DENIAL:
        return True
    words = " ".join(re.findall(r"\w+", spelling(text)))
    is_denial = _NO_OPINION.fullmatch(words) and not _OPINION.search(words)
    return not (is_missing(text) or is_denial or not text.strip(" .-–—_*/"))
