"""Finds the themes of a sample of reviews."""

import heapq
from collections.abc import Iterable, Sequence

import numpy as np

from fastaspect._utils.arrays import Floats32, Ints, Mask, offsets_of
from fastaspect.analysis.opinions import COMPLAINT, NO_ASPECT, PRAISE, Opinions
from fastaspect.analysis.themes.candidates import P, hubs, worth_of
from fastaspect.analysis.themes.lexicon import Lexicon
from fastaspect.analysis.themes.matching import Theme, Themes
from fastaspect.analysis.themes.names import extended, naming_key, spelled
from fastaspect.analysis.themes.terms import VERDICT, Kind
from fastaspect.analysis.themes.wordings import Sample, Wordings
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import unit

_SAMPLE_TOKENS = 1_000_000
_MOST_THEMES, _MOST_CANDIDATES = 50, 800


def sample_rows(lengths: Ints, repeated: Mask) -> Ints:
    """Evenly spaced reviews, with few enough tokens to look for themes in."""
    rows = np.flatnonzero(~repeated)
    count = min(len(rows), int(len(rows) * _SAMPLE_TOKENS / max(lengths[rows].sum(), 1)) + 1)
    return rows[np.arange(count) * len(rows) // max(count, 1)]


def find_themes(
    texts: Sequence[str], tokens: Tokens, opinions: Opinions, lexicon: Lexicon, names: Iterable[str]
) -> Themes:
    """`names` are those of the entities."""
    sample = Sample.of(tokens, lexicon, _words_of(names, lexicon))
    themes: dict[str, Theme] = {}
    for sign in COMPLAINT, PRAISE:
        own = opinions.take(opinions.signs == sign)
        _, rows, clause_of = np.unique(own.first, return_index=True, return_inverse=True)
        wordings = Wordings(sample, own.take(rows), sign)
        groups, theme_of = _groups(wordings)
        keys = [naming_key(wordings, list(group), theme_of == i) for i, group in enumerate(groups)]
        spans = [extended(wordings, key) for key in keys]
        same = _same_names(wordings, np.array(keys, np.int64), spans)
        aspects = own.aspects - NO_ASPECT
        for i, name in enumerate(spelled(texts, tokens, spans)):
            if same[i] == i and name not in themes:
                parts = np.flatnonzero(same == i)
                ranks = {key: rank for part in parts for key, rank in groups[part].items()}
                votes = np.bincount(aspects[np.isin(theme_of[clause_of], parts)])
                members = wordings.keys[list(ranks)], np.array(list(ranks.values()))
                themes[name] = Theme(name, sign, int(votes.argmax()) + NO_ASPECT, *members)
    return Themes(sample.terms, list(themes.values()))


def _words_of(names: Iterable[str], lexicon: Lexicon) -> frozenset[str]:
    """The words of the entities' names, and their initials."""
    found: set[str] = set()
    for words in (name.casefold().split() for name in names):
        chief = [word for word in words if word not in lexicon.lists.function]
        found.update(words, ("".join(word[0] for word in each) for each in (words, chief)))
    return frozenset(found)


def _groups(wordings: Wordings) -> tuple[list[dict[int, int]], Ints]:
    """Each theme's keys with their ranks, the first being its leader, and each clause's theme.

    Again and again, take the key with the most reviews that no theme has yet. It joins a theme
    that says the same, or else starts one.
    """
    worth, review_of = worth_of(wordings), wordings.review_of
    scores = worth * wordings.reviews
    keys = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores), _MOST_CANDIDATES)]
    alike, shares_a_term = _likeness(wordings, keys)
    alike = np.maximum(alike, _company(wordings, keys) / P['ctx'])
    n_reviews = len(np.unique(review_of))
    least = max(2 if n_reviews < 50 else 3, n_reviews / 1000)
    theme_of, leaders = np.full(len(review_of), -1), []
    groups: list[dict[int, int]] = []
    queue, rank = [(-scores[key], place) for place, key in enumerate(keys.tolist())], 0
    while queue:
        _, place = heapq.heappop(queue)
        key = int(keys[place])
        clauses = wordings.hits_of(key).clauses
        owners = theme_of[clauses]
        free = clauses[owners < 0]
        count = np.count_nonzero(np.diff(review_of[free], prepend=-1))
        if queue and count * worth[key] < -queue[0][0]:
            heapq.heappush(queue, (-count * worth[key], place))
            continue
        overlap = np.bincount(owners + 1, minlength=len(leaders) + 1)[1:] / len(clauses)
        fit = np.maximum(alike[place, leaders], overlap * shares_a_term[place, leaders] / P["over"])
        if len(leaders) and fit.max() >= 1:
            theme = int(fit.argmax())
        elif count >= max(least, P["new"] * wordings.reviews[key]) and len(groups) < _MOST_THEMES:
            theme = len(groups)
            groups.append({})
            leaders.append(place)
        else:
            continue
        groups[theme][key], theme_of[free], rank = rank, theme, rank + 1
    return groups, theme_of


