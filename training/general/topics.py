"""Shows how the limits of themes do against their neighbours.

    python -m training.general.topics

First it gives, on the codebooks that were kept back, how many clauses have a name that fits, and
how often the best name is true. Next it holds the likeness of two names against the repeats that
labellers marked, which no network is trained on. Last it scores themes as protocol T does, but on
the public train files' texts that have one aspect. `member` trades truth against texts placed. It
is about the highest that keeps protocol T above its bound in the tests.
"""

import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from unittest.mock import patch

import numpy as np

import fastaspect as fa
from fastaspect._utils.arrays import Floats
from fastaspect.models.base.claims import Claims
from fastaspect.models.base.opinions import Meanings
from fastaspect.models.general.encoder import BundledEncoder
from fastaspect.models.general.weights import NetworkName
from fastaspect.text import tokenize
from fastaspect.topics.constants import THEMES
from fastaspect.topics.discovery import likeness
from training.general.codebooks import theme_targets
from training.general.examples import Batch, Examples
from training.labelled import CODEBOOKS, DOMAINS, KEPT_BACK_CODEBOOKS, Label, Trade, trades_in
from training.scoring import labelled

LARGEST = 30
_TEXTS, _CODEBOOKS, _STEP = 500, 60, 0.04


def purity_and_placed(groups: Sequence[set[int]], labels: Sequence[str]) -> tuple[float, float]:
    """`groups` has each theme's texts. Only the largest count."""
    largest = sorted(groups, key=len, reverse=True)[:LARGEST]
    commonest = sum(max(Counter(labels[text] for text in own).values()) for own in largest)
    purity = commonest / max(sum(map(len, largest)), 1)
    return purity, purity * len(set().union(*largest)) / len(labels)


def theme_groups(texts: Sequence[str], network: str = "auto") -> list[set[int]]:
    found = fa.analyse(fa.Corpus.from_texts(texts), network=network, n_jobs=-1).opinions().to_dict()
    groups: dict[str, set[int]] = {}
    for review, theme in zip(found["review"].tolist(), found["theme"], strict=True):
        if theme is not None:
            groups.setdefault(theme, set()).add(review)
    return list(groups.values())


def score(network: str) -> str:
    scores = []
    for data in (labelled(domain, "train") for domain in DOMAINS):
        is_labelled = ~np.isnan(data.signs)
        rows = np.flatnonzero(is_labelled.sum(axis=1) == 1)[:_TEXTS]
        groups = theme_groups([data.texts[row] for row in rows], network)
        scores.append(purity_and_placed(groups, is_labelled[rows].argmax(axis=1).tolist()))
    return "{:.3f}, {:.3f}".format(*np.mean(scores, axis=0))


def _read(trade: Trade, encoder: BundledEncoder) -> tuple[list[Label], Claims, Meanings]:
    """A codebook's well-named themes, their names' claims, and its clauses."""
    themes = [theme for theme, is_good in trade.themes.items() if is_good]
    names = encoder.phrases([theme.theme for theme in themes], "en").claims
    return themes, names, encoder.clauses(tokenize([text.text for text in trade.texts], "en"))


def best_names(network: NetworkName) -> tuple[Floats, Floats]:
    """For each kept-back clause, its best fit to a name of its sign, and whether it says that."""
    encoder, found = BundledEncoder(network, -1), []
    for trade in trades_in(KEPT_BACK_CODEBOOKS):
        themes, names, clauses = _read(trade, encoder)
        fits, examples = clauses.claims.fits(names), Examples.of(trade.texts)
        batch = Batch.of(examples, np.arange(len(examples)))
        units, labels = batch.units()
        units = units[np.isin(batch.text_of_clause, clauses.reviews)]
        targets, weights = (own[units] for own in theme_targets(trade, labels, themes))
        best = np.arange(len(fits)), np.where(weights == 1, fits, -1).argmax(axis=1)
        found.append(np.column_stack([fits[best], targets[best]])[weights[best] == 1])
    fits, is_true = np.vstack(found).T
    return fits, is_true


def pairs_of_names(network: NetworkName) -> tuple[Floats, Floats]:
    """For each two names of one sign in a codebook, their likeness, and whether they repeat."""
    encoder, found = BundledEncoder(network, -1), []
    for trade in [trade for trade in trades_in(CODEBOOKS[0]) if trade.repeats][:_CODEBOOKS]:
        themes, names, clauses = _read(trade, encoder)
        members = clauses.claims.fits(names) > THEMES[network].member
        alike = likeness(names, members.T)
        for (row, one), (column, other) in combinations(enumerate(themes), 2):
            if one.sign == other.sign:
                is_repeat = any({one, other} <= own for own in trade.repeats)
                found.append((alike[row, column], is_repeat))
    alike, is_repeat = np.transpose(found)
    return alike, is_repeat


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    for network in "accurate", "fast":
        fits, is_true = best_names(network)
        for least in THEMES[network].member + _STEP * np.arange(-2, 3):
            share, true = np.mean(fits > least), is_true[fits > least].mean()
            print(f"{network}: {share:.0%} fit a name by {least:.2f}, which is true of {true:.0%}")
        alike, is_repeat = pairs_of_names(network)
        for least in THEMES[network].same + _STEP * np.arange(-2, 3):
            true, share = is_repeat[alike > least].mean(), np.mean(alike[is_repeat > 0] > least)
            print(f"{network}: {true:.0%} of pairs over {least:.2f} repeat: {share:.0%} of repeats")
        print(f"{network}: purity and placed are {score(network)}; with {_STEP} less and more:")
        for name, value in THEMES[network]._asdict().items():
            if name == "search":
                continue
            tried = []
            for other in value - _STEP, value + _STEP:
                with patch.dict(THEMES, {network: THEMES[network]._replace(**{name: other})}):
                    tried.append(score(network))
            print(f"  {name:14}", *tried, sep="   ", flush=True)


if __name__ == "__main__":
    main()
