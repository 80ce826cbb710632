"""Text files in any encoding, and with any line ends, as text with line feeds."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import IO

from fastaspect._utils.limits import MAX_TEXT_CHARACTERS
from fastaspect.errors import InputError, LimitError

MAX_ROW_CHARACTERS = 4 * MAX_TEXT_CHARACTERS
# One emoji makes Python store all of a string at four bytes a character, so parts are short.
_PART_CHARACTERS = 1 << 16
_BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE


def open_text(file: io.BufferedReader, encoding: str) -> IO[str]:
    """`encoding` is that of a file with no byte-order mark. Bad bytes raise a UnicodeError."""
    if (start := file.peek(4)).startswith(_BYTE_ORDER_MARKS):
        encoding = json.detect_encoding(start)
    try:
        return io.TextIOWrapper(file, encoding)
    except LookupError:
        raise InputError(
            f"there is no encoding {encoding!r}; common ones are utf-8, cp1252 and utf-16"
        ) from None


def whole_lines(source: str, text: IO[str], start: str) -> Iterator[str]:
    """The `start` that has been read, and the rest, in parts that end where a line ends."""
    part = start
    while part:
        last_line = part.rfind("\n") + 1
        part += text.readline(MAX_ROW_CHARACTERS)
        if len(part) - last_line >= MAX_ROW_CHARACTERS:
            raise LimitError(
                f"{source} has a line past the limit of {MAX_ROW_CHARACTERS:,} characters"
            )
        yield part
        part = text.read(_PART_CHARACTERS)


def lines_of(text: str) -> list[str]:
    """Without their line feeds. `str.splitlines` also cuts at other characters."""
    return text.removesuffix("\n").split("\n") if text else []
