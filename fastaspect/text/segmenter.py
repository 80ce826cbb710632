"""Chinese words: jieba's dictionary and ours, and the cuts that they give."""

import html
import re
import tomllib
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ids
from fastaspect.errors import import_extra

_CUT = "\x1f"  # A space to the scanner.
# Bounded, so that a text with no punctuation takes linear time.
_HAN = re.compile("[\u3400-\u9fff]{1,200}")
# Chinese characters as references, or a few others near them: "&#22909;" and "&#x597D;".
_ESCAPED = re.compile("&(?:amp;){0,2}#(?:[1-4][0-9]{4}|[xX][3-9][0-9a-fA-F]{3});")
_ESCAPED_HAN = re.compile(f"(?:{_ESCAPED.pattern}){{1,200}}")
_LISTED_FREQUENCY = 2000


class Kind(Enum):
    NOUN = auto()
    OPINION = auto()
    LIKING = auto()
    NEGATOR = auto()
    DEGREE = auto()
    OTHER = auto()


_KIND_OF_TAG = {
    **dict.fromkeys(["n", "nr", "nrt", "nrfg", "ns", "nt", "nz", "ng"], Kind.NOUN),
    **dict.fromkeys(["a", "ad", "an", "z"], Kind.OPINION),
}


@dataclass(frozen=True, eq=False)
class Dictionary:
    cutter: Any
    kinds: dict[str, Kind]


@cache
def dictionary() -> Dictionary:
    """Fills a jieba tokenizer of our own, since its `initialize` logs and writes a shared file."""
    cutter = import_extra("jieba", "zh").Tokenizer()
    lists = tomllib.loads((Path(__file__).parent.parent / "data/chinese.toml").read_text("utf-8"))
    with cutter.get_dict_file() as file:
        fields = file.read().decode("utf-8").split()
    counts = dict(zip(fields[::3], map(int, fields[1::3]), strict=True))
    tagged = zip(fields[::3], fields[2::3], strict=True)
    kinds = {word: _KIND_OF_TAG[tag] for word, tag in tagged if tag in _KIND_OF_TAG}
    tastes = lists.pop("taste")
    kinds |= dict.fromkeys([*tastes, *map("".join, product(tastes, tastes))], Kind.OPINION)
    listed = {word: Kind[name.upper()] for name, words in lists.items() for word in words.split()}
    kinds |= listed
    # jieba has "很好" and "味道不好" as words, which would hide the opinions in them.
    nouns = "|".join(word for word in lists["noun"].split() if len(word) > 1)
    prefixes = "|".join([*lists["degree"].split(), *lists["negator"].split()])
    lead_in = re.compile(f"(?:{nouns})(?:{prefixes})?|{prefixes}")
    for word in list(filter(lead_in.match, counts)):
        cuts = (cut for cut in range(1, len(word)) if lead_in.fullmatch(word, 0, cut))
        if any(kinds.get(word[cut:]) in (Kind.OPINION, Kind.LIKING) for cut in cuts):
            del counts[word]
    counts |= {word: max(counts.get(word, 0), _LISTED_FREQUENCY) for word in listed}
    cutter.FREQ = {word[:size]: 0 for word in counts for size in range(1, len(word))} | counts
    cutter.total, cutter.initialized = sum(counts.values()), True
    return Dictionary(cutter, kinds)


def with_cuts(text: str) -> str:
    """The text with a mark around each Chinese word."""
    cutter = dictionary().cutter

    def cut_escaped(run: re.Match[str]) -> str:
        references = _ESCAPED.findall(run[0])
        characters = (html.unescape(each.replace("amp;", "")) for each in references)
        words, unused = cutter.cut("".join(characters), HMM=False), iter(references)
        return _CUT.join(["", *("".join(islice(unused, len(word))) for word in words), ""])

    text = _HAN.sub(
        lambda run: _CUT.join(["", *cutter.cut(run[0], HMM=False), ""]), text.replace(_CUT, " ")
    )
    return _ESCAPED_HAN.sub(cut_escaped, text) if "&" in text else text


def remove_cuts(cut_text: str, spans: Ids) -> None:
    """Move spans in `with_cuts(text)` to their places in the text."""
    cuts = [match.start() for match in re.finditer(_CUT, cut_text)]
    spans -= np.searchsorted(cuts, spans).astype(np.int32)
