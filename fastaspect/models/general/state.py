"""All that one GeneralRater knows, and how it reads with it."""

from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints
from fastaspect._utils.storage import Record, pack_strings
from fastaspect.models.base.calibration import Signals
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.corrections import Corrections
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.logits import Logits
from fastaspect.models.general.reading import Reading
from fastaspect.models.general.signals import Mentions, overall_from_text, signals_of
from fastaspect.models.general.weights import Weights
from fastaspect.seeds.sets import Seeds
from fastaspect.text.flat import Tokens


class GeneralState(NamedTuple):
    """`to_stars` is as in `Matcher`. `words` are the commonest of the corpus, if it was fitted."""

    weights: Weights
    aspects: Aspects
    to_stars: Floats32
    calibrator: Calibrator
    words: tuple[str, ...] = ()
    corrections: Corrections | None = None

    def corrected(self, logits: Logits) -> Logits:
        return self.corrections.applied(logits) if self.corrections else logits

    def reading_of(self, logits: Logits) -> Reading:
        logits = self.corrected(logits)
        return Reading.of(logits, self.corrections.mentions(logits) if self.corrections else None)

    def read(self, tokens: Tokens, encoder: Encoder) -> Reading:
        """`encoder` has this state's weights."""
        return Reading.concat(encoder.map_logits(self.reading_of, self.aspects, tokens))

    def signals(self, said: Mentions, overall: Floats) -> tuple[Signals, Ints]:
        """With the number of mentions, as (reviews, aspects)."""
        from_text = overall_from_text(said, self.to_stars, self.calibrator.centre)
        return signals_of(said, from_text, overall, len(self.aspects))

    def entity_terms(self, said: Mentions, overall: Floats) -> tuple[Floats32, Ints]:
        signals, counts = self.signals(said, overall)
        return self.calibrator.entity_terms(signals, overall, ~said.readable), counts

    def pack(self) -> dict[str, Any]:
        own = {"to_stars": self.to_stars, **pack_strings("common_words", self.words)}
        own |= self.corrections.pack() if self.corrections else {}
        return self.weights.pack() | self.calibrator.pack() | own

    @classmethod
    def unpack(cls, record: Record, seeds: Seeds) -> "GeneralState":
        weights = Weights.unpack(record)
        aspects = Aspects.of(weights, seeds)
        return cls(
            weights,
            aspects,
            record.array("to_stars", np.float32, 2, within=(-1e3, 1e3)),
            Calibrator.unpack(record, len(seeds)),
            record.strings("common_words"),
            Corrections.unpack(record, weights, aspects),
        )
