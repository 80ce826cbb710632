"""Corpora sampled from known parameters, for tests and scaling runs."""

from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, normalised, offsets_of, row_of_each
from fastaspect._utils.limits import MAX_ASPECTS, check_limit
from fastaspect.corpus.corpus import Corpus

_HEADS_A_TOPIC = 200
_MODIFIERS_A_LEVEL = 100
_FILLER_WORDS = 20_000
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprtvz", "aeiou")]


class Planted(NamedTuple):
    """A sampled corpus, and the truth behind it.

    `heads` has every head of each aspect, and `seeds` the three most frequent. `ratings` has every
    review's aspect ratings, also those that the corpus hides.
    """

    corpus: Corpus
    seeds: dict[str, list[str]]
    heads: dict[str, list[str]]
    bias: dict[str, float]
    ratings: Floats


def sample_corpus(
    n_reviews: int,
    n_aspects: int = 3,
    *,
    n_entities: int = 20,
    phrases_a_review: float = 12,
    rated: float = 1.0,
    as_text: bool = False,
    random_state: int | None = 0,
) -> Planted:
    """Sample reviews of made-up words, on a scale of 1 to 5.

    Entities differ in each aspect, and reviews scatter around their entity. A phrase's head comes
    from its aspect or from the background, and its modifier from about that aspect's rating.

    Parameters
    ----------
    n_reviews, n_aspects, n_entities : int
    phrases_a_review : float
        The mean number of phrases.
    rated : float
        The share of aspect ratings that the corpus shows.
    as_text : bool
        Write the phrases into English-shaped sentences, and build the corpus from those.

    Examples
    --------
    >>> import fastaspect as fa
    >>> planted = fa.sample_corpus(500)
    >>> fa.RABI(planted.seeds).fit(planted.corpus).aspects_
    ['aspect_1', 'aspect_2', 'aspect_3']
    """
    check_limit("the number of aspects", n_aspects, MAX_ASPECTS)
    random = np.random.default_rng(random_state)
    bias = np.linspace(-0.4, 0.4, n_aspects) if n_aspects > 1 else np.zeros(1)
    entities = random.integers(n_entities, size=n_reviews)
    impression = random.normal(3.2, 0.4, n_entities)[entities] + random.normal(0, 0.6, n_reviews)
    strengths = random.normal(0, 0.4, (n_entities, n_aspects))
    particular = (strengths - strengths.mean(axis=0))[entities]
    particular += random.normal(0, 0.4, particular.shape)
    overall = _whole_stars(impression)
    ratings = _whole_stars(impression[:, None] + particular - bias)

    offsets = offsets_of(random.poisson(phrases_a_review, n_reviews))
    reviews = row_of_each(offsets)
    topics = random.integers(n_aspects + 1, size=len(reviews))
    stars = np.column_stack([ratings, overall])[reviews, topics]
    said = _whole_stars(stars + random.normal(0, 0.5, len(stars))).astype(np.int64) - 1
    heads = topics * _HEADS_A_TOPIC + _zipf(random, _HEADS_A_TOPIC, len(topics))
    # Most modifiers belong to one topic ("tasty"), and the rest to all of them ("good").
    owners = np.where(random.random(len(topics)) < 0.6, topics + 1, 0)
    modifiers = (owners * 5 + said) * _MODIFIERS_A_LEVEL + _zipf(
        random, _MODIFIERS_A_LEVEL, len(said)
    )
    head_words = _words((n_aspects + 1) * _HEADS_A_TOPIC, "ment")
    modifier_words = _words((n_aspects + 2) * 5 * _MODIFIERS_A_LEVEL, "ful")

    aspects = [f"aspect_{number + 1}" for number in range(n_aspects)]
    shown = np.where(random.random(ratings.shape) < rated, ratings, np.nan)
    columns = (overall, entities, dict(zip(aspects, shown.T, strict=True)))
    reviews_of_pairs = (
        list(zip(head_words[heads[start:stop]], modifier_words[modifiers[start:stop]], strict=True))
        for start, stop in pairwise(offsets.tolist())
    )
    if as_text:
        fillers = _words(_FILLER_WORDS, "")[_zipf(random, _FILLER_WORDS, 1 << 18)].reshape(-1, 8)
        asides = [f"We {' '.join(words)}." for words in fillers]
        texts = [
            " ".join(
                f"The {head} was really {modifier}. {asides[aside]}"
                for (head, modifier), aside in zip(
                    pairs, random.integers(len(asides), size=len(pairs)).tolist(), strict=True
                )
            )
            for pairs in reviews_of_pairs
        ]
        corpus = Corpus.from_texts(texts, *columns)
    else:
        corpus = Corpus.from_phrases(reviews_of_pairs, *columns)
    owned = dict(zip(aspects, head_words.reshape(-1, _HEADS_A_TOPIC)[:-1].tolist(), strict=True))
    seeds = {aspect: words[:3] for aspect, words in owned.items()}
    return Planted(corpus, seeds, owned, dict(zip(aspects, bias.tolist(), strict=True)), ratings)


def _whole_stars(stars: Floats) -> Floats:
    return np.clip(np.round(stars), 1, 5)


def _zipf(random: "np.random.Generator", n_words: int, size: int) -> Ints:
    return random.choice(n_words, size, p=normalised(1 / np.arange(1, n_words + 1)))


def _words(count: int, ending: str) -> "np.typing.NDArray[np.object_]":
    """Distinct made-up words, with an ending that tells a tagger their part of speech."""
    digits = np.unravel_index(np.arange(count), (len(_SYLLABLES),) * 3)
    syllables = np.array(_SYLLABLES, object)
    return np.asarray(syllables[digits[2]] + syllables[digits[1]] + syllables[digits[0]] + ending)
