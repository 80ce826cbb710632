"""Text files in any encoding, and with any line ends, as UTF-8 with line feeds."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from fastaspect._kernels.files.line_ends import with_line_feeds
from fastaspect._utils.limits import MAX_TEXT_CHARACTERS
from fastaspect.errors import InputError, LimitError

MAX_ROW_CHARACTERS = 4 * MAX_TEXT_CHARACTERS
_PART_BYTES = 1 << 18
_BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
_LONGEST_CHARACTER = 4
_LATER_BYTES = bytes(range(0x80, 0xC0))
# A line end or a character that the next bytes may belong to.
_UNFINISHED = re.compile(rb"(?:\r|[\xc0-\xff][\x80-\xbf]{0,2})?\Z")


class Utf8Reader:
    """A file that is in UTF-8 already is not decoded, so whoever decodes it finds any bad bytes."""

    def __init__(self, file: Any, encoding: str) -> None:
        self._file, self._held = file, b""
        self._text: io.TextIOWrapper | None = None
        if (start := file.peek(_LONGEST_CHARACTER)).startswith(_BYTE_ORDER_MARKS):
            encoding = json.detect_encoding(start)
        try:
            if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
                self._text = io.TextIOWrapper(file, encoding)
        except LookupError:
            raise InputError(
                f"there is no encoding {encoding!r}; common ones are utf-8, cp1252 and utf-16"
            ) from None
        if start.startswith(codecs.BOM_UTF8):
            file.read(len(codecs.BOM_UTF8))

    def read(self, size: int) -> bytes:
        """Whole characters, in about this many bytes. Only the end of the file gives none."""
        if self._text:
            return self._text.read(size).encode()
        fresh = self._file.read(max(size, _LONGEST_CHARACTER))
        part: bytes = self._held + fresh
        tail = _UNFINISHED.search(part, len(part) - _LONGEST_CHARACTER)
        end = tail.start() if fresh and tail and tail.start() else len(part)
        part, self._held = part[:end], part[end:]
        return with_line_feeds(part)

    def whole_lines(self, source: str, start: bytes) -> Iterator[bytes]:
        """The `start` that has been read, and the rest, in parts that end where a line ends."""
        line: list[bytes] = []
        part, length = start, 0
        while part:
            first_end, last_end = part.find(b"\n") + 1, part.rfind(b"\n") + 1
            if (
                length := length + count_characters(part[: first_end or None])
            ) >= MAX_ROW_CHARACTERS:
                raise LimitError(
                    f"{source} has a line past the limit of {MAX_ROW_CHARACTERS:,} characters"
                )
            if last_end:
                yield b"".join([*line, memoryview(part)[:last_end]])
                line, length = [], count_characters(part[last_end:])
            line.append(part[last_end:])
            part = self.read(_PART_BYTES)
        if any(line):
            yield b"".join(line)


def count_characters(text: bytes) -> int:
    return len(text.translate(None, _LATER_BYTES))


def lines_of(text: bytes) -> list[str]:
    """Without their line feeds. `str.splitlines` also cuts at other characters."""
    return text.decode().removesuffix("\n").split("\n") if text else []
