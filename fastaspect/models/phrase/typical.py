"""The phrases that are most typical of each aspect, as the training corpus worded them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, best_of_each, distinct, normalised
from fastaspect._utils.storage import Record
from fastaspect.models.base.results import RatedPhrase
from fastaspect.models.phrase.joint import Joint
from fastaspect.text.flat import Phrases

_KEPT_AN_ASPECT = 200


@dataclass(frozen=True, eq=False)
class TypicalPhrases:
    """`phrases` has a row for each aspect, the most typical first, and `stars` their ratings."""

    phrases: Phrases
    stars: Floats

    @classmethod
    def of(
        cls, joint: Joint, phrases: Phrases, weights: Ints | None, n_aspects: int
    ) -> "TypicalPhrases":
        n_modifiers = max(len(phrases.modifier_words), 1)
        keys, counts = distinct(
            phrases.heads.astype(np.int64) * n_modifiers + phrases.modifiers, weights
        )
        heads, modifiers = (part.astype(np.int32) for part in np.divmod(keys, n_modifiers))
        offsets = np.array([0, len(keys)], np.int64)
        pairs = Phrases(phrases.head_words, phrases.modifier_words, heads, modifiers, offsets)
        indexed = joint.vocabulary.index(pairs)
        no_overall = np.full_like(indexed.heads, joint.overall_levels.count)
        topics, sureness, stars = joint.read_each(*indexed[:2], no_overall, None).best()
        # The head must point to the aspect too, or "free parking" would follow "free internet".
        sureness *= normalised(joint.heads * joint.unrated_prior.sum(axis=0))[indexed.heads, topics]
        best = best_of_each(topics, counts[indexed.origins] * sureness**2, _KEPT_AN_ASPECT)
        best = best[topics[best] < n_aspects]
        chosen = indexed.origins[best]
        offsets = np.searchsorted(topics[best], np.arange(n_aspects + 1)).astype(np.int64)
        kept = replace(pairs, heads=heads[chosen], modifiers=modifiers[chosen], offsets=offsets)
        # `take` of every row drops the unused words of the corpus's vocabulary.
        return cls(kept.take(np.arange(n_aspects, dtype=np.int64)), stars[best])

    def of_aspect(self, aspect: int) -> list[RatedPhrase]:
        phrases = self.phrases
        return [
            RatedPhrase(
                phrases.head_words[phrases.heads[index]],
                phrases.modifier_words[phrases.modifiers[index]],
                float(self.stars[index]),
            )
            for index in range(phrases.offsets[aspect], phrases.offsets[aspect + 1])
        ]

    def pack(self) -> dict[str, Any]:
        return {**self.phrases.pack(), "typical_stars": self.stars}

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "TypicalPhrases":
        phrases = Phrases.unpack(record)
        record.array("phrase_offsets", np.int64, n_aspects + 1)
        return cls(phrases, record.array("typical_stars", np.float64, len(phrases.heads)))
