"""Chinese phrases. An opinion describes the noun after its 的, or else the last noun before it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Ints
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, SENTENCE_START
from fastaspect.text.segmenter import Kind, dictionary

_NEGATION_REACH = 3
_OBJECT_REACH = 6

_Term = tuple[int, int]


class ChineseRules:
    joiner = ""

    def __init__(self, words: tuple[str, ...]) -> None:
        self._words = words
        self._kinds = dictionary().kinds

    def find(self, codes: NDArray[np.uint32], offsets: Ints, counts: Ints) -> Ids:
        listed = codes.tolist()
        words = [self._words[code >> FLAG_BITS] for code in listed]
        kinds = [self._kinds.get(word, Kind.OTHER) for word in words]
        clause_starts = np.flatnonzero(codes & CLAUSE_START).tolist()
        pairs: list[tuple[int, ...]] = []
        subject: _Term | None = None
        for start, end in pairwise([*clause_starts, len(listed)]):
            if listed[start] & SENTENCE_START:
                subject = None
            clause = _Clause(words, kinds, start, end, subject)
            pairs.extend(clause.pairs())
            subject = clause.subject
        found = np.array(pairs, np.int32).reshape(-1, 5)
        counts[:] = np.diff(np.searchsorted(found[:, 2], offsets))
        return found

    def last_of_head(self, word: str) -> str:
        return word


class _Clause:
    def __init__(
        self,
        words: Sequence[str],
        kinds: Sequence[Kind],
        start: int,
        end: int,
        subject: _Term | None,
    ) -> None:
        self.words, self.kinds, self.start, self.end = words, kinds, start, end
        self.subject = subject

    def kind(self, token: int) -> Kind:
        return self.kinds[token] if self.start <= token < self.end else Kind.OTHER

    def pairs(self) -> Iterator[tuple[int, ...]]:
        token, negator = self.start, -_NEGATION_REACH - 1
        while token < self.end:
            kind, last = self.kinds[token], token
            if kind is Kind.NOUN:
                self.subject = self.noun_from(token)
                last, negator = self.subject[1], -_NEGATION_REACH - 1
            elif kind is Kind.NEGATOR:
                negator = token
            elif kind in (Kind.OPINION, Kind.LIKING) and not self.is_part_of_another(token):
                last += self.is_single(token, Kind.OPINION) and self.is_single(token + 1, kind)
                if head := self.object_of(last) or self.subject:
                    yield (*head, token, last, token - negator <= _NEGATION_REACH)
                negator = -_NEGATION_REACH - 1
            token = last + 1

    def is_single(self, token: int, kind: Kind) -> bool:
        return self.kind(token) is kind and len(self.words[token]) == 1

    def is_part_of_another(self, token: int) -> bool:
        """Of a dish's name, as in 辣 子鸡, or of a stronger opinion, as in 特别 香."""
        if self.kind(token + 1) is Kind.NOUN:
            return self.is_single(token, Kind.OPINION) and self.kind(token - 1) is not Kind.DEGREE
        is_degree = self.words[token] in ("特别", "好", "可以", "够", "十足")
        is_modal = self.words[token] == "可以" and token + 2 < self.end
        return is_modal or (is_degree and self.kind(token + 1) in (Kind.OPINION, Kind.LIKING))

    def noun_from(self, token: int) -> _Term:
        """The last word of a run of nouns, or the last two if they are single characters."""
        last = token
        while self.kind(last + 1) is Kind.NOUN and last - token < _OBJECT_REACH:
            last += 1
        both = last > token and all(self.is_single(each, Kind.NOUN) for each in (last - 1, last))
        return last - both, last

    def object_of(self, opinion: int) -> _Term | None:
        """The noun that follows, as in 新鲜的鱼 and 推荐这里的鱼."""
        token = opinion + 1
        if self.kinds[opinion] is Kind.OPINION:
            token += self.kind(token) is Kind.OPINION
            if token >= self.end or self.words[token] != "的":
                return None
        reach = _OBJECT_REACH if self.kinds[opinion] is Kind.LIKING else 3
        nouns = (each for each in range(token, token + reach) if self.kind(each) is Kind.NOUN)
        return next(map(self.noun_from, nouns), None)
