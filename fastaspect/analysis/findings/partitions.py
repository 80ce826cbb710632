"""Findings on a corpus that is held in parts, with the results of the whole."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, Mask, offsets_of
from fastaspect.analysis.analysed import Analysed, is_repeat
from fastaspect.analysis.findings.groups import Groups
from fastaspect.analysis.findings.listings import opinions_table
from fastaspect.analysis.findings.summary import Tally
from fastaspect.analysis.opinions import read
from fastaspect.analysis.table import Columns
from fastaspect.analysis.themes.matching import Themes
from fastaspect.analysis.themes.sample import sample_rows
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.repeats import Fingerprints, fingerprints
from fastaspect.models.base.rater import Rater


def outline(corpus: Corpus) -> tuple[Fingerprints, Ints]:
    """All that must be known of every review in one place: its fingerprint and its length."""
    tokens = content_of(corpus).tokens()
    return fingerprints(tokens), np.diff(tokens.offsets)


class Part(NamedTuple):
    """`first` counts the reviews before this part. Themes are looked for in its `sampled` rows."""

    first: int
    repeated: Mask
    sampled: Ints

    @classmethod
    def all_of(cls, outlines: list[tuple[Fingerprints, Ints]]) -> list["Part"]:
        prints, lengths = map(np.concatenate, zip(*outlines, strict=True))
        repeated, offsets = is_repeat(prints), offsets_of([len(part) for part, _ in outlines])
        sampled = sample_rows(lengths, repeated)
        cuts = np.searchsorted(sampled, offsets)
        return [
            cls(int(first), repeated[first:after], sampled[cuts[i] : cuts[i + 1]] - first)
            for i, (first, after) in enumerate(pairwise(offsets))
        ]

    def sample(self, corpus: Corpus) -> Corpus:
        return corpus[self.sampled]

    def tally(self, model: Rater[Any], corpus: Corpus, names: list[str]) -> Tally:
        analysed = Analysed(model, corpus, read(model, corpus), self.repeated)
        return Tally.of(analysed, Groups.of(corpus, names))

    def opinions(self, model: Rater[Any], corpus: Corpus, themes: Themes) -> Columns:
        analysed = Analysed(model, corpus, read(model, corpus), self.repeated, themes)
        columns = opinions_table(analysed).to_dict()
        return columns | {"review": columns["review"] + self.first}


def themes_of(model: Rater[Any], samples: list[Corpus]) -> Themes:
    corpus = Corpus.concat(samples)
    return Analysed.of(model, corpus).themes_in(np.arange(len(corpus)))
