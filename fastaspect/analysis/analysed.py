"""A corpus with its opinions and themes: what every table of findings is computed from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import (
    Floats,
    Floats32,
    Ids,
    Ints,
    Mask,
    Places,
    index_type,
    offsets_of,
    runs,
    shard_rows,
    sorted_into,
)
from fastaspect.analysis import quotations
from fastaspect.analysis.direction import Agreement, turned_round
from fastaspect.analysis.quotations import Quotation
from fastaspect.analysis.repeats.outline import Outline
from fastaspect.analysis.repeats.screening import Screening
from fastaspect.analysis.spans import spans_of
from fastaspect.analysis.themed import Themed, sample_rows, themes_in
from fastaspect.corpus.access import content_of, details_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.repeats import combined
from fastaspect.models.base.opinions import (
    COMPLAINT,
    NO_ASPECT,
    PRAISE,
    EntityTerms,
    Opinions,
    Read,
    TextEncoder,
)
from fastaspect.models.base.rater import Rater
from fastaspect.models.base.unread import unwarned
from fastaspect.models.general.encoder import BundledEncoder
from fastaspect.models.general.weights import NetworkChoice, chosen_network
from fastaspect.text.flat import Tokens
from fastaspect.topics.saved import SavedThemes
from fastaspect.topics.themes import NO_THEME, Themes

_PART_TOKENS = 1 << 23
# Opinions at a time, where each takes several numbers of 64 bits to work on.
_BLOCK = 1 << 20
# Qualities within this share of each other count as equal.
_TIED_QUALITY = 0.01
_BEFORE_A_QUOTATION, _AFTER_A_QUOTATION = ",.;:-–—*•·+，。 \n", ",;:-–—，； \n"


class _Part(NamedTuple):
    """Some reviews as a corpus of their own. `rows` are those of its opinions in the whole."""

    reviews: Ints
    rows: Ints
    tokens: Tokens
    opinions: Opinions


class Topic(NamedTuple):
    """Complaints on an aspect, or a theme: its opinions, and the distinct reviews of those.

    A theme's `sign` is its kind, which may be REQUEST.
    """

    name: str
    kind: str
    sign: int
    opinions: Places
    reviews: Ints


@dataclass(frozen=True, eq=False)
class Analysed:
    """`encoder` gives the vectors for themes. `saved` are the user's themes, and `known_themes`
    those of a larger corpus or of a saved file, which also has `known_themed`.

    If the scale `is_reversed`, `corpus` has the ratings turned round, so that the highest is best.
    """

    model: Rater[Any]
    corpus: Corpus
    read: Read
    screening: Screening
    encoder: TextEncoder
    saved: SavedThemes | None = None
    known_themes: Themes | None = None
    is_reversed: bool = False
    known_themed: Themed | None = None

    @classmethod
    def of(
        cls,
        model: Rater[Any],
        corpus: Corpus,
        saved: SavedThemes | None = None,
        network: NetworkChoice = "auto",
    ) -> "Analysed":
        """`network` gives the vectors for a model that has none."""
        encoder = encoder_for(model, len(content_of(corpus).tokens().codes), saved, network)
        screening = Screening.of(Outline.of(corpus))
        found = cls(model, corpus, model._opinions(corpus, encoder), screening, encoder, saved)
        if not found.agreement.is_reversed:
            return found
        corpus = turned_round(corpus)
        if model._ignores_stars:
            return replace(found, corpus=corpus, is_reversed=True)
        with unwarned():
            read = model._opinions(corpus, encoder)
        return replace(found, corpus=corpus, read=read, is_reversed=True)

    @cached_property
    def leanings(self) -> Floats:
        """For each review, 1 if it has more praise than complaints, -1 if fewer, and else 0."""
        return np.asarray(np.sign(self.per_review(PRAISE) - self.per_review(COMPLAINT)), np.float64)

    def per_review(self, sign: int) -> Ints:
        """Each review's number of opinions of one sign."""
        return np.asarray(self._per_review[sign - COMPLAINT])

    @cached_property
    def _per_review(self) -> Ints:
        counts, opinions = np.zeros(3 * len(self.corpus), np.int64), self.opinions
        for start in range(0, len(opinions.signs), _BLOCK):
            rows = slice(start, start + _BLOCK)
            cells = 3 * opinions.reviews[rows].astype(np.int64) + (opinions.signs[rows] - COMPLAINT)
            counts += np.bincount(cells, minlength=len(counts))
        return counts.reshape(-1, 3).T

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement.of(self.leanings, self.corpus.overall, self.counted)

    @property
    def repeated(self) -> Mask:
        return self.screening.repeated

    @property
    def opinions(self) -> Opinions:
        return self.read.opinions

    @property
    def tokens(self) -> Tokens:
        return content_of(self.corpus).tokens()

    @cached_property
    def counted(self) -> Mask:
        """The reviews that findings rest on."""
        return self.read.readable & ~self.repeated

    @cached_property
    def entity_terms(self) -> EntityTerms:
        return self.read.entity_terms(self.corpus)

    @cached_property
    def texts(self) -> Sequence[str]:
        return self.corpus.texts or content_of(self.corpus).located(None).texts or ()

    @property
    def file_rows(self) -> Ints | None:
        """Each review's row in its file, as a spreadsheet numbers it, if it came from one."""
        return details_of(self.corpus).rows

    @cached_property
    def themes(self) -> Themes:
        if self.known_themes:
            return self.known_themes
        lengths = np.diff(self.tokens.offsets)
        return self.themes_in(sample_rows(lengths, self.repeated, self.screening.keys))

    def themes_in(self, reviews: Ints) -> Themes:
        """Ties fall by the order of the `reviews`."""
        part = self._part(reviews[self.read.readable[reviews]])
        return themes_in(self.model, part.tokens, part.opinions, self.encoder, self.saved)

    def _part(self, reviews: Ints) -> _Part:
        bounds = self.opinions.before(reviews), self.opinions.before(reviews + 1)
        (rows, places), tokens = runs(*bounds), self.tokens.take(reviews)
        own, shift = (
            self.opinions.take(rows),
            (tokens.offsets[:-1] - self.tokens.offsets[reviews])[places],
        )
        own = own._replace(reviews=places, first=own.first + shift, after=own.after + shift)
        return _Part(reviews, rows, tokens, own)

    def _foreign_parts(self) -> Iterator[_Part]:
        """The readable reviews in other languages, with their words spelled in English."""
        reviews = np.flatnonzero((self.tokens.codes_of_languages() != "en") & self.read.readable)
        if len(reviews):
            offsets = offsets_of(np.diff(self.tokens.offsets)[reviews])
            for first, after in shard_rows(offsets, _PART_TOKENS):
                part = self._part(reviews[first:after])
                yield part._replace(tokens=self.encoder.in_english(part.tokens))

    @cached_property
    def themed(self) -> Themed:
        return self.known_themed or Themed.of(self.themes, self.tokens, self.opinions)

    @cached_property
    def theme_of(self) -> Places:
        """Each opinion's index in `themes.themes`. A repeated text counts toward no theme."""
        return np.where(self.counted[self.opinions.reviews], self.themed.themes, np.int16(NO_THEME))

    @cached_property
    def theme_aspects(self) -> list[int]:
        """The aspect of each of `themes.themes`."""
        numbers = {name: number for number, name in enumerate(self.model.aspects_)}
        return [numbers.get(theme.aspect or "", NO_ASPECT) for theme in self.themes.themes]

    def on_aspect(self, aspect: int, sign: int) -> Places:
        """The counted opinions of one sign on an aspect."""
        order, offsets = self._by_aspect
        cell = 3 * (aspect + 1) + sign + 1
        return order[offsets[cell] : offsets[cell + 1]]

    @cached_property
    def _by_aspect(self) -> tuple[Places, Ints]:
        opinions, size = self.opinions, 3 * (len(self.model.aspects_) + 1)
        cells = 3 * (opinions.aspects + 1) + opinions.signs + 1
        return sorted_into(np.where(self.counted[opinions.reviews], cells, size), size + 1)

    @cached_property
    def theme_topics(self) -> list[Topic]:
        """One for each of `themes.themes`."""
        order, offsets = sorted_into(self.theme_of + 1, len(self.themes.themes) + 1)
        # About half have no theme, and need not be kept.
        order, offsets = order[offsets[1] :].copy(), offsets - offsets[1]
        return [
            self.topic(theme.name, "theme", theme.kind or 0, order[offsets[i] : offsets[i + 1]])
            for i, theme in enumerate(self.themes.themes, 1)
        ]

    @cached_property
    def topics(self) -> list[Topic]:
        """The complaints on each aspect, and then the complaints and praise that recur."""
        aspects = [
            self.topic(name, "aspect", COMPLAINT, self.on_aspect(aspect, COMPLAINT))
            for aspect, name in enumerate(self.model.aspects_)
        ]
        return aspects + [
            topic
            for topic in self.theme_topics
            if len(topic.reviews) > 1 and topic.sign in (COMPLAINT, PRAISE)
        ]

    @cached_property
    def complaints(self) -> Topic:
        """All of them together, with an aspect or without."""
        is_complaint = (self.opinions.signs == COMPLAINT) & self.counted[self.opinions.reviews]
        rows = np.flatnonzero(is_complaint).astype(index_type(len(is_complaint)))
        return self.topic("complaints", "all", COMPLAINT, rows)

    def topic(self, name: str, kind: str, sign: int, rows: Ints) -> Topic:
        return Topic(name, kind, sign, rows, self.reviews_of(rows))

    def reviews_of(self, rows: Ints) -> Ints:
        """The distinct reviews of some opinions, which are in order."""
        reviews = self.opinions.reviews[rows]
        return np.asarray(reviews[np.diff(reviews, prepend=-1) > 0], np.int64)

    def spans(self, rows: Ints) -> Ids:
        """The (start, end) in its text of each of some opinions, which are in order."""
        first, after = self.opinions.first[rows], self.opinions.after[rows]
        return spans_of(self.texts, self.tokens, first, after)

    @cached_property
    def quality(self) -> Floats32:
        """How well each opinion would serve as a quotation, from 0 to 1."""
        stars = self.corpus.scale.to_stars(self.corpus.overall)
        found = quotations.quality_of(self.tokens, self.opinions, stars)
        for part in self._foreign_parts():
            found[part.rows] = quotations.quality_of(
                part.tokens, part.opinions, stars[part.reviews]
            )
        found[self.theme_of == NO_THEME] *= quotations.UNTHEMED
        # Equally good ones are put in an order that does not depend on that of the rows.
        for start in range(0, len(found), _BLOCK):
            rows = start + np.flatnonzero(found[start : start + _BLOCK])
            reviews = self.opinions.reviews[rows]
            places = self.opinions.first[rows] - self.tokens.offsets[reviews]
            keys = combined(self.screening.keys[reviews] + places.astype(np.uint64))
            found[rows] *= 1 - _TIED_QUALITY * (keys / 2.0**64)
        return found

    def quotations(
        self, choices: Sequence[Ints], n: int = 1, *, sure: bool = False
    ) -> list[list[Quotation]]:
        """For each choice of opinions, up to `n` to quote, the best first.

        With `sure`, doubtful ones are left out even if that leaves none.
        """
        chosen = [self._choose(rows, n, sure) for rows in choices]
        rows = np.array(sorted({row for each in chosen for row in each}), np.int64)
        reviews, spans = self.opinions.reviews[rows].tolist(), self.spans(rows).tolist()
        found = {}
        for row, review, (start, end) in zip(rows.tolist(), reviews, spans, strict=True):
            text = self.texts[review][start:end].lstrip(_BEFORE_A_QUOTATION)
            start, text = end - len(text), text.rstrip(_AFTER_A_QUOTATION)
            found[row] = Quotation(review, start, start + len(text), text, row)
        return [[found[row] for row in each] for each in chosen]

    def _choose(self, rows: Ints, n: int, sure: bool) -> list[int]:
        rows = rows[self.quality[rows] >= quotations.SURE] if sure else rows
        if len(rows) < 2:
            return list(rows.tolist()[:n])
        quality, themes, name = self.quality[rows], self.theme_of[rows] + 1, ""
        sizes = np.bincount(themes)
        sizes[0] = 0
        if (most := sizes.max()) == len(rows):
            name = self.themes.themes[themes[0] - 1].name
        elif most:
            # An opinion is typical if many of the others share its theme.
            quality *= (1 + quotations.TYPICAL * np.sqrt(sizes / most))[themes]
        return quotations.choose(self.tokens, self.opinions, rows, quality, n, name)

    def best_quotations(self, choices: Sequence[Ints]) -> list[str | None]:
        return [found[0].text if found else None for found in self.quotations(choices)]


def encoder_for(
    model: Rater[Any], n_words: int, saved: SavedThemes | None, network: NetworkChoice = "auto"
) -> TextEncoder:
    """Themes always take the bundled weights, so that they mean the same under every model."""
    name = model._network or chosen_network(network, n_words, saved and saved.network)
    return BundledEncoder(name, getattr(model, "n_jobs", None), getattr(model, "progress", False))
