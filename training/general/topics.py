"""Shows how the limits of themes do against their neighbours.

    python -m training.general.topics

It scores themes as protocol T does, but on the public train files' texts that have one aspect. That
does not see whether a name is true, which rises with `member`, `words` and `doubt`;
bench/themes-rubric.md does.
"""

import warnings
from collections import Counter
from collections.abc import Sequence
from unittest.mock import patch

import numpy as np

import fastaspect as fa
from fastaspect.topics.constants import THEMES
from training.labelled import DOMAINS
from training.scoring import labelled

LARGEST = 30
_TEXTS, _STEP = 500, 0.04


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


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    for network in "accurate", "fast":
        print(f"{network}: purity and placed are {score(network)}; with {_STEP} less and more:")
        for name, value in THEMES[network]._asdict().items():
            if name == "search" or not value:
                continue
            tried = []
            for other in value - _STEP, value + _STEP:
                with patch.dict(THEMES, {network: THEMES[network]._replace(**{name: other})}):
                    tried.append(score(network))
            print(f"  {name:14}", *tried, sep="   ", flush=True)


if __name__ == "__main__":
    main()
