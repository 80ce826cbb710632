"""Aspects and seed words for a corpus, by the general model's vectors if it reads the language."""

from numbers import Integral

import numpy as np

from fastaspect._utils.limits import MAX_ASPECTS
from fastaspect.corpus.access import content_of
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.corpus.sampling import sample
from fastaspect.errors import InputError, warn
from fastaspect.models.general.encoder import BundledEncoder
from fastaspect.models.general.unread import nothing_to_read
from fastaspect.models.general.weights import NetworkChoice
from fastaspect.seeds import company
from fastaspect.seeds.sets import Seeds, SeedsLike, check_seeds
from fastaspect.text import normalise_head
from fastaspect.text.flat import Tokens
from fastaspect.text.seed_terms import seed_terms
from fastaspect.text.word_table import english_table
from fastaspect.text.words import Words
from fastaspect.topics.aspects import Usage, find_aspects

SAMPLE_TOKENS = 150_000
# The accurate network reads so many in about a second.
_ACCURATE_TOKENS = 30_000
_MOST_SEEDS = 2_000
# A few seeds find an aspect as well as many do.
_SEEDS_FOR_READING = 4


def propose_aspects(corpus: Corpus, n_aspects: int | None = None, n: int = 8) -> Seeds:
    """Seeds for the things that the reviews judge, with up to `n` words each.

    The aspects come most discussed first, each named after its first seed. There are as many as the
    reviews need, or up to `n_aspects`. The general model's languages need about a hundred reviews,
    and others some thousands.

    Examples
    --------
    >>> import fastaspect as fa
    >>> texts = ["The battery drains.", "The screen is cracked.", "The battery won't charge."]
    >>> list(fa.propose_aspects(fa.Corpus.from_texts(texts * 5)))
    ['battery', 'screen']
    """
    content = content_of(require_corpus(corpus))
    sampled = sample(content, SAMPLE_TOKENS)
    return _proposed(content, sampled, _if_mostly_readable(sampled), n_aspects, n, "auto")


def proposed_seeds(
    corpus: Corpus, count: int | None, how_to_name: str, network: NetworkChoice = "auto"
) -> Seeds:
    """For the general model, and so from the reviews that it can read.

    `how_to_name` ends the advice to name the aspects, if none can be proposed.
    """
    content, table = content_of(corpus), english_table()
    sampled = sample(content, SAMPLE_TOKENS)
    tokens = _readable(sampled.tokens())
    if len(content.tokens().codes) and not len(tokens.codes):
        raise nothing_to_read(content.tokens(), corpus.language, table)
    try:
        return _proposed(content, sampled, tokens, count, _SEEDS_FOR_READING, network)
    except InputError as error:
        raise InputError(f"{error}; name the aspects{how_to_name}") from None


def _proposed(
    content: Content,
    sampled: Content,
    tokens: Tokens | None,
    count: int | None,
    n: int,
    network: NetworkChoice,
) -> Seeds:
    """`tokens` are the readable part of `sampled`, if the general model is to propose."""
    _check_count("n_aspects", 1 if count is None else count, 1, MAX_ASPECTS)
    _check_count("n", n, 1, _MOST_SEEDS)
    if tokens is None:
        seeds = company.find_aspects(content, count, n)
    else:
        is_accurate = network != "fast"
        if is_accurate:
            tokens = _readable(sample(sampled, _ACCURATE_TOKENS).tokens())
        encoder = BundledEncoder("accurate" if is_accurate else "fast", content.n_jobs)
        seeds = find_aspects(tokens, encoder.clauses(tokens), encoder, count, n)
    if not seeds:
        raise InputError("the corpus has too little text to propose aspects from")
    return seeds


def suggest_seeds(corpus: Corpus, seeds: SeedsLike, n: int = 10) -> Seeds:
    """Each aspect's seeds, followed by up to `n` more words of the corpus that are like them.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["The bed and pillows were soft.", "Staff were kind."] * 9)
    >>> fa.suggest_seeds(corpus, {"room": ["bed"], "service": ["staff"]}, n=1)["room"]
    ['bed', 'pillows']
    """
    _check_count("n", n, 0, _MOST_SEEDS)
    given, content = check_seeds(seeds), content_of(require_corpus(corpus))
    if (tokens := _if_mostly_readable(sample(content, SAMPLE_TOKENS))) is None:
        is_known, more = company.suggest_seeds(content, given, n)
    else:
        encoder, terms = (
            BundledEncoder("fast", content.n_jobs),
            seed_terms(english_table(), given),
        )
        vectors = [np.array([term.vector for term in own]) for own in terms]
        words = {word for own in given.values() for seed in own for word in seed.lower().split()}
        taken = words | {normalise_head(word, "en") for word in words}
        more = Usage.of(tokens, encoder.clauses(tokens), encoder).nearest(vectors, taken, n)
        is_known = [bool(own.any()) for own in vectors]
    if lost := [aspect for aspect, known in zip(given, is_known, strict=True) if not known]:
        warn(f"nothing to suggest for {', '.join(lost)}: the seeds are unknown or do not occur")
    return {aspect: given[aspect] + words for aspect, words in zip(given, more, strict=True)}


def _readable(tokens: Tokens) -> Tokens:
    return tokens.take(np.flatnonzero(Words.of(tokens, english_table()).readable))


def _if_mostly_readable(sampled: Content) -> Tokens | None:
    """The readable part of a sample."""
    whole = sampled.tokens()
    tokens = _readable(whole)
    return tokens if 2 * len(tokens.codes) > len(whole.codes) else None


def _check_count(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}; got {value!r:.40}")
