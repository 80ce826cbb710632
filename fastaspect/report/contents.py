"""Gathers what the report shows, in the form that its scripts read."""

from collections import Counter
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ints, Mask, group_means, present_mean
from fastaspect._utils.columns import Column
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.coverage import Coverage
from fastaspect.analysis.findings.breakdown import ALL, Breakdown
from fastaspect.analysis.findings.groups import Groups
from fastaspect.analysis.findings.headlines import Headlines, rating_differences
from fastaspect.analysis.findings.standings import FEW_REVIEWS, Standings
from fastaspect.analysis.findings.subjects import with_few_entities, with_times
from fastaspect.analysis.findings.trend import Times
from fastaspect.analysis.ratings.bias import BiasFigure, bias_figure
from fastaspect.corpus.access import content_of, has_entities, with_entities
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Scale
from fastaspect.models.base.rater import Rater
from fastaspect.models.base.results import Ratings
from fastaspect.models.general.rater import GeneralRater
from fastaspect.report.payload import decimals, name_of, rounded, size_of
from fastaspect.report.profiles import Profiles
from fastaspect.report.quotations import embed
from fastaspect.report.trends import Charts
from fastaspect.report.wording import Wording, aspect_name, rating_sentence, span_name

# Leaves room under 10 MB for the page around the data.
_DATA_BYTES = 9_700_000
# With more rows, or more cells, the figures would leave no room for quotations.
_MOST_ENTITIES, _MOST_CELLS = 3000, 100_000
_TOP_WORDS = 8


