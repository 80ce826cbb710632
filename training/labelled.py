"""Labelled texts: the model-made ones in labels/, and the public ones of seven domains.

labels/GUIDE.md gives the forms of the files.
"""

import hashlib
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from training.data import data_dir, rows

FOLDER = Path(__file__).with_name("labels")
BATCHES = (*sorted(FOLDER.glob("real/*.txt")), *sorted(FOLDER.glob("written/*.txt")))
CODEBOOKS = tuple(FOLDER / f"codebooks/{name}.txt" for name in ("reviews", "written", "tickets"))
# Never trained on, so that the limits of themes can be chosen on them.
KEPT_BACK_CODEBOOKS = FOLDER / "codebooks" / "kept-back.txt"
JUDGED_NAMES = FOLDER / "names.txt"
DOMAINS = ("courses", "groceries", "hotels", "laptops", "mixed", "restaurants", "shops")
OVERALL, OTHER = "overall", "other"
_SIGNS = {"positive": "+", "negative": "-", "neutral": "0"}
_LABEL = re.compile(r"([-+>0])\s*([^:]+?)\s*(?::\s*(.*?))?")


class Label(NamedTuple):
    sign: str
    aspects: tuple[str, ...]
    theme: str = ""


class Span(NamedTuple):
    """Some characters of a text, with all their labels."""

    start: int
    end: int
    labels: tuple[Label, ...]


class Text(NamedTuple):
    text: str
    spans: tuple[Span, ...] = ()
    stars: float | None = None


class Aspect(NamedTuple):
    seeds: tuple[str, ...]
    description: str = ""


@dataclass
class Trade:
    """The texts on one subject. If it lists `aspects`, its labels name all of those that apply.

    `is_public` marks annotators' labels, which give only the listed aspects and their signs.
    `rate` is how often a text is drawn in an epoch. A codebook lists `themes` too, each with
    whether its name is a good one, and `repeats`: sets of them that its owner would take for one.
    """

    name: str
    texts: list[Text] = field(default_factory=list)
    aspects: dict[str, Aspect] = field(default_factory=dict)
    is_public: bool = False
    rate: float = 1
    themes: dict[Label, bool] = field(default_factory=dict)
    repeats: list[set[Label]] = field(default_factory=list)

    @property
    def labels(self) -> list[Label]:
        return [label for text in self.texts for span in text.spans for label in span.labels]


def labels_in(written: str) -> tuple[Label, ...]:
    matches = (_LABEL.fullmatch(part.strip()) for part in written.lower().split("|"))
    return tuple(
        Label(match[1], tuple(name.strip() for name in match[2].split("/")), match[3] or "")
        for match in matches
        if match
    )


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def trades_in(path: Path) -> list[Trade]:
    """A file of written/, real/ or codebooks/."""
    trades: list[Trade] = []
    source = None
    for line in filter(None, map(str.strip, path.read_text("utf-8").splitlines())):
        if heading := re.fullmatch(r"# (.*?)(?: \((\S+/\S+)\))?", line):
            trades.append(Trade(heading[1]))
            source = heading[2]
        elif aspect := re.fullmatch(r"@ (.*?): (.*?)(?:; (.*))?", line):
            seeds = tuple(seed.strip() for seed in aspect[2].lower().split(","))
            trades[-1].aspects[aspect[1].lower()] = Aspect(seeds, aspect[3] or "")
        elif theme := re.fullmatch(r"([=!]) ([-+>0]) ([^{}]*)", line):
            trades[-1].themes[Label(theme[2], (), theme[3])] = theme[1] == "="
        elif same := re.fullmatch(r"~ ([-+>0]) ([^{}]*)", line):
            trades[-1].repeats.append({Label(same[1], (), name) for name in same[2].split("/")})
        else:
            trades[-1].texts.append(_real_text(line, source) if source else written_text(line))
    return trades


def written_text(line: str) -> Text:
    text, spans = "", []
    for words, labels in re.findall(r"([^{}]+)(?:\{([^{}]*)\}|$)", line):
        if words.strip():
            text = (text + " " * bool(text) + words.strip()).replace(" ,", ",")
            spans.append(Span(spans[-1].end if spans else 0, len(text), labels_in(labels)))
    return Text(text, tuple(spans))


def _real_text(line: str, source: str) -> Text:
    """The passage that the line labels, cut out of its review."""
    found = [(int(a), int(b), own) for a, b, own in re.findall(r"(\d+)-(\d+) \{(.*?)\}", line)]
    first, last = found[0][0], found[-1][1]
    spans = (Span(start - first, end - first, labels_in(own)) for start, end, own in found)
    return Text(_texts_by_hash(source)[line.split()[0]][first:last], tuple(spans))


@cache
def _texts_by_hash(source: str) -> dict[str, str]:
    return {text_hash(row["text"]): row["text"] for row in rows(source)}


@cache
def judged_names() -> dict[str, bool]:
    """Some phrases, each with whether it is a good name for a theme."""
    return {line[2:]: line[0] == "=" for line in JUDGED_NAMES.read_text("utf-8").splitlines()}


def is_bad_name(phrase: str) -> bool:
    return not judged_names().get(phrase, True)


def first_labels() -> list[Trade]:
    """The data folder's own model-labelled sentences, but for those of a trade that is left out."""
    trades: dict[str, Trade] = {}
    for row in rows("general/sentences/model-labelled"):
        text = Text(row["text"], (Span(0, len(row["text"]), labels_in(row["labels"])),))
        trades.setdefault(row["domain"], Trade(row["domain"])).texts.append(text)
    return [trade for name, trade in trades.items() if name != "shops and service firms"]


def public_trade(folder: str, split: str) -> Trade:
    """`folder` is such as "opinions/hotels"."""
    seeds = tomllib.loads((data_dir() / folder / "seeds.toml").read_text("utf-8"))

    def labels(row: dict[str, str]) -> Iterator[Label]:
        return (Label(_SIGNS[row[name]], (name,)) for name in seeds if row[name])

    texts = [
        Text(row["text"], (Span(0, len(row["text"]), tuple(labels(row))),))
        for row in rows(f"{folder}/{split}")
    ]
    aspects = {name: Aspect(tuple(words)) for name, words in seeds.items()}
    return Trade(folder.rpartition("/")[2], texts, aspects, is_public=True)
