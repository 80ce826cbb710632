"""Finds the themes of a sample of reviews."""

import heapq
from collections.abc import Iterable, Sequence

import numpy as np

from fastaspect._utils.arrays import Ints, Mask
from fastaspect.analysis.opinions import COMPLAINT, NO_ASPECT, NO_THEME, PRAISE, Opinions
from fastaspect.analysis.themes import likeness
from fastaspect.analysis.themes.candidates import worth_of
from fastaspect.analysis.themes.lexicon import ADJECTIVE, Lexicon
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
# What that share adds to the likeness of words that are nearly alike: "voice" and "command".
_TOGETHER = 0.3
# A key starts a theme only if this share of its reviews has none yet.
_NEW = 0.35
# "Bad seat" is no theme beside an "uncomfortable seat" that has this share of its reviews.
_SPECIFIC = 0.5
# A name with no tone needs these odds of standing in a clause of its sign.
_BARE_ODDS = 0.8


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
        named = [naming_key(wordings, list(group), theme_of == i) for i, group in enumerate(groups)]
        keys = np.array(named, np.int64)
        kept = np.flatnonzero(~_is_too_general(wordings, groups, keys, theme_of))
        names = [extended(wordings, key) for key in keys[kept].tolist()]
        same = likeness.same_names(wordings, keys[kept], names)
        for i, name in enumerate(spelled(texts, tokens, names)):
            if same[i] == i and name not in themes:
                parts = kept[same == i]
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
    by_context = likeness.by_context(wordings, keys)
    is_verdict, has_quality = wordings.a[keys] == VERDICT, _has_quality(wordings, keys)
    least = max(2 + (wordings.n_reviews >= _FEW_REVIEWS), _LEAST_SHARE * wordings.n_reviews)
    theme_of = np.full(len(review_of), NO_THEME)
    groups: list[dict[int, int]] = []
    queue, rank = [(-score, place) for place, score in enumerate(scores[keys].tolist())], 0
    offsets, worths = wordings.offsets.tolist(), worth.tolist()
    # What each key has in common with each theme's leader.
    common = np.zeros((len(keys), 4, _MOST_THEMES))
    while queue:
        _, place = heapq.heappop(queue)
        key = int(keys[place])
        clauses = wordings.hits.clauses[offsets[key] : offsets[key + 1]]
        owners = theme_of[clauses]
        free = clauses[owners == NO_THEME]
        reviews = review_of[free]
        count = int(np.count_nonzero(reviews[1:] != reviews[:-1])) + bool(len(free))
        if queue and count * worths[key] < -queue[0][0]:
            heapq.heappush(queue, (-count * worths[key], place))
            continue
        own, together, shares, context = common[place]
        overlap = np.bincount(owners + 1, minlength=_MOST_THEMES + 1)[1:] / len(clauses)
        fit = np.maximum(np.maximum(own + together * overlap, overlap * shares / _OVERLAP), context)
        if fit[best := int(fit.argmax())] >= 1:
            theme = best
        elif len(groups) < _MOST_THEMES and count >= max(least, _NEW * wordings.reviews[key]):
            theme = len(groups)
            groups.append({})
            # "Great room" must not swallow all that is said of rooms, nor swell "large room".
            is_apart = is_verdict & has_quality[place] | has_quality & is_verdict[place]
            common[~is_apart, 0, theme] = alike[~is_apart, place]
            if not is_verdict[place]:
                common[~is_apart, 1, theme] = _TOGETHER
                common[~is_apart, 2, theme] = shares_a_term[~is_apart, place]
                common[~is_apart, 3, theme] = by_context[~is_apart, place]
        else:
            continue
        groups[theme][key], theme_of[free], rank = rank, theme, rank + 1
    return groups, theme_of


def _has_quality(wordings: Wordings, keys: Ints) -> Mask:
    sides = np.array([wordings.a[keys], wordings.b[keys]])
    is_quality = (wordings.sample.terms.classes[sides] == ADJECTIVE) & (sides != VERDICT)
    return np.asarray(is_quality.any(axis=0))


def _is_too_general(
    wordings: Wordings, groups: list[dict[int, int]], keys: Ints, theme_of: Ints
) -> Mask:
    """A mere verdict on a thing of which a large theme says more, or a mere topic: "music".

    `keys` are those that name the themes.
    """
    leaders = np.array([next(iter(group)) for group in groups], np.int64)
    sizes, a, b = np.bincount(theme_of + 1)[1:], wordings.a[keys], wordings.b[keys]
    says_more = (b[:, None] == a) | (b[:, None] == b)
    says_more &= _has_quality(wordings, keys) & (sizes > _SPECIFIC * sizes[:, None])
    is_verdict = (wordings.a[leaders] == VERDICT) & (a == VERDICT)
    is_bare = (a == b) & ~wordings.is_clear[keys] & (wordings.sample.lexicon.state is not None)
    return np.asarray(
        is_verdict & says_more.any(axis=1) | is_bare & (wordings.odds[a] < _BARE_ODDS)
    )
