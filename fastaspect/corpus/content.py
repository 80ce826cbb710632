"""What the reviews of a corpus say: their texts, tokens and phrases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ints, offsets_of, row_of_each
from fastaspect._utils.columns import Column, as_list
from fastaspect._utils.storage import Record, pack_strings
from fastaspect.errors import InputError, warn
from fastaspect.text import Phrase, find_phrases, normalise_head, normalise_modifier, tokenize
from fastaspect.text.flat import NEGATION, Phrases, Tokens
from fastaspect.text.languages import AUTO
from fastaspect.text.phrases import WITH_RULES
from fastaspect.text.tokenizer import tokenize_each

# Reviews in a language that the rules know give a phrase every 10 to 25 tokens.
_TOKENS_A_PHRASE_AT_MOST = 100
_TOKENS_TO_JUDGE_BY = 500
# So little text gets its spans at once: they cost less than the call that would find them later.
_FEW_TEXTS, _FEW_CHARACTERS = 100, 10_000


@dataclass(eq=False)
class Content:
    """Built from texts, from tokens whose texts were dropped, or from a user's phrases.

    What is missing is derived on first use. Two threads may both derive it and get the same
    arrays, so there is no lock for a fork or a pickle to trip over.
    """

    language: str
    source: str
    texts: tuple[str, ...] | None = None
    _tokens: Tokens | None = None
    _phrases: Phrases | None = None
    n_jobs: int | None = None

    @classmethod
    def of_texts(
        cls, texts: Sequence[str], language: str, n_jobs: int | None, keep_text: bool = True
    ) -> "Content":
        is_short = len(texts) <= _FEW_TEXTS and sum(map(len, texts)) <= _FEW_CHARACTERS
        tokens = tokenize(texts, language, n_jobs, spans=keep_text and is_short)
        if keep_text:
            return cls(language, "texts", tuple(texts), tokens, n_jobs=n_jobs)
        return cls(language, "tokens", None, tokens, n_jobs=n_jobs)

    @classmethod
    def of_phrases(cls, reviews: Column, language: str) -> "Content":
        if language == AUTO:
            raise InputError("phrases do not show their language: give its code, not 'auto'")
        pairs = [_pairs(review, row) for row, review in enumerate(as_list(reviews, "phrases"))]
        flat = list(chain.from_iterable(pairs))
        numbered = []
        for side, normalise in enumerate((normalise_head, normalise_modifier)):
            ids: dict[str, int] = {}
            given = dict.fromkeys(pair[side] for pair in flat)
            id_of = {term: ids.setdefault(normalise(term, language), len(ids)) for term in given}
            numbered.append((tuple(ids), np.array([id_of[pair[side]] for pair in flat], np.int32)))
        (head_words, heads), (modifier_words, modifiers) = numbered
        offsets = offsets_of([len(review) for review in pairs])
        phrases = Phrases(head_words, modifier_words, heads, modifiers, offsets)
        return cls.of_numbered_phrases(phrases, language)

    @classmethod
    def of_numbered_phrases(cls, phrases: Phrases, language: str) -> "Content":
        return cls(language, "phrases", _phrases=phrases)

    def __len__(self) -> int:
        return len((self._tokens or self.phrases()).offsets) - 1

    @property
    def main_language(self) -> str:
        """For models that know one language."""
        return self.tokens().main_language() if self.language == AUTO else self.language

    def tokens(self, n_jobs: int | None = None) -> Tokens:
        if self._tokens is None:
            texts, _ = _spelled_out(self.phrases())
            self._tokens = tokenize(texts, self.language, n_jobs or self.n_jobs)
        return self._tokens

    def phrases(self, n_jobs: int | None = None) -> Phrases:
        if self._phrases is None:
            tokens, language = self.tokens(), self.main_language
            # One batch of foreign reviews must not stop a model that was fitted on English.
            language = "en" if self.language == AUTO and language not in WITH_RULES else language
            phrases = find_phrases(tokens, language, n_jobs or self.n_jobs)
            enough = max(_TOKENS_TO_JUDGE_BY, _TOKENS_A_PHRASE_AT_MOST * len(phrases.heads))
            if len(tokens.codes) > enough:
                warn(
                    f"only {len(phrases.heads):,} phrases were found in {len(tokens.codes):,} "
                    f"words: is the language really {language!r}, and is this the "
                    "text column? ClauseRater needs no phrases"
                )
            self._phrases = phrases
        return self._phrases

    def located(self, n_jobs: int | None, rows: slice = slice(None)) -> "Content":
        """Some of the content with texts, and with spans on its tokens and phrases."""
        if self.source == "tokens":
            raise InputError("evidence needs the texts: build the corpus with keep_text=True")
        if self.tokens().spans is not None and rows.indices(len(self)) == (0, len(self), 1):
            return self
        if self.texts is None:
            texts, phrases = _spelled_out(self.phrases().take(np.arange(len(self))[rows]))
        else:
            texts, phrases = self.texts[rows], None
        n_jobs, known = n_jobs or self.n_jobs, self.tokens().languages
        if self.language == AUTO and known is not None:
            tokens = tokenize_each(texts, lambda _: known[rows], n_jobs, spans=True)
        else:
            tokens = tokenize(texts, self.language, n_jobs, spans=True)
        return Content(self.language, self.source, texts, tokens, phrases, self.n_jobs)

    def take(self, rows: Ints) -> "Content":
        return replace(
            self,
            texts=None if self.texts is None else tuple(map(self.texts.__getitem__, rows.tolist())),
            _tokens=self._tokens and self._tokens.take(rows),
            _phrases=self._phrases and self._phrases.take(rows),
        )

    @staticmethod
    def concat(parts: Sequence["Content"]) -> "Content":
        first = parts[0]
        if any(part.source != first.source for part in parts):
            raise InputError(
                "corpora can be joined only if all were built the same way: from texts with the "
                "same keep_text, or from phrases"
            )
        language = first.language if len({part.language for part in parts}) == 1 else AUTO
        joined = Content(language, first.source, n_jobs=first.n_jobs)
        if first.source == "texts":
            joined.texts = tuple(chain.from_iterable(part.texts or () for part in parts))
        if first.source != "phrases":
            joined._tokens = Tokens.concat([part.tokens() for part in parts])
        if all(part._phrases for part in parts):
            joined._phrases = Phrases.concat([part.phrases() for part in parts])
        return joined

    def pack(self) -> dict[str, Any]:
        if self.texts is not None:
            return {"source": self.source, **pack_strings("texts", self.texts)}
        flat = self.tokens() if self.source == "tokens" else self.phrases()
        return {"source": self.source, **flat.pack()}

    @classmethod
    def unpack(cls, record: Record, language: str) -> "Content":
        source = record.value("source", str)
        if source == "texts":
            return cls.of_texts(record.strings("texts"), language, None)
        if source == "tokens":
            return cls(language, source, _tokens=Tokens.unpack(record, language))
        return cls.of_numbered_phrases(Phrases.unpack(record), language)


def _pairs(review: Any, row: int) -> list[tuple[str, str]]:
    pairs = []
    for phrase in [] if review is None else as_list(review, f"phrases[{row}]"):
        pair = phrase
        if isinstance(phrase, Phrase):
            pair = (phrase.head, NEGATION * phrase.negated + phrase.modifier)
        match pair:
            case (str(head), str(modifier)):
                pairs.append((head, modifier))
            case _:
                raise InputError(
                    f"phrases[{row}] must hold (head, modifier) pairs of strings; got {pair!r:.60}"
                )
    return pairs


def _spelled_out(phrases: Phrases) -> tuple[tuple[str, ...], Phrases]:
    """Texts of one line a phrase, for models that read clauses, and the phrases located in them."""
    heads = [phrases.head_words[head] for head in phrases.heads.tolist()]
    modifiers = [phrases.modifier_words[modifier] for modifier in phrases.modifiers.tolist()]
    lines = [f"{modifier} {head}.\n" for head, modifier in zip(heads, modifiers, strict=True)]
    texts = tuple("".join(lines[start:stop]) for start, stop in pairwise(phrases.offsets.tolist()))
    bounds = offsets_of([len(line) for line in lines])
    review_starts = bounds[phrases.offsets[row_of_each(phrases.offsets)]]
    starts, ends = bounds[:-1] - review_starts, bounds[1:] - review_starts - len(".\n")
    gaps = starts + np.array([len(modifier) for modifier in modifiers], np.int64)
    spans = np.stack([gaps + 1, ends, starts, gaps], axis=1).astype(np.int32)
    return texts, replace(phrases, spans=spans)
