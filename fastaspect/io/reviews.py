"""Whole files as one corpus."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect._utils.storage import FilePath
from fastaspect._utils.threads import thread_count
from fastaspect.corpus.access import assemble
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.dates import ORDERS
from fastaspect.corpus.details import Details
from fastaspect.corpus.index import RowIndex
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError
from fastaspect.io.batches import Batch, BatchReader
from fastaspect.io.formats.frames import Frame
from fastaspect.io.options import Options
from fastaspect.text import check_language
from fastaspect.text.languages import AUTO

# Texts that are not kept are turned into tokens, and let go, this many characters at a time.
_HELD_CHARACTERS = 1 << 27


def read_reviews(
    paths: FilePath | Iterable[FilePath] | Any,
    *,
    text: str | Sequence[str] | None = None,
    pros: str | None = None,
    cons: str | None = None,
    overall: str | None = None,
    entity: str | None = None,
    aspects: Sequence[str] | Mapping[str, str] | None = None,
    scale: tuple[float, float] | None = None,
    aspect_scale: tuple[float, float] | None = None,
    missing: str | float | Sequence[str | float] = (),
    levels: Sequence[str] | None = None,
    language: str = AUTO,
    encoding: str = "utf-8",
    sheet: str | None = None,
    date: str | None = None,
    date_order: str | None = None,
    keep: str | Sequence[str] = (),
    keep_text: bool = True,
    n_jobs: int | None = None,
) -> Corpus:
    """Read reviews from a frame, or from CSV, TSV, JSON, Parquet, workbook or TripAdvisor files.

    A column that is not named is found by its values and its name. Case and spacing do not matter.

    Parameters
    ----------
    paths : path, list of paths, or a pandas, Polars or Arrow table
        A file is plain, or compressed with gzip, bzip2 or xz. "-" is standard input. Every row of a
        table keeps its place, and the tables of findings carry a pandas frame's index.
    text : str or list of str, optional
        The column of text, or several to join.
    pros, cons : str, optional
        The columns of what reviewers liked and disliked. They join the text under the headings
        "Pros:" and "Cons:". "" means none.
    overall, entity : str, optional
        The column of overall ratings, and that of what each review is about. "" means none.
    aspects : list of columns, or mapping of aspect to column, optional
        The reviewers' own aspect ratings. By default, the other columns that plainly hold ratings.
    scale, aspect_scale : (worst, best), optional
        The scales of the overall and the aspect ratings, by default those that the values show.
        `scale` alone gives both. Ratings on (5, 1) are turned round, so that 5 is best.
    missing : value or list of values
        What else means "not rated", beside a blank, "NA", and a 0 or -1 that is off the scale.
    levels : list of str, optional
        Words that stand for ratings, from worst to best. They lie evenly over the scale.
    language : str
        "auto" tells each review's own. A code, such as "en", "zh" or "de", is a little faster.
    encoding : str
        The encoding of text files that have no byte-order mark.
    sheet : str, optional
        The sheet of a workbook, if several hold reviews.
    date : str, optional
        The column of dates. "" means none. In one that was only found, bad dates only warn.
    date_order : "dmy", "mdy" or "ymd", optional
        How to read dates such as 01/02/24, if the column does not show it.
    keep : str or list of str
        Further columns to group findings by, such as "version".
    keep_text : bool
        False saves memory, and gives up `explain` and `analyse`.
    n_jobs : int, optional
        Threads for reading the text. None is one, and -1 is one a core.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import fastaspect as fa
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "reviews.csv")
    ...     _ = path.write_text("Hotel;Review;Stars;Room\\nAlba;Tiny room.;3,5;2\\n")
    ...     corpus = fa.read_reviews(path)
    >>> corpus, corpus.entities, corpus.overall.tolist()
    (<Corpus of 1 reviews in 'auto', rated on room>, ['Alba'], [3.5])
    """
    frame = Frame.of(paths)
    files = (frame,) if frame else _several(paths, "paths", str, os.PathLike)
    if not files:
        raise InputError("read_reviews needs at least one path")
    single: dict[str, Any] = {"pros": pros, "cons": cons, "overall": overall, "entity": entity}
    single |= {"sheet": sheet, "date": date, "date_order": date_order}
    for name, value in single.items():
        if not isinstance(value, str | None):
            raise InputError(f"{name} must be one name; got {value!r:.40}")
    if date_order not in (None, *ORDERS):
        raise InputError(f"date_order must be one of {', '.join(ORDERS)}; got {date_order!r:.40}")
    thread_count(n_jobs)
    named = _several(aspects, "aspects", str)
    columns = _several(aspects.values(), "aspects", str) if isinstance(aspects, Mapping) else named
    options = Options(
        text=_several(text, "text", str),
        **single,
        aspects=dict(zip(named, columns, strict=True)),
        guess_aspects=aspects is None,
        scale=None if scale is None else Scale.stated(scale),
        aspect_scale=None if aspect_scale is None else Scale.stated(aspect_scale, "aspect_scale"),
        missing=tuple(map(str, _several(missing, "missing", str, int, float))),
        levels=_several(levels.split(",") if isinstance(levels, str) else levels, "levels", str),
        encoding=str(encoding),
        language=check_language(language),
        read_details=True,
        keep=_several(keep, "keep", str),
        n_jobs=n_jobs,
    )
    reader = BatchReader(files, options)
    return gather(reader, reader, keep_text=keep_text, index=RowIndex.of(paths) if frame else None)


def _several(value: Any, name: str, *kinds: type) -> tuple[Any, ...]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    values = () if value is None else tuple(value) if is_many else (value,)
    if not all(isinstance(item, kinds) for item in values):
        raise InputError(f"{name} must be a string or a list of strings; got {value!r:.60}")
    return values


def gather(
    reader: BatchReader, batches: Iterable[Batch], *, keep_text: bool, index: RowIndex | None = None
) -> Corpus:
    """One corpus of a reader's batches."""
    options = reader.options
    contents: list[Content] = []
    texts: list[str] = []
    entities: list[str | None] = []
    rated: list[tuple[dict[str | None, Floats], int]] = []
    details: list[tuple[Details, int]] = []
    held, has_entities = 0, False

    def content() -> Content:
        return Content.of_texts(tuple(texts), options.language, options.n_jobs, keep_text)

    for batch in batches:
        if held > _HELD_CHARACTERS:
            contents.append(content())
            texts, held = [], 0
        texts += batch.texts
        held += 0 if keep_text else sum(map(len, batch.texts))
        entities += batch.entities or [None] * len(batch)
        has_entities |= batch.entities is not None
        rated.append((batch.numbers, len(batch)))
        details.append((batch.details, len(batch)))
    contents.append(content())
    texts.clear()

    def ratings(aspect: str | None) -> Floats:
        parts = [numbers.get(aspect, np.full(count, np.nan)) for numbers, count in rated]
        return reader.ratings.on_scale(np.concatenate(parts), aspect)

    aspects = dict.fromkeys(name for numbers, _ in rated for name in numbers if name is not None)
    # An entity gets its commonest spelling, so that the order of rows makes no difference.
    usual: dict[str | None, str] = {
        next(iter(counts)): max(counts, key=lambda name: (counts[name], name.istitle(), name))
        for counts in reader.spellings.values()
        if len(counts) > 1
    }
    if usual:
        entities = list(map(usual.get, entities, entities))
    joined = Details.concat(details)
    has_dates = joined.dates is not None and not np.isnat(joined.dates).all()
    dates = joined.dates if has_dates and not reader.dates.has_failed else None
    return assemble(
        contents[0] if len(contents) == 1 else Content.concat(contents),
        ratings(None),
        entities if has_entities else None,
        {aspect: ratings(aspect) for aspect in aspects if aspect not in reader.ratings.dropped},
        *reader.ratings.settle(),
        replace(
            joined,
            dates=dates,
            index=index,
            remarks=tuple(f"{remark}." for remark in reader.remarks()),
        ),
    )
