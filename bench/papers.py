"""The tables and figures of both papers, beside the published figures.

python -m bench.papers [FOLDER_FOR_FIGURES]
"""

import sys
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import fastaspect as fa
from bench import charts, protocol_a, protocol_b
from bench.common import print_table
from fastaspect import metrics
from training.rated import hotels

SHARES = 25, 50, 75, 100
STARRED = fa.QPLSA, fa.GRAOS, fa.SATM, fa.LARAM, fa.RA
# Tables 2, 5 and 6 of the RABI paper, for TripAdvisor; the last two at each of SHARES.
PUBLISHED_MEANS = 3.81, 3.80, 3.82, 4.14, 4.07, 3.96, 3.92, 3.59
PUBLISHED_BIAS = None, 0.01, -0.01, -0.33, -0.26, -0.15, -0.11, 0.22
PUBLISHED_RMSE = {
    "QPLSA": (0.6374, 0.6248, 0.6129, 0.6119),
    "QPLSA*": (0.6262, 0.6180, 0.6125, 0.6071),
    "GRAOS": (0.6056, 0.6072, 0.6011, 0.5968),
    "GRAOS*": (0.5790, 0.5724, 0.5691, 0.5668),
    "SATM": (0.5587, 0.5502, 0.5406, 0.5300),
    "SATM*": (0.5419, 0.5322, 0.5310, 0.5188),
    "RA": (0.6081, 0.5935, 0.5826, 0.5784),
    "RA*": (0.5785, 0.5612, 0.5599, 0.5471),
    "RABI, Eq. 21": (0.5346, 0.5267, 0.5204, 0.5089),
}
PUBLISHED_RHO = {
    "QPLSA": (0.3167, 0.3451, 0.3508, 0.3827),
    "GRAOS": (0.3238, 0.3407, 0.3463, 0.3569),
    "SATM": (0.3315, 0.3521, 0.3621, 0.3679),
    "RA": (0.4065, 0.4167, 0.4291, 0.4377),
    "RABI, Eq. 21": (0.5328, 0.5522, 0.5597, 0.5657),
}
PUBLISHED_TERMS = {
    "value": "deal, price, charge; good, great, reasonable",
    "room": "house, mattress, view; comfortable, clean, nice",
    "location": "parking, street, bus; great, good, short",
    "service": "manager, check-in, frontdesk; friendly, good, great",
}


def beside(name: str, ours: Sequence[float], published: Mapping[str, Sequence[float]]) -> list[str]:
    """A row of our figures, each with the published one in brackets."""
    theirs = [f" ({value:.3f})" for value in published.get(name, ())] or [""] * len(ours)
    cells = (f"{value:.3f}{other}" for value, other in zip(ours, theirs, strict=True))
    return [name.replace("*", r"\*"), *cells]


def describe_corpus(corpus: fa.Corpus, figures: Path) -> None:
    aspects = list(corpus.aspect_ratings)
    truth = metrics.entity_means(corpus, aspects)
    overall = metrics.entity_means(corpus, ["overall"], corpus.overall[:, None])[:, 0]
    counts = (f"{count:,}" for count in (len(truth), len(corpus), corpus.phrase_counts.sum()))
    rows = [
        ("Here", *counts, f"{overall.mean():.2f}"),
        ("Published", "1,850", "197,970", "2,571,902", "3.81"),
    ]
    print_table("The corpus", ["", "Hotels", "Reviews", "Phrases", "Mean overall rating"], rows)

    columns = (
        [overall.mean(), *np.nanmean(truth, axis=0)],
        PUBLISHED_MEANS,
        [None, *fa.rating_bias(corpus, "entities").values()],
        PUBLISHED_BIAS,
        [None, *fa.rating_bias(corpus).values()],
    )
    cells = ([None if value is None else f"{value:.2f}" for value in column] for column in columns)
    header = ["", "Mean", "Published", "Bias", "Published", "Bias by Eq. 1"]
    print_table("Rating bias", header, zip(["overall", *aspects], *cells, strict=True))
    shown = {aspect: truth[:, aspects.index(aspect)] for aspect in ("location", "cleanliness")}
    charts.rating_bias(overall, shown, figures / "rating-bias.png")


