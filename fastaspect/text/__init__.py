"""Text to tokens, clauses and (head, modifier) phrases."""

from fastaspect.text.languages import check_language
from fastaspect.text.spelling import normalise_head, normalise_modifier
from fastaspect.text.tokenizer import tokenize

__all__ = ["check_language", "normalise_head", "normalise_modifier", "tokenize"]
