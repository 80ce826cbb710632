"""Which keys, and which names, say the same. A likeness of 1 or more means that they do."""

import numpy as np

from fastaspect._utils.arrays import Floats32, Ints, Mask, offsets_of, runs
from fastaspect.analysis.themes.candidates import broad_terms
from fastaspect.analysis.themes.lexicon import ADJECTIVE, NOUN
from fastaspect.analysis.themes.terms import VERDICT, Kind
from fastaspect.analysis.themes.wordings import Wordings
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.word_table import unit

# The least cosines: of two terms, of both terms of two pairs, and of the words that keys come with.
_SAME_TERM, _SAME_PAIR, _SAME_CONTEXT = 0.76, 0.62, 0.58
# The least cosine of the other terms of two pairs that share a narrow thing or action.
_SAME_OBJECT = 0.35
# A cosine counts for less with a vague term, between parts of speech, and between broad things.
_VAGUE, _OTHER_CLASS, _BROAD = 0.85, 0.88, 0.87


def by_meaning(wordings: Wordings, keys: Ints) -> tuple[Floats32, Mask]:
    """The likeness of each two keys, and whether they share a term."""
    terms, a, b = wordings.sample.terms, wordings.a[keys], wordings.b[keys]
    phrase = np.maximum(terms.phrase_of(a, b), terms.phrase_of(b, a))
    a, b = np.where(phrase > 0, phrase, a), np.where(phrase > 0, phrase, b)
    a = np.where(a == VERDICT, b, a)
    present = np.flatnonzero(np.bincount(np.r_[a, b]))
    rows_a, rows_b = np.searchsorted(present, a), np.searchsorted(present, b)
    cosines = _cosines(wordings, present)
    aa, ab, bb = (
        cosines[x][:, y] for x, y in [(rows_a, rows_a), (rows_a, rows_b), (rows_b, rows_b)]
    )
    is_pair = a != b
    both = is_pair[:, None] & is_pair
    alike = np.maximum(np.minimum(aa, bb), np.minimum(ab, ab.T))
    alike /= np.where(both, np.float32(_SAME_PAIR), np.float32(_SAME_TERM))
    is_narrow = np.isin(terms.kinds, [Kind.ACTION, Kind.THING]) & ~broad_terms(wordings)
    shares_a_term = np.zeros(alike.shape, np.bool_)
    for own, theirs, others in (a, a, bb), (b, b, aa), (a, b, ab.T), (b, a, ab):
        is_shared = own[:, None] == theirs
        shares_a_term |= is_shared
        alike = np.maximum(alike, (is_shared & both & is_narrow[own, None]) * others / _SAME_OBJECT)
    return np.asarray(alike, np.float32), shares_a_term


def _cosines(wordings: Wordings, present: Ints) -> Floats32:
    terms = wordings.sample.terms
    vectors, classes, is_listed = (
        terms.vectors[present],
        terms.classes[present],
        terms.is_listed[present],
    )
    is_vague = np.isin(terms.kinds[present], [Kind.VAGUE, Kind.FAILURE])
    # A listed noun and a listed adjective can be one thing: "price" and "expensive".
    is_akin = is_listed[:, None] & is_listed & (classes[:, None] + classes == NOUN + ADJECTIVE)
    cosines: Floats32 = vectors @ vectors.T
    cosines[is_vague[:, None] | is_vague] *= _VAGUE
    cosines[(classes[:, None] != classes) & ~is_akin] *= _OTHER_CLASS
    is_broad = broad_terms(wordings)[present]
    cosines[is_broad[:, None] & is_broad] *= _BROAD
    np.fill_diagonal(cosines, 1)
    return cosines


def by_context(wordings: Wordings, keys: Ints) -> Floats32:
    """The likeness of each two keys by all the terms in their clauses."""
    uses, (owners, hits) = wordings.uses, wordings.some_hits(keys)
    offsets = offsets_of(np.bincount(uses.clauses, minlength=len(wordings.review_of)))
    clauses = wordings.hits.clauses[hits]
    places, hit_of = runs(offsets[clauses], offsets[clauses + 1])
    is_present = np.bincount(uses.terms[places]) > 0
    present, columns = np.flatnonzero(is_present), np.cumsum(is_present)[uses.terms[places]] - 1
    cells = owners[hit_of] * len(present) + columns
    bags = np.bincount(cells, minlength=len(keys) * len(present)).reshape(len(keys), len(present))
    rarity = np.log1p(len(offsets) / wordings.term_uses[present]) * (present != VERDICT)
    weighted = unit(bags.astype(np.float32) * rarity.astype(np.float32))
    return np.asarray(weighted @ weighted.T / _SAME_CONTEXT, np.float32)


def same_names(wordings: Wordings, keys: Ints, names: list[tuple[int, int]]) -> Ints:
    """For each theme, the first whose name says the same, which may be itself.

    `names` are the runs of tokens that name the themes, and `keys` the keys that they come from.
    """
    terms, tokens = wordings.sample.terms, wordings.sample.tokens
    alike, bags = by_meaning(wordings, keys)[0] >= 1, []
    for key, (first, after) in zip(keys.tolist(), names, strict=True):
        words = (tokens.words[index] for index in tokens.codes[first:after] >> FLAG_BITS)
        found = {terms.of_word.get(part, 0) for word in words for part in word.split("-")}
        found = {term for term in found if term > VERDICT and terms.kinds[term] >= Kind.VAGUE}
        bags.append(found or {int(wordings.b[key])})
    is_general = broad_terms(wordings) | (terms.kinds == Kind.VAGUE)

    def is_same(small: set[int], large: set[int]) -> bool:
        # "Small room" is not "dirty room", but "good breakfast" is "good buffet breakfast".
        if len(shared := small & large) != 1 or shared != small:
            return len(shared) > 1
        return not is_general[min(small)] or all(
            terms.kinds[t] == Kind.THING for t in large - small
        )

    same = np.arange(len(keys))
    for i, bag in enumerate(bags):
        earlier = np.flatnonzero(same[:i] == np.arange(i)).tolist()
        matches = (j for j in earlier if alike[i, j] or is_same(*sorted((bag, bags[j]), key=len)))
        same[i] = next(matches, i)
    return same
