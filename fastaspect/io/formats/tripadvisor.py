"""The TripAdvisor corpus's own format: one file a hotel, and one `<Tag>value` a line."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from fastaspect._utils.limits import MAX_TEXT_CHARACTERS, check_limit
from fastaspect.errors import InputError
from fastaspect.io.chunks import Cell, Chunk, Row, chunks_of

ASPECTS = ("value", "room", "location", "cleanliness", "front_desk", "service", "business")
_HEADER = ("hotel", "date", "text", "overall", *ASPECTS)
# Some releases of the corpus give each rating a line of its own, in place of <Rating>.
_RATING_TAGS = (
    "Overall", "Value", "Rooms", "Location", "Cleanliness", "Check in / front desk", "Service",
    "Business service",
)  # fmt: skip
_REVIEW_TAGS = ("Author", "Content", "Date", "Rating", *_RATING_TAGS)
_OTHER_TAGS = ("Overall Rating", "Avg. Price", "URL", "No. Reader", "No. Helpful")
TAG = re.compile(f"<({'|'.join(map(re.escape, _REVIEW_TAGS + _OTHER_TAGS))})>|<img ")


def read_tripadvisor(source: str, lines: Iterator[str]) -> Iterator[Chunk]:
    name = PurePath(source).name.partition(".")[0]
    hotel = name.removeprefix("hotel_").removesuffix("_parsed")
    rows = (_row(source, hotel, number, fields) for number, fields in _records(source, lines))
    return chunks_of(source, _HEADER, rows, "review at line", ASPECTS)


def _records(source: str, lines: Iterator[str]) -> Iterator[tuple[int, dict[str, list[str]]]]:
    fields: dict[str, list[str]] = {}
    first, length, tag = 0, 0, None
    for number, line in enumerate(lines, 1):
        if match := TAG.match(line):
            tag, length = match[1], 0
            if tag not in _REVIEW_TAGS:
                continue
            if fields and (tag == "Author" or tag in fields):
                yield first, fields
                fields = {}
            first = first if fields else number
            fields[tag] = [line[match.end() :]]
        elif tag == "Content":
            length += len(line)
            check_limit(f"the length of the text at line {first}", length, MAX_TEXT_CHARACTERS)
            fields[tag].append(line)
        elif line.strip():
            raise InputError(
                f"{source}, line {number} should start with a tag such as <Content>; "
                f"got {line.strip()!r:.40}"
            )
    if fields:
        yield first, fields


def _row(source: str, hotel: str, number: int, lines: dict[str, list[str]]) -> Row:
    fields = {tag: "".join(value).strip() for tag, value in lines.items()}
    ratings = fields.get("Rating", "").split() or [fields.get(tag, "") for tag in _RATING_TAGS]
    if len(ratings) != len(_RATING_TAGS):
        raise InputError(
            f"{source}, review at line {number} has {len(ratings)} numbers after <Rating>; "
            "it needs the overall rating and the seven aspects"
        )
    cells: list[Cell] = [hotel, fields.get("Date"), fields.get("Content")]
    return number, cells + [None if rating in ("-1", "0") else rating for rating in ratings]
