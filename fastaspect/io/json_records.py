"""JSON Lines and JSON. Both are read one record at a time."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from fastaspect._utils.limits import check_limit
from fastaspect.errors import InputError
from fastaspect.io import names
from fastaspect.io.chunks import Cell, Chunk, Row, as_cell, check_columns, chunks_of

MAX_VALUE_CHARACTERS = 1 << 28
_BLOCK = 1 << 20
# An error this near the end of what has been read may only mean that the value goes on.
_CUT_OFF = 12
_VISIBLE = re.compile(r"\S")


def read_json(source: str, read: Callable[[int], str], *, may_wrap: bool) -> Iterator[Chunk]:
    """With `may_wrap`, a file that is one object holds its reviews somewhere inside."""
    stream = _Stream(source, read)
    records = stream.records()
    try:
        if may_wrap and stream.peek() == "{":
            first = list(islice(records, 2))
            records = chain(_unwrapped(source, first[0]) if len(first) == 1 else first, records)
        header: list[str] = []
        yield from chunks_of(source, header, _rows(source, records, header), "record")
    except RecursionError:
        raise InputError(f"{source} is nested too deeply to hold reviews") from None


class _Stream:
    def __init__(self, source: str, read: Callable[[int], str]) -> None:
        self._source = source
        self._read = read
        # Not strict, so that a tab or a line break typed inside a text is kept.
        self._decode = json.JSONDecoder(strict=False).raw_decode
        self._text = ""
        self._at = 0
        self._lines_before = 0

    def records(self) -> Iterator[Any]:
        """The values at the top, with the items of a list in place of the list."""
        while mark := self.peek():
            if mark == "[":
                yield from self._items()
            else:
                yield self._value()

    def _items(self) -> Iterator[Any]:
        self._at += 1
        while self.peek() != "]":
            yield self._value()
            if self.peek() == ",":
                self._at += 1
            elif self.peek() != "]":
                raise self._error("expecting ',' or ']'", self._at)
        self._at += 1

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while not (found := _VISIBLE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._extend():
                return ""
        self._at = found.start()
        return found[0]

    def _value(self) -> Any:
        while True:
            try:
                value, self._at = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - _CUT_OFF or "Unterminated" in error.msg
                if not (cut and self._extend()):
                    raise self._error(error.msg.lower().removesuffix(" at"), error.pos) from None
            except ValueError:
                raise self._error("a number is too long", self._at) from None
            else:
                return value

    def _extend(self) -> bool:
        pending = len(self._text) - self._at
        what = f"the number of characters in one JSON value of {self._source}"
        check_limit(what, pending, MAX_VALUE_CHARACTERS)
        # Doubling keeps the retries on one long value linear.
        if more := self._read(min(max(_BLOCK, pending), MAX_VALUE_CHARACTERS + 1 - pending)):
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _error(self, cause: str, position: int) -> InputError:
        line = self._lines_before + self._text.count("\n", 0, position) + 1
        return InputError(f"{self._source}, line {line} is not valid JSON: {cause}")


def _unwrapped(source: str, whole: dict[str, Any]) -> list[Any]:
    """The records of {"reviews": [...]}, or of an object of columns as pandas writes it."""
    values = _flattened(whole)
    lists = {
        name: value
        for name, value in values.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    named = [name for name in lists if names.words(name)[-1:] == ["reviews"]]
    if len(chosen := named or list(lists)) > 1:
        raise InputError(f"{source} has several lists, {names.listed(chosen)}; keep only one")
    if chosen:
        return lists[chosen[0]]
    columns = [dict(enumerate(v)) if isinstance(v, list) else v for v in whole.values()]
    if all(isinstance(c, dict) and all(str(row).isdigit() for row in c) for c in columns):
        rows = dict.fromkeys(chain.from_iterable(columns))
        return [dict(zip(whole, (c.get(row) for c in columns), strict=True)) for row in rows]
    return [whole]


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update(_flattened(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat


def _rows(source: str, records: Iterator[Any], header: list[str]) -> Iterator[Row]:
    """Records as rows. A key that is new is added to `header`."""
    places: dict[str, int] = {}
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(
                f'{source}, record {number} must be an object such as {{"text": "..."}}; '
                f"got {json.dumps(record):.40}"
            )
        cells: list[Cell] = [None] * len(header)
        for name, value in _flattened(record).items():
            if name not in places:
                check_columns(source, len(header) + 1)
                places[name] = len(header)
                header.append(name.strip())
                cells.append(None)
            cells[places[name]] = as_cell(value)
        yield number, cells
