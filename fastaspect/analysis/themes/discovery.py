"""Finds the themes of a sample of reviews."""

import heapq
from collections.abc import Iterable, Sequence

import numpy as np

from fastaspect._utils.arrays import Ints
from fastaspect.analysis.opinions import COMPLAINT, NO_ASPECT, NO_THEME, PRAISE, Opinions
from fastaspect.analysis.themes import likeness
from fastaspect.analysis.themes.candidates import worth_of
from fastaspect.analysis.themes.lexicon import Lexicon
from fastaspect.analysis.themes.matching import Theme, Themes
from fastaspect.analysis.themes.names import extended, naming_key, spelled
from fastaspect.analysis.themes.sample import Sample
from fastaspect.analysis.themes.terms import VERDICT
from fastaspect.analysis.themes.wordings import Wordings
from fastaspect.text.flat import Tokens

# For each sign.
_MOST_THEMES, _MOST_CANDIDATES = 50, 800
# A theme has at least this share of the reviews of its sign. Two reviews are enough among few.
_LEAST_SHARE, _FEW_REVIEWS = 0.001, 50
# A key joins a theme that shares a term with it and has this share of its clauses.
_OVERLAP = 0.45
# A key starts a theme only if this share of its reviews has none yet.
_NEW = 0.35
# "Bad seat" is no theme beside an "uncomfortable seat" that has this share of its reviews.
_SPECIFIC = 0.5


def find_themes(
    texts: Sequence[str],
    tokens: Tokens,
    opinions: Opinions,
    lexicon: Lexicon,
    entities: Iterable[str],
) -> Themes:
    sample = Sample.of(tokens, lexicon, entities)
    themes: dict[str, Theme] = {}
    for sign in COMPLAINT, PRAISE:
        own = opinions.take(opinions.signs == sign)
        _, rows, clause_of = np.unique(own.first, return_index=True, return_inverse=True)
        wordings = Wordings(sample, own.take(rows), sign)
        groups, theme_of = _groups(wordings)
        keys = [naming_key(wordings, list(group), theme_of == i) for i, group in enumerate(groups)]
        names = [extended(wordings, key) for key in keys]
        same = likeness.same_names(wordings, np.array(keys, np.int64), names)
        for i, name in enumerate(spelled(texts, tokens, names)):
            if same[i] == i and name not in themes:
                parts = np.flatnonzero(same == i)
                ranks = {key: rank for part in parts for key, rank in groups[part].items()}
                votes = np.bincount(own.aspects[np.isin(theme_of[clause_of], parts)] - NO_ASPECT)
                members = wordings.keys[list(ranks)], np.array(list(ranks.values()))
                themes[name] = Theme(name, sign, int(votes.argmax()) + NO_ASPECT, *members)
    return Themes(sample.terms, list(themes.values()))


def _groups(wordings: Wordings) -> tuple[list[dict[int, int]], Ints]:
    """Each theme's keys with their ranks, the first being its leader, and each clause's theme.

    Again and again, take the key with the most reviews that no theme has yet. It joins a theme
    that says the same, or else starts one.
    """
    worth, review_of = worth_of(wordings), wordings.review_of
    scores = worth * wordings.reviews
    keys = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores), _MOST_CANDIDATES)]
    alike, shares_a_term = likeness.by_meaning(wordings, keys)
    alike = np.maximum(alike, likeness.by_context(wordings, keys))
    is_verdict = wordings.a[keys] == VERDICT
    is_pair = (wordings.a[keys] != wordings.b[keys]) & ~is_verdict
    least = max(2 + (wordings.n_reviews >= _FEW_REVIEWS), _LEAST_SHARE * wordings.n_reviews)
    theme_of, leaders = np.full(len(review_of), NO_THEME), np.zeros(0, np.int64)
    groups: list[dict[int, int]] = []
    queue, rank = [(-scores[key], place) for place, key in enumerate(keys.tolist())], 0
    while queue:
        _, place = heapq.heappop(queue)
        key = int(keys[place])
        clauses = wordings.hits_of(key).clauses
        owners = theme_of[clauses]
        free = clauses[owners == NO_THEME]
        reviews = review_of[free]
        count = np.count_nonzero(reviews[1:] != reviews[:-1]) + bool(len(free))
        if queue and count * worth[key] < -queue[0][0]:
            heapq.heappush(queue, (-count * worth[key], place))
            continue
        shares = shares_a_term[place, leaders]
        overlap = np.bincount(owners + 1, minlength=len(leaders) + 1)[1:] / len(clauses)
        fit = np.maximum(alike[place, leaders], overlap * shares / _OVERLAP)
        if is_verdict[place]:
            # A mere verdict must not swell the count of what others say in particular.
            if np.any(shares & is_pair[leaders] & (wordings.reviews[keys[leaders]] > _SPECIFIC * count)):
                continue
            fit[is_pair[leaders]] = 0
        if fit.max(initial=0) >= 1:
            theme = int(fit.argmax())
        elif count >= max(least, _NEW * wordings.reviews[key]) and len(groups) < _MOST_THEMES:
            theme, leaders = len(groups), np.append(leaders, place)
            groups.append({})
        else:
            continue
        groups[theme][key], theme_of[free], rank = rank, theme, rank + 1
    return groups, theme_of
