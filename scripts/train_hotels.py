"""Rebuilds the bundled hotel model and the English lexicon, from the TripAdvisor training set.

FASTASPECT_DATA=/path/to/data python -m scripts.train_hotels
"""

from pathlib import Path

import fastaspect as fa
from bench.common import hotels, without_ratings
from fastaspect.models.clause import lexicon

MODEL = Path(fa.__file__).parent / "data" / "models" / "hotels.npz"
LEXICON_FEATURES = 50_000


def build_lexicon(reviews: fa.Corpus) -> lexicon.Lexicon:
    """The shared sentiment of a model that saw overall ratings and no aspect rating."""
    model = fa.ClauseRater(
        {"hotel": ["hotel"]}, bias={"hotel": 0}, max_features=LEXICON_FEATURES, lexicon=False
    )
    network = model.fit(without_ratings(reviews))._fitted.state.network
    return lexicon.Lexicon(network.vocabulary, network.weights.rows[:, network.weights.width])


def main() -> None:
    reviews = hotels("train")
    build_lexicon(reviews).save(lexicon.PATH)
    fa.ClauseRater("hotels").fit(reviews).save(MODEL)
    for path in lexicon.PATH, MODEL:
        print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
