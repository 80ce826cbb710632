"""Whether fitting pays: RMSE on the test reviews, against the number of reviews fitted on.

python -m bench.fit_curve
"""

import warnings

import numpy as np

import fastaspect as fa
from bench.common import print_table
from training.rated import hotels, restaurants, without_ratings

SIZES = [100, 300, 1000, 10_000, 100_000]
# Small samples differ, so they are drawn this many times.
DRAWS, MOST_TO_REDRAW = 3, 1000
TEST_REVIEWS = 12_000


def errors(train: fa.Corpus, test: fa.Corpus, seeds: str, size: int) -> list[float]:
    """Of the general model and of ClauseRater: fitted on stars alone, then on aspect ratings."""
    draws = []
    for draw in range(DRAWS if size <= MOST_TO_REDRAW else 1):
        sample = train[np.sort(np.random.default_rng(draw).permutation(len(train))[:size])]
        draws.append(
            [
                -model(seeds).fit(corpus).score(test)
                for corpus in (without_ratings(sample), sample)
                for model in (fa.GeneralRater, fa.ClauseRater)
            ]
        )
    return np.mean(draws, axis=0).tolist()


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    header = ["Reviews", "Stars: general", "ClauseRater", "Aspect ratings: general", "ClauseRater"]
    for name, read in {"hotels": hotels, "restaurants": restaurants}.items():
        train, test = read("train"), read("test")
        test = test[:: len(test) // TEST_REVIEWS or 1]
        rows = [[f"{n:,}", *errors(train, test, name, n)] for n in SIZES if n <= len(train)]
        unfitted = -fa.GeneralRater(name).score(test)
        print_table(f"{name.capitalize()}: {unfitted:.3f} with no fit", header, rows)


if __name__ == "__main__":
    main()
