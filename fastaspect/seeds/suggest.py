"""Help with seeds, from the company that words keep in a corpus's clauses."""

from collections import Counter
from numbers import Integral
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, normalised
from fastaspect._utils.limits import MAX_ASPECTS
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.errors import InputError, warn
from fastaspect.seeds.sets import Seeds, SeedsLike, check_seeds
from fastaspect.text import normalise_head, tokenize
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS

_TOKENS = 5_000_000
_WORDS = 2_000
_DIMENSIONS = 60
_CANDIDATES = 400


class _Meanings(NamedTuple):
    """The frequent words as unit vectors, and how often each is what an opinion is about."""

    words: list[str]
    vectors: Floats
    as_head: Floats
    spelling: dict[str, str]


def suggest_seeds(corpus: Corpus, seeds: SeedsLike, n: int = 10) -> Seeds:
    """Each aspect's seeds, followed by up to `n` more words that the corpus uses like them.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["The bed and pillows were soft.", "Staff were kind."] * 9)
    >>> fa.suggest_seeds(corpus, {"room": ["bed"], "service": ["staff"]}, n=1)["room"]
    ['bed', 'pillows']
    """
    _check_count("n", n, 0, _WORDS)
    given = check_seeds(seeds)
    terms = {aspect: [_terms(word, corpus) for word in words] for aspect, words in given.items()}
    wanted = {term for seeds in terms.values() for seed in seeds for term in seed}
    meanings = _meanings(corpus, wanted)
    place = {word: index for index, word in enumerate(meanings.words)}
    centres = np.zeros((len(given), meanings.vectors.shape[1]))
    for centre, seeds_of_aspect in zip(centres, terms.values(), strict=True):
        for seed in seeds_of_aspect:
            known = [place[term] for term in seed if term in place]
            centre += meanings.vectors[known].sum(axis=0) / max(len(known), 1)
    if lost := [aspect for aspect, centre in zip(given, centres, strict=True) if not centre.any()]:
        warn(f"nothing to suggest for {', '.join(lost)}: the seeds do not occur in the corpus")
    fresh = np.array([word not in wanted for word in meanings.words], np.bool_)
    found = _nearest(meanings, _unit(centres), fresh, n)
    return {aspect: given[aspect] + more for aspect, more in zip(given, found, strict=True)}


def propose_aspects(corpus: Corpus, n_aspects: int = 8, n: int = 8) -> Seeds:
    """Seeds for up to `n_aspects` things that the reviews discuss, with `n` words each.

    The aspects come most discussed first, each named after its first word. Edit them before use.
    """
    _check_count("n_aspects", n_aspects, 1, MAX_ASPECTS)
    _check_count("n", n, 1, _WORDS)
    meanings = _meanings(corpus, set())
    chosen = np.argsort(-meanings.as_head, kind="stable")[:_CANDIDATES]
    chosen = chosen[meanings.as_head[chosen] > 0]
    if len(chosen) < 2:
        raise InputError("the corpus has too little text to propose aspects from")
    centres = _clusters(meanings.vectors[chosen], np.sqrt(meanings.as_head[chosen]), n_aspects)
    found = _nearest(meanings, centres, np.isin(np.arange(len(meanings.words)), chosen), n)
    weight = dict(zip(map(meanings.spelling.get, meanings.words), meanings.as_head, strict=True))
    groups = [sorted(words, key=lambda word: -weight[word]) for words in found if words]
    groups.sort(key=lambda words: -sum(weight[word] for word in words))
    return {words[0]: words for words in groups}


def _check_count(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}; got {value!r:.40}")


def _terms(seed: str, corpus: Corpus) -> list[str]:
    language = require_corpus(corpus).language
    return [normalise_head(word, language) for word in tokenize([seed], language).words]


def _meanings(corpus: Corpus, wanted: set[str]) -> _Meanings:
    """Factorise the positive mutual information of words that share a clause."""
    from scipy import sparse

    content = content_of(require_corpus(corpus))
    stride = len(content.tokens().codes) // _TOKENS + 1
    content = content.take(np.arange(0, len(corpus), stride, dtype=np.int64))
    tokens = content.tokens()
    ids = (tokens.codes >> FLAG_BITS).astype(np.int64)
    spelled = dict(
        zip(tokens.words, np.bincount(ids, None, len(tokens.words)).tolist(), strict=True)
    )
    terms = [normalise_head(word, corpus.language) for word in tokens.words]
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

    if corpus.language in ("en", "zh") or content.source == "phrases":
        phrases, as_head = content.phrases(), np.zeros(len(words) + 1)
        heads = [place.get(head.rpartition(" ")[2], -1) for head in phrases.head_words]
        np.add.at(as_head, np.array(heads, np.int64)[phrases.heads], 1)
        as_head = as_head[:-1]
    else:
        # With no tagger, a word about something is one that picks its company.
        choosy = (normalised(together) * information).sum(axis=1)
        as_head = np.array([counts[word] for word in words]) * (choosy > np.median(choosy))
    return _Meanings(words, _unit(vectors), as_head, spelling)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))


def _nearest(meanings: _Meanings, centres: Floats, allowed: Mask, n: int) -> list[list[str]]:
    """For each centre, the frequent heads that are close to it, and closer than to the others."""
    closeness = meanings.vectors @ centres.T
    scores = np.maximum(closeness.max(axis=1), 0) ** 2 * np.log1p(meanings.as_head) * allowed
    order: Ints = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 1e-6)]
    owners = closeness.argmax(axis=1)[order]
    return [
        [meanings.spelling[meanings.words[index]] for index in order[owners == centre][:n]]
        for centre in range(len(centres))
    ]


def _clusters(vectors: Floats, weights: Floats, count: int) -> Floats:
    """Centres of the weightiest tight groups. Extra groups take the words that fit nowhere."""
    from scipy.cluster.hierarchy import fcluster, linkage

    groups = fcluster(linkage(vectors, "ward"), 2 * count, "maxclust") - 1
    sums = np.zeros((groups.max() + 1, vectors.shape[1]))
    np.add.at(sums, groups, vectors * weights[:, None])
    lengths = np.linalg.norm(sums, axis=1)
    strength = lengths**2 / np.bincount(groups, weights)
    return _unit(sums[np.argsort(-strength, kind="stable")[:count]])
