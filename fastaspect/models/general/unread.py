"""The reviews that the general model cannot read, and what to tell the user of them."""

import numpy as np

from fastaspect._utils.arrays import joined
from fastaspect.errors import InputError
from fastaspect.models.base.unread import Unread, likely_languages, named
from fastaspect.text.flat import Tokens
from fastaspect.text.languages import AUTO, NAMES
from fastaspect.text.word_table import WordTable
from fastaspect.text.words import Words

_LACKED = "are in a language that the general model lacks"
_NO_EXTRA = f"{_LACKED}, or in Chinese, which needs the extra fastaspect[zh]"


def unread_of(tokens: Tokens, language: str, table: WordTable) -> Unread:
    """`language` is the corpus's."""
    [readable] = joined([[Words.of(block, table).readable] for _, block in tokens.blocks()])
    unread = ~readable
    lacked = [code for code, _ in tokens.foreign_rows() if not table.reads(code)]
    if not lacked and language != AUTO:
        return Unread.of(unread, tokens, f"do not seem to be in {NAMES.get(language, language)}")
    found = Unread.of(unread, tokens, _NO_EXTRA if "zh" in lacked else _LACKED)
    # Reviews in a lacked language are known to be foreign, so even one is reported.
    names_any = language == AUTO and found.with_text
    known = tuple(filter(table.reads, table.dictionaries)) if names_any else ()
    return found._replace(tolerance=0 if lacked else found.tolerance, known=known)


def nothing_to_read(tokens: Tokens, language: str, table: WordTable) -> InputError:
    rows = np.flatnonzero(np.diff(tokens.offsets))
    if not len(rows):
        return InputError("no review has any text")
    cause, likely = (
        unread_of(tokens, language, table).cause,
        likely_languages(tokens, rows, language),
    )
    read = ", ".join(NAMES[code] for code in ("en", *table.dictionaries))
    return InputError(f"all reviews {cause}{named(likely)}; with language 'auto' it reads {read}")