def gather(model: Rater[Any], corpus: Corpus, periods: Column | None = None) -> dict[str, Any]:
    corpus, times = with_times(corpus, periods)
    corpus = with_few_entities(corpus, min(_MOST_ENTITIES, _MOST_CELLS // len(model.aspects_)))
    entities = Groups.of(corpus, ["entity"] * has_entities(corpus))
    analysed = None if content_of(corpus).source == "tokens" else Analysed.of(model, corpus)
    if analysed is None or (analysed.counted.any() and not len(analysed.opinions.reviews)):
        return _without_evidence(model, corpus, entities, times)
    breakdown = Breakdown.of(analysed, entities)
    standings = Standings.of(breakdown.ratings, model.aspect_scale_)
    data = _table(model, corpus, entities, breakdown.ratings, standings, analysed.counted, times)
    stars = [("overall", corpus.overall, corpus.scale)]
    charts = Charts(times, entities, analysed.counted, stars, breakdown) if times else None
    headlines = Headlines(breakdown)
    profiles = Profiles(Wording(breakdown, data["names"], times), headlines, standings, charts)
    data["complaintLevels"] = headlines.complaint_levels(standings).tolist()
    data["coverage"] = Coverage.of(analysed)._asdict()
    data["topics"] = [
        [(aspect_name if topic.kind == "aspect" else name_of)(topic.name), topic.sign, aspect]
        for topic, aspect in zip(breakdown.topics, breakdown.aspects.tolist(), strict=True)
    ]
    data["all"] = profiles.of(ALL)
    data["profiles"] = [profiles.of(entity) for entity in _listed(entities)]
    budget = _DATA_BYTES - size_of(data)
    data["quotations"] = embed(breakdown, profiles.choices, times, budget)
    return data


def _listed(entities: Groups) -> range:
    """A lone entity's profile is the overview."""
    return range(len(entities) if len(entities) > 1 else 0)


def _without_evidence(
    model: Rater[Any], corpus: Corpus, entities: Groups, times: Times | None
) -> dict[str, Any]:
    """Ratings alone: the table, where each entity stands, and their trends."""
    scale, counted = model.aspect_scale_, np.ones(len(corpus), np.bool_)
    ratings = model.rate_entities(with_entities(corpus, entities.of_review))
    standings = Standings.of(ratings, scale)
    data = _table(model, corpus, entities, ratings, standings, counted, times)
    profiles: dict[int, dict[str, Any]] = {
        subject: {"findings": {}, "said": []} for subject in (ALL, *_listed(entities))
    }
    for each in rating_differences(ratings.ratings, standings):
        side = profiles[each.entity]["findings"].setdefault(
            "better" if each.is_better else "worse", []
        )
        aspect = each.topic % len(ratings.aspects)
        if len(side) < 3:
            statement = rating_sentence(ratings.aspects[aspect], each, scale)
            side.append([*statement, each.entity, each.topic, [], 0, []])
    if times:
        means = [("overall", corpus.overall, corpus.scale)]
        means += [(f"aspect {i}", own, scale) for i, own in enumerate(model.predict(corpus).T)]
        charts = Charts(times, entities, counted, means, None)
        for subject, profile in profiles.items():
            if steps := charts.steps(subject):
                profile["trend"] = charts.of(subject, steps, [])
    names = list(enumerate(map(aspect_name, ratings.aspects)))
    data["topics"] = [[name, sign, aspect] for sign in (-1, 1) for aspect, name in names]
    data["all"] = profiles.pop(ALL)
    return data | {"profiles": list(profiles.values()), "quotations": [], "coverage": None}


def _table(
    model: Rater[Any],
    corpus: Corpus,
    entities: Groups,
    ratings: Ratings,
    standings: Standings,
    counted: Mask,
    times: Times | None,
) -> dict[str, Any]:
    scale, groups = model.aspect_scale_, entities.of_review
    places, overall = decimals(scale), corpus.overall[:, None]
    means = np.r_[
        group_means(overall, groups.astype(np.int32), len(entities))[:, 0], present_mean(overall)
    ]
    return {
        "scale": _scale(scale),
        "overallScale": _scale(corpus.scale),
        "few": FEW_REVIEWS,
        "aspects": [_aspect(model, aspect) for aspect in ratings.aspects],
        "names": _names(entities),
        "span": times and _span(times),
        # These three have a last value for all reviews.
        "given": _sizes(groups, len(entities)),
        "reviews": _sizes(groups[counted], len(entities)),
        "overall": rounded(means, decimals(corpus.scale) + 2),
        "rated": int(np.sum(~np.isnan(overall))),
        "thin": standings.thin.astype(int).tolist(),
        "averages": rounded(standings.averages, places + 2),
        "ratings": rounded(np.where(standings.known, ratings.ratings, np.nan), places + 2),
        "lower": None if ratings.lower is None else rounded(ratings.lower, places),
        "upper": None if ratings.upper is None else rounded(ratings.upper, places),
        "levels": standings.levels.tolist(),
        "readsText": bool(ratings.mentions.any()),
        "bias": _bias(bias_figure(corpus, groups, ratings, scale), places + 2),
    }


def _sizes(groups: Ints, count: int) -> list[int]:
    return [*np.bincount(groups, minlength=count).tolist(), len(groups)]


def _span(times: Times) -> str:
    known = times.of_review[times.known]
    return span_name(times, int(known.min()), int(known.max()))


def _scale(scale: Scale) -> dict[str, float]:
    return {"low": scale.low, "high": scale.high, "decimals": decimals(scale)}


def _aspect(model: Rater[Any], aspect: str) -> dict[str, Any]:
    if isinstance(model, GeneralRater):
        # It matches clauses to the seeds, which are also in the reviews' language.
        words = list(model._fitted.setting.seeds[aspect][:_TOP_WORDS])
    else:
        words = model.top_words(aspect, _TOP_WORDS)
    return {"name": aspect_name(aspect), "words": list(map(name_of, words))}


def _names(entities: Groups) -> list[str]:
    """Links go by name, so no two are the same."""
    names: list[str] = []
    seen: Counter[str] = Counter()
    for key in entities.keys:
        label = key[0] if key else "All reviews"
        name = "(no name)" if label is None or not str(label).strip() else name_of(label)
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] = 1
        names.append(name)
    return names


def _bias(figure: BiasFigure | None, places: int) -> dict[str, Any] | None:
    if figure is None:
        return None
    return {
        "byEntity": figure.by_entity,
        "estimated": figure.estimated.tolist(),
        "gaps": rounded(figure.gaps, places),
        "overall": rounded(figure.overall, places),
        "aspects": rounded(figure.aspects, places),
    }
