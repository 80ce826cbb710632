"""RMSE on the test reviews against the number of training reviews that keep their aspect ratings.

Every training review keeps its text and overall rating. Each point is the mean of five random
choices of the labelled reviews. Writes docs/images/label-curve.png.
"""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import fastaspect as fa
from bench.common import print_table
from fastaspect.corpus.access import assemble, content_of, ratings_table
from training.rated import hotels, restaurants

IMAGE = Path(__file__).parent.parent / "docs" / "images" / "label-curve.png"
COUNTS = [0, 30, 100, 300, 1000, 3000, 10_000, 30_000]
DRAWS = 5


def with_labels(corpus: fa.Corpus, rows: np.ndarray) -> fa.Corpus:
    kept = np.isin(np.arange(len(corpus)), rows)
    ratings = {name: np.where(kept, stars, np.nan) for name, stars in corpus.aspect_ratings.items()}
    return assemble(
        content_of(corpus),
        corpus.overall,
        corpus.entities,
        ratings,
        corpus.scale,
        corpus.aspect_scale,
    )


def curve(train: fa.Corpus, test: fa.Corpus, seeds: str) -> list[tuple[int, float, float, float]]:
    """(labelled reviews, ClauseRater's mean and worst RMSE, lookup's mean). None gets the bias."""
    rows = np.flatnonzero(~np.isnan(ratings_table(train, list(train.aspect_ratings))).all(axis=1))
    points = []
    for count in [*(count for count in COUNTS if 2 * count < len(rows)), len(rows)]:
        # With no labels, all that a lookup can do is to repeat the overall rating.
        models = fa.ClauseRater(seeds), fa.Lookup(seeds) if count else fa.Overall(seeds)
        errors = []
        for draw in range(DRAWS if 0 < count < len(rows) else 1):
            corpus = with_labels(train, np.random.default_rng(draw).permutation(rows)[:count])
            errors.append([-model.fit(corpus).score(test) for model in models])
        ours, lookup = np.transpose(errors)
        points.append((count, ours.mean(), ours.max(), lookup.mean()))
    return points


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    domains = {"hotels": hotels, "restaurants": restaurants}
    for axes, (name, read) in zip(figure.subplots(1, 2), domains.items(), strict=True):
        points = curve(read("train"), read("test"), name)
        header = ["Labelled reviews", "ClauseRater", "Its worst draw", "Lookup"]
        print_table(name.capitalize(), header, points)
        counts, ours, _, lookup = zip(*points, strict=True)
        axes.plot(counts, lookup, "s--", color="#777777", label="Lookup on the same labels")
        axes.plot(counts, ours, "o-", color="#0b6fa4", label="ClauseRater")
        axes.set_xscale("symlog", linthresh=30, linscale=0.5)
        ticks = [0, *(10**power for power in range(2, len(str(counts[-1]))))]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.set(title=name.capitalize(), xlabel="Reviews with aspect ratings", ylabel="RMSE")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    figure.savefig(IMAGE, dpi=110)


if __name__ == "__main__":
    main()
