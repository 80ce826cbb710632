"""The reviews and their opinions as the page holds them: all, or an even sample that fits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, Mask, runs
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.analysis.findings.groups import version_column
from fastaspect.analysis.findings.trend import Times
from fastaspect.corpus.access import details_of
from fastaspect.corpus.details import Label
from fastaspect.io import names
from fastaspect.io.people import names_people
from fastaspect.report.payload import name_of, packed, rounded, shown_text
from fastaspect.report.privacy import Masker
from fastaspect.text.languages import NAMES

# A page of more tokens would be slow to open, however well they compress.
_MOST_TOKENS = 5_000_000
# The size of a large corpus is judged from this many. A review's other fields count as a few.
_TRIAL_TOKENS, _TOKENS_A_REVIEW = 200_000, 10
_MOST_VALUES, _MOST_VERSIONS, _MOST_STARS = 200, 2000, 11
_BLANK = "(blank)"
# JavaScript counts each of these characters as two.
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Held(NamedTuple):
    """`text` is packed. It has `size` of the `total` reviews that are no repeats."""

    text: str
    size: int
    total: int


@dataclass(frozen=True, eq=False)
class Store:
    """`compared` marks the reviews in dates that their entity shares with another."""

    breakdown: Breakdown
    times: Times | None
    compared: Mask
    mask: Masker

    def within(self, budget: int) -> Held:
        """In at most `budget` bytes."""
        analysed = self.breakdown.analysed
        rows = np.flatnonzero(~analysed.repeated)
        # Sorted first, so that the sample does not depend on the order of the rows.
        rows = rows[np.argsort(analysed.screening.keys[rows], kind="stable")]
        rows = np.random.default_rng(0).permutation(rows)
        ends = np.cumsum(np.diff(analysed.tokens.offsets)[rows] + _TOKENS_A_REVIEW)

        def holding(n_tokens: float) -> Held:
            chosen = np.sort(rows[: np.searchsorted(ends, n_tokens, "right")])
            return Held(packed(self._contents(chosen)), len(chosen), len(rows))

        n_tokens = float(min(ends[-1], _MOST_TOKENS))
        if n_tokens > 5 * _TRIAL_TOKENS:
            n_tokens = min(n_tokens, _TRIAL_TOKENS * budget / len(holding(_TRIAL_TOKENS).text))
        while len((held := holding(n_tokens)).text) > budget and held.size:
            n_tokens *= 0.98 * budget / len(held.text)
        return held

    def _contents(self, reviews: Ints) -> dict[str, Any]:
        """assets/types.d.ts describes the fields."""
        analysed, times = self.breakdown.analysed, self.times
        opinions, is_read = analysed.opinions, analysed.counted[reviews]
        first, after = opinions.before(reviews), opinions.before(reviews + 1)
        rows, owners = runs(first, np.where(is_read, after, first))
        is_kept = (opinions.signs[rows] != 0) | (self._themes(rows) >= 0)
        rows, counts = rows[is_kept], np.bincount(owners[is_kept], minlength=len(reviews))
        spans, texts, at = analysed.spans(rows), [], 0
        for review, read, count in zip(
            *(a.tolist() for a in (reviews, is_read, counts)), strict=True
        ):
            text = self.mask.review(review, analysed.texts[review]) if read else ""
            texts.append(_for_the_page(text, spans[at : at + count]))
            at += count
        file_rows = 0 * reviews if analysed.file_rows is None else analysed.file_rows[reviews]
        moments = np.where(times.known, times.of_review, np.nan)[reviews] if times else None
        # A clause that is likelier to be about another aspect is the last to be shown.
        quality = analysed.quality[rows] * np.where(self.breakdown.is_main[rows], 20, 10)
        return {
            "texts": texts,
            "numberSteps": np.diff(reviews, prepend=0).tolist(),
            "rowSteps": np.diff(file_rows, prepend=0).tolist(),
            "entities": self.breakdown.entities.of_review[reviews].tolist(),
            "stars": rounded(analysed.corpus.overall[reviews], 2),
            "times": None if moments is None else rounded(moments, 0),
            "read": is_read.astype(int).tolist(),
            "compared": self.compared[reviews].astype(int).tolist(),
            "languages": analysed.tokens.codes_of_languages()[reviews].tolist(),
            "facets": [
                {"name": name, "kind": kind, "labels": labels, "values": values[reviews].tolist()}
                for name, kind, labels, values in self._facets
            ],
            "counts": counts.tolist(),
            "starts": spans[:, 0].tolist(),
            "lengths": (spans[:, 1] - spans[:, 0]).tolist(),
            "signs": opinions.signs[rows].tolist(),
            "aspects": opinions.aspects[rows].tolist(),
            "themes": self._themes(rows).tolist(),
            "qualities": np.rint(quality).astype(int).tolist(),
        }

    def _themes(self, rows: Ints) -> Ints:
        """The themes of some opinions, as topics of the breakdown."""
        analysed = self.breakdown.analysed
        topics = np.full(len(analysed.theme_topics) + 1, -1)
        for number, topic in enumerate(self.breakdown.topics):
            if topic.kind == "theme":
                topics[analysed.theme_of[topic.opinions[0]]] = number
        return topics[analysed.theme_of[rows]]

    @cached_property
    def _facets(self) -> list[tuple[str, str, list[str], Ints]]:
        """What can be filtered by: a name, a kind, the labels, and each review's place in those."""
        found = []
        for name, kind, cells in self._columns():
            # As with --where, letter case and stray spaces make no difference.
            spellings = {cell: _BLANK if cell is None else str(cell).strip() for cell in set(cells)}
            labels = {text.casefold(): text for text in sorted(spellings.values(), reverse=True)}
            if 1 < len(labels) <= (_MOST_VERSIONS if kind == "version" else _MOST_VALUES):
                places = {key: place for place, key in enumerate(labels)}
                place_of = {cell: places[text.casefold()] for cell, text in spellings.items()}
                values = np.fromiter(map(place_of.__getitem__, cells), np.int64, len(cells))
                shown = [name_of(self.mask.label(label)) for label in labels.values()]
                found.append((name_of(name), kind, shown, values))
        return found

    def _columns(self) -> Iterator[tuple[str, str, Sequence[Label]]]:
        analysed = self.breakdown.analysed
        details, stars = details_of(analysed.corpus), analysed.corpus.overall
        if len(np.unique(stars[~np.isnan(stars)])) > _MOST_STARS:
            low, high = analysed.corpus.scale
            step = 10.0 ** np.ceil(np.log10((high - low) / _MOST_STARS))
            stars = np.rint(stars / step) * step
        yield "stars", "stars", [None if star != star else f"{star:g}" for star in stars.tolist()]
        given = {
            name: cells
            for name, cells in details.columns.items()
            if not names_people(name) and "id" not in names.hints(name)
        }
        own = {details.version.name: details.version.labels} if details.version else {}
        columns = own | given | dict(details.segments)
        for name, cells in columns.items():
            yield name, "version" if name == version_column(analysed.corpus) else "column", cells
        codes = analysed.tokens.codes_of_languages()
        if len(set(codes[analysed.counted].tolist())) > 1:
            name = "language read" if "language" in map(str.lower, columns) else "language"
            yield name, "language", [NAMES.get(code, code) for code in codes.tolist()]


def _for_the_page(text: str, spans: Any) -> str:
    """The text as it is shown. `spans` are moved to match, in the units that JavaScript counts."""
    if "&" not in text and (text.isascii() or not _TWO_UNITS.search(text)):
        return shown_text(text)
    cuts = sorted({0, len(text), *spans.ravel().tolist()})
    pieces = [shown_text(text[start:end]) for start, end in pairwise(cuts)]
    places = accumulate((len(piece.encode("utf-16-le")) // 2 for piece in pieces), initial=0)
    spans[:] = np.array(list(places))[np.searchsorted(cuts, spans)]
    return "".join(pieces)
