"""Findings on a corpus that is held in parts, with the results of the whole."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, offsets_of
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.groups import Groups
from fastaspect.analysis.findings.listings import opinions_table
from fastaspect.analysis.findings.stars_lost import Stars
from fastaspect.analysis.findings.summary import Tally
from fastaspect.analysis.opinions import read
from fastaspect.analysis.repeats.outline import Outline
from fastaspect.analysis.repeats.screening import Screening
from fastaspect.analysis.table import Columns
from fastaspect.analysis.themes.matching import Themes
from fastaspect.analysis.themes.sample import sample_rows
from fastaspect.corpus.corpus import Corpus
from fastaspect.models.base.rater import Rater


class Part(NamedTuple):
    """`first` counts the reviews before this part.

    Themes are looked for in its `sampled` rows, which have these `places` in the whole sample.
    """

    first: int
    screening: Screening
    stars: Stars
    sampled: Ints
    places: Ints

    @classmethod
    def all_of(cls, outlines: list[Outline]) -> list["Part"]:
        whole = Outline.joined(outlines)
        screening = Screening.of(whole)
        stars = Stars.of(whole.stars, whole.entities, screening.repeated)
        sampled, parts = sample_rows(whole.lengths, screening.repeated, screening.keys), []
        for first, after in pairwise(offsets_of([len(each.texts) for each in outlines]).tolist()):
            own, places = (
                slice(first, after),
                np.flatnonzero((sampled >= first) & (sampled < after)),
            )
            rows = sampled[places] - first
            parts.append(cls(first, screening.part(own), stars.part(own), rows, places))
        return parts

    def sample(self, corpus: Corpus) -> tuple[Corpus, Ints]:
        return corpus[self.sampled], self.places

    def tally(self, model: Rater[Any], corpus: Corpus, names: list[str]) -> Tally:
        analysed = Analysed(model, corpus, read(model, corpus), self.screening)
        return Tally.of(analysed, Groups.of(corpus, names), self.stars)

    def opinions(self, model: Rater[Any], corpus: Corpus, themes: Themes) -> Columns:
        analysed = Analysed(model, corpus, read(model, corpus), self.screening, themes)
        columns = opinions_table(analysed).to_dict()
        return columns | {"review": columns["review"] + self.first}


def themes_of(model: Rater[Any], samples: list[tuple[Corpus, Ints]]) -> Themes:
    corpus = Corpus.concat([part for part, _ in samples])
    order = np.argsort(np.concatenate([places for _, places in samples]))
    return Analysed.of(model, corpus).themes_in(order)
