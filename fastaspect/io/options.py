"""What the user said about the files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date as Date

from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError


@dataclass(frozen=True)
class Options:
    """A column or a scale that is None is looked for, and a column that is "" is left out.

    Aspect ratings come from the columns in `aspects`, which must exist; from those named like the
    `expected` aspects, if they exist; and, with `guess_aspects`, from any that hold ratings.
    Only reviews that have one of the values of each column in `where`, and a date from `since` to
    `until`, are read. Batches have the further columns in `keep` and, with `read_details`, their
    dates, ids, versions and segments.
    """

    text: tuple[str, ...] = ()
    pros: str | None = None
    cons: str | None = None
    overall: str | None = None
    entity: str | None = None
    aspects: Mapping[str, str] = field(default_factory=dict)
    expected: tuple[str, ...] = ()
    guess_aspects: bool = False
    read_aspects: bool = True
    scale: Scale | None = None
    aspect_scale: Scale | None = None
    # Taken for the overall rating where no scale is given, and the values lie on it.
    model_scale: Scale | None = None
    missing: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    encoding: str = "utf-8"
    sheet: str | None = None
    language: str = "en"
    date: str | None = None
    date_order: str | None = None
    read_details: bool = False
    by_period: bool = False
    keep: tuple[str, ...] = ()
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    since: Date | None = None
    until: Date | None = None
    n_jobs: int | None = None
    command_line: bool = False

    def __post_init__(self) -> None:
        distinct = {level.strip().casefold() for level in self.levels} - {""}
        if self.levels and len(distinct) < max(len(self.levels), 2):
            example = self.spelled("levels", ["Bad", "Fair", "Good"])
            raise InputError(f"give two or more different levels, from worst to best: {example}")

    @property
    def needs_dates(self) -> bool:
        return bool(self.by_period or self.since or self.until)

    @property
    def text_columns(self) -> list[str]:
        return [name for name in (*self.text, self.pros, self.cons) if name]

    @property
    def named_columns(self) -> list[str]:
        others = (self.overall, self.entity, *self.aspects.values(), *self.expected)
        return self.text_columns + [name for name in others if name]

    def spelled(self, option: str, value: object = None) -> str:
        """An option as this user would type it, for messages."""
        if not self.command_line:
            if isinstance(value, Scale):
                return f"{option}=({value.low:g}, {value.high:g})"
            return f"{option}={'' if value is None else repr(value)}"
        flag = "--aspect" if option == "aspects" else "--" + option.replace("_", "-")
        if isinstance(value, Scale):
            return f"{flag} {value.low:g}-{value.high:g}"
        if isinstance(value, list):
            return f'{flag} "{",".join(value)}"'
        return flag if value is None else f"{flag} {value or chr(34) * 2}"
