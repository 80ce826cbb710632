"""Which terms and pairs say enough to be a theme."""

import numpy as np

from fastaspect._utils.arrays import Floats, Mask
from fastaspect.analysis.opinions import COMPLAINT
from fastaspect.analysis.themes.lexicon import ADJECTIVE, NOUN
from fastaspect.analysis.themes.terms import VERDICT, Kind
from fastaspect.analysis.themes.wordings import Wordings

import os
P = dict(obj=0.35,ctx=0.58,cross=0.88,hub=0.08, hubn=80, judged=0.06, key=3, lift=2, pair=2.0, verdict=0.7, quality=1.0, action=0.8, fail=0.8, same=0.76, slot=0.62, over=0.45, new=0.35, tone=0.5,vs=0.55)
P.update(eval(os.environ.get("TP", "{}")))


def hubs(wordings: Wordings) -> Mask:
    """The things that so many reviews speak of that they need splitting: a hotel's "room"."""
    terms, single = wordings.sample.terms, wordings.a == wordings.b
    reviews = np.bincount(wordings.a[single], wordings.reviews[single], len(terms))
    most = max(P["hub"] * len(np.unique(wordings.review_of)), P["hubn"])
    is_hub = (terms.kinds == Kind.THING) & (reviews > most)
    return np.asarray(is_hub | np.roll(is_hub, len(terms) // 2))


def worth_of(wordings: Wordings) -> Floats:
    """What each review of a key is worth in choosing themes. It is 0 for a key that is none."""
    terms, a, b, reviews = wordings.sample.terms, wordings.a, wordings.b, wordings.reviews
    kinds, single, tone = terms.kinds, a == b, wordings.tone
    is_complaint, is_read = wordings.sign == COMPLAINT, wordings.sample.lexicon.state is not None
    own, odds = wordings.term_uses, wordings.odds

    of_term = np.bincount(a[single], reviews[single], len(terms))
    is_adjective = terms.classes == ADJECTIVE
    judges = ~single & (is_adjective[a] != is_adjective[b]) & wordings.is_clear
    judges &= (a == VERDICT) | (kinds[np.where(is_adjective[a], a, b)] == Kind.QUALITY)
    judged = np.bincount(np.where(is_adjective[a], b, a)[judges], (reviews * wordings.phrased)[judges], len(terms))
    is_judged = judged > P["judged"] * of_term
    is_hub = hubs(wordings)
    is_typical = (terms.keyness > P["key"]) | terms.is_listed
    is_thing = (kinds == Kind.THING) & is_typical
    is_thing &= is_judged & (odds > 0.5) | (odds > (1 if is_complaint or not is_read else np.inf))
    is_clear = wordings.is_clear

    kind = kinds[a]
    alone = np.select(
        [kind == Kind.THING, kind == Kind.ACTION, kind == Kind.QUALITY, kind == Kind.FAILURE],
        [
            ~is_hub[a] & (is_thing[a] | is_clear & (odds[a] > 1)),
            P["action"] * (is_clear & (odds[a] > 1) | is_complaint & is_typical[a] & (odds[a] > 2)),
            P["quality"] * (is_clear & (odds[a] > 1)) * np.where(terms.is_listed[a], 1, 0.5),
            P["fail"] * is_complaint,
        ],
    )
    lift = np.diff(wordings.offsets) * own.sum() / (3.0 * own[a] * own[b])
    is_vague = kinds == Kind.VAGUE
    n_vague = is_vague[a] * 1 + is_vague[b]
    is_fixed = (wordings.usual >= 0.5) & (lift > 4 * P["lift"])
    is_nouns = (terms.classes[a] == NOUN) & (terms.classes[b] == NOUN)
    is_pair = is_clear & (lift > P["lift"] * np.where(n_vague == 2, 2, 0.5))
    is_pair |= is_fixed & ((n_vague < 2) | is_nouns) & is_complaint & (np.minimum(odds[a], odds[b]) > 0.7) & (np.maximum(odds[a], odds[b]) > 1.5)
    is_pair &= ~(is_adjective[a] & is_adjective[b]) & (is_fixed | ~is_nouns)
    is_pair &= is_complaint | (kinds[a] != Kind.FAILURE) & (kinds[b] != Kind.FAILURE)
    paired = np.where(a == VERDICT, P["verdict"] * (is_hub[b] & is_clear), is_pair * np.array([P["pair"], P["pair"] * 0.8, 0.8])[n_vague])
    return np.asarray(np.where(single, alone, paired) * wordings.is_worded)
