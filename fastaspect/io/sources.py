"""Opens a file or standard input, and hands it to the reader of its format."""

import io
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import IO, Any

from fastaspect._utils.storage import FilePath
from fastaspect.errors import InputError
from fastaspect.io.chunks import Chunk, Skipped
from fastaspect.io.compression import COMPRESSIONS, decompressed
from fastaspect.io.encodings import lines_of, open_text, whole_lines
from fastaspect.io.formats import frames, tripadvisor, workbooks
from fastaspect.io.formats.delimited import read_delimited
from fastaspect.io.formats.frames import Frame
from fastaspect.io.formats.json_records import Record, keys_of, read_records, record_chunks
from fastaspect.io.formats.parquet import read_parquet
from fastaspect.io.options import Options

STANDARD_STREAM = "-"

_PARQUET_START = re.compile(rb"PAR1[\0-\x1f]")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')
_XML_START = re.compile(r"\s*<(?:[?!]|[\w:.-]+(?:\s[^<>]*)?>\s*<)")
_JSON_LINES = (".jsonl", ".ndjson")
_BUFFER = 1 << 20
# The format of a text is told from this much of it.
_START_CHARACTERS = 4096


def source_name(path: FilePath | Frame) -> str:
    if isinstance(path, Frame):
        return frames.SOURCE
    return "standard input" if os.fspath(path) == STANDARD_STREAM else os.fspath(path)


def format_suffix(path: FilePath) -> str:
    """The suffix that names the format: ".csv" for "Reviews.CSV.gz"."""
    name = PurePath(os.fspath(path).lower())
    return PurePath(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


def read_chunks(
    path: FilePath | Frame,
    options: Options,
    advance: Callable[[int], object] | None = None,
    skipped: Skipped | None = None,
) -> Iterator[Chunk]:
    """A file's rows. `advance` is told how many more of its bytes have been read, and `skipped`
    counts the rows that are left out."""
    if isinstance(path, Frame):
        yield from path.chunks()
        return
    source = source_name(path)
    skipped = Counter() if skipped is None else skipped
    if os.path.isdir(path):
        raise InputError(f"{source} is a folder; name the files in it")
    with _opened(path, advance) as (file, plain), ExitStack() as stack:
        start = file.peek(8)
        if not (_PARQUET_START.match(start) or workbooks.START.match(start)):
            yield from _read_text(path, file, options, skipped)
            return
        if plain is None:
            plain = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, plain)
        if _PARQUET_START.match(start):
            yield from read_parquet(source, plain)
        else:
            yield from workbooks.read_workbook(source, plain, options, skipped)


def can_be_read_again(path: FilePath) -> bool:
    # On Windows a pipe claims to be seekable, and opening /dev/stdin again may share its position.
    name = os.fspath(path)
    is_stream = name == STANDARD_STREAM or name.startswith(("/dev/stdin", "/dev/fd/"))
    return not is_stream and os.path.isfile(path)


@contextmanager
def _opened(path: FilePath, advance: Callable[[int], object] | None) -> Iterator[tuple[Any, Any]]:
    """A file's unpacked bytes and, if it is a plain file on disk, itself to seek in."""
    with ExitStack() as stack:
        if os.fspath(path) != STANDARD_STREAM:
            raw: IO[bytes] = stack.enter_context(open(path, "rb"))
        elif sys.stdin is None:
            raise InputError("standard input is closed")
        else:
            raw = sys.stdin.buffer
        counted = stack.enter_context(io.BufferedReader(_Counted(raw, advance), _BUFFER))
        file, damage = decompressed(counted)
        if damage:
            file = stack.enter_context(io.BufferedReader(file, _BUFFER))
        try:
            yield file, raw if can_be_read_again(path) and not damage else None
        except damage as error:
            raise InputError(f"{source_name(path)} is cut short or damaged ({error})") from None


class _Counted(io.RawIOBase):
    """Reports what is read, and leaves the file open."""

    def __init__(self, file: IO[bytes], advance: Callable[[int], object] | None) -> None:
        self._file: Any = file
        self._advance = advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # One `readinto` would fill it too, but may wait on a pipe with a signal unhandled.
        count, view = 0, memoryview(buffer)
        while count < len(view) and (more := self._file.readinto1(view[count:])):
            count += more
        if self._advance:
            self._advance(count)
        return count


def _read_text(
    path: FilePath, file: io.BufferedReader, options: Options, skipped: Skipped
) -> Iterator[Chunk]:
    source, suffix = source_name(path), format_suffix(path)
    try:
        text = open_text(file, options.encoding)
        start = text.read(_START_CHARACTERS)
        parts = whole_lines(source, text, start)
        # UTF-16 and binary data can pass for another encoding, but no text has so many zeros.
        if start.count("\0") > len(start) / 4:
            raise UnicodeError
        if suffix in (".json", *_JSON_LINES) or _JSON_START.match(start):
            records = _records(path, text, start, options, skipped)
            yield from record_chunks(source, records, _all_keys(path, options))
        elif tripadvisor.TAG.match(start.lstrip()):
            lines = (line + "\n" for part in parts for line in lines_of(part))
            yield from tripadvisor.read_tripadvisor(source, lines)
        elif _XML_START.match(start):
            raise InputError(f"{source}: XML is not read, nor is HTML; save it as CSV or xlsx")
        else:
            yield from read_delimited(source, parts, options, skipped)
    except UnicodeError:
        raise InputError(
            f"{source} is not {options.encoding} text; name its encoding, such as "
            f"{options.spelled('encoding', 'cp1252')} (Windows), utf-16 or gb18030"
        ) from None


def _records(
    path: FilePath, text: IO[str], start: str, options: Options, skipped: Skipped
) -> Iterator[Record]:
    pending = [start]
    return read_records(
        source_name(path),
        lambda size: pending.pop() if pending else text.read(size),
        options,
        skipped,
        may_wrap=format_suffix(path) not in _JSON_LINES,
    )


def _all_keys(path: FilePath, options: Options) -> list[str]:
    """A key may first appear in the last record, so a file that can be read twice is."""
    if not can_be_read_again(path):
        return []
    with _opened(path, None) as (file, _):
        text = open_text(file, options.encoding)
        records = _records(path, text, text.read(_START_CHARACTERS), options, Counter())
        return keys_of(source_name(path), records)
