"""What a corpus's words mean, from the company that they keep in its clauses.

It serves text that the bundled word vectors do not cover, and needs thousands of reviews.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, normalised
from fastaspect.corpus.content import Content
from fastaspect.text import normalise_head
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS
from fastaspect.text.word_table import unit

_WORDS = 2_000
_DIMENSIONS = 60


class Meanings(NamedTuple):
    """The frequent words as unit vectors, and how often each is what an opinion is about."""

    words: list[str]
    vectors: Floats
    as_head: Floats
    spelling: dict[str, str]

    def nearest(self, centres: Floats, allowed: Mask, n: int, least: float = 0) -> list[list[str]]:
        """For each centre, the frequent heads that are close to it, and closer than to others."""
        closeness = self.vectors @ centres.T
        scores = (
            np.maximum(closeness.max(axis=1) - least, 0) ** 2 * np.log1p(self.as_head) * allowed
        )
        order: Ints = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 1e-6)]
        owners = closeness.argmax(axis=1)[order]
        return [
            [self.spelling[self.words[index]] for index in order[owners == centre][:n]]
            for centre in range(len(centres))
        ]


def from_company(content: Content, wanted: set[str]) -> Meanings:
    """Factorise the positive mutual information of words that share a clause."""
    from scipy import sparse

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
    return Meanings(words, unit(vectors).astype(np.float64), as_head, spelling)
