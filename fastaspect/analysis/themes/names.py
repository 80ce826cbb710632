"""Names a theme by the phrase that its reviewers use most."""

from collections.abc import Sequence

import numpy as np

from fastaspect._utils.arrays import Mask
from fastaspect.analysis.spans import spans_of
from fastaspect.analysis.themes.lexicon import ADJECTIVE, NOUN
from fastaspect.analysis.themes.terms import VERDICT, Kind
from fastaspect.analysis.themes.wordings import Wordings
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, Tokens

_LONGEST = 5
# A name takes in a neighbouring word that comes with it this often.
_USUAL_NEIGHBOUR = 0.5


def naming_key(wordings: Wordings, group: list[int], is_inside: Mask) -> int:
    """The key to name a theme by. The first of `group` leads it, and `is_inside` has its clauses."""
    terms, leader = wordings.sample.terms, group[0]
    core = np.array([wordings.a[leader], wordings.b[leader]])
    core = core[core != VERDICT] % (len(terms) // 2)
    has_core = [np.isin(side % (len(terms) // 2), core) for side in (wordings.a, wordings.b)]
    is_member = np.bincount(group, minlength=len(wordings)) > 0
    keys = np.flatnonzero((has_core[0] | has_core[1] | is_member) & wordings.is_worded)
    counts = np.array([is_inside[wordings.hits_of(key).clauses].sum() for key in keys.tolist()])
    a, b, tone, is_leader = wordings.a[keys], wordings.b[keys], wordings.tone[keys], keys == leader
    shares = (counts - 1.0 * ~is_leader) / counts[is_leader]
    is_single, is_clear, is_adjective = a == b, wordings.is_clear[keys], terms.classes == ADJECTIVE
    is_filler = (terms.kinds == Kind.VAGUE) & ~is_adjective
    is_compound = (terms.classes[a] == NOUN) & (terms.classes[b] == NOUN) & (tone > -0.2)
    is_specific = is_clear & (a != VERDICT) & (is_single | ~(is_adjective[a] & is_adjective[b]))
    is_failure = is_single & (a == terms.negated[core[0]]) & (wordings.sign < 0)
    tokens, absences = wordings.sample.tokens, wordings.sample.lexicon.lists.absences
    is_failure &= [tokens.words[i] not in absences for i in tokens.codes[wordings.first[keys]] >> FLAG_BITS]
    is_telling = (terms.kinds == Kind.ACTION) & (wordings.odds > 2)
    is_plain = not is_specific[is_leader].all()
    scores = np.select(
        [
            is_leader & is_specific,
            (a == VERDICT) & is_clear & ~is_adjective[b] & has_core[1][keys] & (counts > 1),
            is_leader,
            is_failure & (counts > 1) & (shares > 0.05),
            is_specific & is_single & is_member[keys],
            is_specific & ~is_single,
            ~is_single & (is_telling[a] | is_telling[b]) & (a != VERDICT) & ~is_filler[a] & ~is_filler[b],
            is_compound & ~is_single,
        ],
        [
            np.where(is_single, 0.27, 1),
            (0.17 + 0.02 * shares) * np.where(wordings.repeats[keys] > 1, 1, np.where((wordings.after - wordings.first)[keys] > 3, 0.3, 0.8)),
            0.11,
            np.maximum(shares * (0.8 if is_plain else 0.27), 0.2),
            shares * (0.8 if is_plain else 0.27),
            shares * np.where(is_filler[a] | is_filler[b], 0.6, 1) * np.where(wordings.repeats[keys] > 1, 1, 0.6),
            shares * 0.7,
            shares * 0.4,
        ],
    )
    return int(keys[scores.argmax()])


def extended(wordings: Wordings, key: int) -> tuple[int, int]:
    """A key's wording with the words that mostly go with it: "great customer service"."""
    sample, hits = wordings.sample, wordings.hits_of(key)
    codes, first, length = sample.tokens.codes, wordings.first[key], 0
    starts = np.union1d(hits.starts, first)
    starts = starts[starts + wordings.after[key] - first <= len(codes)]
    while length < wordings.after[key] - first:
        starts = starts[codes[starts + length] >> FLAG_BITS == codes[first + length] >> FLAG_BITS]
        length += 1
    total = len(starts)
    for side, step in (1, 1), (-1, 1), (1, 2), (-1, 1):
        if length + step > _LONGEST:
            continue
        low = starts - step * (side < 0)
        low = low[(low >= 0) & (low + length + step <= len(codes))]
        added = (low + length * (side > 0))[:, None] + np.arange(step)
        is_whole = sample.breaks[low + length + step] == sample.breaks[low]
        is_whole &= ~np.any(codes[added + (side < 0)] & CLAUSE_START, axis=1)
        ids = (codes[added] >> FLAG_BITS).astype(np.int64)
        outer = sample.of_words[ids[:, -1]]
        is_whole &= (sample.terms.kinds[outer] >= Kind.VAGUE) & (outer > VERDICT)
        low, words = low[is_whole], (ids[:, 0] << 32 | ids[:, -1])[is_whole]
        found, counts = np.unique(words, return_counts=True)
        if counts.max(initial=0) > max(_USUAL_NEIGHBOUR * total, 2):
            starts, length = low[words == found[counts.argmax()]], length + step
    return int(starts[0]), int(starts[0]) + length


def spelled(texts: Sequence[str], tokens: Tokens, runs: list[tuple[int, int]]) -> list[str]:
    """Runs of tokens as their reviews spell them, in lower case."""
    first, after = np.array(runs, np.int64).reshape(-1, 2).T
    reviews, order = np.searchsorted(tokens.offsets, first, "right") - 1, np.argsort(first)
    spans = spans_of(texts, tokens, first[order], after[order])[np.argsort(order)]
    places = zip(reviews.tolist(), spans.tolist(), strict=True)
    return [" ".join(texts[review][start:end].lower().split()) for review, (start, end) in places]
