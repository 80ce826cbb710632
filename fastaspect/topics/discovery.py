"""Finds the themes of a sample of clauses: the few phrases that say most of what they say."""

from itertools import islice

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Mask
from fastaspect.models.base.opinions import Meanings, TextEncoder
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import unit
from fastaspect.topics.constants import ASPECTS, ThemeLimits, limits_of
from fastaspect.topics.cover import cover
from fastaspect.topics.fits import fitter, mutual_fits
from fastaspect.topics.names import (
    is_common,
    name_lists,
    name_vectors,
    oddness,
    own_phrases,
    verdict_shares,
)
from fastaspect.topics.themes import KINDS, NO_THEME, Theme, Themes, kinds_of

# For each kind: the clauses that are looked at, the names of either origin, and the examples.
_MOST_CLAUSES, _MOST_NAMES, _MOST_EXAMPLES = 4000, 500, 90
_FEWEST_NAMES = 60
# A name is short up to so many words, and no better for being used more than so many times.
_SHORT_NAME, _USUAL_NAME = 3, 12
# What a name's merit counts for: as a power of its worth, and against its mean fit.
_MERIT_IN_COVER, _MERIT_IN_NAMING = 0.13, 0.025
# In choosing examples, clauses count from so far below the fit of a member.
_NEAR_MISS = 0.1
# A theme has at least this share of its kind's reviews, and two among few reviews or else three.
_LEAST_SHARE, _FEW_REVIEWS = 0.003, 200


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
    least = 2 + (len(tokens.offsets) > _FEW_REVIEWS)
    english, shares = encoder.in_english(tokens), verdict_shares(tokens, clauses)
    empty = {tokens.words[word] for word in np.flatnonzero(shares > ASPECTS.in_verdicts).tolist()}
    used = {english.words[word] for word in np.unique(english.codes >> FLAG_BITS).tolist()}
    for kind in KINDS:
        own = clauses.take(np.flatnonzero(is_open & (kinds == kind))[:_MOST_CLAUSES])
        size = max(least, _LEAST_SHARE * len(np.unique(clauses.reviews[kinds == kind])))
        if len(own.first) >= size:
            names, merits = _names(tokens, own, kind, encoder, language, empty, used)
            taken = {theme.name.casefold() for theme in themes}
            vectors, limits = name_vectors(names, encoder, language), limits_of(encoder, kind)
            fits = fitter(english, names, vectors, encoder, language)(own).T.copy()
            says = limits.member < mutual_fits(names, vectors, encoder, language).T
            for group in _grouped(merits, vectors, fits, says, own, size, limits):
                if (examples := tuple(names[n] for n in group))[0] not in taken:
                    themes.append(Theme(examples[0], kind, examples, turn=turn, is_new=bool(saved)))
    return Themes.of(themes, encoder, language)


def _names(
    tokens: Tokens,
    clauses: Meanings,
    kind: int,
    encoder: TextEncoder,
    language: str,
    empty: set[str],
    used: set[str],
) -> tuple[list[str], Floats]:
    """The phrases that could name these clauses' themes, and how good a name each is.

    A name needs more than `empty` words. `used` has the sample's words, in English.
    """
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
    names = _of_kind(names, kind, encoder, language)
    # A name is the better for being one that labellers chose, and for being the reviewers' own.
    known = np.array([(counts.get(name, 0), uses[name]) for name in names]).reshape(-1, 2)
    flaws = [max(len(n.split()) - _SHORT_NAME, 0) + oddness(n, language) for n in names]
    return names, np.log1p(np.minimum(known, _USUAL_NAME)) @ [1, 0.7] - 0.5 * np.array(flaws)


def _of_kind(phrases: list[str], kind: int, encoder: TextEncoder, language: str) -> list[str]:
    """Those that say something of that kind when they are read alone."""
    read = encoder.clauses(tokenize(phrases, language))
    is_whole = np.bincount(read.reviews)[read.reviews] == 1
    return [phrases[row] for row in read.reviews[is_whole & ~read.vague & (kinds_of(read) == kind)]]


def _grouped(
    merits: Floats,
    vectors: Floats32,
    fits: Floats32,
    says: Mask,
    clauses: Meanings,
    least: float,
    limits: ThemeLimits,
) -> list[list[int]]:
    """Each theme's examples. The first is its name.

    `fits` is (names, clauses), and `says` has for each name the names that fit it.
    """
    # By fits alone, the names with the fewest words would win: "no seats".
    claims = (fits + vectors @ clauses.vectors.T) * np.float32(0.5)
    picks = cover(claims, limits.member - _NEAR_MISS, np.exp(_MERIT_IN_COVER * merits))
    chosen = np.array([name for name, _ in islice(picks, _MOST_EXAMPLES)], np.int64)
    if not len(chosen):
        return []
    is_member = fits[chosen] > limits.member
    owners = np.where(is_member.any(axis=0), chosen[fits[chosen].argmax(axis=0)], NO_THEME)
    means = unit(is_member.astype(np.float32) @ clauses.vectors)
    by_name, by_clauses = vectors[chosen] @ vectors[chosen].T, means @ means.T
    # Names that share their clauses are one, if either could be a clause of the other.
    sharing = np.minimum(by_clauses - limits.same_clauses, by_name - limits.member)
    alike = np.maximum(by_name - limits.same_name, sharing)
    groups: dict[int, list[int]] = {}
    for example in range(len(chosen)):
        leader = max(groups, key=alike[example].__getitem__, default=example)
        groups.setdefault(leader if alike[example, leader] > 0 else example, []).append(example)
    found: dict[int, list[int]] = {}
    waiting = [chosen[group] for group in groups.values()]
    for examples in waiting:
        if (is_own := np.isin(owners, examples)).any():
            # The name is the phrase that is truest of all the clauses, and reads well.
            name = int(np.argmax(claims[:, is_own].mean(axis=1) + _MERIT_IN_NAMING * merits))
            same = (n for n in found if vectors[n] @ vectors[name] > limits.same_name)
            name = next((n for n in same if says[n, name]), name)
            # Examples that do not say what the name says would bring in clauses that do not.
            found.setdefault(name, [name]).extend(examples[says[name, examples]].tolist())
            if says[name, examples].any():
                waiting.append(examples[~says[name, examples]])
    return [
        list(dict.fromkeys(examples))
        for examples in found.values()
        if len(np.unique(clauses.reviews[np.isin(owners, examples[1:])])) >= least
    ]
