"""Finds the themes of a sample of clauses: the few phrases that say most of what they say."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints
from fastaspect.models.base.claims import Claims
from fastaspect.models.base.opinions import Meanings, TextEncoder
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import unit
from fastaspect.topics.constants import ASPECTS, THEMES, ThemeLimits
from fastaspect.topics.cover import cover
from fastaspect.topics.names import is_common, name_lists, own_phrases, read_names, verdict_shares
from fastaspect.topics.themes import KINDS, NO_THEME, Theme, Themes, fits_of, kinds_of

# For each kind: the clauses that are looked at, the names of either origin, and the examples.
_MOST_CLAUSES, _MOST_NAMES, _MOST_EXAMPLES = 4000, 500, 90
_FEWEST_NAMES = 60
# A name is short up to so many words, and no better for being used more than so many times.
_SHORT_NAME, _USUAL_NAME = 3, 12
# A name's worth is the exponential of so many times its merit.
_MERIT_WEIGHT = 0.08
# In choosing examples, clauses count from so far below the fit of a member.
_NEAR_MISS = 0.08
# A theme has at least this share of its kind's reviews, and two among few reviews or else three.
_LEAST_SHARE, _FEW_REVIEWS = 0.003, 200


class Candidates(NamedTuple):
    """Phrases that could name themes, with their claims as names and when read as clauses."""

    names: list[str]
    worths: Floats
    claims: Claims
    as_clauses: Claims


def find_themes(
    tokens: Tokens, clauses: Meanings, encoder: TextEncoder, saved: Themes | None = None
) -> Themes:
    """The `saved` themes, and then new ones among the clauses that those leave."""
    kinds, language = kinds_of(clauses), saved.language if saved else tokens.main_language()
    is_open = ~clauses.vague
    if saved:
        is_open &= saved.sorter(tokens)(clauses) == NO_THEME
    themes = list(saved.themes) if saved else []
    turn = 1 + max((theme.turn for theme in themes), default=0)
    least, limits = 2 + (len(tokens.offsets) > _FEW_REVIEWS), THEMES[encoder.network]
    english, shares = encoder.in_english(tokens), verdict_shares(tokens, clauses)
    empty = {tokens.words[word] for word in np.flatnonzero(shares > ASPECTS.in_verdicts).tolist()}
    used = {english.words[word] for word in np.unique(english.codes >> FLAG_BITS).tolist()}
    for kind in KINDS:
        own = clauses.take(np.flatnonzero(is_open & (kinds == kind))[:_MOST_CLAUSES])
        size = max(least, _LEAST_SHARE * len(np.unique(clauses.reviews[kinds == kind])))
        if len(own.first) >= size:
            offered = _candidates(tokens, own, kind, encoder, language, empty, used)
            fits = fits_of(tokens, own, offered.names, offered.claims, limits)
            taken = {theme.name.casefold() for theme in themes}
            for group in _grouped(offered, fits.T.copy(), own.reviews, size, limits):
                if (examples := tuple(offered.names[row] for row in group))[0] not in taken:
                    themes.append(Theme(examples[0], kind, examples, turn=turn, is_new=bool(saved)))
    return Themes.of(themes, encoder, language)


def _candidates(
    tokens: Tokens,
    clauses: Meanings,
    kind: int,
    encoder: TextEncoder,
    language: str,
    empty: set[str],
    used: set[str],
) -> Candidates:
    """A name needs more than `empty` words. `used` has the sample's words, in English."""
    is_own = tokens.codes_of_languages()[clauses.reviews] == language
    uses = own_phrases(tokens, clauses.first[is_own], clauses.after[is_own], language)
    own = sorted(uses, key=lambda name: (-uses[name] * len(name.split()) ** 0.5, name))
    # Reading the names takes longer than reading a small file does.
    most = min(_MOST_NAMES, _FEWEST_NAMES + len(clauses.first))
    listed, counts = name_lists(language).themes[KINDS[kind]], {}
    if language == "en" or encoder.network != "words":
        rows = listed.near(clauses.vectors, used, most).tolist()
        counts = {listed.names[row]: int(listed.counts[row]) for row in rows}
    offered = dict.fromkeys([*own[:most], *counts])
    names = [n for n in offered if not all(w in empty or is_common(w, language) for w in n.split())]
    # Read alone, a name must be one clause that says something of this kind.
    alone = encoder.clauses(tokenize(names, language))
    is_whole = np.bincount(alone.reviews)[alone.reviews] == 1
    # A translated name is known to be specific, however it reads word by word.
    is_specific = ~alone.vague
    if language != "en":
        is_specific |= np.isin(names, listed.names)[alone.reviews]
    alone = alone.take(is_whole & is_specific & (kinds_of(alone) == kind))
    names = [names[row] for row in alone.reviews]
    # A name is the better for being one that labellers chose, and for being the reviewers' own.
    known = np.array([(counts.get(name, 0), uses[name]) for name in names]).reshape(-1, 2)
    extra = np.array([max(len(name.split()) - _SHORT_NAME, 0) for name in names])
    read = read_names(names, encoder, language)
    merits = np.log1p(np.minimum(known, _USUAL_NAME)) @ [0.8, 1] + 0.5 * (read.merits - extra)
    worths = np.exp(_MERIT_WEIGHT * merits) * (read.merits >= 0)
    return Candidates(names, worths, read.claims, alone.claims)


def _grouped(
    offered: Candidates, fits: Floats32, reviews: Ints, least: float, limits: ThemeLimits
) -> list[Ints]:
    """Each theme's examples. The first to be chosen says the most, and is its name.

    `fits` is (names, clauses), and `reviews` has each clause's.
    """
    picks = cover(fits, limits.member - _NEAR_MISS, offered.worths)
    chosen = np.array([name for name, _ in islice(picks, _MOST_EXAMPLES)], np.int64)
    if not len(chosen):
        return []
    says = offered.as_clauses[chosen].fits(offered.claims[chosen])
    members = unit((fits[chosen] > limits.member).astype(np.float32))
    # Two phrases are one if each says the other, or if they share most of their clauses.
    alike = np.maximum(np.minimum(says, says.T) - limits.says, members @ members.T - limits.shared)
    groups: dict[int, list[int]] = {}
    for example in range(len(chosen)):
        name = max(groups, key=alike[example].__getitem__, default=None)
        if name is None or alike[example, name] <= 0:
            groups[example] = [example]
        elif says[example, name] > limits.says:
            groups[name].append(example)
    found = [chosen[examples] for examples in groups.values()]
    best = np.array([fits[examples].max(axis=0) for examples in found])
    owners = np.where(best.max(axis=0) > limits.member, best.argmax(axis=0), NO_THEME)
    return [
        examples
        for number, examples in enumerate(found)
        if len(np.unique(reviews[owners == number])) >= least
    ]
