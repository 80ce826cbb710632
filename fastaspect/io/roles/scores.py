"""How well a column suits each role.

A score is how well the values fit, plus a weight for each hint in the name. Values that do not fit
rule a column out, whatever its name. Values that leave no doubt reach `ENOUGH` alone; those that
could be many things, such as a few small numbers, need a name that agrees. data/columns.toml has
the hints and their weights.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from fastaspect.io import names
from fastaspect.io.options import Options
from fastaspect.io.roles import scales
from fastaspect.io.roles.values import Values

ENOUGH = 1.0
# The fit of values that neither speak for a role nor against it, such as none at all.
_POSSIBLE = 0.5
# No values fit a role better than this.
_BEST_FIT = 1.2
# A column of few values has at most this many, each in this many rows on average.
_FEW_VALUES, _ROWS_A_VALUE = 50, 5


@dataclass(eq=False)
class Candidate:
    """`usual_variety` is that of the table's most varied prose."""

    values: Values
    name: str
    hints: frozenset[str]
    options: Options
    usual_variety: float = 1.0

    @cached_property
    def ratings(self) -> scales.Shown:
        return scales.Shown(self.values.sample, self.name, self.options)

    @property
    def repeats(self) -> float:
        """From 0, if no value repeats, to 1."""
        return min((1 - self.values.variety) / (1 - 1 / _ROWS_A_VALUE), 1.0)

    def hinted(self, role: str) -> float:
        return float(sum(add for hints, add in _weights(role) if not hints.isdisjoint(self.hints)))

    def fit(self, role: str) -> float:
        return _FITS[role](self) if self.values.sample else _POSSIBLE

    def may_pass(self, role: str) -> bool:
        """Whether any values could be enough under this name. If not, they need not be measured."""
        return round(_BEST_FIT + self.hinted(role), 2) >= ENOUGH

    def score(self, role: str) -> float:
        return round(fit + self.hinted(role), 2) if (fit := self.fit(role)) else 0.0


@cache
def _weights(role: str) -> list[tuple[set[str], float]]:
    return [(set(hints.split()), add) for hints, add in names.lexicon()["weights"][role].items()]


def _words(column: Candidate) -> float:
    values = column.values
    is_flag = values.are_flags and values.filled > 2
    return 0 if is_flag or max(values.numbers, values.coded, values.dates) > 0.6 else _POSSIBLE


def _text(column: Candidate) -> float:
    values = column.values
    # People seldom write the same sentence, while forms and catalogues repeat theirs.
    varied = min(3 * values.variety / column.usual_variety, 1)
    prose = 0.7 * min(2 * values.prose, 1) * varied - 0.6 * (values.replies > 0.4)
    return _words(column) and _POSSIBLE + prose


def _title(column: Candidate) -> float:
    # Books and films have titles too, and theirs are all capitalised.
    is_catalogue = column.values.proper_names > 0.9 and column.values.distinct > _ROWS_A_VALUE
    return _words(column) and _POSSIBLE - 0.15 * is_catalogue


def _question(column: Candidate) -> float:
    is_few = column.values.distinct <= _FEW_VALUES
    return is_few * _words(column) and _POSSIBLE + 0.6 * column.values.questions * column.repeats


def _date(column: Candidate) -> float:
    values = column.values
    if values.dates < 0.3:
        return 0
    # Many a count or id could be a number of days or seconds.
    written = 0.4 if values.numbers > 0.5 else 0.9
    return written * values.dates + 0.2 * values.filled / len(values.cells)


def _version(column: Candidate) -> float:
    values = column.values
    if values.prose > 0.5 or values.coded > 0.5 or (values.dates > 0.9 and values.versions < 0.5):
        return 0
    # 4.5 may be a price, and 4.5.1 may not.
    is_plain = values.numbers < 0.5 and values.dates < 0.9 and values.variety < 0.5
    return _POSSIBLE + values.versions * (0.6 if is_plain else 0.2)


def _entity(column: Candidate) -> float:
    values = column.values
    is_rating = (
        "id" not in column.hints and column.ratings.highest == column.ratings.scale.high <= 10
    )
    if is_rating or values.are_flags or (values.dates > 0.6 and values.numbers < 0.5):
        return 0
    named = 0.1 * values.proper_names + 0.25 * values.things - 0.5 * (values.people > 0.25)
    written = values.prose * (1 - column.repeats)
    return _POSSIBLE + 0.25 * column.repeats + named - 0.3 * max(written, values.coded)


def _review_id(column: Candidate) -> float:
    values = column.values
    return 0 if values.spaced > 0.1 or values.variety < 0.3 else 0.6 * min(values.variety + 0.1, 1)


def _segment(column: Candidate) -> float:
    values = column.values
    is_few = 1 < values.distinct <= min(_FEW_VALUES, values.filled / _ROWS_A_VALUE)
    is_label = max(values.numbers, values.dates, values.coded) < 0.5 and values.remarks < 0.3
    # Full names that nothing explains may be those of people.
    is_explained = values.things > 0.5 or column.hints & {"kind", "thing", "group", "location"}
    may_be_people = values.people > 0.25 or (values.proper_names > 0.7 and not is_explained)
    return ENOUGH * (is_few and is_label and not may_be_people and not column.ratings.levels)


_FITS: dict[str, Callable[[Candidate], float]] = {
    "text": _text, "title": _title, "question": _question, "date": _date, "version": _version,
    "overall": lambda column: column.ratings.fit, "entity": _entity, "review_id": _review_id,
    "segment": _segment,
}  # fmt: skip
