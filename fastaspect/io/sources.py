"""Opens a file or standard input, and hands it to the reader of its format."""

import io
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from importlib import import_module
from pathlib import PurePath
from typing import IO, Any

from fastaspect._utils.limits import MAX_TEXT_CHARACTERS
from fastaspect._utils.storage import FilePath
from fastaspect.errors import InputError, LimitError
from fastaspect.io import tripadvisor
from fastaspect.io.binary import read_parquet, read_workbook
from fastaspect.io.chunks import Chunk
from fastaspect.io.delimited import read_delimited
from fastaspect.io.json_records import read_json
from fastaspect.io.options import Options

STANDARD_STREAM = "-"
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
MAX_LINE_CHARACTERS = 4 * MAX_TEXT_CHARACTERS

_COMPRESSED = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d(?:1AY|\x17rE)", "lzma": rb"\xfd7zXZ"}
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')
_BUFFER = 1 << 20


def source_name(path: FilePath) -> str:
    return "standard input" if os.fspath(path) == STANDARD_STREAM else os.fspath(path)


def format_suffix(path: FilePath) -> str:
    """The suffix that names the format: ".csv" for "Reviews.CSV.gz"."""
    name = PurePath(os.fspath(path).lower())
    return PurePath(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


def read_chunks(
    path: FilePath, options: Options, advance: Callable[[int], object] | None = None
) -> Iterator[Chunk]:
    """A file's rows. `advance` is told how many more of its bytes have been read."""
    source = source_name(path)
    if os.path.isdir(path):
        raise InputError(f"{source} is a folder; name the files in it")
    with ExitStack() as stack:
        if os.fspath(path) == STANDARD_STREAM:
            raw: IO[bytes] = sys.stdin.buffer
        else:
            raw = stack.enter_context(open(path, "rb"))
        file: Any = stack.enter_context(io.BufferedReader(_Counted(raw, advance), _BUFFER))
        damage: tuple[type[Exception], ...] = ()
        for name, start in _COMPRESSED.items():
            if re.match(start, file.peek(8)):
                module = import_module(name)
                file = stack.enter_context(io.BufferedReader(module.open(file), _BUFFER))
                damage = (OSError, EOFError, getattr(module, "LZMAError", zlib.error))
                break
        try:
            if re.match(rb"PAR1[\0-\x1f]|PK\x03\x04", first := file.peek(8)):
                if damage or not raw.seekable():
                    raw = stack.enter_context(tempfile.TemporaryFile())
                    shutil.copyfileobj(file, raw)
                is_parquet = first.startswith(b"PAR1")
                yield from (
                    read_parquet(source, raw) if is_parquet else read_workbook(source, raw, options)
                )
            elif first.startswith(_OLD_WORKBOOK):
                raise InputError(f"{source} is an old or locked Excel file; save it as plain xlsx")
            else:
                yield from _read_text(source, format_suffix(path), file, options)
        except damage as error:
            raise InputError(f"{source} is cut short or damaged ({error})") from None


class _Counted(io.RawIOBase):
    """Reports what is read, and leaves the file open."""

    def __init__(self, file: IO[bytes], advance: Callable[[int], object] | None) -> None:
        self._file: Any = file
        self._advance = advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._file.readinto(buffer)
        if self._advance:
            self._advance(count)
        return count


def _read_text(source: str, suffix: str, file: IO[bytes], options: Options) -> Iterator[Chunk]:
    try:
        text = io.TextIOWrapper(file, options.encoding)
    except LookupError:
        raise InputError(
            f"there is no encoding {options.encoding!r}; common ones are utf-8, cp1252 and utf-16"
        ) from None
    try:
        start = text.read(4096).removeprefix("\ufeff")
        if start.count("\0") > len(start) / 4:
            raise UnicodeError
        if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(start):
            pending = [start]
            yield from read_json(
                source,
                lambda size: pending.pop() if pending else text.read(size),
                may_wrap=suffix not in (".jsonl", ".ndjson"),
            )
        elif tripadvisor.TAG.match(start.lstrip()):
            yield from tripadvisor.read_tripadvisor(source, _lines(source, start, text))
        else:
            yield from read_delimited(source, _lines(source, start, text), options)
    except UnicodeError:
        raise InputError(
            f"{source} is not {options.encoding} text; name its encoding, such as "
            f"{options.spelled('encoding', 'cp1252')} (Windows), utf-16 or gb18030"
        ) from None


def _lines(source: str, start: str, text: IO[str]) -> Iterator[str]:
    *whole, line = start.split("\n")
    yield from (line + "\n" for line in whole)
    line += text.readline(MAX_LINE_CHARACTERS)
    while line:
        if len(line) >= MAX_LINE_CHARACTERS:
            raise LimitError(
                f"{source} has a line past the limit of {MAX_LINE_CHARACTERS:,} characters"
            )
        yield line
        line = text.readline(MAX_LINE_CHARACTERS)
