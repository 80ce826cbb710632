"""Which terms and pairs say enough to be a theme."""

import numpy as np

from fastaspect._utils.arrays import Floats, Mask, sum_by_group
from fastaspect.analysis.opinions import COMPLAINT
from fastaspect.analysis.themes.lexicon import ADJECTIVE, NOUN
from fastaspect.analysis.themes.terms import VERDICT, Kind
from fastaspect.analysis.themes.wordings import Wordings

# A thing is broad if this share of the reviews of one sign speak of it, and at least this many.
_BROAD_SHARE, _BROAD_REVIEWS = 0.08, 80
# A thing is an object of opinion if an adjective judges it in this share of its reviews.
_JUDGED = 0.06
# A term is typical of the corpus if it is this many times commoner than in ordinary text.
_TYPICAL = 3
# A pair's terms meet this many times more often than by chance: if at most one is vague, if both
# are, and if they are a fixed expression.
_LIFT, _VAGUE_LIFT, _FIXED_LIFT = 3, 12, 24
# What a review is worth for each kind of key. Pairs come by their number of vague terms, and
# count most since they are the most specific.
_ACTION, _UNLISTED_QUALITY, _FAILURE, _VERDICT, _PAIRS = 0.8, 0.5, 0.8, 0.7, np.array([2, 1.6, 0.8])


def broad_terms(wordings: Wordings) -> Mask:
    """The things that so many reviews speak of that they need splitting: a hotel's "room"."""
    most = max(_BROAD_SHARE * wordings.n_reviews, _BROAD_REVIEWS)
    is_broad = (wordings.sample.terms.kinds == Kind.THING) & (_reviews_of_terms(wordings) > most)
    return np.asarray(is_broad | np.roll(is_broad, len(is_broad) // 2))


def worth_of(wordings: Wordings) -> Floats:
    """What each review of a key is worth in choosing themes. It is 0 for a key that is none."""
    a, b, is_broad = wordings.a, wordings.b, broad_terms(wordings)
    judged = _VERDICT * (is_broad[b] & wordings.is_clear)
    worth = np.select(
        [a == b, a == VERDICT], [_alone(wordings, is_broad), judged], _paired(wordings)
    )
    return np.asarray(worth * wordings.is_worded)


def _reviews_of_terms(wordings: Wordings) -> Floats:
    single = wordings.a == wordings.b
    return sum_by_group(wordings.reviews[single], wordings.a[single], len(wordings.sample.terms))


def _is_judged(wordings: Wordings) -> Mask:
    terms, a, b = wordings.sample.terms, wordings.a, wordings.b
    is_adjective = terms.classes == ADJECTIVE
    adjective, thing = np.where(is_adjective[a], [a, b], [b, a])
    judges = (is_adjective[a] != is_adjective[b]) & wordings.is_clear
    judges &= (adjective == VERDICT) | (terms.kinds[adjective] == Kind.QUALITY)
    judged = np.bincount(thing, wordings.reviews * wordings.phrased * judges, len(terms))
    return np.asarray(judged > _JUDGED * _reviews_of_terms(wordings))


def _alone(wordings: Wordings, is_broad: Mask) -> Floats:
    terms, a = wordings.sample.terms, wordings.a
    kind, odds, is_complaint = terms.kinds[a], wordings.odds[a], wordings.sign == COMPLAINT
    is_typical = (terms.keyness[a] > _TYPICAL) | terms.is_listed[a]
    is_telling = wordings.is_clear & (odds > 1)
    # People complain of a thing in many ways, but praise it with an adjective.
    needs_no_adjective = is_complaint or wordings.sample.lexicon.state is None
    is_object = _is_judged(wordings)[a] & (odds > 0.5) | needs_no_adjective & (odds > 1)
    worth = {
        Kind.THING: ~is_broad[a] & (is_telling | is_typical & is_object),
        Kind.ACTION: _ACTION * is_complaint * (is_telling | is_typical & (odds > 2)),
        Kind.QUALITY: is_telling * np.where(terms.is_listed[a], 1, _UNLISTED_QUALITY),
        Kind.FAILURE: np.full(len(a), _FAILURE * is_complaint),
    }
    return np.select([kind == each for each in worth], list(worth.values()))


def _paired(wordings: Wordings) -> Floats:
    terms, sides = wordings.sample.terms, np.array([wordings.a, wordings.b])
    kinds, classes, odds = terms.kinds[sides], terms.classes[sides], wordings.odds[sides]
    uses, is_complaint = wordings.term_uses, wordings.sign == COMPLAINT
    lift = np.diff(wordings.offsets) * uses.sum() / uses[sides].prod(axis=0)
    # When most reviews say one thing, no lift can be high, though its terms are seldom apart.
    lift[2 * np.diff(wordings.offsets) > uses[sides].max(axis=0)] = np.inf
    n_vague, is_nouns = np.sum(kinds == Kind.VAGUE, axis=0), np.all(classes == NOUN, axis=0)
    is_fixed = (wordings.usual >= 0.5) & (lift > _FIXED_LIFT)
    is_pair = wordings.is_clear & (lift > np.where(n_vague == 2, _VAGUE_LIFT, _LIFT))
    if is_complaint:
        # "Pre-existing condition" has no tone, but stands mostly in complaints.
        leans = (odds.min(axis=0) > 0.7) & (odds.max(axis=0) > 1.5)
        is_pair |= is_fixed & leans & ((n_vague < 2) | is_nouns)
    else:
        is_pair &= np.all(kinds != Kind.FAILURE, axis=0)
    is_pair &= ~np.all(classes == ADJECTIVE, axis=0) & (is_fixed | ~is_nouns)
    return np.asarray(is_pair * _PAIRS[n_vague])
