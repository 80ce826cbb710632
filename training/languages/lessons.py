"""What the accurate network makes of a language's texts, for the fast one to learn."""

import pickle
import random
from dataclasses import replace

import numpy as np

from fastaspect.models.general.weights import Weights
from training.general import lessons, loading, transformer
from training.general.lessons import Lesson, balanced
from training.general.refinement import AsTeacher
from training.labelled import Trade
from training.languages.dictionary import Untrained
from training.languages.texts import glossed_examples
from training.reviews import native_reviews
from training.stages import Stage

LONGEST_REVIEW = 400
# The teacher reads so many bytes of a language's reviews. Chinese is the furthest from its glosses.
_USUAL_BYTES, _BYTES = 900_000, {"zh": 2_700_000}


def taught_trades(language: str, labelled: list[Trade]) -> list[Trade]:
    """Reviews, after the labelled texts: the teacher says more of those than their labels do."""
    reviews = balanced(native_reviews(language), random.Random(1))
    reviews = [review._replace(text=review.text[:LONGEST_REVIEW]) for review in reviews]
    sizes = np.cumsum([len(review.text.encode()) for review in reviews])
    count = np.searchsorted(sizes, _BYTES.get(language, _USUAL_BYTES))
    return [*labelled, Trade("reviews", reviews[:count])]


def lesson(
    weights: Weights, language: str, untrained: Stage[Untrained], labelled: list[Trade]
) -> Stage[Lesson]:
    """Of the tokens of `taught_trades`."""
    trades = taught_trades(language, labelled)

    def build(_: object) -> Lesson:
        table = replace(weights.table, dictionaries={language: untrained.result.dictionary})
        examples = glossed_examples({language: trades}, table)
        return Lesson.of(AsTeacher(weights.transformer), examples)

    texts = [text.text for trade in trades for text in trade.texts]
    teacher = pickle.dumps(weights.transformer.pack())
    inputs = [untrained, texts, teacher, lessons, loading, transformer]
    return Stage(f"lesson-{language}", build, inputs)
