"""Gathers what the report shows, in the form that its scripts read."""

from dataclasses import replace
from typing import Any

from fastaspect._utils.columns import Entity
from fastaspect.analysis.bias import BiasFigure, bias_figure
from fastaspect.analysis.standings import STEPS, Standings, mean_overall
from fastaspect.analysis.trend import Line, Periods, trends
from fastaspect.corpus.access import with_entities
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Scale
from fastaspect.models.base.rater import Rater
from fastaspect.report.payload import decimals, name_of, rounded, size_of
from fastaspect.report.quotations import quotations

# Leaves room under 10 MB for the page around the data.
_DATA_BYTES = 9_500_000
_TOP_WORDS = 10
_MOST_TREND_STEPS = 60
# A rating takes about five bytes, so this keeps the trends near 3 MB.
_MOST_TREND_NUMBERS = 600_000


def gather(model: Rater[Any], corpus: Corpus, periods: Periods) -> dict[str, Any]:
    if corpus.entities is None:
        corpus = with_entities(corpus, ["All reviews"] * len(corpus))
    scale = model.aspect_scale_
    periods = replace(periods, names=[name_of(name) for name in periods.names])
    ratings = model.rate_entities(corpus)
    standings = Standings.of(ratings, scale)
    places = decimals(scale)
    data = {
        "scale": _scale(scale),
        "overallScale": _scale(corpus.scale),
        "steps": [step * scale.star for step in STEPS],
        "aspects": [_aspect(model, aspect) for aspect in ratings.aspects],
        "averages": rounded(standings.averages, places + 2),
        "names": [_entity_name(entity) for entity in ratings.entities],
        "reviews": ratings.reviews.tolist(),
        "overall": rounded(mean_overall(corpus), decimals(corpus.scale) + 2),
        "ratings": rounded(ratings.ratings, places + 2),
        "lower": None if ratings.lower is None else rounded(ratings.lower, places),
        "upper": None if ratings.upper is None else rounded(ratings.upper, places),
        "mentions": ratings.mentions.tolist() if ratings.mentions.any() else None,
        "levels": standings.levels.tolist(),
        "featured": [standings.featured(entity) for entity in range(len(ratings))],
        "periods": periods.names[:1] + periods.names[1:][-1:],
        "trends": _trends(model, corpus, periods),
        "bias": _bias(bias_figure(model, corpus, ratings), places + 2),
    }
    data["quotations"] = quotations(model, corpus, standings, periods, _DATA_BYTES - size_of(data))
    return data


def _scale(scale: Scale) -> dict[str, float]:
    return {"low": scale.low, "high": scale.high, "decimals": decimals(scale)}


def _aspect(model: Rater[Any], aspect: str) -> dict[str, Any]:
    name = name_of(aspect).replace("_", " ")
    words = {
        f"{role}s": [name_of(word) for word in model.top_words(aspect, _TOP_WORDS, role)]
        for role in ("head", "modifier")
    }
    return {"name": name.capitalize() if name.islower() else name, **words}


def _entity_name(entity: Entity) -> str:
    return "(no name)" if entity is None or not str(entity).strip() else name_of(entity)


def _trends(model: Rater[Any], corpus: Corpus, periods: Periods) -> dict[str, Any] | None:
    """Each point of a line is [step, reviews, rating, rating, ...]."""
    most_points = _MOST_TREND_NUMBERS // (len(model.aspects_) + 2)
    found = trends(model, corpus, periods, _MOST_TREND_STEPS, most_points)
    if found is None:
        return None
    places = decimals(model.aspect_scale_) + 1

    def points(line: Line) -> list[list[float | None]]:
        columns = line.steps.tolist(), line.reviews.tolist(), rounded(line.ratings, places)
        return [[step, reviews, *row] for step, reviews, row in zip(*columns, strict=True)]

    return {
        "steps": found.steps,
        "stride": found.stride,
        "undated": found.undated,
        "all": points(found.all_reviews),
        "entities": [points(line) for line in found.entities],
    }


def _bias(figure: BiasFigure | None, places: int) -> dict[str, Any] | None:
    if figure is None:
        return None
    return {
        "byEntity": figure.by_entity,
        "entities": figure.entities,
        "estimated": figure.estimated.tolist(),
        "gaps": rounded(figure.gaps, places),
        "overall": rounded(figure.overall, places),
        "aspects": rounded(figure.aspects, places),
    }
