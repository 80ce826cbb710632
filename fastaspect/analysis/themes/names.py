"""Names a theme by the phrase that its reviewers use most."""

from collections import Counter

import numpy as np

from fastaspect._utils.arrays import Ids
from fastaspect.analysis.themes.words import NEGATION, SKIPPED, VERDICT, Kind, Terms
from fastaspect.analysis.word_lists import word_lists
from fastaspect.text.flat import FLAG_BITS, Tokens

_LONGEST = 4
_MOST_CLAUSES = 200
# How much a phrase's count is worth: a bare noun says less than a phrase does.
_BARE_THING, _BARE_WORD, _WITH_VERDICT = 0.1, 0.25, 0.7


class Namer:
    def __init__(self, tokens: Tokens, terms: Terms, of_words: Ids, language: str) -> None:
        self._tokens, self._terms, self._lists = tokens, terms, word_lists(language)
        self._of_words, self._kinds = of_words.tolist(), terms.kinds.tolist()
        self._joiner = "" if language == "zh" else " "

    def names(self, places: np.ndarray[tuple[int, ...], np.dtype[np.int64]]) -> list[str]:
        """The best first. `places` has, for each clause, its first token, the first and the last
        of the theme's words in it, and the token after it."""
        counts: Counter[tuple[int, ...]] = Counter()
        for first, start, end, after in places[:: len(places) // _MOST_CLAUSES + 1].tolist():
            low = max(first, min(start, end + 1 - _LONGEST))
            high = min(after, max(end + 1, start + _LONGEST))
            ids = tuple((self._tokens.codes[low:high] >> FLAG_BITS).tolist())
            counts.update(
                ids[a:b]
                for a in range(start - low + 1)
                for b in range(end - low + 1, len(ids) + 1)
                if b - a <= max(_LONGEST, end - start + 1)
            )
        scored = sorted(
            (-worth * (count - 0.9), len(ids), self._spelled(ids))
            for ids, count in counts.items()
            if (worth := self._worth(ids))
        )
        return [name for _, _, name in scored]

    def _spelled(self, ids: tuple[int, ...]) -> str:
        return self._joiner.join(self._tokens.words[index] for index in ids)

    def _worth(self, ids: tuple[int, ...]) -> float:
        terms = [self._of_words[index] for index in ids]
        words = [self._tokens.words[index] for index in ids]
        ends_in_particle = (
            len(ids) > 1 and words[-1] in self._lists.particles and terms[-2] > VERDICT
        )
        if terms[0] == SKIPPED or (terms[-1] in (SKIPPED, NEGATION) and not ends_in_particle):
            return 0
        if not all(w[:1].isalpha() and w not in self._terms.subjects for w in words):
            return 0
        n_content = sum(term > VERDICT for term in terms)
        if n_content > 1 or NEGATION in terms:
            return 1 + 0.3 * (n_content + (NEGATION in terms) > 2)
        if VERDICT in terms:
            return _WITH_VERDICT
        return _BARE_THING if self._kinds[terms[0]] == Kind.THING else _BARE_WORD * len(ids)
