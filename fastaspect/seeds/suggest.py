"""More seed words for the aspects that a user has."""

from numbers import Integral

import numpy as np

from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.corpus.sampling import sample
from fastaspect.errors import InputError, warn
from fastaspect.seeds.meanings import from_company
from fastaspect.seeds.sets import Seeds, SeedsLike, check_seeds
from fastaspect.seeds.usage import Usage
from fastaspect.text import normalise_head, tokenize
from fastaspect.text.seed_terms import seed_terms
from fastaspect.text.word_table import english_table, unit

MOST_WORDS, MOST_TOKENS = 2_000, 5_000_000
# Bundled vectors with a smaller cosine than this have little in common.
_RELATED = 0.4


def suggest_seeds(corpus: Corpus, seeds: SeedsLike, n: int = 10) -> Seeds:
    """Each aspect's seeds, followed by up to `n` more words of the corpus that are like them.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["The bed and pillows were soft.", "Staff were kind."] * 9)
    >>> fa.suggest_seeds(corpus, {"room": ["bed"], "service": ["staff"]}, n=1)["room"]
    ['bed', 'pillows']
    """
    check_count("n", n, 0, MOST_WORDS)
    given, content = check_seeds(seeds), content_of(require_corpus(corpus))
    language = content.main_language
    terms = [[_terms(word, language) for word in words] for words in given.values()]
    wanted = {term for seeds in terms for seed in seeds for term in seed}
    if usage := Usage.of(content):
        meanings, least = usage.meanings(), _RELATED
        wanted |= {" ".join(seed) for seeds in terms for seed in seeds}
        found = seed_terms(english_table(), given)
        centres = np.array([np.sum([term.vector for term in own], axis=0) for own in found])
    else:
        meanings, least = from_company(sample(content, MOST_TOKENS), wanted), 0
        place = {word: index for index, word in enumerate(meanings.words)}
        centres = np.zeros((len(given), meanings.vectors.shape[1]))
        for centre, own in zip(centres, terms, strict=True):
            for seed in own:
                known = [place[term] for term in seed if term in place]
                centre += meanings.vectors[known].sum(axis=0) / max(len(known), 1)
    if lost := [aspect for aspect, centre in zip(given, centres, strict=True) if not centre.any()]:
        warn(f"nothing to suggest for {', '.join(lost)}: the seeds are unknown or do not occur")
    spelled = meanings.spelling
    fresh = np.array([wanted.isdisjoint((w, spelled.get(w))) for w in meanings.words], np.bool_)
    more = meanings.nearest(unit(centres).astype(np.float64), fresh, n, least)
    return {aspect: given[aspect] + words for aspect, words in zip(given, more, strict=True)}


def check_count(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}; got {value!r:.40}")


def _terms(seed: str, language: str) -> list[str]:
    return [normalise_head(word, language) for word in tokenize([seed], language).words]
