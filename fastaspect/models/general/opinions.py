"""The general model's reading of a corpus as analysis takes it, in as little memory as may be."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Mask, index_type
from fastaspect.corpus.corpus import Corpus
from fastaspect.models.base.opinions import NO_ASPECT, Opinions, Read
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.logits import Logits
from fastaspect.models.general.signals import Mentions
from fastaspect.models.general.state import GeneralState
from fastaspect.text.flat import Tokens


def read_opinions(state: GeneralState, tokens: Tokens, encoder: Encoder) -> Read:
    kind = index_type(max(len(tokens.codes), len(tokens.offsets)))

    def columns_of(start: int, logits: Logits) -> list[NDArray[Any]]:
        reading = state.reading_of(logits)
        found, shift = reading.opinions(), tokens.offsets[start]
        first, after = ((own + shift).astype(kind) for own in (found.first, found.after))
        found = found._replace(
            reviews=(found.reviews + start).astype(kind), first=first, after=after
        )
        return [*found, reading.readable, reading.sentiment]

    parts: list[list[NDArray[Any]]] = []
    for start, block in tokens.blocks():
        shards = encoder.map_logits(partial(columns_of, start), state.aspects, block)
        parts.append(_joined(shards))
    *columns, readable, sentiment = _joined(parts)
    opinions = Opinions._make(columns)
    return Read(opinions, readable, partial(_TermsOfOpinions, state, opinions, readable, sentiment))


def _joined(parts: list[list[NDArray[Any]]]) -> list[NDArray[Any]]:
    """It empties the parts, so that each column's are let go as soon as it is joined."""
    return [np.concatenate([part.pop(0) for part in parts]) for _ in range(len(parts[0]))]


@dataclass(frozen=True, eq=False)
class _TermsOfOpinions:
    """The entity terms of all reviews would take as much memory as their opinions."""

    state: GeneralState
    opinions: Opinions
    readable: Mask
    sentiment: Floats
    corpus: Corpus

    def __getitem__(self, rows: slice) -> Floats32:
        start, stop, _ = rows.indices(len(self.corpus))
        first, after = self.opinions.before([start, stop])
        own = self.opinions.take(
            first + np.flatnonzero(self.opinions.aspects[first:after] != NO_ASPECT)
        )
        said = own.reviews.astype(np.int64) - start, own.aspects, own.weights, own.scores
        mentions = Mentions(self.readable[rows], self.sentiment[rows], *said)
        overall = self.corpus.scale.to_stars(self.corpus.overall[rows])
        return self.state.entity_terms(mentions, overall)[0]
