"""JSON Lines and JSON, in the shapes that scrapers and pandas write, as rows."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from fastaspect._utils.limits import check_limit
from fastaspect.errors import InputError
from fastaspect.io import chunks, names
from fastaspect.io.cells import is_prose
from fastaspect.io.chunks import Cell, Chunk, Row, Skipped, as_cell, check_columns, chunks_of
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
    places = {name: place for place, name in enumerate(keys)}
    header = [name.strip() for name in keys]

    def rows() -> Iterator[Row]:
        for number, record in enumerate(records, 1):
            cells: list[Cell] = [None] * len(header)
            for name, value in record.items():
                if name not in places:
                    check_columns(source, len(header) + 1)
                    places[name] = len(header)
                    header.append(name.strip())
                    cells.append(None)
                cells[places[name]] = as_cell(value)
            yield number, cells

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
    return names.has_text(keys_of(source, records), options.text_columns) or 2 * prose > len(
        records
    )


def _has_own_text(record: Record, options: Options) -> bool:
    strings = [name for name, value in record.items() if isinstance(value, str)]
    return names.has_text(strings, options.text_columns)


def _may_be_replies(record: Record, name: str, options: Options) -> bool:
    """Whether a list may belong to a review: its record has a text, or a rating that it lacks."""
    scalars = [key for key, value in record.items() if isinstance(value, str | None)]
    own, listed = (any(map(names.is_rating, keys)) for keys in (record, record[name][0]))
    is_review = names.has_text(scalars, options.text_columns) or (own and not listed)
    return is_review or "reply" in names.hints(name)


def _is_named_reviews(name: str) -> bool:
    return "reviews" in names.words(name.rpartition(".")[2]) or names.key(name) == "review"


def _only_list(source: str, found: list[str]) -> str:
    found = [name for name in found if names.words(name)[-1:] == ["reviews"]] or found
    if len(found) > 1:
        raise InputError(f"{source} has several lists, {names.listed(found)}; keep only one")
    return found[0]


def _unwrapped(source: str, whole: Record, options: Options) -> Iterable[Any]:
    """The records of {"reviews": [...]}, or of a table in any of pandas' layouts with names."""
    header, data = whole.get("columns"), whole.get("data")
    if isinstance(header, list) and isinstance(data, list) and not _lists([("", data)]):
        return _split_records(source, list(map(str, header)), data)
    if isinstance(whole.get("schema"), dict) and isinstance(data, list):
        return data
    if (tabled := _table_records(whole, options)) is not None:
        return tabled
    lists = _lists(_leaves(source, whole))
    named = [name for name in lists if _is_named_reviews(name)]
    with_text = [name for name in lists if _holds_text(source, lists[name], options)]
    is_one_review = not named and not with_text and _has_own_text(whole, options)
    if lists and not is_one_review:
        found = [name for name in named if name in with_text] or named or with_text or list(lists)
        return lists[_only_list(source, found)]
    return [whole]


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
        if key is None:
            lists = _lists(record.items())
            has_text = _has_own_text(record, options)
            found = [
                name
                for name, items in lists.items()
                if (_is_named_reviews(name) or not _may_be_replies(record, name, options))
                and _holds_text(source, items, options)
            ]
            is_empty = any(value == [] and _is_named_reviews(n) for n, value in record.items())
            if found:
                key = _only_list(source, found)
            elif has_text or not is_empty:
                yield record
                if has_text:
                    yield from records
                continue
        reviews = record.get(key or "")
        is_a_review = reviews is None and _has_own_text(record, options)
        if is_a_review or not isinstance(reviews, list | None):
            raise InputError(f"{source} has a list of reviews under {key!r} in only some records")
        skipped["with an empty list of reviews"] += not reviews
        parent = {names.PARENT + n: v for n, v in record.items() if not isinstance(v, list)}
        for review in _flat_records(source, reviews or ()):
            yield review | parent
