"""Which clauses hold the very words of a phrase."""

import numpy as np

from fastaspect._utils.arrays import Mask, runs
from fastaspect.models.base.opinions import Meanings
from fastaspect.text import normalise_head, tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens


class Wording:
    """The words may come in any order and letter case, and in the singular or the plural."""

    def __init__(self, tokens: Tokens, phrase: str, language: str) -> None:
        words = tokenize([phrase], language).words
        terms = {normalise_head(word, language) for word in words if word[0].isalnum()} or words
        # Only a word that starts alike can be a form of another, which spares most of the work.
        self._forms = [
            [
                number
                for number, word in enumerate(tokens.words)
                if word[:1] == term[:1] and normalise_head(word, language) == term
            ]
            for term in terms
        ]
        self._codes = tokens.codes

    def is_in(self, clauses: Meanings) -> Mask:
        places, owners = runs(clauses.first, clauses.after)
        ids, found = (
            self._codes[places] >> FLAG_BITS,
            np.full(len(clauses.first), bool(self._forms)),
        )
        for forms in self._forms:
            found &= np.bincount(owners[np.isin(ids, forms)], minlength=len(found)) > 0
        return found
