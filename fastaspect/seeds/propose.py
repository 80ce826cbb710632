"""Proposes aspects: the things that a corpus's reviewers judge."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, offsets_of
from fastaspect._utils.limits import MAX_ASPECTS
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.corpus.sampling import sample
from fastaspect.errors import InputError
from fastaspect.seeds.concepts import concept_groups, concepts
from fastaspect.seeds.meanings import Meanings, from_company
from fastaspect.seeds.sets import Seeds
from fastaspect.seeds.suggest import MOST_TOKENS, MOST_WORDS, check_count
from fastaspect.seeds.usage import Usage
from fastaspect.text import normalise_head
from fastaspect.text.word_table import english_table, unit

_CLUSTERED_WORDS = 400
# Words of a lower rank are too general to be seeds.
_FUNCTION_WORDS = 120
# The thing reviewed is no aspect of itself. This share of its uses follows "this", or is a name.
_POINTED, _CAPITALISED = 0.1, 0.45
# The cosines to a candidate's centre from which a word may be its seed: if listed, and if not.
_LISTED_SEED, _UNLISTED_SEED = 0.5, 0.68
# Candidates whose centres are closer than this are one aspect.
_SAME_ASPECT = 0.66
# In more reviews than this, a term that only one of them has is left out.
_FEW_REVIEWS = 20
# Another name replaces a concept's usual one if the reviews use it this many times as often.
_FAVOURITE = 8
# Nouns that opinions are often about, and that name no part or quality of anything.
_VAGUE = """thing time day way lot bit one product item experience job work problem issue part
place people person year month week review star rating choice option idea point side stuff use
purchase addition gift reason fact case deal end night stay visit trip world life today luck
company brand course everything something nothing anything number amount kind type bonus
condition complaint thanks friend family""".split()  # noqa: SIM905


class _Candidate(NamedTuple):
    """`names` are the most usual first. `members` index the corpus's terms."""

    names: list[str]
    centre: Floats32
    members: Ints
    weight: float


def propose_aspects(corpus: Corpus, n_aspects: int = 8, n: int = 8) -> Seeds:
    """Seeds for up to `n_aspects` things that the reviews judge, with up to `n` words each.

    The aspects come most discussed first, each named after its first word. The general model's
    languages need about a hundred reviews, and others some thousands.

    Examples
    --------
    >>> import fastaspect as fa
    >>> texts = ["The battery drains.", "Sharp, bright screen.", "The battery won't charge."]
    >>> list(fa.propose_aspects(fa.Corpus.from_texts(texts * 5)))
    ['battery', 'screen']
    """
    check_count("n_aspects", n_aspects, 1, MAX_ASPECTS)
    check_count("n", n, 1, MOST_WORDS)
    content = content_of(require_corpus(corpus))
    if usage := Usage.of(content):
        groups = _from_concepts(usage, n_aspects)
    else:
        groups = _from_clusters(from_company(sample(content, MOST_TOKENS), set()), n_aspects, n)
    if not groups:
        raise InputError("the corpus has too little text to propose aspects from")
    return {words[0]: words[:n] for words in groups}


def _from_concepts(usage: Usage, count: int) -> list[list[str]]:
    """Take the candidate that covers the most of what is not yet covered, again and again."""
    is_subject = (usage.pointed > _POINTED) & (usage.reviews >= 0.03 * usage.reviews[0])
    is_subject = (is_subject | (usage.capitalised > _CAPITALISED)) & (usage.reviews > 2)
    is_vague = np.fromiter(map(set(_VAGUE).__contains__, usage.terms), np.bool_)
    usable = ~is_subject & (usage.ranks > _FUNCTION_WORDS) & ~is_vague
    # A term counts as far as this corpus uses it more than ordinary text does.
    excess = np.maximum(usage.reviews - usage.expected, 0) * usable
    excess[usage.reviews < min(2, usage.reviews.max() / _FEW_REVIEWS)] = 0
    evidence = excess * (0.5 + np.minimum(usage.judged / usage.reviews, 0.5))
    candidates = _listed(usage, evidence, usable)
    # Word by word, a translation does not show what is judged, so one word is too little.
    fewest = 2 if usage.is_translated else 1
    candidates += [c for c in _unlisted(usage, evidence, candidates) if len(c.members) >= fewest]

    groups: list[list[str]] = []
    least = 0.0
    while candidates and len(groups) < count:
        # The root favours several words of one thing over one frequent word with other senses.
        scores = [each.weight * np.sum(evidence[each.members] ** 0.75) for each in candidates]
        best = candidates[int(np.argmax(scores))]
        if max(scores) <= least:
            break
        least = least or 0.06 * max(scores)
        words = _seeds(best, usage, evidence)
        groups += [words] * all(words[0] != group[0] for group in groups)
        evidence[best.members] = 0
        candidates = [each for each in candidates if each.centre @ best.centre < _SAME_ASPECT]
    return groups


