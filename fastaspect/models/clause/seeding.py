"""Seed words as ClauseRater meets them: the runs of one or two tokens that name an aspect."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from fastaspect._kernels.clause.clause_constants import SEED_SHIFT
from fastaspect._utils.arrays import Ids
from fastaspect.models.base.setting import Setting
from fastaspect.text import normalise_head, tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.spelling import plurals
from fastaspect.text.word_index import Lines

_BLOCK = 1 << 18


@dataclass(frozen=True)
class Seeding:
    """`runs` has each spelling of each seed with its lane; `found`, the seeds that occur."""

    runs: list[tuple[tuple[str, ...], int]]
    found: set[str]

    @classmethod
    def of(cls, setting: Setting, tokens: Tokens) -> "Seeding":
        seeds = [
            (seed, lane) for lane, words in enumerate(setting.seeds.values(), 1) for seed in words
        ]
        cut = tokenize([seed for seed, _ in seeds], setting.language)
        terms = [
            [cut.words[code >> FLAG_BITS] for code in cut.codes[start:stop].tolist()]
            for start, stop in pairwise(cut.offsets.tolist())
        ]
        others = {word: _other_forms(word, setting.language) for word in cut.words}
        wanted = {*map("".join, terms), *cut.words}.union(*others.values())
        id_of = tokens.lines.ids(wanted)
        forms = {word: {word} | (others[word] & id_of.keys()) for word in cut.words}
        runs, found = set(), set()
        for (seed, lane), words in zip(seeds, terms, strict=True):
            if not words:
                continue
            # A longer seed goes by its longest pair, which is likely to be its rarest.
            core = max(pairwise(words), key=lambda pair: len("".join(pair)), default=words)
            spellings = list(product(*(forms[word] for word in core)))
            if len(words) > 1 and "".join(words) in id_of:
                spellings.append(("".join(words),))
            runs |= {(spelling, lane) for spelling in spellings}
            known = [[id_of[w] for w in run] for run in spellings if set(run) <= id_of.keys()]
            if _any_occurs(known, tokens):
                found.add(seed)
        return cls(sorted(runs), found)

    def mark(self, words: Lines, described: Ids) -> Ids:
        """The table of `Seed` in clause_learn.pyx. Each word's flags get its first row there."""
        id_of = words.ids({word for run, _ in self.runs for word in run})
        seeds = sorted(
            (id_of[run[-1]], id_of[run[0]] if len(run) > 1 else -1, lane)
            for run, lane in self.runs
            if set(run) <= id_of.keys()
        )
        table = np.array([*seeds, (-1, -1, 0)], np.int32)
        marked, first = np.unique(table[:-1, 0], return_index=True)
        described[marked, 3] |= (first.astype(np.int32) + 1) << SEED_SHIFT
        return table


def _other_forms(word: str, language: str) -> set[str]:
    """The spellings that differ from a word at most in number."""
    head = normalise_head(word, language)
    return {form for form in (head, *plurals(head)) if normalise_head(form, language) == head}


def _any_occurs(runs: list[list[int]], tokens: Tokens) -> bool:
    for start in range(0, len(tokens.codes) if runs else 0, _BLOCK):
        ids = tokens.codes[start : start + _BLOCK + 1] >> FLAG_BITS
        for run in runs:
            hits = ids == run[-1]
            if (hits if len(run) == 1 else hits[1:] & (ids[:-1] == run[0])).any():
                return True
    return False
