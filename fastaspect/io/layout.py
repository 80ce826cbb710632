"""Which column holds what: as the user named them, else as their names and cells make obvious."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastaspect.errors import InputError, warn
from fastaspect.io import advice, names
from fastaspect.io.cells import (
    THUMBS,
    RatingColumn,
    as_labels,
    as_text,
    is_missing,
    is_number,
    read_ratings,
    spelling,
)
from fastaspect.io.chunks import Chunk, Nested
from fastaspect.io.options import Options

_SAMPLE = 200
_PROSE_WORDS = 4
# Past this, numbers in a column named "room" are more likely room numbers than ratings.
_HIGHEST_USUAL_RATING = 100
# A column with a few stray cells is still taken for ratings, so that they get a message.
_SHARE_ON_SCALE = 0.8
_RECORDS = re.compile(r"""\[?\s*\{\s*["']""")
_TOO_LITTLE = {"-1", "0", "1", "-1.0", "0.0", "1.0"}


@dataclass(frozen=True)
class Layout:
    """Places in `header`.

    `guessed` names the aspects that only their cells speak for. `refused` names the columns that
    hold something else, and `is_final` is false while a column has shown too little to tell.
    """

    header: Sequence[str]
    text: list[int]
    pros: int | None
    cons: int | None
    overall: int | None
    entity: int | None
    aspects: dict[str, int]
    guessed: list[str]
    refused: set[str]
    is_final: bool

    def describe(self) -> str:
        def name(index: int | None) -> str:
            return "(none)" if index is None else self.header[index]

        sides = {"pros": self.pros, "cons": self.cons}
        parts = [
            *[f"text = {' + '.join(map(name, self.text))}"] * bool(self.text),
            *(f"{side} = {name(index)}" for side, index in sides.items() if index is not None),
            f"overall = {name(self.overall)}",
            f"entity = {name(self.entity)}",
        ]
        if self.aspects:
            parts.append(f"aspects = {', '.join(map(name, self.aspects.values()))}")
        return "; ".join(parts)


def choose_layout(chunk: Chunk, options: Options, earlier: Layout | None = None) -> Layout:
    """Columns that served in `earlier` rows keep their roles, if this chunk has them."""
    return _Chooser(chunk, options, earlier).layout()


def find_date(chunk: Chunk, options: Options, name: str | None) -> int | None:
    if name is not None:
        return chunk.require(name) if name else None
    for pattern in names.DATE:
        if found := names.matching(chunk.header, pattern):
            return _only(chunk, options, found, "date")
    dates = [index for index, other in enumerate(chunk.header) if "date" in names.words(other)]
    return _only(chunk, options, dates, "date") if dates else None


def _only(chunk: Chunk, options: Options, found: list[int], option: str) -> int:
    if len(found) > 1:
        raise InputError(
            f"{chunk.source} has several columns that may be the {option}: "
            f"{names.listed(chunk.header[index] for index in found)}; "
            f"choose with {options.spelled(option)}"
        )
    return found[0]


class _Chooser:
    def __init__(self, chunk: Chunk, options: Options, earlier: Layout | None) -> None:
        self._chunk = chunk
        self._options = options
        self._earlier = earlier
        self._taken: set[int] = set()
        self._refused = set(earlier.refused if earlier else ())
        self._levels = set(map(spelling, options.levels))
        self._is_final = True

    def layout(self) -> Layout:
        options, earlier = self._options, self._earlier
        text = [self._named(name) for name in dict.fromkeys(options.text)]
        pros = self._named(options.pros) if options.pros else None
        cons = self._named(options.cons) if options.cons else None
        overall = self._named(options.overall) if options.overall else None
        entity = self._named(options.entity) if options.entity else None
        aspects = {aspect: self._named(name) for aspect, name in options.aspects.items()}
        for aspect in options.expected:
            if aspect not in aspects and (index := self._expected(aspect)) is not None:
                aspects[aspect] = index
        pros, cons = self._pros_and_cons(text, pros, cons)
        text = [index for index in text if index not in (pros, cons)]
        if not options.text:
            text = (earlier and self._kept(earlier.text)) or self._named_text()
            if not text and pros is None and cons is None:
                text = self._unnamed_text()
            self._taken.update(text)
        if options.overall is None:
            found = (earlier and self._kept([earlier.overall])) or self._overall()
            overall = self._take(found, "overall")
        if options.entity is None:
            found = (earlier and self._kept([earlier.entity])) or self._entity()
            entity = self._take(found, "entity")
        guessed = self._guess_aspects() if options.guess_aspects else {}
        aspects = guessed | aspects if options.read_aspects else {}
        roles = text, pros, cons, overall, entity, aspects
        return Layout(self._chunk.header, *roles, list(guessed), self._refused, self._is_final)

    def _named(self, name: str) -> int:
        index = self._chunk.require(name)
        self._taken.add(index)
        return index

    def _take(self, found: list[int], option: str) -> int | None:
        self._taken.update(found)
        return _only(self._chunk, self._options, found, option) if found else None

    def _kept(self, places: Sequence[int | None]) -> list[int]:
        header = self._earlier.header if self._earlier else ()
        found = list(places)
        if header != self._chunk.header:
            found = [None if place is None else self._chunk.find(header[place]) for place in places]
        kept = [index for index in found if index is not None]
        return kept if len(kept) == len(places) else []

    def _free(self, pattern: str = ".*") -> list[int]:
        """The columns that fit and have no role yet. Those of a review's parent fit no others."""
        header = self._chunk.header
        return [
            index
            for index in names.matching(header, pattern)
            if index not in self._taken
            and header[index].startswith(names.PARENT) == (pattern in names.PARENT_ENTITY)
        ]

    def _filled(self, found: list[int]) -> list[int]:
        """An empty column gives way to one with cells."""
        return [index for index in found if self._sample(index)] or found

    def _sample(self, index: int) -> list[str]:
        """Some of a column's distinct cells that are not missing."""
        cells = list(dict.fromkeys(self._chunk.column(index)))[:_SAMPLE]
        return [as_text(cell) for cell in cells if not is_missing(cell)]

    def _is_numeric(self, index: int) -> bool:
        cells = self._sample(index)
        numbers = sum(is_number(cell) or spelling(cell) in self._levels for cell in cells)
        return 2 * numbers >= len(cells)

    def _may_be_text(self, index: int) -> bool:
        cells = self._sample(index)
        is_flag = all(spelling(cell) in THUMBS for cell in cells)
        return not (cells and (is_flag or self._is_numeric(index)))

    def _is_prose(self, index: int) -> bool:
        def length(text: str) -> float:
            # Chinese has about two characters a word, and no spaces.
            return len(text.split()) + sum("一" <= mark <= "鿿" for mark in text) / 2

        lengths = [0 if _RECORDS.match(c) else length(c[:200]) for c in self._sample(index)]
        return bool(lengths) and sum(lengths) >= _PROSE_WORDS * len(lengths)

    def _ratings(self, index: int) -> RatingColumn:
        options = self._options
        cells = self._chunk.column(index)
        return read_ratings(cells, options.aspect_scale, options.missing, options.levels)

    def _pros_and_cons(
        self, text: list[int], pros: int | None, cons: int | None
    ) -> tuple[int | None, int | None]:
        """Those that were not named: among the text's columns if these were, else among all."""
        options, header = self._options, self._chunk.header
        found = []
        for pattern in names.PROS_AND_CONS:
            fitting = [i for i in names.matching(header, pattern) if i in text]
            found.append(list(filter(self._may_be_text, fitting if text else self._free(pattern))))
        sides = [pros, cons]
        for side, (word, given) in enumerate([("pros", options.pros), ("cons", options.cons)]):
            if given is None and len(found[side]) == 1:
                # Alone, "positive" may be anything, and "icons" ends in "cons" too.
                has_partner = found[1 - side] or sides[1 - side] is not None
                if has_partner or word in names.words(header[found[side][0]]):
                    sides[side] = self._take(found[side], word)
        return sides[0], sides[1]

    def _named_text(self) -> list[int]:
        found = [
            index
            for index in self._free(names.TEXT[0])
            if not (self._sample(index) and self._is_numeric(index))
        ]
        # A list of "comments" beside the text holds the replies to it.
        found = [i for i in found if Nested not in map(type, self._chunk.column(i))] or found
        return [_only(self._chunk, self._options, self._filled(found), "text")] if found else []

    def _unnamed_text(self) -> list[int]:
        """The only column of prose, else the only one whose name hints at it. Never a reply."""
        chunk, header = self._chunk, self._chunk.header
        hinted = [
            index
            for index in self._free(names.PERHAPS_TEXT)
            if self._sample(index) and self._may_be_text(index)
            if not names.is_reply(header[index]) and not names.is_count(header[index])
        ]
        # A survey's "Response" is the review, but beside "Remarks" it is the owner's.
        answers = self._free("response|answer") if hinted else []
        prose = [
            index
            for index in self._free()
            if self._is_prose(index) and not names.is_reply(header[index]) and index not in answers
        ]
        # A name that is a sentence, or the only name, may be a review in a file with no header.
        if len(prose) == 1 and len(header) > 1:
            name = header[prose[0]]
            is_asked = names.is_question(name) and names.count_known(header, ())
            if is_asked or 0 < len(names.words(name)) < _PROSE_WORDS:
                return prose
        hinted = [index for index in hinted if len(names.words(header[index])) < 3]
        if len(hinted) == 1 and len(header) > 1 and (not prose or hinted[0] in prose):
            return hinted
        raise InputError(
            f"cannot tell which column of {chunk.source} holds the text; name it with "
            f"{self._options.spelled('text')}: {chunk.listing}"
        )

    def _overall(self) -> list[int]:
        chunk, options = self._chunk, self._options
        tiers = [list(filter(self._is_numeric, self._free(pattern))) for pattern in names.OVERALL]
        for found in tiers:
            if any(map(self._sample, found)):
                return self._filled(found)
        if any(tiers):
            return next(filter(None, tiers))
        for index in self._free("|".join(names.OVERALL)):
            if options.scale == (0, 1) and spelling(self._sample(index)[0]) in THUMBS:
                return [index]
            cells = self._sample(index)
            doubt = f"is not read as the overall rating: it holds cells such as {cells[0]!r:.40}"
            how = advice.for_words(cells, options)
            warn(f"{chunk.header[index]!r} {doubt}{f'; {how}' if how else ''}")
        # One column such as "employer_rating" is the overall rating; several are aspects.
        rated = [
            index
            for index, name in enumerate(chunk.header)
            if names.ends_in_rating(name) and not name.startswith(names.PARENT)
        ]
        if len(rated) == 1 and rated[0] not in self._taken and self._is_numeric(rated[0]):
            return rated
        found = list(filter(self._is_small, self._free(names.PERHAPS_OVERALL)))
        if self._levels and not found:
            found = [i for i in self._free() if self._levels & set(map(spelling, self._sample(i)))]
            found = list(filter(self._is_numeric, found))
        return found if len(found) == 1 else []

    def _is_small(self, index: int) -> bool:
        if not self._sample(index) or not self._is_numeric(index):
            return False
        return not np.any(self._ratings(index).numbers > max(10, self._options.scale.high))

    def _repeats(self, index: int) -> bool:
        labels = list(filter(None, as_labels(self._chunk.column(index))))
        return not self._is_numeric(index) and 2 * len(set(labels)) <= len(labels)

    def _entity(self) -> list[int]:
        sure, perhaps = names.ENTITY
        found = self._free(sure) or next(filter(None, map(self._free, names.PARENT_ENTITY)), [])
        found = found or [
            index
            for index in self._free(perhaps)
            if self._sample(index)
            and (names.is_count(self._chunk.header[index]) or not self._holds_ratings(index))
        ]
        if not found:
            # An empty column may yet fill.
            self._is_final &= all(map(self._sample, self._free(perhaps)))
            found = list(filter(self._repeats, self._free(names.PERHAPS_ENTITY)))
            return found if len(found) == 1 and not self._earlier else []
        keys = {names.key(self._chunk.header[index]): index for index in found}
        ids = [key for key in keys if key.endswith("id")]
        if len(found) == 2 and len(ids) == 1 and keys.keys() & {ids[0][:-2], ids[0][:-2] + "name"}:
            # Names read better than ids, but two hotels may share a name.
            number = keys.pop(ids[0])
            (name,) = keys.values()
            numbers, labels = (as_labels(self._chunk.column(index)) for index in (number, name))
            self._taken.update(found)
            distinct = len(set(zip(numbers, labels, strict=True))) == len(set(labels))
            return [name if distinct else number]
        return found

    def _expected(self, aspect: str) -> int | None:
        header = self._chunk.header
        found = [index for index in self._free() if names.names_aspect(header[index], aspect)]
        highest = max(_HIGHEST_USUAL_RATING, self._options.aspect_scale.high)
        found = [
            index
            for index in found
            if self._is_numeric(index)
            and 2 * np.sum((numbers := self._ratings(index).numbers) > highest)
            <= np.sum(~np.isnan(numbers))
        ]
        found = [index for index in found if header[index] == aspect] or found
        if len(found) > 1 and not self._options.read_aspects:
            self._taken.update(found)
            return None
        if len(found) > 1:
            raise InputError(
                f"{self._chunk.source} has several columns that may rate {aspect!r}: "
                f"{names.listed(header[index] for index in found)}; "
                f"choose with {self._options.spelled('aspects')}"
            )
        self._taken.update(found)
        return found[0] if found else None

    def _holds_ratings(self, index: int) -> bool:
        if not self._sample(index) or not self._is_numeric(index):
            return False
        column = self._ratings(index)
        rated, wrong = np.sum(~np.isnan(column.ratings)), np.sum(column.wrong)
        # Only 0 and 1 is a yes or a no.
        is_flag = self._options.aspect_scale.high > 1 and not np.any(column.numbers > 1)
        return bool(rated and not is_flag and rated >= _SHARE_ON_SCALE * (rated + wrong))

    def _guess_aspects(self) -> dict[str, int]:
        known = [*self._chunk.aspects, *(self._earlier.guessed if self._earlier else ())]
        guessed: dict[str, int] = {}
        for index in self._free():
            column = self._chunk.header[index]
            aspect = names.aspect_name(column)
            aspect = column if aspect in guessed else aspect
            has_role = names.matching([column], "|".join([*names.OVERALL, *names.DATE]))
            if aspect in known:
                guessed.setdefault(aspect, index)
            elif has_role or names.is_count(column) or column in self._refused:
                continue
            elif self._holds_ratings(index):
                guessed.setdefault(aspect, index)
            elif set(self._sample(index)) <= _TOO_LITTLE:
                self._is_final = False
            else:
                self._refused.add(column)
        return guessed
