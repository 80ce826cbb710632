"""Finds the themes of a sample of clauses: the few phrases that say most of what they say."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, runs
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
_MOST_CLAUSES, _MOST_NAMES, _MOST_EXAMPLES = 5000, 500, 90
_FEWEST_NAMES = 60
# A name is short up to so many words, and no better for being used more than so many times.
_SHORT_NAME, _USUAL_NAME = 3, 12
# A name that the labels use fewer times than this may be particular to another trade.
_RARE_NAME = 4
# A name's worth is the exponential of so many times its merit.
_MERIT_WEIGHT = 0.08
# In choosing examples, clauses count from so far below the fit of a member.
_NEAR_MISS = 0.08
# In the likeness of two phrases, the weight of their shared clauses against that of their fit.
_SHARED_WEIGHT = 0.2
# A theme has at least this share of its kind's reviews, and two among few reviews or else three.
_LEAST_SHARE, _FEW_REVIEWS = 0.003, 200


class Candidates(NamedTuple):
    """Phrases that could name themes, with their claims as names and when read as clauses.

    Few labels use one that `is_rare`.
    """

    names: list[str]
    worths: Floats
    claims: Claims
    as_clauses: Claims
    is_rare: Mask


def find_themes(
    tokens: Tokens, clauses: Meanings, encoder: TextEncoder, saved: Themes | None = None
) -> Themes:
    """The `saved` themes, and then new ones among the clauses that those leave."""
    kinds, language = kinds_of(clauses), saved.language if saved else tokens.main_language()
    is_open = saved.sorter(tokens)(clauses) == NO_THEME if saved else True
    themes = list(saved.themes) if saved else []
    turn = 1 + max((theme.turn for theme in themes), default=0)
    least, limits = 2 + (len(tokens.offsets) > _FEW_REVIEWS), THEMES[encoder.network]
    english, shares = encoder.in_english(tokens), verdict_shares(tokens, clauses)
    empty = {tokens.words[word] for word in np.flatnonzero(shares > ASPECTS.in_verdicts).tolist()}
    used = {english.words[word] for word in np.unique(english.codes >> FLAG_BITS).tolist()}
    for kind in KINDS:
        sample = clauses.take(np.flatnonzero(is_open & (kinds == kind))[:_MOST_CLAUSES])
        own = sample.take(~sample.vague)
        size = max(least, _LEAST_SHARE * len(np.unique(clauses.reviews[kinds == kind])))
        if len(own.first) >= size:
            offered = _candidates(tokens, own, kind, encoder, language, empty, used)
            fits = fits_of(tokens, sample, offered.names, offered.claims, limits)
            # A phrase that many mere verdicts say is one itself: "great professor".
            are_said = fits > limits.member
            offered.worths[are_said[sample.vague].sum(0) > limits.verdicts * are_said.sum(0)] = 0
            fits, taken = fits[~sample.vague].T.copy(), {theme.name.casefold() for theme in themes}
            for group in _grouped(offered, fits, tokens, own, size, limits):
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

    def says_something(name: str) -> bool:
        # A listed name may be all of common words, as "too long" is.
        is_listed = name in counts and empty.isdisjoint(name.split())
        return is_listed or not all(w in empty or is_common(w, language) for w in name.split())

    names = list(filter(says_something, dict.fromkeys([*own[:most], *counts])))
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
    claims, read_merits = read_names(names, encoder, language)
    merits = np.log1p(np.minimum(known, _USUAL_NAME)) @ [0.8, 1] + 0.5 * (read_merits - extra)
    worths = np.exp(_MERIT_WEIGHT * merits) * (read_merits >= 0)
    is_rare = (known[:, 0] < _RARE_NAME) & (language == "en")
    return Candidates(names, worths, claims, alone.claims, is_rare)


def likeness(phrases: Claims, members: Mask) -> Floats32:
    """Of each two phrases: how well each fits the other, and how many clauses they share.

    `members` is (phrases, clauses).
    """
    fits, sets = phrases.fits(phrases), unit(members.astype(np.float32))
    return np.asarray(np.minimum(fits, fits.T) + _SHARED_WEIGHT * sets @ sets.T)


def _grouped(
    offered: Candidates,
    fits: Floats32,
    tokens: Tokens,
    clauses: Meanings,
    least: float,
    limits: ThemeLimits,
) -> list[Ints]:
    """Each theme's examples. The first to be chosen says the most, and is its name.

    `fits` is (names, clauses).
    """

    def is_borne_out(name: int, _: float) -> bool:
        """Questions on a fee fit "fee for checked bag", though none of them speaks of a bag."""
        if not offered.is_rare[name]:
            return True
        rows = fits[name] > limits.member
        ids = tokens.codes[runs(clauses.first[rows], clauses.after[rows])[0]] >> FLAG_BITS
        held = {tokens.words[word] for word in np.unique(ids).tolist()}
        return all(word in held or is_common(word) for word in offered.names[name].split())

    picks = cover(fits, limits.member - _NEAR_MISS, offered.worths, is_borne_out)
    chosen = np.array([name for name, _ in islice(picks, _MOST_EXAMPLES)], np.int64)
    if not len(chosen):
        return []
    says = offered.as_clauses[chosen].fits(offered.claims[chosen])
    alike = likeness(offered.claims[chosen], fits[chosen] > limits.member)
    groups: dict[int, list[int]] = {}
    for example in range(len(chosen)):
        name = max(groups, key=alike[example].__getitem__, default=None)
        if name is None or alike[example, name] <= limits.same:
            groups[example] = [example]
        elif says[example, name] > limits.says:
            groups[name].append(example)
    found = [chosen[examples] for examples in groups.values()]
    best = np.array([fits[examples].max(axis=0) for examples in found])
    owners = np.where(best.max(axis=0) > limits.member, best.argmax(axis=0), NO_THEME)
    return [
        examples
        for number, examples in enumerate(found)
        if len(np.unique(clauses.reviews[owners == number])) >= least
    ]
