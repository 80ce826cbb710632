"""The labelled texts of further languages. labels/GUIDE.md gives the forms of the files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from fastaspect.text.tokenizer import tokenize_each
from fastaspect.text.word_table import WordTable
from fastaspect.text.words import Words
from fastaspect.topics.names import translated_names
from training.general.examples import Examples
from training.general.supervision import Supervision
from training.labelled import FOLDER, Span, Text, Trade, text_hash, trades_in

TEXTS = FOLDER / "languages"
LANGUAGES = tuple(sorted(path.name for path in TEXTS.iterdir()))
FILES = tuple(sorted(TEXTS.glob("*/*.txt")))


def trades_of(language: str) -> list[Trade]:
    return own_trades(language) + [own for _, own in translated_trades(language)]


def own_trades(language: str) -> list[Trade]:
    """Texts that were written in the language: by a model, and then real ones."""
    paths = (TEXTS / language / f"{name}.txt" for name in ("written", "real"))
    return [trade for path in paths if path.exists() for trade in trades_in(path)]


def translated_trades(language: str) -> Iterator[tuple[Trade, Trade]]:
    """Some English texts of each trade, and their translations with the same labels."""
    lines = (TEXTS / language / "translated.txt").read_text("utf-8").splitlines()
    clauses = {line[:10]: line[11:].split(" | ") for line in lines}
    for trade in _english_trades():
        if english := [text for text in trade.texts if text_hash(text.text) in clauses]:
            own = [_labelled_like(text, clauses[text_hash(text.text)]) for text in english]
            yield replace(trade, texts=english), replace(trade, texts=own)


def parallel_texts(language: str) -> list[tuple[str, str]]:
    """Clauses and names, each in the language and in English."""
    clauses = [
        (own.text[span.start : span.end], english.text[source.start : source.end])
        for original, translation in translated_trades(language)
        for english, own in zip(original.texts, translation.texts, strict=True)
        for span, source in zip(own.spans, english.spans, strict=True)
    ]
    return clauses + [(own, english) for english, own in translated_names(language).items()]


def listed_glosses(language: str) -> dict[str, list[list[str]]]:
    """Words that the teacher gets wrong, each with its meanings as one or two English words."""
    lines = (TEXTS / language / "glosses.txt").read_text("utf-8").splitlines()
    pairs = (line.split(" ", 1) for line in lines)
    return {word: [each.split() for each in meanings.split("/")] for word, meanings in pairs}


@cache
def _english_trades() -> list[Trade]:
    return [trade for path in sorted(FOLDER.glob("written/*.txt")) for trade in trades_in(path)]


def _labelled_like(english: Text, clauses: list[str]) -> Text:
    ends = np.cumsum([len(clause) + 1 for clause in clauses]).tolist()
    spans = (
        Span(end - len(clause) - 1, end - 1, source.labels)
        for clause, end, source in zip(clauses, ends, english.spans, strict=True)
    )
    return Text(" ".join(clauses), tuple(spans))


def examples_of(trades: Mapping[str, list[Trade]], table: WordTable) -> tuple[Examples, Words]:
    """All the texts of some languages' trades. The examples' ids are those of the words."""
    texts = [text for trade in all_trades(trades) for text in trade.texts]
    codes = [code for code, own in trades.items() for trade in own for _ in trade.texts]
    languages = np.array(codes, "U3")
    tokens = tokenize_each([text.text for text in texts], lambda _: languages, spans=True)
    words = Words.of(tokens, table)
    return Examples.of_tokens(texts, words.tokens, words.roles), words


def all_trades(trades: Mapping[str, list[Trade]]) -> list[Trade]:
    return [trade for own in trades.values() for trade in own]


def glossed_examples(trades: Mapping[str, list[Trade]], table: WordTable) -> Examples:
    """The texts as the accurate network reads them: word by word in English."""
    examples, words = examples_of(trades, table)
    return replace(examples, words=words.glosses(table))


def glossed(trades: Mapping[str, list[Trade]], table: WordTable) -> Supervision:
    return Supervision(all_trades(trades), glossed_examples(trades, table))
