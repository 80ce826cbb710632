"""What a corpus's words mean, from the company that they keep in its clauses.

It gives aspects and seeds in a language that the general model lacks, and needs thousands of
reviews.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, normalised, sum_by_group
from fastaspect.corpus.content import Content
from fastaspect.corpus.sampling import sample
from fastaspect.seeds.sets import Seeds
from fastaspect.text import normalise_head, tokenize
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS
from fastaspect.text.word_table import unit

_WORDS = 2_000
_DIMENSIONS = 60
_MOST_TOKENS = 5_000_000
_CLUSTERED_WORDS = 400
_USUAL_ASPECTS = 8


class Company(NamedTuple):
    """The frequent words as unit vectors, and how often each is what an opinion is about."""

    words: list[str]
    vectors: Floats
    as_head: Floats
    spelling: dict[str, str]

    def nearest(self, centres: Floats, allowed: Mask, n: int) -> list[list[str]]:
        """For each centre, the frequent heads that are close to it, and closer than to others."""
        closeness = self.vectors @ centres.T
        scores = np.maximum(closeness.max(axis=1), 0) ** 2 * np.log1p(self.as_head) * allowed
        order: Ints = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 1e-6)]
        owners = closeness.argmax(axis=1)[order]
        return [
            [self.spelling[self.words[index]] for index in order[owners == centre][:n]]
            for centre in range(len(centres))
        ]


def _company(content: Content, wanted: set[str]) -> Company:
    """Factorise the positive mutual information of words that share a clause."""
    from scipy import sparse

    content = sample(content, _MOST_TOKENS)
    tokens = content.tokens()
    ids = (tokens.codes >> FLAG_BITS).astype(np.int64)
    spelled = dict(
        zip(tokens.words, np.bincount(ids, None, len(tokens.words)).tolist(), strict=True)
    )
    language = content.main_language
    terms = [normalise_head(word, language) for word in tokens.words]
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for word, term in sorted(
        zip(tokens.words, terms, strict=True), key=lambda p: (-spelled[p[0]], p)
    ):
        if spelled[word] and word[:1].isalpha():
            counts[term] += spelled[word]
            spelling.setdefault(term, word)
    frequent = {term for term, count in counts.most_common(_WORDS) if count >= 3}
    words = sorted(frequent | (wanted & counts.keys()))
    place = {word: index for index, word in enumerate(words)}
    columns = np.array([place.get(term, -1) for term in terms], np.int64)[ids]
    clauses = np.cumsum(tokens.codes & CLAUSE_START, dtype=np.int64)[columns >= 0]
    shape = (int(clauses.max(initial=0)) + 1, len(words))
    present = sparse.csr_array((np.ones(len(clauses)), (clauses, columns[columns >= 0])), shape)
    present.data[:] = 1
    together = (present.T @ present).toarray()
    np.fill_diagonal(together, 0)
    totals = together.sum(axis=1)
    # Two pseudo-counts keep a chance meeting of rare words from looking like a bond.
    expected = np.outer(totals, normalised(totals))
    information = np.maximum(np.log((together + 2) / (expected + 2)), 0)
    values, axes = np.linalg.eigh(information)
    vectors = axes[:, -_DIMENSIONS:] * np.sqrt(np.maximum(values[-_DIMENSIONS:], 0))

    if language in ("en", "zh") or content.source == "phrases":
        phrases, as_head = content.phrases(), np.zeros(len(words) + 1)
        heads = [place.get(head.rpartition(" ")[2], -1) for head in phrases.head_words]
        np.add.at(as_head, np.array(heads, np.int64)[phrases.heads], 1)
        as_head = as_head[:-1]
    else:
        # With no tagger, a word about something is one that picks its company.
        choosy = (normalised(together) * information).sum(axis=1)
        as_head = np.array([counts[word] for word in words]) * (choosy > np.median(choosy))
    return Company(words, unit(vectors).astype(np.float64), as_head, spelling)


def find_aspects(content: Content, count: int | None, n: int) -> Seeds:
    """The weightiest tight groups of words. Extra groups take the words that fit nowhere."""
    from scipy.cluster.hierarchy import fcluster, linkage

    known, count = _company(content, set()), count or _USUAL_ASPECTS
    chosen = np.argsort(-known.as_head, kind="stable")[:_CLUSTERED_WORDS]
    chosen = chosen[known.as_head[chosen] > 0]
    if len(chosen) < 2:
        return {}
    vectors, weights = known.vectors[chosen], np.sqrt(known.as_head[chosen])
    groups = fcluster(linkage(vectors, "ward"), 2 * count, "maxclust") - 1
    sums = sum_by_group(vectors * weights[:, None], groups, groups.max() + 1)
    strength = np.linalg.norm(sums, axis=1) ** 2 / np.bincount(groups, weights)
    centres = unit(sums[np.argsort(-strength, kind="stable")[:count]]).astype(np.float64)
    found = known.nearest(centres, np.isin(np.arange(len(known.words)), chosen), n)
    weight = dict(zip(map(known.spelling.get, known.words), known.as_head, strict=True))
    lists = [sorted(words, key=lambda word: -weight[word]) for words in found if words]
    return {
        words[0]: words
        for words in sorted(lists, key=lambda own: -sum(map(weight.__getitem__, own)))
    }


def suggest_seeds(content: Content, seeds: Seeds, n: int) -> tuple[list[bool], list[list[str]]]:
    """For each aspect, whether any of its seeds occurs, and the further words."""
    language = content.main_language
    terms = [
        {normalise_head(w, language) for w in tokenize(own, language).words}
        for own in seeds.values()
    ]
    wanted = set().union(*terms)
    known = _company(content, wanted)
    centres = np.array([np.isin(known.words, list(own)) @ known.vectors for own in terms])
    fresh = np.array([word not in wanted for word in known.words], np.bool_)
    return [bool(centre.any()) for centre in centres], known.nearest(
        unit(centres).astype(np.float64), fresh, n
    )
