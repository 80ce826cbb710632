"""Gathers what the report shows, in the form that its scripts read."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, group_means, present_mean
from fastaspect._utils.columns import Column
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.coverage import Coverage
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.analysis.findings.comparison import Comparison
from fastaspect.analysis.findings.groups import ALL, Groups
from fastaspect.analysis.findings.headlines import Headlines, rating_differences
from fastaspect.analysis.findings.remarks import on_agreement, on_reading
from fastaspect.analysis.findings.standings import FEW_REVIEWS, Standings
from fastaspect.analysis.findings.subjects import times_of, with_few_entities
from fastaspect.analysis.findings.trend import Times
from fastaspect.analysis.ratings.bias import BiasFigure, bias_figure
from fastaspect.corpus.access import details_of, with_entities
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Scale
from fastaspect.models.base.opinions import COMPLAINT
from fastaspect.models.base.rater import Rater
from fastaspect.models.base.results import Ratings
from fastaspect.report.payload import decimals, name_of, packed, rounded, showable
from fastaspect.report.privacy import Masker
from fastaspect.report.profiles import Profiles
from fastaspect.report.quotations import embed
from fastaspect.report.store import Store
from fastaspect.report.trends import Charts
from fastaspect.report.wording import (
    FURTHER_TOPICS,
    Wording,
    aspect_name,
    rating_sentence,
    span_name,
)
from fastaspect.topics.saved import SavedThemes, lines_after_name

# Leaves room under 10 MB for the page around the data.
_DATA_BYTES = 9_700_000
# Before compression.
_QUOTATION_BYTES = 3_000_000
# With more rows, or more cells, the figures would leave little room for reviews.
_MOST_ENTITIES, _MOST_CELLS = 3000, 100_000
_TOP_WORDS = 8
EVERYTHING, NO_NAME = "All reviews", "(no name)"


def gather(
    model: Rater[Any],
    corpus: Corpus,
    analysed: Analysed | None,
    periods: Column | None = None,
    *,
    keep_details: bool = False,
    hold_reviews: bool = False,
) -> dict[str, Any]:
    """`analysed` is the model's reading of the corpus, or None if that has not kept its texts.

    With `hold_reviews`, "store" has them, packed. assets/types.d.ts describes the rest.
    """
    times = times_of(corpus, periods)
    # Repeats are found first, since entities that become one may have the same texts.
    most = min(_MOST_ENTITIES, _MOST_CELLS // len(model.aspects_))
    corpus = with_few_entities(corpus if analysed is None else analysed.corpus, most)
    entities = Groups.of_entities(corpus)
    mask = Masker(corpus, keep_details)
    names = _names(entities, mask.label)
    remarks = list(details_of(corpus).remarks)
    if analysed is None or (analysed.counted.any() and not len(analysed.opinions.reviews)):
        data = _without_evidence(model, corpus, entities, times)
    else:
        if corpus is not analysed.corpus:
            analysed = replace(analysed, corpus=corpus)
        data = _with_evidence(analysed, entities, names, times, mask, hold_reviews)
        # A burst is told among the changes, unless newer ones have left it no room there.
        kinds = [data["topics"][topic][3:] for topic, *_ in data["all"].get("changes", [])]
        is_untold = kinds.count(["burst"]) < len(analysed.screening.bursts)
        remarks += on_reading(analysed, bursts=is_untold)
        remarks += on_agreement(data["coverage"]["checked"], data["coverage"]["agreeing"])
    for aspect in data["aspects"]:
        aspect["words"] = list(map(mask.phrase, aspect["words"]))
    data["periods"] = times and times.names and list(map(name_of, times.names))
    shown = [showable(mask.phrase(remark)) for remark in remarks]
    return data | {"names": names, "remarks": shown, "masked": not keep_details}


def _with_evidence(
    analysed: Analysed,
    entities: Groups,
    names: list[str],
    times: Times | None,
    mask: Masker,
    hold_reviews: bool,
) -> dict[str, Any]:
    model, corpus, breakdown = analysed.model, analysed.corpus, Breakdown.of(analysed, entities)
    standings = Standings.of(breakdown.ratings, model.aspect_scale_)
    overall = np.where(analysed.repeated, np.nan, corpus.overall)
    data = _table(model, corpus, entities, breakdown.ratings, standings, analysed.counted, overall)
    stars = [("overall", overall, corpus.scale)]
    charts = Charts(times, entities, analysed.counted, stars, breakdown) if times else None
    headlines = Headlines(breakdown, standings)
    profiles = Profiles(Wording(breakdown, names, times, mask.phrase), headlines, charts)
    data["complaintLevels"], data["levels"] = (levels.tolist() for levels in headlines.levels())
    data["compared"] = _compared(headlines.comparison, breakdown.n_aspects)
    data["coverage"] = Coverage.of(analysed)._asdict()
    data["span"] = times and _span(times)
    data["topics"] = [
        [aspect_name(name) if kind == "aspect" else name_of(mask.phrase(name)), sign, aspect]
        for (name, kind, sign, *_), aspect in zip(
            breakdown.topics, breakdown.aspects.tolist(), strict=True
        )
    ]
    data["topics"] += [[name, COMPLAINT, None, kind] for kind, name in FURTHER_TOPICS.items()]
    data["all"] = profiles.of(ALL)
    data["profiles"] = [profiles.of(entity) for entity in _listed(entities)]
    data["quotations"] = embed(breakdown, profiles.choices, times, _QUOTATION_BYTES, mask)
    if hold_reviews and analysed.counted.any():
        data["themesFile"] = _themes_file(breakdown, mask)
        reviews, comparison = np.arange(len(corpus)), headlines.comparison
        compared = comparison.cells.is_compared(reviews) if comparison else reviews >= 0
        budget = _DATA_BYTES - len(packed([data, names]))
        held = Store(breakdown, times, compared, mask).within(budget)
        if held.size:
            data |= {"store": held.text, "held": {"count": held.size, "total": held.total}}
    return data


def _themes_file(breakdown: Breakdown, mask: Masker) -> dict[str, Any]:
    """In parts, so that the page can put other names in. A theme is [topic, name, other lines]."""
    analysed, numbers = breakdown.analysed, breakdown.topic_numbers()
    seeds = analysed.model._fitted.setting.seeds
    seeds = {aspect: list(map(mask.phrase, words)) for aspect, words in seeds.items()}
    themes = []
    for theme in analysed.themes.themes:
        number = numbers.get((theme.name, "theme", theme.kind or 0))
        shown = theme._replace(examples=tuple(map(mask.phrase, theme.examples)))
        themes.append([number, *map(showable, (mask.phrase(theme.name), lines_after_name(shown)))])
    return {"opening": showable(SavedThemes.of(analysed.themes, seeds).opening()), "themes": themes}


def _compared(comparison: Comparison | None, n_aspects: int) -> dict[str, Any] | None:
    """What the signs of complaints rest on: each entity's reviews in the dates that it shares."""
    if comparison is None:
        return None
    found, differs = comparison.found, comparison.differs[:, :n_aspects]
    return {
        "reviews": found.reviews[:, 0].astype(int).tolist(),
        "complaints": found.hits[:, :n_aspects].astype(int).tolist(),
        "others": rounded(np.where(differs, found.others_share[:, :n_aspects], np.nan), 7),
    }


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
    data = _table(model, corpus, entities, ratings, standings, counted, corpus.overall)
    data["span"] = times and _span(times)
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
            side.append([*statement, each.entity, each.topic, [], None, []])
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
    stars: Floats,
) -> dict[str, Any]:
    scale, groups = model.aspect_scale_, entities.of_review
    places, overall = decimals(scale), stars[:, None]
    means = np.r_[
        group_means(overall, groups.astype(np.int32), len(entities))[:, 0], present_mean(overall)
    ]
    return {
        "scale": _scale(scale),
        "overallScale": _scale(corpus.scale),
        "few": FEW_REVIEWS,
        "aspects": [_aspect(model, aspect) for aspect in ratings.aspects],
        # These three have a last value for all reviews.
        "given": _sizes(groups, len(entities)),
        "reviews": _sizes(groups[counted], len(entities)),
        "overall": rounded(means, decimals(corpus.scale) + 2),
        "rated": int(np.sum(~np.isnan(overall))),
        "variance": float(np.nanvar(stars)) if not np.isnan(stars).all() else 0,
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
    if model._network:
        # It matches clauses to the seeds, which are also in the reviews' language.
        words = list(model._fitted.setting.seeds[aspect][:_TOP_WORDS])
    else:
        words = model.top_words(aspect, _TOP_WORDS)
    return {"name": aspect_name(aspect), "words": list(map(name_of, words))}


def _names(entities: Groups, mask: Callable[[str], str]) -> list[str]:
    """Links go by name, so no two are the same."""
    names: list[str] = []
    seen: Counter[str] = Counter()
    for key in entities.keys:
        label = key[0] if key else EVERYTHING
        name = NO_NAME if label is None or not str(label).strip() else name_of(mask(str(label)))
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