def _same_names(wordings: Wordings, keys: Ints, spans: list[tuple[int, int]]) -> Ints:
    """For each theme, the first whose name says the same, which may be itself."""
    terms, tokens = wordings.sample.terms, wordings.sample.tokens
    alike, bags = _likeness(wordings, keys)[0] >= 1, []
    for first, after in spans:
        words = (tokens.words[index] for index in tokens.codes[first:after] >> FLAG_BITS)
        found = {terms.of_word.get(part, 0) for word in words for part in word.split("-")}
        bags.append({term for term in found if term > VERDICT and terms.kinds[term] >= Kind.VAGUE})
    same = np.arange(len(keys))
    is_hub = hubs(wordings)
    for i, bag in enumerate(bags):
        for j in np.flatnonzero(same[:i] == np.arange(i)).tolist():
            small, large = sorted((bag, bags[j]), key=len)
            is_broad = len(small) == 1 and any(is_hub[t] or terms.kinds[t] == Kind.VAGUE for t in small)
            if alike[i, j] or (small and small <= large and (small == large or not is_broad)):
                same[i] = j
                break
    return same


def _company(wordings: Wordings, keys: Ints) -> Floats32:
    """The cosines between the keys' bags of all the terms in their clauses."""
    uses, (owners, hits) = wordings.uses, wordings.some_hits(keys)
    offsets = offsets_of(np.bincount(uses.clauses, minlength=len(wordings.review_of)))
    clauses = wordings.hits.clauses[hits]
    lengths = np.diff(offsets)[clauses]
    places = np.arange(lengths.sum()) + np.repeat(offsets[clauses] - offsets_of(lengths)[:-1], lengths)
    present, columns = np.unique(uses.terms[places], return_inverse=True)
    cells = np.repeat(owners, lengths) * len(present) + columns
    bags = np.bincount(cells, minlength=len(keys) * len(present)).reshape(len(keys), len(present))
    rarity = np.log1p(len(offsets) / np.bincount(uses.terms)[present])
    bags = unit(bags * rarity * (present != VERDICT))
    return bags @ bags.T


def _likeness(wordings: Wordings, keys: Ints) -> tuple[Floats32, Mask]:
    """From 1 on, one key says the same as another. Also whether the two share a term."""
    terms, a, b = wordings.sample.terms, wordings.a[keys], wordings.b[keys]
    phrase = np.maximum(terms.phrase_of(a, b), terms.phrase_of(b, a))
    a, b = np.where(phrase > 0, phrase, a), np.where(phrase > 0, phrase, b)
    a = np.where(a == VERDICT, b, a)

    def cosines(left: Ints, right: Ints) -> Floats32:
        found = terms.vectors[left] @ terms.vectors[right].T
        is_vague = [np.isin(terms.kinds[side], [Kind.VAGUE, Kind.FAILURE]) for side in (left, right)]
        found *= np.where(is_vague[0][:, None] | is_vague[1], 0.85, 1)
        found *= np.where((terms.classes[left, None] == terms.classes[right]) | terms.is_listed[left, None] & terms.is_listed[right] & (terms.classes[left, None] + terms.classes[right] == 2), 1, P['cross'])
        return np.asarray(np.maximum(found, left[:, None] == right), np.float32)

    aa, ab, bb = cosines(a, a), cosines(a, b), cosines(b, b)
    single = a == b
    straight, crossed = np.minimum(aa, bb), np.minimum(ab, ab.T)
    alike = np.maximum(straight, crossed) / np.where(single[:, None] | single, P["same"], P["slot"])
    is_action = np.isin(terms.kinds, [Kind.ACTION, Kind.THING]) & ~hubs(wordings)
    for shared, other, action in (aa, bb, a), (bb, aa, b), (ab, ab.T, a), (ab.T, ab, b):
        alike = np.maximum(alike, (shared > 0.99) * (is_action[action] & ~single)[:, None] * ~single * other / P["obj"])
    return alike, np.maximum.reduce([aa, ab, ab.T, bb]) > 0.99
