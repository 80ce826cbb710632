"""What ClauseRater knows of a language before it reads: stems, negation and commas."""

from dataclasses import dataclass
from typing import Any

from fastaspect._kernels.clause.clause_constants import COMMA, ENDS_NEGATION, NEGATOR
from fastaspect._utils.storage import Record
from fastaspect.errors import InputError
from fastaspect.text.characters import fold

_AUXILIARIES = "ai are ca could did do does had has have is should was were wo would"
_NEGATORS = {
    "en": "not no never nothing without hardly barely neither nor cannot "
    + " ".join(f"{verb}n't {verb}nt" for verb in _AUXILIARIES.split()),
    "zh": "不 没 没有 沒 沒有 不是 不太 不算 不够 不夠 不怎么 并不 毫无 没什么",
    "de": "nicht kein keine keinen nie ohne",
    "el": "δεν όχι χωρίς",
    "es": "no nunca sin ni nada",
    "fr": "pas jamais sans aucun aucune",
    "it": "non mai senza",
    "nl": "niet geen nooit zonder",
    "pl": "nie bez",
    "pt": "não nunca sem",
    "ru": "не нет без ни",
    "uk": "не немає без",
}
_PUNCTUATION = '. .. ... ! !! ? ?? ; : ( ) - -- " / & 。 、'
_COMMAS = ", ،"


@dataclass(frozen=True)
class Spelling:
    """A model keeps its own copy, so that it predicts the same under a later release."""

    stem_length: int
    flags: dict[str, int]

    @classmethod
    def of(cls, language: str) -> "Spelling":
        flags = dict.fromkeys(fold(_NEGATORS.get(language, "")).split(), NEGATOR)
        flags |= dict.fromkeys(_PUNCTUATION.split() + ["and"] * (language == "en"), ENDS_NEGATION)
        flags |= dict.fromkeys(_COMMAS.split(), ENDS_NEGATION | COMMA)
        return cls(1 if language == "zh" else 5, flags)

    def pack(self) -> dict[str, Any]:
        return {"stem_length": self.stem_length, "word_flags": self.flags}

    @classmethod
    def unpack(cls, record: Record) -> "Spelling":
        length, flags = record.value("stem_length", int), record.value("word_flags", dict)
        if not 0 < length < 100 or any(flag not in range(8) for flag in flags.values()):
            raise InputError("stem_length or word_flags is out of range")
        return cls(length, flags)
