"""Text to tokens, clauses and (head, modifier) phrases."""

from fastaspect.text.languages import check_language
from fastaspect.text.phrases import Phrase, extract_phrases, find_phrases
from fastaspect.text.spelling import normalise_head, normalise_modifier
from fastaspect.text.tokenizer import tokenize

__all__ = [
    "Phrase",
    "check_language",
    "extract_phrases",
    "find_phrases",
    "normalise_head",
    "normalise_modifier",
    "tokenize",
]
