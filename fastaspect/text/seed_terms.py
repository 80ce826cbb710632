"""Seeds and aspects' names as terms of a word table."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats32, Ids, Ints, lengths_of, offsets_of, row_of_each
from fastaspect.text.flat import FLAG_BITS, Codes, Tokens
from fastaspect.text.identification import bundled_identifier
from fastaspect.text.languages import AUTO
from fastaspect.text.tokenizer import tokenize, tokenize_each
from fastaspect.text.word_table import FOREIGN_WORD_ODDS, WordTable, rarity, unit
from fastaspect.text.words import Words

# "Pay and benefits" names two things.
_JOINTS = re.compile(r"\s+(?:and|or|und|et|y|e|и)\s+|\s*[&/+,]\s*", re.IGNORECASE)
# Words that a column's name holds beside its subject.
_FILLERS = frozenset("of for to from the a an my our your rating score stars".split())  # noqa: SIM905
# In nats. Seeds are English unless they suggest otherwise, and one is in the language of the rest.
_ENGLISH_PRIOR, _SAME_LANGUAGE = 2.0, 4.0


class SeedTerm(NamedTuple):
    """A seed's words, their lines from `Vocabulary.find`, and its unit vector (0 if unknown).

    That is the mean of the table's `rows` under `weights`; a listed pair has a row of its own.
    `english` is the seed itself or, for one in another language, its words' meanings.
    """

    seed: str
    words: list[str]
    found: Ids
    rows: Ids
    weights: Floats32
    vector: Floats32
    english: str

    @property
    def is_listed(self) -> bool:
        """Whether the table has each word as spelled or, for one with a hyphen, both parts."""
        has_parts = np.array(["-" in word for word in self.words], np.bool_)
        known = (self.found[:, 2] > 0) | (has_parts & self.found[:, :2].all(axis=1))
        return bool(self.words) and bool(known.all())


def seed_terms(table: WordTable, seeds: Mapping[str, Sequence[str]]) -> list[list[SeedTerm]]:
    """Each aspect's distinct terms. Its name is one, unless it has seeds and is only a label."""
    lists = []
    for name, words in seeds.items():
        spelled = re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z]{2})", " ", name).strip()
        given = [word for word in words if word not in (name, spelled)]
        parts = [part for part in _JOINTS.split(spelled) if part] or [name]
        lists.append((parts, given, len(given) == len(words) > 0))
    terms = iter(terms_of(table, [seed for parts, given, _ in lists for seed in parts + given]))
    aspects = []
    for parts, given, is_label in lists:
        named, rest = list(islice(terms, len(parts))), list(islice(terms, len(given)))
        if is_label:
            named = [term for term in named if term.is_listed and not re.search(r"\d", term.seed)]
        aspects.append(list({tuple(term.words): term for term in named + rest}.values()))
    return aspects


def terms_of(table: WordTable, seeds: list[str], language: str = AUTO) -> list[SeedTerm]:
    if language == AUTO:
        words = Words.of(tokenize_each(seeds, partial(_languages, table)), table)
    else:
        words = Words.of(tokenize(seeds, language), table)
    tokens, found, english = words.tokens, words.found, words.glosses(table)
    ids, meanings = (tokens.codes >> FLAG_BITS).tolist(), []
    kept: list[list[int]] = []
    for seed, (start, stop) in zip(seeds, pairwise(tokens.offsets.tolist()), strict=True):
        own = ids[start:stop]
        is_foreign = max(own, default=-1) >= words.n_english
        meanings.append(" ".join(english[index] for index in own) if is_foreign else seed)
        kept.append([index for index in own if english[index] not in _FILLERS] or own)
    offsets, flat = offsets_of(list(map(len, kept))), list(chain.from_iterable(kept))
    spelled, found = [tokens.words[index] for index in flat], found[flat]
    rows, weights, stops = _weighted_rows(table, found, offsets)
    parts = list(map(slice, offsets[:-1].tolist(), stops.tolist()))
    of_rows, sums = table.vectors(rows), np.empty((len(seeds), table.dimensions), np.float32)
    for place, part in enumerate(parts):
        sums[place] = weights[part] @ of_rows[part]
    vectors, terms = unit(sums), []
    for place, (start, stop) in enumerate(pairwise(offsets.tolist())):
        seed, part = seeds[place], parts[place]
        own_words, own_rows = (spelled[start:stop], found[start:stop]), (rows[part], weights[part])
        terms.append(SeedTerm(seed, *own_words, *own_rows, vectors[place], meanings[place]))
    return terms


def _weighted_rows(table: WordTable, found: Ids, offsets: Ints) -> tuple[Ids, Floats32, Ints]:
    """The rows and the weight of each word of some seeds, and where each seed's own stop.

    A listed pair stands in the place of its first word, and its seed stops there.
    """
    # A rare word says more of a phrase's subject than a common one.
    rows, weights = found[:, :2].copy(), 1.1 + rarity(found[:, 0])
    stops, of_two = offsets[1:].copy(), np.flatnonzero(lengths_of(offsets) == 2)
    pair_rows = table.vocabulary.pair_rows(found[offsets[of_two], 0], found[stops[of_two] - 1, 0])
    listed = of_two[pair_rows > 0]
    rows[offsets[listed]], weights[offsets[listed]] = pair_rows[pair_rows > 0, None], 1
    stops[listed] -= 1
    return rows, weights, stops


def _languages(table: WordTable, seeds: Tokens) -> Codes:
    """Each seed's language. A word or two seldom show it, so the other seeds count too."""
    size = len(seeds.offsets) - 1
    found = table.vocabulary.find(seeds.words)
    odds = table.language_odds(seeds.words, found)
    is_doubtful = (odds < 0) & ((found[:, 2] == 0) | (odds < FOREIGN_WORD_ODDS))
    doubts = np.bincount(row_of_each(seeds.offsets), is_doubtful[seeds.codes >> FLAG_BITS], size)
    if not table.dictionaries or (not doubts.any() and odds[seeds.codes >> FLAG_BITS].sum() >= 0):
        return seeds.codes_of_languages()
    identifier = bundled_identifier()
    columns = [place for place, code in enumerate(identifier.languages) if table.reads(code)]
    scores = identifier.log_likelihoods(seeds, np.arange(size))[:, columns]
    votes = scores.sum(axis=0) + _ENGLISH_PRIOR * (np.array(columns) == 0)
    scores[:, votes.argmax()] += _SAME_LANGUAGE
    best = scores.argmax(axis=1) * ((doubts > 0) | (votes.argmax() > 0))
    return np.array([identifier.languages[columns[place]] for place in best], "U3")
