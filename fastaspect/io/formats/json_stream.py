"""The values of a JSON or JSON Lines file, one at a time.

The standard decoder reads each. It takes what Python's own writer gives, such as NaN and integers
of any length, which streaming parsers such as ijson refuse.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from fastaspect._utils.limits import check_limit
from fastaspect.errors import InputError

MAX_VALUE_CHARACTERS = 1 << 28
# Decoded, "{}," takes 24 times its size, so these bound the memory where the characters do not.
MAX_VALUE_BRACKETS = 1 << 22
MAX_VALUE_COMMAS = 1 << 24
_BLOCK = 1 << 20
# An error this near the end of what has been read may only mean that the value goes on.
_CUT_OFF = 12
_VISIBLE = re.compile(r"\S")


class JsonStream:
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
            if len(self._text) > MAX_VALUE_BRACKETS:
                what = f"in one JSON value of {self._source}"
                brackets = self._text.count("{") + self._text.count("[")
                check_limit(f"the number of objects and lists {what}", brackets, MAX_VALUE_BRACKETS)
                check_limit(f"the number of items {what}", self._text.count(","), MAX_VALUE_COMMAS)
        return bool(more)

    def _error(self, cause: str, position: int) -> InputError:
        line = self._lines_before + self._text.count("\n", 0, position) + 1
        return InputError(f"{self._source}, line {line} is not valid JSON: {cause}")
