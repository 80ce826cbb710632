"""JSON Lines and JSON, in the shapes that scrapers and pandas write, as rows."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from fastaspect._utils.limits import check_limit
from fastaspect.errors import InputError
from fastaspect.io import chunks, names
from fastaspect.io.cells import is_prose
from fastaspect.io.chunks import Chunk, Row, Skipped, as_cell, check_columns, chunks_of
from fastaspect.io.formats.json_stream import JsonStream
from fastaspect.io.options import Options

Record: TypeAlias = dict[str, Any]

_MAX_PATH_CHARACTERS = 4096
_ITEMS_TO_JUDGE_BY = 20


def read_records(
    source: str, read: Callable[[int], str], options: Options, skipped: Skipped, *, may_wrap: bool
) -> Iterator[Record]:
    """A flat record for each review. With `may_wrap`, a lone object holds its reviews inside."""
    stream = JsonStream(source, read)
    values = stream.records()
    try:
        if may_wrap and stream.peek() == "{":
            first = list(islice(values, 2))
            whole = _unwrapped(source, first[0], options) if len(first) == 1 else first
            values = chain(whole, values)
        yield from _unnested(source, _flat_records(source, values), options, skipped)
    except RecursionError:
        raise InputError(f"{source} is nested too deeply to hold reviews") from None


def keys_of(source: str, records: Iterable[Record]) -> list[str]:
    keys: Record = {}
    for number, record in enumerate(records):
        keys.update(record)
        check_columns(source, len(keys))
        if not keys and number > chunks.CHUNK_ROWS:
            break
    return list(keys)


def record_chunks(source: str, records: Iterable[Record], keys: list[str]) -> Iterator[Chunk]:
    """Records as rows, under `keys` and any further keys that turn up."""
    known, header = dict.fromkeys(keys), [name.strip() for name in keys]

    def rows() -> Iterator[Row]:
        for number, record in enumerate(records, 1):
            if not record.keys() <= known.keys():
                known.update(dict.fromkeys(record))
                check_columns(source, len(known))
                header[:] = map(str.strip, known)
            yield number, list(map(as_cell, map(record.get, known)))

    return chunks_of(source, header, rows(), "record", typed=True)


def _flat_records(source: str, values: Iterable[Any]) -> Iterator[Record]:
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict):
            raise InputError(
                f'{source}, record {number} must be an object such as {{"text": "..."}}; '
                f"got {json.dumps(value):.40}"
            )
        if dict in map(type, value.values()):
            value = dict(islice(_leaves(source, value), chunks.MAX_COLUMNS + 1))
        yield value


def _leaves(source: str, record: Record, path: str = "") -> Iterator[tuple[str, Any]]:
    check_limit(f"the length of a nested key in {source}", len(path), _MAX_PATH_CHARACTERS)
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(source, value, f"{path}{name}.")
        else:
            yield path + name, value


def _lists(leaves: Iterable[tuple[str, Any]]) -> dict[str, list[Any]]:
    """The lists of objects."""
    return {
        name: value
        for name, value in leaves
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }


def _holds_text(source: str, items: list[Any], options: Options) -> bool:
    objects = (item for item in items[:_ITEMS_TO_JUDGE_BY] if isinstance(item, dict))
    records = list(_flat_records(source, objects))
    prose = sum(any(isinstance(v, str) and is_prose(v) for v in r.values()) for r in records)
    return 2 * prose > len(records) or names.has_text(
        keys_of(source, records), options.text_columns
    )


def _is_a_review(record: Record, options: Options) -> bool:
    scalars = [name for name, value in record.items() if isinstance(value, str | None)]
    return names.has_text(scalars, options.text_columns)


def _is_named_reviews(name: str) -> bool:
    return "reviews" in names.words(name.rpartition(".")[2]) or names.key(name) == "review"


def _list_of_reviews(source: str, record: Record, options: Options, *, is_lone: bool) -> str | None:
    """The key of the list that holds prose. A review's own list holds the replies to it."""
    lists = _lists(record.items())
    found = [name for name in lists if _holds_text(source, lists[name], options)]
    if named := list(filter(_is_named_reviews, found)):
        found = [name for name in named if names.words(name)[-1] == "reviews"] or named
    elif not is_lone:
        is_rated = any(map(names.is_rating, record))
        found = [
            name
            for name in found
            if not _is_a_review(record, options) and "reply" not in names.hints(name)
            if not is_rated or any(map(names.is_rating, lists[name][0]))
        ]
    elif not found and not _is_a_review(record, options):
        found = list(filter(_is_named_reviews, lists)) or list(lists)
    if len(found) > 1:
        raise InputError(f"{source} has several lists, {names.listed(found)}; keep only one")
    return found[0] if found else None


