"""Which column has which role: the one that the user named, or else the best by its score."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from fastaspect.corpus.dates import readings
from fastaspect.errors import InputError
from fastaspect.io import names
from fastaspect.io.cells import is_missing, is_prose, spelling
from fastaspect.io.chunks import Cell, Chunk
from fastaspect.io.options import Options
from fastaspect.io.people import names_people
from fastaspect.io.roles import aspects
from fastaspect.io.roles.scales import STARS, rating_of
from fastaspect.io.roles.scores import ENOUGH, Candidate
from fastaspect.io.roles.values import Values

_SHOWN_ROLES = ("text", "title", "overall", "date", "version", "entity")
_NOUNS = {"overall": "overall rating", "date": "date"}
_WAYS_TO_NAME = {"id", "name", "title"}
# Scores closer than this are equal.
_MARGIN = 0.04
# A name with this weight makes its column look like one of that role.
_TELLING_NAME = 0.45


@dataclass(eq=False)
class Layout:
    """Places in `header`. `names` has the question, if known, for a code such as Q1."""

    header: Sequence[str]
    names: Sequence[str]
    text: list[int] = field(default_factory=list)
    # "pros" or "cons", for those of `text` that are one or the other.
    sides: dict[int, str] = field(default_factory=dict)
    # The column of the question, for those of `text` that answer another one in each row.
    questions: dict[int, int] = field(default_factory=dict)
    # The starts (0) and ends (-1) to leave out of each of `text`.
    boilerplate: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    title: int | None = None
    overall: int | None = None
    entity: int | None = None
    date: int | None = None
    version: int | None = None
    review_id: int | None = None
    segments: list[int] = field(default_factory=list)
    people: list[int] = field(default_factory=list)
    aspects: dict[str, int] = field(default_factory=dict)
    # The aspects that only their cells speak for, and the highest rating that they may hold.
    guessed: list[str] = field(default_factory=list)
    aspect_top: float = STARS.high
    # The words that stand for ratings, in each column of ratings.
    levels: dict[int, list[str]] = field(default_factory=dict)
    # The columns that looked like one of a role, and were not used.
    unused: dict[str, list[str]] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    # The cells of the columns that have shown too little to tell.
    waiting: dict[int, set[Cell]] = field(default_factory=dict)

    def serves(self, chunk: Chunk) -> bool:
        """Whether later rows give no cause to look at the columns again."""
        same = chunk.header == self.header
        return same and all(seen.issuperset(chunk.column(i)) for i, seen in self.waiting.items())


class Chooser:
    """The roles in chunks of one table. Where it goes on from `earlier`, roles are only added."""

    def __init__(self, chunks: Sequence[Chunk], options: Options, earlier: Layout | None) -> None:
        self.chunk, self.options = chunks[0], options
        header, titles = self.chunk.header, self.chunk.captions or self.chunk.header
        cells = (list(chain(*(part.column(i) for part in chunks))) for i in range(len(header)))
        pairs = zip(map(Values, cells), titles, strict=True)
        self.columns = [Candidate(own, name, names.hints(name), options) for own, name in pairs]
        prose = [column.values.variety for column in self.columns if column.values.prose > 0.3]
        # Among names that are all unknown, an unknown word says nothing.
        is_foreign = not any(c.hints & (names.TEXT_HINTS | {"question"}) for c in self.columns)
        # Where another column names the people, a plain "name" is that of a thing.
        has_people = any(c.hints in ({"person", "name"}, {"person", "title"}) for c in self.columns)
        for column in self.columns:
            column.usual_variety = max(prose, default=1)
            if has_people and column.hints == {"name"}:
                column.hints |= {"group"}
            if is_foreign and column.hints == {"other"}:
                column.hints = frozenset()
        self.layout, self.free = Layout(header, titles), list(range(len(header)))
        if earlier and tuple(header[: len(earlier.header)]) == tuple(earlier.header):
            self.layout = replace(earlier, header=header, names=titles, doubts=[])
            self.free = [*earlier.waiting, *self.free[len(earlier.header) :]]

    def choose(self) -> Layout:
        options, layout = self.options, self.layout
        given = {role: getattr(options, role) for role in ("overall", "entity", "date")}
        for role, name in given.items():
            if name:
                setattr(layout, role, self._named(name))
        text = [self._named(name) for name in dict.fromkeys(options.text_columns)]
        rated = {aspect: self._named(name) for aspect, name in options.aspects.items()}
        rated |= aspects.expected(self.chunk, {i: self.columns[i] for i in self.free}, options)
        self._take(*rated.values())
        for role in "entity", "version", "overall", "date":
            if given.get(role) is None and getattr(layout, role) is None:
                setattr(layout, role, self._best(role))
        self._texts(text)
        if layout.review_id is None:
            layout.review_id = self._best("review_id")
        shown = STARS if layout.overall is None else self.columns[layout.overall].ratings.scale
        layout.aspect_top = max(
            options.aspect_scale or options.scale or [*shown, layout.aspect_top]
        )
        if options.guess_aspects:
            free = {index: self.columns[index] for index in self.free}
            guessed, doubts = aspects.guessed(self.chunk, free, layout.aspect_top, options)
            layout.guessed, rated = [*layout.guessed, *guessed], guessed | rated
            layout.doubts += doubts
            self._take(*guessed.values())
        layout.aspects = layout.aspects | rated if options.read_aspects else {}
        self._note_the_rest([role for role in _SHOWN_ROLES if given.get(role) != ""])
        return layout

    def _note_the_rest(self, roles: list[str]) -> None:
        """Fills in the levels, segments and people, and notes what the free columns look like."""
        layout, columns = self.layout, self.columns
        rated = (i for i in (layout.overall, *layout.aspects.values()) if i is not None)
        layout.levels = {index: columns[index].ratings.levels for index in rated} | layout.levels
        layout.segments = [*layout.segments, *self._passing("segment")]
        people = (
            i for i in self.free if i not in layout.segments and names_people(layout.names[i])
        )
        layout.people = sorted({*layout.people, *people})
        layout.unused, layout.waiting = {}, {}
        for index in self.free:
            column = columns[index]
            if all(spelling(text) in ("-1", "0", "1") for text in column.values.sample):
                layout.waiting[index] = set(column.values.cells)
            looks = {r: max(column.fit(r), column.score(r)) for r in roles if column.values.sample}
            named = [r for r in looks if column.hinted(r) >= _TELLING_NAME and r != "text"]
            if looks.get("date") and layout.date is None and not column.hints:
                looks["date"] = ENOUGH  # Unnamed numbers that may count days or seconds.
            if alike := named or [role for role in looks if looks[role] >= 0.9 * ENOUGH]:
                layout.unused.setdefault(alike[0], []).append(layout.header[index])
            for role in _NOUNS.keys() & named:
                if getattr(layout, role) is None and not column.fit(role):
                    layout.doubts.append(self._misfit(index, role))

    def _misfit(self, index: int, role: str) -> str:
        """Why a column that is named for a role does not have it."""
        options, cells = self.options, self.chunk.column(index)
        read = readings if role == "date" else lambda cell: rating_of(cell, (), options, STARS)
        row = max(range(len(cells)), key=lambda n: (not is_missing(cells[n]), not read(cells[n])))
        return (
            f"{self.chunk.header[index]!r} is not read as the {_NOUNS[role]}, because of "
            f"{self.chunk.quoted(row, index)}; to insist, give {options.spelled(role)}"
        )

    def _named(self, name: str) -> int:
        self._take(index := self.chunk.require(name))
        return index

    def _take(self, *places: int) -> None:
        self.free = [index for index in self.free if index not in places]

    def _score(self, index: int, role: str) -> float:
        score = self.columns[index].score(role)
        if score >= ENOUGH and role in ("overall", "date", "title") and self._is_fixed(index):
            # It describes the entity, as its average rating does, and not the review.
            return score - ENOUGH if role == "title" else max(score - 0.3, ENOUGH)
        return score

    def _is_fixed(self, index: int) -> bool:
        entity = None if self.layout.entity is None else self.columns[self.layout.entity].values
        return self.columns[index].values.follows(entity)

    def _passing(self, role: str) -> dict[int, float]:
        """The free columns that score enough, the best first."""
        scores = {i: self._score(i, role) for i in self.free if self.columns[i].may_pass(role)}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        return {index: scores[index] for index in ranked if scores[index] >= ENOUGH}

    def _best(self, role: str) -> int | None:
        if not (scores := self._passing(role)):
            return None
        best, columns = next(iter(scores)), self.columns
        rivals = [i for i in scores if columns[i].values.cells != columns[best].values.cells]
        if role == "entity":
            # Names read better than ids, but two hotels may share a name. So an id wins over
            # the name of the same thing if it tells more of them apart.
            subject = columns[best].hints - _WAYS_TO_NAME
            for index in [i for i in rivals if columns[i].hints - _WAYS_TO_NAME == subject]:
                is_finer = columns[index].values.distinct > columns[best].values.distinct
                if is_finer and "id" in columns[index].hints:
                    best, rivals = index, []
        # "Food rating" is no more the overall one than "Room rating", whichever fits better.
        kin = columns[best].hints if role == "overall" and "other" in columns[best].hints else None
        least = scores[best] - _MARGIN
        equal = [best, *(i for i in rivals if scores[i] > least or columns[i].hints == kin)]
        if len(equal) > 1 and role in ("overall", "date", "entity"):
            doubt = (
                f"{self.chunk.source} has several columns that may be the {role}: "
                f"{names.listed(self.chunk.header[index] for index in sorted(equal))}; "
                f"choose with {self.options.spelled(role)}"
            )
            if role == "overall":
                # Any of the dates or entities is a true one, but these may each rate one aspect.
                if all(names.is_rating(columns[index].name) for index in equal):
                    raise InputError(doubt)
                self.layout.doubts.append(f"{doubt}, or none is used")
                return None
            self.layout.doubts.append(f"{doubt}, or {self.chunk.header[best]!r} is used")
        self._take(best)
        return best

    def _texts(self, named: list[int]) -> None:
        """Chooses the columns of text, with their title, their sides and their questions."""
        options, layout, columns = self.options, self.layout, self.columns
        asked = self._passing("question") if len(self.free) + len(named) > 1 else {}
        if not options.text:
            # A column of questions is no text, and is free again once the texts are chosen.
            spared = self.free
            self._take(*asked)
            named = sorted({*layout.text, *named, *self._answers([*layout.text, *named])})
            self.free = [index for index in spared if index not in named]
            layout.title = self._best("title") if layout.title is None else layout.title
        layout.text, layout.sides = list(dict.fromkeys(named)), {}
        for side, name in ("pros", options.pros), ("cons", options.cons):
            hinted = [i for i in layout.text if side in columns[i].hints and name is None]
            layout.sides |= dict.fromkeys([self.chunk.require(name)] if name else hinted, side)
        for question in sorted(asked):
            answers = [i for i in layout.text if i not in {*layout.sides, *layout.questions}]
            if answers and question in self.free:
                nearest = min(answers, key=lambda index: abs(index - question - 0.5))
                layout.questions[nearest] = question
                self._take(question)
        if not layout.text and layout.title is None:
            raise InputError(
                f"cannot tell which column of {self.chunk.source} holds the text; name it with "
                f"{options.spelled('text')}: {self.chunk.listing}"
            )

    def _answers(self, known: list[int]) -> list[int]:
        """The columns that a reviewer wrote, beside those that are known."""
        columns, options = self.columns, self.options
        left_out = {side for side in ("pros", "cons") if getattr(options, side) is not None}
        passing = [i for i in self._passing("text") if not columns[i].hints & left_out]
        # A sentence for a name, or the only name, may be a review in a file with no header.
        if not any(names.count_known([c.name], ()) or "question" in c.hints for c in columns):
            is_lone = (
                len(columns) == 1 and " " in columns[0].name and "text" not in columns[0].hints
            )
            passing = [i for i in passing if not is_prose(columns[i].name) and not is_lone]
        hints = set().union(*(columns[index].hints for index in (*known, *passing)))
        is_paired = {"pros", "cons"} <= hints
        has_prose = any(columns[index].values.prose > 0.2 for index in (*known, *passing))
        chosen = list(known)
        for index in sorted(passing, key=lambda index: "derived" in columns[index].hints):
            column = columns[index]
            is_side = is_paired and bool(column.hints & {"pros", "cons"})
            # Beside a review, "Response" is the owner's, and "Feedback" may be a list of choices.
            is_reply = column.hints == {"answer"} and "text" in hints
            is_choice = has_prose and not column.values.prose and "question" not in column.hints
            is_extra = chosen and (
                "derived" in column.hints
                or self._is_fixed(index)
                or any(column.values.copies(columns[other].values) for other in chosen[:3])
            )
            if is_side or not (is_reply or is_choice or is_extra):
                chosen.append(index)
        return chosen
