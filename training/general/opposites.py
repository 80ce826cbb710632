"""Teaches claims that "too wide" does not say "too narrow".

A pretrained network puts opposites close together, and few codebooks have both of a pair. Only the
head that gives the claims learns here, so opinions stay as they are.
"""

import random
from pathlib import Path

from torch import Tensor

from fastaspect._utils.arrays import Ints
from fastaspect.models.general.transformer import Transformer
from training.general import export, loading
from training.general.codebooks import Codebooks
from training.general.descent import descend
from training.general.examples import Batch
from training.labelled import FOLDER, OTHER, Label, Span, Text, Trade

# Each line has the words of one side, those of the other, and things that they are said of.
FILE = FOLDER / "opposites.txt"
_NAMES = "too {word}", "too {word}", "{thing} too {word}", "runs {word}", "very {word}"
_CLAUSES = (
    "too {word}", "it is too {word}", "the {thing} is {very} too {word}", "{very} {word} {thing}",
    "the {thing} was too {word} for me", "but it runs {very} {word}", "not {other} enough",
    "I found the {thing} {very} {word}", "{thing} {very} on the {word} side", "runs {word}",
    "I wish the {thing} was not so {word}", "they are {very} {word} and I sent them back",
)  # fmt: skip
_DEGREES = "", "", "a bit", "a little", "way", "really", "slightly", "very"
_STEPS, _RATE, _CODED_TOKENS, _PAIRS_A_STEP, _TEXTS_A_SIDE = 360, 4e-4, 1300, 3, 6


def _trade(line: str, draw: random.Random) -> Trade:
    """A small codebook of one pair of opposites."""
    one, other, things = map(str.split, line.split("|"))
    trade, thing = Trade(line), draw.choice(things)
    for words, others in (one, other), (other, one):
        named = zip(draw.sample(_NAMES, 2), (words[0], draw.choice(words)), strict=True)
        names = [form.format(word=word, thing=thing) for form, word in named]
        trade.themes |= {Label("-", (), name): True for name in names}
        # A clause that lacks the thing does not say a name that has it.
        forms = [form for form in _CLAUSES if "{thing}" in form or thing not in " ".join(names)]
        for form in draw.sample(forms, _TEXTS_A_SIDE):
            fillers = {"word": draw.choice(words), "other": others[0], "thing": thing}
            text = " ".join(form.format(**fillers, very=draw.choice(_DEGREES)).split())
            label = Label("-", (OTHER,), "/".join(names))
            trade.texts.append(Text(text, (Span(0, len(text), (label,)),)))
    return trade


def told_apart(weights: Transformer, codebooks: Codebooks, progress: Path) -> Transformer:
    network, draw = loading.transformer_of(weights).requires_grad_(False), random.Random(0)
    network.claims.requires_grad_(True)
    lines = draw.choices(FILE.read_text("utf-8").splitlines(), k=_PAIRS_A_STEP * _STEPS)
    pairs = Codebooks([_trade(line, draw) for line in lines])
    of_pairs = pairs.schedule(_CODED_TOKENS, len(lines))
    coded = codebooks.schedule(_CODED_TOKENS, _STEPS)

    def losses(step: int) -> dict[str, Tensor]:
        def loss(own: Codebooks, texts: Ints) -> Tensor:
            batch = Batch.of(own.examples, texts)
            return own.theme_loss(batch, network(batch), network, random.Random(step))["codebook"]

        on_pairs = sum(loss(pairs, texts) for texts in of_pairs[step::_STEPS])
        return {"codebook": loss(codebooks, coded[step]), "opposites": on_pairs}

    descend(network, {"": _RATE}, losses, _STEPS, progress)
    return export.accurate_weights(network, loading.matcher_of(weights.matcher))
