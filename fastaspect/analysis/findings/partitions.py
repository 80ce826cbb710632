"""Findings on a corpus that is held in parts, with the results of the whole."""

from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, offsets_of
from fastaspect.analysis.analysed import Analysed, encoder_for
from fastaspect.analysis.findings.groups import Groups
from fastaspect.analysis.findings.listings import opinions_table
from fastaspect.analysis.findings.stars_lost import Stars
from fastaspect.analysis.findings.summary import Tally
from fastaspect.analysis.repeats.outline import Outline
from fastaspect.analysis.repeats.screening import Screening
from fastaspect.analysis.table import Columns
from fastaspect.analysis.themed import sample_rows
from fastaspect.corpus.corpus import Corpus
from fastaspect.models.base.rater import Rater
from fastaspect.models.general.weights import chosen_network
from fastaspect.topics.saved import SavedThemes
from fastaspect.topics.themes import Themes


class Part(NamedTuple):
    """`first` counts the reviews before this part, and `n_words` the tokens of the whole.

    Themes are looked for in its `sampled` rows, which have these `places` in the whole sample.
    """

    first: int
    n_words: int
    screening: Screening
    stars: Stars
    sampled: Ints
    places: Ints

    @classmethod
    def all_of(cls, outlines: list[Outline]) -> list["Part"]:
        whole = Outline.joined(outlines)
        screening, n_words = Screening.of(whole), int(whole.lengths.sum())
        stars = Stars.of(whole.stars, whole.entities, screening.repeated)
        sampled, parts = sample_rows(whole.lengths, screening.repeated, screening.keys), []
        for first, after in pairwise(offsets_of([len(each.texts) for each in outlines]).tolist()):
            own = slice(first, after)
            places = np.flatnonzero((sampled >= first) & (sampled < after))
            rows = sampled[places] - first
            parts.append(cls(first, n_words, screening.part(own), stars.part(own), rows, places))
        return parts

    def sample(self, corpus: Corpus) -> tuple[Corpus, "Part"]:
        return corpus[self.sampled], self

    def tally(self, model: Rater[Any], corpus: Corpus, names: list[str]) -> Tally:
        encoder = encoder_for(model, self.n_words, None)
        analysed = Analysed(model, corpus, model._opinions(corpus), self.screening, encoder)
        return Tally.of(analysed, Groups.of(corpus, names), self.stars)

    def opinions(self, model: Rater[Any], corpus: Corpus, themes: Themes) -> Columns:
        # An encoder of its own, so that what it remembers goes when the part is done.
        themes = replace(themes, encoder=copy(themes.encoder))
        read = model._opinions(corpus, themes.encoder)
        analysed = Analysed(model, corpus, read, self.screening, themes.encoder, None, themes)
        columns = opinions_table(analysed).to_dict()
        return columns | {"review": columns["review"] + self.first}


def themes_of(
    model: Rater[Any], samples: list[tuple[Corpus, Part]], saved: SavedThemes | None
) -> Themes:
    corpus = Corpus.concat([own for own, _ in samples])
    order = np.argsort(np.concatenate([part.places for _, part in samples]))
    network = chosen_network("auto", samples[0][1].n_words, saved and saved.network)
    return Analysed.of(model, corpus, saved, network).themes_in(order)
