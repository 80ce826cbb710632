"""Compressed files, read to their last byte or not at all."""

import gzip
import io
import re
import zlib
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import IO, Any

from fastaspect._utils.limits import MAX_UNPACKED_BYTES

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_BLOCK = 1 << 16


def decompressed(file: Any) -> tuple[Any, tuple[type[Exception], ...]]:
    """A buffered file's contents, and what reading them raises on damage; () if it is plain."""
    start = file.peek(8)
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(file), (OSError, EOFError, zlib.error)
    # A Python may have been built without these two.
    if re.match(rb"BZh\d(?:1AY|\x17rE)", start):
        return _Streams(file, import_module("bz2").BZ2Decompressor), (OSError, EOFError)
    if start.startswith(b"\xfd7zXZ"):
        lzma = import_module("lzma")
        new = partial(lzma.LZMADecompressor, lzma.FORMAT_XZ, MAX_UNPACKED_BYTES)
        return _Streams(file, new), (OSError, EOFError, lzma.LZMAError)
    return file, ()


class _Streams(io.RawIOBase):
    """Streams end to end. `bz2.open` and `lzma.open` stop in silence at a damaged or padded one."""

    def __init__(self, file: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._file = file
        self._new = new_decompressor
        self._stream = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            packed = b""
            if self._stream.eof:
                packed = self._stream.unused_data
                while not (packed := packed.lstrip(b"\0")):
                    if not (packed := self._file.read(_BLOCK)):
                        return 0
                self._stream = self._new()
            elif self._stream.needs_input and not (packed := self._file.read(_BLOCK)):
                raise EOFError("it ends inside a compressed stream")
            if data := self._stream.decompress(packed, len(buffer)):
                buffer[: len(data)] = data
                return len(data)
