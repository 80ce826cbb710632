"""Finds the themes of a sample of reviews."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, offsets_of
from fastaspect.analysis.opinions import COMPLAINT, NO_ASPECT, PRAISE, Opinions
from fastaspect.analysis.themes.matching import Keys, Theme, Themes
from fastaspect.analysis.themes.names import Namer
from fastaspect.analysis.themes.words import VERDICT, Kind, Terms, Uses, find_terms
from fastaspect.text.flat import Tokens
from fastaspect.text.word_table import unit

_SAMPLE_TOKENS = 1_500_000
_MOST_THEMES, _MOST_CANDIDATES = 60, 400
P = dict(
    hub=0.1, hubn=60, dom=0.3, same=0.75, ctx=0.5, thing=0.9, other=1.2, key=1.5, lift=1.5, over=0.4
)


def sample_rows(lengths: Ints, repeated: Mask) -> Ints:
    """Evenly spaced reviews, with few enough tokens to look for themes in."""
    rows = np.flatnonzero(~repeated)
    count = min(len(rows), int(len(rows) * _SAMPLE_TOKENS / max(lengths[rows].sum(), 1)) + 1)
    return rows[np.arange(count) * len(rows) // max(count, 1)]


def find_themes(
    tokens: Tokens, opinions: Opinions, language: str, aspects: Sequence[str], names: Iterable[str]
) -> Themes:
    """`names` are those of the entities."""
    words = frozenset(word for name in names for word in name.casefold().split())
    terms = find_terms(tokens, language, words)
    of_words = terms.of_words(tokens.words)
    namer = Namer(tokens, terms, of_words, language)
    everywhere = terms.find(tokens, of_words, tokens.offsets[:-1], tokens.offsets[1:])
    uses = np.bincount(everywhere.terms, minlength=len(terms))
    themes: list[Theme] = []
    for sign in COMPLAINT, PRAISE:
        own = opinions.take(opinions.signs == sign)
        _, rows, clause_of = np.unique(own.first, return_index=True, return_inverse=True)
        clauses = own.take(rows)
        found = terms.find(tokens, of_words, clauses.first, clauses.after)
        search = _Search(terms, found, clauses.reviews, uses, sign)
        taken = {theme.name for theme in themes}
        for group in search.groups():
            hits = search.hits(group)
            inside = search.keys.clauses[hits]
            places = clauses.first[inside], search.keys.starts[hits], search.keys.ends[hits]
            options = namer.names(np.column_stack([*places, clauses.after[inside]]))
            if options and options[0] in taken:
                options = [name for name in options if name not in taken]
            if not options:
                continue
            taken.add(options[0])
            is_inside = np.zeros(len(rows), np.bool_)
            is_inside[inside] = True
            votes = np.bincount(own.aspects[is_inside[clause_of]] - NO_ASPECT)
            aspect = int(votes.argmax()) + NO_ASPECT
            themes.append(
                Theme(options[0], sign, aspect, search.distinct[group], search.priorities[group])
            )
    return Themes(terms, themes)


class _Search:
    def __init__(self, terms: Terms, uses: Uses, reviews: Ints, all_uses: Ints, sign: int) -> None:
        self.terms, self.uses, self.sign, self.reviews = terms, uses, sign, reviews
        size = len(terms)
        keys = Keys.of(uses, size)
        order = np.argsort(keys.keys * len(reviews) + keys.clauses, kind="stable")
        self.keys = keys = Keys._make(part[order] for part in keys)
        is_new = np.diff(keys.keys, prepend=-1) != 0
        self.offsets = np.r_[np.flatnonzero(is_new), len(order)]
        self.distinct = keys.keys[is_new]
        counted = is_new | (np.diff(reviews[keys.clauses], prepend=-1) != 0)
        self.counts = np.bincount(np.cumsum(is_new) - 1, counted)
        self.a, self.b = np.divmod(self.distinct, size)
        self.n_reviews = len(np.unique(reviews))
        self.least = max(2 if self.n_reviews < 50 else 3, self.n_reviews / 1000)
        self.own_uses = np.bincount(uses.terms, minlength=size)
        base = (len(uses.terms) + 1) / (all_uses.sum() + 2)
        share = (self.own_uses + 3 * base) / (all_uses + 3).clip(self.own_uses + 3)
        self.odds = share / (1 - share) / (base / (1 - base))
        self.priorities = np.zeros(len(self.distinct))

    def hits(self, group: Ints) -> Ints:
        return np.concatenate([np.arange(*self.offsets[key : key + 2]) for key in group.tolist()])

    def candidates(self) -> Ints:
        kinds, a, b, counts = self.terms.kinds, self.a, self.b, self.counts
        single = a == b
        reviews = np.zeros(len(kinds))
        reviews[a[single]] = counts[single]
        top = np.zeros(len(kinds))
        real = ~single & (a != VERDICT)
        np.maximum.at(top, a[real], counts[real])
        np.maximum.at(top, b[real], counts[real])
        is_thing = kinds == Kind.THING
        hub = (
            is_thing
            & (reviews > max(P["hub"] * self.n_reviews, P["hubn"]))
            & (top < P["dom"] * reviews)
        )
        narrow = (kinds > Kind.VAGUE) & ~hub
        narrow &= self.odds > np.where(is_thing, P["thing"], P["other"])
        narrow &= (self.terms.keyness > P["key"]) | (self.odds > 3)
        narrow &= (kinds != Kind.FAILURE) | (self.sign == COMPLAINT)
        expected = self.own_uses[a] * self.own_uses[b] * 3 / max(len(self.uses.terms), 1)
        lift = np.diff(self.offsets) / expected
        both_vague = (kinds[a] == Kind.VAGUE) & (kinds[b] == Kind.VAGUE)
        is_pair = ~single & ~narrow[a] & ~narrow[b]
        is_pair &= np.where(a == VERDICT, hub[b], lift > P["lift"] * (1 + both_vague))
        is_pair &= (self.odds[a] * self.odds[b] > 1.5) | (a == VERDICT)
        is_pair &= ((kinds[a] != Kind.FAILURE) & (kinds[b] != Kind.FAILURE)) | (
            self.sign == COMPLAINT
        )
        chosen = np.flatnonzero((single & narrow[a] | is_pair) & (counts >= min(self.least, 2)))
        self.priorities = (
            np.log(np.maximum(self.odds[a], self.odds[b]))
            + 0.5 * np.log(counts)
            + 1.0 * ~single
            - 3 * (a == VERDICT)
        )
        return chosen[np.argsort(-counts[chosen], kind="stable")[:_MOST_CANDIDATES]]

    def groups(self) -> list[Ints]:
        chosen = self.candidates()
        if not len(chosen):
            return []
        vectors, n = self.terms.vectors, len(self.reviews)
        weights = np.log((n + 1) / (self.own_uses + 1)).clip(0.5) * np.where(
            self.terms.kinds > Kind.VAGUE, 1, 0.5
        )
        starts = offsets_of(np.bincount(self.uses.clauses, minlength=n))
        members = [np.unique(self.keys.clauses[slice(*self.offsets[k : k + 2])]) for k in chosen]
        company = np.zeros((len(chosen), len(vectors)), np.float32)
        for place, clauses in enumerate(members):
            lengths = starts[clauses + 1] - starts[clauses]
            at = np.arange(lengths.sum()) + np.repeat(
                starts[clauses] - offsets_of(lengths)[:-1], lengths
            )
            company[place] = np.bincount(
                self.uses.terms[at], np.repeat(1 / lengths, lengths), len(vectors)
            ) / len(clauses)
        weighted = (vectors * weights[:, None]).astype(np.float32)
        contexts = unit(
            company @ weighted - 0.7 * self.own_uses @ weighted / max(len(self.uses.terms), 1)
        )
        own = unit(weighted[self.a[chosen]] + weighted[self.b[chosen]])
        alike = P["ctx"] * contexts @ contexts.T + (1 - P["ctx"]) * own @ own.T
        groups: dict[int, list[int]] = {}
        inside = np.zeros((len(chosen), n), np.bool_)
        for place, clauses in enumerate(members):
            leaders = np.array(list(groups), np.int64)
            overlap = inside[np.ix_(leaders, clauses)].mean(axis=1)
            fit = np.maximum(alike[place, leaders] / P["same"], overlap / P["over"])
            if len(leaders) and fit.max() > 1:
                groups[leaders[fit.argmax()]].append(place)
            else:
                groups[place] = [place]
                inside[place, clauses] = True
        sized = [
            (len(np.unique(self.reviews[np.concatenate([members[p] for p in g])])), chosen[g])
            for g in groups.values()
        ]
        sized.sort(key=lambda pair: -pair[0])
        return [group for size, group in sized[:_MOST_THEMES] if size >= self.least]
