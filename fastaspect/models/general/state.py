"""All that one GeneralRater knows, and how it reads with it."""

from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats32
from fastaspect._utils.storage import Record, pack_strings
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.corrections import Corrections
from fastaspect.models.general.logits import Logits, map_logits
from fastaspect.models.general.network import Weights
from fastaspect.models.general.reading import MENTION_THRESHOLD, Reading
from fastaspect.seeds.sets import Seeds
from fastaspect.text.flat import Tokens


class GeneralState(NamedTuple):
    """`to_stars` is as in `Network`. `words` are the commonest of the corpus, if it was fitted."""

    weights: Weights
    aspects: Aspects
    to_stars: Floats32
    calibrator: Calibrator
    words: tuple[str, ...] = ()
    corrections: Corrections | None = None

    def corrected(self, logits: Logits) -> Logits:
        return self.corrections.applied(logits) if self.corrections else logits

    def reading_of(self, logits: Logits) -> Reading:
        if self.corrections is None:
            least = np.log(MENTION_THRESHOLD / (1 - MENTION_THRESHOLD))
            return Reading.of(logits, logits.about > least)
        logits = self.corrections.applied(logits)
        return Reading.of(logits, self.corrections.mentions(logits))

    def read(self, tokens: Tokens, n_jobs: int | None) -> Reading:
        parts = map_logits(self.reading_of, self.weights, self.aspects, tokens, n_jobs)
        return Reading.concat(parts)

    def pack(self) -> dict[str, Any]:
        own = {"to_stars": self.to_stars, **pack_strings("common_words", self.words)}
        own |= self.corrections.pack() if self.corrections else {}
        return self.weights.pack() | self.calibrator.pack() | own

    @classmethod
    def unpack(cls, record: Record, seeds: Seeds) -> "GeneralState":
        weights = Weights.unpack(record)
        aspects = Aspects.of(weights.table, seeds)
        return cls(
            weights,
            aspects,
            record.array("to_stars", np.float32, 2, within=(-1e3, 1e3)),
            Calibrator.unpack(record, len(seeds)),
            record.strings("common_words"),
            Corrections.unpack(record, weights.table, aspects),
        )
