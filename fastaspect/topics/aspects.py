"""Proposes aspects: the few headings under which most of a sample's clauses belong."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, runs
from fastaspect.models.base.opinions import COMPLAINT, Meanings, TextEncoder, signs_of
from fastaspect.seeds.sets import Seeds
from fastaspect.text import normalise_head
from fastaspect.text.characters import fold
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import english_table
from fastaspect.topics.constants import ASPECTS
from fastaspect.topics.cover import cover
from fastaspect.topics.names import are_foreign, name_lists, verdict_shares

_MOST_CLAUSES, _MOST_NAMES, _MOST_WORDS, _MOST_ASPECTS = 6000, 500, 3000, 15
_FEW_CLAUSES = 1000


class Usage(NamedTuple):
    """A sample's own words, the commonest first, with the English for each.

    `in_verdicts` has the share of its uses that are in mere verdicts, for any English word.
    `in_passing` has the frequent ones whose clauses are about other things: "food on this flight".
    """

    words: list[str]
    english: list[str]
    uses: Floats
    in_verdicts: dict[str, float]
    vectors: Floats32
    in_passing: set[str]

    @classmethod
    def of(cls, tokens: Tokens, clauses: Meanings, encoder: TextEncoder) -> "Usage":
        language, english = tokens.main_language(), encoder.in_english(tokens)
        is_own = tokens.codes_of_languages()[clauses.reviews] == language
        chosen = np.flatnonzero(is_own & ~clauses.vague)
        places, owners = runs(clauses.first[chosen], clauses.after[chosen])
        ids, size = tokens.codes[places] >> FLAG_BITS, len(tokens.words)
        meant = np.zeros(size, np.int64)
        meant[ids] = english.codes[places] >> FLAG_BITS
        uses = np.bincount(ids, minlength=size)
        # A misspelt word would make a poor seed.
        is_listed = english_table().vocabulary.find(english.words)[:, 2]
        is_foreign = are_foreign(tokens.words, language)
        rows = [
            row
            for row in np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)].tolist()
            if tokens.words[row].isalpha() and is_listed[meant[row]] and not is_foreign[row]
        ][:_MOST_WORDS]
        words = [tokens.words[row] for row in rows]
        terms = [normalise_head(english.words[row], "en") for row in meant[rows].tolist()]
        vectors, in_passing = encoder.phrases(words, language).vectors, set()
        for word in np.flatnonzero(uses[rows] > ASPECTS.frequent * len(chosen)).tolist():
            around = clauses.vectors[chosen[owners[ids == rows[word]]]].mean(axis=0)
            if around @ vectors[word] < ASPECTS.passing:
                in_passing.add(terms[word])
        return cls(
            words,
            terms,
            uses[rows].astype(np.float64),
            dict(zip(english.words, verdict_shares(english, clauses).tolist(), strict=True)),
            vectors,
            in_passing,
        )

    def counts(self, names: list[str]) -> tuple[Floats, Floats]:
        """For each English name, the uses of its rarest word, and its last word's in verdicts."""
        uses: Counter[str] = Counter()
        for word, count in zip(self.english, self.uses.tolist(), strict=True):
            uses[word] += count
        rarest = [min(uses[normalise_head(word, "en")] for word in name.split()) for name in names]
        return np.array(rarest, np.float64), self._in_verdicts([name.split()[-1] for name in names])

    def _in_verdicts(self, words: list[str]) -> Floats:
        forms = ((word, normalise_head(word, "en")) for word in words)
        return np.array([max(self.in_verdicts.get(form, 0) for form in own) for own in forms])

    def nearest(self, seeds: Sequence[Floats32], taken: set[str], n: int) -> list[list[str]]:
        """For each aspect's vectors, the frequent words that are nearer to one than to others."""
        cosines = np.column_stack([(self.vectors @ own.T).max(axis=1) for own in seeds])
        found = [dict[str, str]() for _ in seeds]
        scores = np.maximum(cosines.max(axis=1) - ASPECTS.seed, 0) * np.log1p(self.uses)
        scores *= self._in_verdicts(self.english) < ASPECTS.in_verdicts
        for row in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist():
            if self.words[row] not in taken and self.english[row] not in taken:
                found[cosines[row].argmax()].setdefault(self.english[row], self.words[row])
        return [list(own.values())[:n] for own in found]


def find_aspects(
    tokens: Tokens, clauses: Meanings, encoder: TextEncoder, count: int | None, n_seeds: int
) -> Seeds:
    """With no `count`, as many as each add enough. The one that covers the most comes first."""
    specific = clauses.take(np.flatnonzero(~clauses.vague)[:_MOST_CLAUSES])
    # Complaints are what a reader acts on, and they spread over more headings than praise does.
    times = np.where(signs_of(specific.scores) == COMPLAINT, ASPECTS.complaints, 1)
    vectors = specific.vectors.repeat(times, axis=0)
    if not len(vectors):
        return {}
    language = tokens.main_language()
    listed, usage = name_lists(language).aspects, Usage.of(tokens, clauses, encoder)
    rows = listed.near(vectors, None, _MOST_NAMES)
    names = [listed.english[row] for row in rows.tolist()]
    centres, (uses, in_verdicts) = encoder.phrases(names, "en").vectors, usage.counts(names)
    # A heading is the better for being a usual one, and for being the reviewers' own word. The
    # thing under review is what their verdicts name ("great app"), or what they say in passing.
    worths = listed.counts[rows] ** ASPECTS.usual * (1 + uses) ** ASPECTS.own
    if language != "en":
        # A heading is also its aspect's first seed, so it must be read as its original is.
        own = encoder.phrases([listed.names[row] for row in rows.tolist()], language).vectors
        worths *= (own * centres).sum(axis=1) > ASPECTS.same
    worths *= in_verdicts < ASPECTS.in_verdicts
    worths *= [normalise_head(name, "en") not in usage.in_passing for name in names]
    least = ASPECTS.least if len(specific.first) > _FEW_CLAUSES else ASPECTS.least_of_few
    cosines, chosen, total = centres @ vectors.T, list[int](), 0.0

    def is_new(name: int, rise: float) -> bool:
        alone = np.maximum(cosines[name] - ASPECTS.floor, 0).sum()
        nearest = (centres[chosen] @ centres[name]).max(initial=0)
        return bool(rise > ASPECTS.new * alone and nearest < ASPECTS.same)

    for name, rise in cover(cosines, ASPECTS.floor, worths, is_new):
        if len(chosen) == (count or _MOST_ASPECTS) or (not count and rise < least * total):
            break
        chosen.append(name)
        total += rise
    if not chosen:
        return {}
    headings = [listed.names[row] for row in rows[chosen].tolist()]
    taken = {normalise_head(names[name], "en") for name in chosen} | set(map(fold, headings))
    found = usage.nearest(list(centres[chosen, None]), taken, n_seeds - 1)
    return {name: [name, *words] for name, words in zip(headings, found, strict=True)}
