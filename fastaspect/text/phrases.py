"""Tokens to (head, modifier) phrases, by the rules of their language."""

from itertools import pairwise
from typing import NamedTuple

from fastaspect._utils.columns import Column, as_texts
from fastaspect.errors import InputError
from fastaspect.text.chinese import ChineseRules
from fastaspect.text.english import EnglishRules
from fastaspect.text.flat import NEGATION, Phrases, Tokens
from fastaspect.text.languages import check_language
from fastaspect.text.pairing import pair_up
from fastaspect.text.tokenizer import tokenize

WITH_RULES = "en", "zh"


class Phrase(NamedTuple):
    """A thing that a text speaks of, and what it says of it.

    Attributes
    ----------
    head : str
        The thing, in lower case and in the singular: "room", "front desk".
    modifier : str
        The opinion word, without its negation: "clean".
    negated : bool
        True for "not clean".
    head_span, modifier_span : tuple of int
        Where each stands in the text, as (start, end) character offsets.
    """

    head: str
    modifier: str
    negated: bool
    head_span: tuple[int, int]
    modifier_span: tuple[int, int]


def find_phrases(tokens: Tokens, language: str, n_jobs: int | None = None) -> Phrases:
    """The phrases of each review, with spans if the tokens have them."""
    rules = EnglishRules if _with_rules(language) == "en" else ChineseRules
    return pair_up(tokens, rules(tokens.words), n_jobs)


def extract_phrases(
    texts: Column, language: str = "en", n_jobs: int | None = None
) -> list[list[Phrase]]:
    """Find what each text speaks of, and what it says of it.

    Parameters
    ----------
    texts : list, or NumPy, pandas, Polars or Arrow column
        A missing text has no phrases.
    language : {"en", "zh"}
        Chinese needs the `zh` extra.
    n_jobs : int, optional
        Threads; -1 is one a core. The result is the same for any number.

    Returns
    -------
    list of list of Phrase
        One list a text.

    Examples
    --------
    >>> [phrases] = extract_phrases(["Friendly front desk, but the rooms weren't clean."])
    >>> [(phrase.head, phrase.modifier, phrase.negated) for phrase in phrases]
    [('front desk', 'friendly', False), ('room', 'clean', True)]
    """
    language = _with_rules(language)
    found = find_phrases(tokenize(as_texts(texts), language, n_jobs, spans=True), language, n_jobs)
    assert found.spans is not None
    words = [word.removeprefix(NEGATION) for word in found.modifier_words]
    negated = [word.startswith(NEGATION) for word in found.modifier_words]
    phrases = [
        Phrase(
            found.head_words[head],
            words[modifier],
            negated[modifier],
            (span[0], span[1]),
            (span[2], span[3]),
        )
        for head, modifier, span in zip(
            found.heads.tolist(), found.modifiers.tolist(), found.spans.tolist(), strict=True
        )
    ]
    return [phrases[start:stop] for start, stop in pairwise(found.offsets.tolist())]


def _with_rules(language: str) -> str:
    language = check_language(language)
    if language not in WITH_RULES:
        raise InputError(
            f"there are phrase rules for 'en' and 'zh', not {language!r}: use ClauseRater, which "
            "needs none, or give another parser's pairs to Corpus.from_phrases"
        )
    return language
