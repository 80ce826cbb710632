"""Derives how far a heading of pros or cons moves a clause's sentiment, and for how many tokens.

    FASTASPECT_DATA=... python -m scripts.heading_shift

HEADING_SHIFT is the least that makes every bare thing under "Cons:" a complaint to the bundled
model. HEADING_REACH is the longest that adds under 2% to its error on the training reviews that
have such headings, where a list often runs on into prose.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

import fastaspect as fa
from fastaspect.models.clause import headings
from fastaspect.models.clause.network import Inputs
from training.rated import hotels, without_ratings

THINGS = (
    "price", "room", "bed", "bathroom", "location", "view", "cleanliness", "reception", "staff",
    "service", "breakfast", "internet",
)  # fmt: skip
COMPLAINT_TO = 2.5
MOST_ADDED_ERROR = 0.02


@contextmanager
def trying(shift: float, reach: int) -> Iterator[None]:
    with (
        patch.object(Inputs.__new__, "__defaults__", (shift / headings.SIDE_PARTS,)),
        patch.object(headings, "HEADING_REACH", reach),
    ):
        yield


def main() -> None:
    model = fa.load_pretrained("hotels")
    listed = fa.Corpus.from_texts([f"Cons: {thing}" for thing in THINGS])
    for shift in np.arange(21) / 10:
        with trying(shift, headings.HEADING_REACH):
            if all(c.rating <= COMPLAINT_TO for own in model.explain(listed) for c in own):
                break
    print(f"HEADING_SHIFT = {shift}")

    train, heading = hotels("train"), re.compile(r"(?i)\b(?:pros|cons|positives|negatives)\s*:")
    headed = train[np.array([bool(heading.search(text)) for text in train.texts])]
    unrated = without_ratings(headed, overall=True)
    truth = np.column_stack([headed.aspect_ratings[aspect] for aspect in model.aspects_])
    errors = {}
    for reach in 0, 5, 10, 20, 40, 1000:
        with trying(shift, reach):
            errors[reach] = np.sqrt(np.nanmean((model.predict(unrated) - truth) ** 2))
        print(f"reach {reach}: RMSE {errors[reach]:.4f} from the text of {len(headed)} reviews")
    allowed = errors[0] * (1 + MOST_ADDED_ERROR)
    print(f"HEADING_REACH = {max(reach for reach, error in errors.items() if error < allowed)}")


if __name__ == "__main__":
    main()
