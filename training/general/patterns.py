"""Labelled sentences made from labels/patterns.toml, for turns of phrase that reviews teach slowly.

The teacher reads many of them wrongly too, so the students learn them from their labels alone.
"""

import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace

from training.labelled import FOLDER, Aspect, Label, Span, Text, Trade

FILES = FOLDER / "patterns.toml", FOLDER / "headings.toml"
_SIGNS = {"praise": "+", "complaint": "-", "request": ">", "neutral": "0"}
_CHANCES = 0.38, 0.42, 0.12, 0.08
# Each kind's first patterns are plain ones, which can be joined in one sentence.
_PLAIN, _JOINED, _JOINS = 3, 0.25, (", ", ", ", " and ", " but ", ", but ", ". ", "\n")
_TEXTS_A_TRADE, _NARROW = 150, 0.3
# The share of single opinions that take the first pattern, or the neutral ones that look like it
# would teach that "the N was cold" is no opinion.
_PLAINEST = 0.3
# The share of texts that go on with background, which must not change what they say.
_BACKGROUND = 0.3
_CHOICE = re.compile(r"\(([^()]*)\)")


class _Writer:
    def __init__(self) -> None:
        given, self.headings = (tomllib.loads(path.read_text("utf-8")) for path in FILES)
        self.words, self.draw = given["words"], random.Random(0)
        self.patterns = {
            kind: text.strip().splitlines() for kind, text in given["patterns"].items()
        }

    def clause(self, kind: str, thing: str, *, plain: bool = False) -> str:
        draw, words = self.draw, self.words | {"N": [thing]}
        is_plainest = kind in ("praise", "complaint") and draw.random() < _PLAINEST
        text = draw.choice(self.patterns[kind][: 1 if is_plainest else _PLAIN if plain else None])
        text = _CHOICE.sub(lambda found: draw.choice(found[1].split("|")), text)
        text = re.sub(r"\b[A-Z]+\b", lambda found: draw.choice(words[found[0]]), text)
        return " ".join(text.split())

    def trade(self, trade: Trade) -> Trade:
        """Its aspects, with a heading and a narrower aspect in place of two of them."""
        draw = self.draw
        spare, _, *kept = draw.sample(list(trade.aspects), len(trade.aspects))
        # The first heading, and each one's first aspect, are by far the commonest in reviews.
        heading = draw.choice([*self.headings, *list(self.headings)[:1] * 10])
        members = self.headings[heading]
        narrow = draw.choice(members[:1] * len(members) + members)
        siblings = draw.sample([member for member in members if member != narrow], 2)
        kept = [name for name in kept if name not in (heading, *self.headings[heading])][:8]
        # A user's seeds for a heading may be of several kinds, and may leave out the plainest.
        aspects = {name: trade.aspects[name] for name in kept}
        aspects[heading] = Aspect((siblings[0], *trade.aspects[spare].seeds[:2]))
        aspects |= {narrow: Aspect((siblings[1],))} if draw.random() < 0.85 else {}
        things = [(name, (name,)) for name in kept if len(name.split()) < 3]
        below = narrow, tuple(name for name in (narrow, heading) if name in aspects)
        texts = [
            self._text([below if draw.random() < _NARROW else one, other])
            for one, other in (
                draw.sample(things, 2) for _ in range(_TEXTS_A_TRADE * (len(things) > 1))
            )
        ]
        background = [own.text for own in trade.texts if not any(s.labels for s in own.spans)]
        for row, text in enumerate(texts):
            if background and draw.random() < _BACKGROUND:
                texts[row] = text._replace(text=f"{text.text}\n{draw.choice(background)}")
        return replace(trade, texts=texts, aspects=aspects, rate=1)

    def _text(self, things: list[tuple[str, tuple[str, ...]]]) -> Text:
        draw = self.draw
        is_joined = draw.random() < _JOINED
        kinds = draw.choices(list(_SIGNS), _CHANCES)
        kinds = draw.sample(["praise", "complaint"] * 2, 2) if is_joined else kinds
        said = list(zip(kinds, draw.sample(things, 2) if is_joined else things, strict=False))
        text = draw.choice(_JOINS).join(
            self.clause(kind, thing, plain=is_joined) for kind, (thing, _) in said
        )
        text += draw.choice([".", ".", "", "!"])
        labels = tuple(Label(_SIGNS[kind], names) for kind, (_, names) in said)
        return Text(text, (Span(0, len(text), labels),))


def pattern_trades(trades: Sequence[Trade]) -> list[Trade]:
    """For each of the trades that list enough aspects."""
    writer = _Writer()
    return [writer.trade(trade) for trade in trades if len(trade.aspects) > 4]
