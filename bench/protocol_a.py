"""Protocol A: rate every hotel on seven aspects, from texts and overall ratings alone.

python -m bench.protocol_a
"""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import fastaspect as fa
from bench.common import print_table
from fastaspect import metrics
from training.rated import hotels, without_ratings

SEEDS = "rabi-hotels"
PUBLISHED = ("RABI, published", 0.509, 0.566, None)


class Scores(NamedTuple):
    rmse: float
    rho: float
    contrast: float


def fit(model: Any, corpus: fa.Corpus) -> Any:
    """The model sees no aspect rating."""
    with warnings.catch_warnings(action="ignore", category=fa.FastaspectWarning):
        return model.fit(without_ratings(corpus))


def score(model: Any, corpus: fa.Corpus) -> Scores:
    """Compare a fitted model's rating of each hotel with the mean of its reviewers' ratings."""
    predicted = model.rate_entities(corpus).ratings
    truth = metrics.entity_means(corpus, model.aspects_)
    return Scores(
        metrics.rmse(predicted, truth),
        metrics.rho(predicted, truth),
        metrics.contrast(predicted, truth, corpus),
    )


def models(bias: Mapping[str, float]) -> dict[str, Any]:
    return {
        "Overall": fa.Overall(SEEDS),
        "Overall − bias": fa.OverallMinusBias(SEEDS, bias=bias),
        "RA, Eq. 21": fa.RA(SEEDS, use_overall=False),
        "RABI, Eq. 21": fa.RABI(SEEDS, bias=bias, use_overall=False),
        "RABI, default": fa.RABI(SEEDS, bias=bias),
    }


def main() -> None:
    corpus = hotels("all")
    compared = models(fa.rating_bias(corpus, over="entities"))
    rows = [(name, *score(fit(model, corpus), corpus)) for name, model in compared.items()]
    title = f"Protocol A: {len(set(corpus.entities or [])):,} hotels, {len(corpus):,} reviews"
    print_table(title, ["", "RMSE", "ρ", "Contrast"], [*rows, PUBLISHED])
    rabi = compared["RABI, default"]
    words = [(aspect, ", ".join(rabi.top_words(aspect, 12))) for aspect in rabi.aspects_]
    print_table("RABI's top words", ["Aspect", "Heads"], words)


if __name__ == "__main__":
    main()
