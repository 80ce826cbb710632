"""The columns that hold the reviewers' own ratings of aspects."""

from collections.abc import Mapping
from functools import lru_cache

from fastaspect.errors import InputError
from fastaspect.io import names
from fastaspect.io.chunks import Chunk
from fastaspect.io.options import Options
from fastaspect.io.roles.scores import Candidate
from fastaspect.seeds.sets import bundled_seeds, read_seeds

_RATING_WORDS = {"rating", "ratings", "score", "stars"}
_NO_ASPECT = {"id", "average", "overall", "derived", "parent", "recommend", "reply"}
# These are none either, unless the name says "rating" or is a usual aspect, such as "price".
_SELDOM_AN_ASPECT = {"count", "date", "version", "kind"}


def _aspect_name(column: str) -> str:
    """ "Seat Width Rating" rates seat_width."""
    found = names.words(names.without_note(column))
    return "_".join([word for word in found if word not in _RATING_WORDS] or found)


def _key(name: str) -> str:
    return names.key(_aspect_name(name)).removesuffix("s")


def expected(chunk: Chunk, free: Mapping[int, Candidate], options: Options) -> dict[str, int]:
    """The columns of ratings that are named like the aspects of the seeds or the model."""
    rated: dict[str, int] = {}
    for aspect in (name for name in options.expected if name not in options.aspects):
        found = []
        for index, column in free.items():
            group, _, last = (name := chunk.header[index]).rpartition(".")
            spellings = [name, last] if names.is_rating(group) else [name]
            is_named = _key(aspect) in filter(None, map(_key, spellings))
            if is_named and _may_hold_ratings(column):
                found.append(index)
        found = [index for index in found if chunk.header[index] == aspect] or found
        if len(found) > 1 and options.read_aspects:
            raise InputError(
                f"{chunk.source} has several columns that may rate {aspect!r}: "
                f"{names.listed(chunk.header[index] for index in found)}; "
                f"choose with {options.spelled('aspects')}"
            )
        if found:
            rated[aspect] = found[0]
    return rated


def _may_hold_ratings(column: Candidate) -> bool:
    # Past 100, numbers under "room" are more likely the rooms' own.
    is_in_range = not column.values.sample or 0 < column.ratings.highest <= 100
    return is_in_range and (column.values.prose < 0.5 or bool(column.ratings.levels))


def guessed(
    chunk: Chunk, free: Mapping[int, Candidate], top: float, options: Options
) -> tuple[dict[str, int], list[str]]:
    """The other columns that hold ratings up to `top`, and a doubt if their names do not say so."""
    found: dict[str, int] = {}
    doubtful = []
    for index, column in free.items():
        name, hints, shown = chunk.header[index], column.hints, column.ratings
        aspect = name if _aspect_name(name) in found else _aspect_name(name)
        # Only 0 and 1 is a yes or a no.
        holds_ratings = shown.fit > 0 and min(top, 2) <= shown.highest <= top
        if name in chunk.aspects:
            found[aspect] = index
        elif holds_ratings and aspect and not hints & _NO_ASPECT and not names.is_rating(name):
            is_plain = bool(_RATING_WORDS & set(names.words(name))) or _is_usual(aspect)
            if is_plain or not hints & _SELDOM_AN_ASPECT:
                found[aspect] = index
                if not is_plain:
                    doubtful.append(name)
    doubt = (
        f"these columns hold small numbers, and are taken for aspect ratings: "
        f"{names.listed(doubtful)}; if any is something else, name the right ones with "
        f"{options.spelled('aspects')}"
    )
    return found, [doubt] if doubtful else []


@lru_cache(1024)
def _is_usual(aspect: str) -> bool:
    bundled = (name for seeds in map(read_seeds, bundled_seeds()) for name in seeds)
    usual = {word.removesuffix("s") for name in bundled for word in names.words(name)}
    return {word.removesuffix("s") for word in names.words(aspect)} <= usual | {"and"}