def fit_all(corpus: fa.Corpus, bias: Mapping[str, float]) -> dict[str, Any]:
    """Every method, fitted without aspect ratings. Only the starred ones and RABI get the bias."""
    seeds, fitted = protocol_a.SEEDS, {}
    for model in STARRED:
        plain = model(seeds, use_overall=False) if model is fa.RA else model(seeds)
        start = time.perf_counter()
        starred = protocol_a.fit(fa.BiasCorrected(plain, bias), corpus)
        print(f"{model.__name__}: fitted in {time.perf_counter() - start:.1f} s", file=sys.stderr)
        fitted |= {model.__name__: starred._fitted.state.model, f"{model.__name__}*": starred}
    others = {
        "RABI, Eq. 21": fa.RABI(seeds, bias=bias, use_overall=False),
        "RABI, default": fa.RABI(seeds, bias=bias),
        "ClauseRater": fa.ClauseRater(seeds, bias=bias),
        "Overall": fa.Overall(seeds),
        "Overall − bias": fa.OverallMinusBias(seeds, bias=bias),
    }
    return fitted | {name: protocol_a.fit(model, corpus) for name, model in others.items()}


def rabi_paper(corpus: fa.Corpus, figures: Path) -> None:
    bias = fa.rating_bias(corpus, "entities")
    order = np.random.default_rng(0).permutation(len(corpus))
    scores: dict[str, list[protocol_a.Scores]] = {}
    for share in SHARES:
        part = corpus[np.sort(order[: len(corpus) * share // 100])]
        fitted = fit_all(part, bias)
        for name, model in fitted.items():
            scores.setdefault(name, []).append(protocol_a.score(model, part))

    header = ["", *(f"{share}%" for share in SHARES)]
    rows = [beside(name, [s.rmse for s in each], PUBLISHED_RMSE) for name, each in scores.items()]
    print_table("RMSE per hotel (published)", header, rows)
    rows = [
        [*beside(name, [s.rho for s in each], PUBLISHED_RHO), each[-1].contrast]
        for name, each in scores.items()
    ]
    print_table("ρ (published), and contrast", [*header, "Contrast, 100%"], rows)

    rabi = fitted["RABI, Eq. 21"]
    phrases = [
        (
            aspect,
            ", ".join(f"{p.modifier} {p.head} ({p.rating:.1f})" for p in _spread(rabi, aspect)),
        )
        for aspect in rabi.aspects_
    ]
    print_table("RABI's phrases: four of the top 20, by rating", ["Aspect", "Phrases"], phrases)
    drawn = (
        "QPLSA*",
        "GRAOS*",
        "SATM*",
        "RA*",
        "RABI, Eq. 21",
        "RABI, default",
        "ClauseRater",
        "Overall − bias",
    )
    predicted = {name: fitted[name].rate_entities(corpus).ratings for name in drawn}
    truth = metrics.entity_means(corpus, rabi.aspects_)
    charts.predicted_against_real(predicted, truth, figures / "predicted-against-real.png")


def _spread(model: fa.RABI, aspect: str) -> list[fa.RatedPhrase]:
    ranked = sorted(model.top_phrases(aspect, 20), key=lambda phrase: -phrase.rating)
    return [ranked[place] for place in np.linspace(0, len(ranked) - 1, 4).astype(int)]


def arim_paper(corpus: fa.Corpus) -> None:
    corpus, seeds = protocol_b.longest_rated(corpus), protocol_b.SEEDS
    arim = fa.ARIM(seeds).fit(corpus)
    terms = [
        (
            aspect,
            "; ".join(", ".join(arim.top_words(aspect, 5, role)) for role in ("head", "modifier")),
            PUBLISHED_TERMS[aspect],
        )
        for aspect in arim.aspects_
    ]
    print_table("ARIM's top terms", ["Aspect", "Heads; modifiers", "Published"], terms)
    models = fa.Overall, fa.Lookup, fa.LARAM, fa.ARID, fa.ARIM, fa.ClauseRater
    scores = protocol_b.score({model.__name__: model(seeds) for model in models}, corpus)
    rows = [beside(name, ours, protocol_b.PUBLISHED) for name, ours in scores.items()]
    print_table("Protocol B (published)", ["", *protocol_b.MEASURES], rows)


def main() -> None:
    figures = Path(sys.argv[1] if len(sys.argv) > 1 else "build")
    figures.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    corpus = hotels("all")
    describe_corpus(corpus, figures)
    rabi_paper(corpus, figures)
    arim_paper(corpus)


if __name__ == "__main__":
    main()