def _listed(usage: Usage, evidence: Floats, usable: Mask) -> list[_Candidate]:
    """The concepts. Those that suit the likeliest kinds of product weigh more."""
    place, found = {term: index for index, term in enumerate(usage.terms)}, {}
    centres, used = _concept_centres(), np.flatnonzero(evidence > 0)
    cosines = np.zeros((len(centres), len(place)), np.float32)
    cosines[:, used] = centres @ usage.vectors[used].T
    for (key, (names, words)), centre, own in zip(
        concepts().items(), centres, cosines, strict=True
    ):
        listed = [_head(term) for term in names + words]
        least = np.full(len(place), _UNLISTED_SEED)
        least[[place[term] for term in listed if term in place]] = _LISTED_SEED
        members = np.flatnonzero(own > least)
        names = [
            n
            for n, term in zip(names, listed, strict=False)
            if term not in place or usable[place[term]]
        ]
        if names and len(members):
            found[key] = _Candidate(names, centre, members, 1.0)
    strength = {key: np.sum(evidence[each.members] ** 0.75) for key, each in found.items()}
    groups = concept_groups()
    fits = np.array([np.mean([strength.get(key, 0) ** 0.5 for key in group]) for group in groups])
    suits = (fits / max(fits.max(), 1e-9)) ** 4
    return [
        each._replace(
            weight=max([0.3, *(s for s, g in zip(suits, groups, strict=True) if key in g)])
        )
        for key, each in found.items()
    ]


def _concept_centres() -> Floats32:
    table = english_table()
    lists = [[t for t in names + words if " " not in t] for names, words in concepts().values()]
    vectors = table.vectors(table.vocabulary.find(list(chain(*lists)))[:, :2])
    return unit(np.add.reduceat(vectors, offsets_of(list(map(len, lists)))[:-1]))


def _unlisted(usage: Usage, evidence: Floats, listed: list[_Candidate]) -> list[_Candidate]:
    """Nouns that are often judged and belong to no concept, each with the nouns most like it."""
    is_thing = (usage.judged >= np.maximum(0.2 * usage.reviews, 3)) & (evidence > 0)
    is_thing &= (usage.reviews > 4 * usage.expected) & (usage.paired < 0.5)
    # With no concept to vouch for it, a faint sign that it is the thing reviewed rules it out.
    is_thing &= (usage.pointed < _POINTED / 4) & (usage.owned < 0.2)
    for each in listed:
        is_thing[each.members] = False
    things = np.flatnonzero(is_thing)
    return [
        _Candidate(
            [usage.spellings[index]],
            usage.vectors[index],
            things[usage.vectors[things] @ usage.vectors[index] > _UNLISTED_SEED],
            0.8,
        )
        for index in things[np.argsort(-evidence[things], kind="stable")[:30]]
    ]


def _seeds(candidate: _Candidate, usage: Usage, evidence: Floats) -> list[str]:
    """A name, in the reviewers' words if they have a clear favourite, and then the best words."""
    members = candidate.members[evidence[candidate.members] > 0]
    uses = {usage.terms[index]: usage.reviews[index] for index in members}
    votes = [uses.get(_head(name), 0) for name in candidate.names]
    usual = max(votes[0], 1, *(uses.get(word, 0) for word in candidate.names[0].split()))
    name = candidate.names[int(np.argmax([_FAVOURITE * usual, *votes[1:]]))]
    if usage.is_translated:
        # No list gives its name in that language, so a word that the reviewers use for it does.
        place = {usage.terms[index]: index for index in members}
        used = [_head(n) for n, v in zip(candidate.names, votes, strict=True) if v]
        used = [term for term in used if _FAVOURITE * uses[term] >= max(votes)]
        name = used[0] if used else max(uses, key=uses.__getitem__)
        best = place[name]
    scores = evidence[members] ** 0.5 * (usage.vectors[members] @ candidate.centre) ** 2
    order = members[np.argsort(-scores, kind="stable")].tolist()
    # "Well worth" adds nothing to "worth".
    order = [
        i for i in order if " " not in usage.terms[i] or not uses.keys() & usage.terms[i].split()
    ]
    rest = [usage.spellings[index] for index in order if usage.terms[index] != _head(name)]
    return list(dict.fromkeys([usage.spellings[best] if usage.is_translated else name, *rest]))


def _head(term: str) -> str:
    return normalise_head(term, "en")


def _from_clusters(meanings: Meanings, count: int, n: int) -> list[list[str]]:
    chosen = np.argsort(-meanings.as_head, kind="stable")[:_CLUSTERED_WORDS]
    chosen = chosen[meanings.as_head[chosen] > 0]
    if len(chosen) < 2:
        return []
    centres = _clusters(meanings.vectors[chosen], np.sqrt(meanings.as_head[chosen]), count)
    found = meanings.nearest(centres, np.isin(np.arange(len(meanings.words)), chosen), n)
    weight = dict(zip(map(meanings.spelling.get, meanings.words), meanings.as_head, strict=True))
    groups = [sorted(words, key=lambda word: -weight[word]) for words in found if words]
    return sorted(groups, key=lambda words: -sum(weight[word] for word in words))


def _clusters(vectors: Floats, weights: Floats, count: int) -> Floats:
    """Centres of the weightiest tight groups. Extra groups take the words that fit nowhere."""
    from scipy.cluster.hierarchy import fcluster, linkage

    groups = fcluster(linkage(vectors, "ward"), 2 * count, "maxclust") - 1
    sums = np.zeros((groups.max() + 1, vectors.shape[1]))
    np.add.at(sums, groups, vectors * weights[:, None])
    lengths = np.linalg.norm(sums, axis=1)
    strength = lengths**2 / np.bincount(groups, weights)
    return unit(sums[np.argsort(-strength, kind="stable")[:count]]).astype(np.float64)