def _unwrapped(source: str, whole: Record, options: Options) -> Iterable[Any]:
    """The records of {"reviews": [...]}, or of a table in any of pandas' layouts with names."""
    header, data = whole.get("columns"), whole.get("data")
    if isinstance(header, list) and isinstance(data, list) and not _lists([("", data)]):
        return _split_records(source, list(map(str, header)), data)
    if isinstance(whole.get("schema"), dict) and isinstance(data, list):
        return data
    if (tabled := _table_records(whole, options)) is not None:
        return tabled
    key = _list_of_reviews(source, flat := dict(_leaves(source, whole)), options, is_lone=True)
    return [whole] if key is None else list(flat[key])


def _split_records(source: str, header: list[str], rows: list[Any]) -> Iterator[Record]:
    if len(set(header)) < len(header):
        raise InputError(f"{source} has two columns of the same name; rename one")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(header):
            raise InputError(f"{source}, record {number} needs a list of {len(header)} values")
        yield dict(zip(header, row, strict=True))


def _table_records(whole: Record, options: Options) -> Iterable[Record] | None:
    """The rows of {column: {row: cell}}, {column: [cell]} or {row: {column: cell}}."""
    parts = list(whole.values())
    if not parts or not all(isinstance(part, dict | list) for part in parts):
        return None
    check = options.text_columns
    # A column of objects beside a column of text is still a column.
    texts = [part for name, part in islice(whole.items(), 500) if names.has_text([name], check)]
    cells = [next(iter(part.values() if isinstance(part, dict) else part), "") for part in texts]
    names_columns = any(not isinstance(cell, dict | list) for cell in cells)
    if not names_columns and _lists(whole.items()):
        return None
    are_objects = all(isinstance(part, dict) for part in parts)
    first = list(islice(parts[0], 500)) if are_objects else []
    holds_rows = are_objects and not names_columns and not _lists(parts[0].items())
    if holds_rows and (names.has_text(first, check) or all(map(str.isdigit, whole))):
        return ({"index": name, **part} for name, part in whole.items())
    columns = [dict(enumerate(part)) if isinstance(part, list) else part for part in parts]
    rows = dict.fromkeys(chain.from_iterable(columns))
    is_even = len(columns) > 1 and all(len(column) == len(rows) for column in columns)
    is_lone_text = len(columns) == 1 and names_columns and not names.has_text(first, check)
    if not (is_even or is_lone_text or all(str(row).isdigit() for row in rows)):
        return None
    return (dict(zip(whole, (c.get(row) for c in columns), strict=True)) for row in rows)


def _unnested(
    source: str, records: Iterator[Record], options: Options, skipped: Skipped
) -> Iterator[Record]:
    """Where each record is a place with a list of reviews, those reviews, each with its place."""
    key: str | None = None
    for record in records:
        is_a_review = _is_a_review(record, options)
        if (key := key or _list_of_reviews(source, record, options, is_lone=False)) is None:
            is_empty = any(value == [] and _is_named_reviews(n) for n, value in record.items())
            if is_a_review or not is_empty:
                yield from chain([record], records if is_a_review else ())
                continue
        reviews = record.get(key or "")
        if (is_a_review and reviews is None) or not isinstance(reviews, list | None):
            raise InputError(f"{source} has a list of reviews under {key!r} in only some records")
        skipped["with an empty list of reviews"] += not reviews
        parent = {names.PARENT + n: v for n, v in record.items() if not isinstance(v, list)}
        for review in _flat_records(source, reviews or ()):
            yield review | parent
