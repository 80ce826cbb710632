"""What people say, what to fix first, what changed, and how groups differ."""

from numbers import Integral
from typing import Any

import numpy as np

from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.changes import Changes
from fastaspect.analysis.findings.comparison import Comparison
from fastaspect.analysis.findings.groups import By, names_of
from fastaspect.analysis.findings.listings import opinions_table, themes_table
from fastaspect.analysis.findings.summary import summary_table
from fastaspect.analysis.table import Table
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.models.general.proposal import proposed_seeds
from fastaspect.models.general.rater import GeneralRater
from fastaspect.seeds.sets import SeedsLike


def analyse(
    corpus: Corpus,
    *,
    seeds: SeedsLike = None,
    model: Rater[Any] | None = None,
    n_jobs: int | None = None,
) -> "Findings":
    """Read a corpus once, for its opinions, summary, themes, changes and comparisons.

    Parameters
    ----------
    corpus : Corpus
        It must have kept its texts.
    seeds : list of str, mapping of str to list of str, str or int, optional
        The general model's aspects, as `GeneralRater` takes them. By default it proposes some.
    model : a fitted model, optional
        Any that gives evidence, in place of the general model.
    n_jobs : int, optional
        Threads for the general model. None is one, and -1 is one a core.

    Examples
    --------
    >>> import fastaspect as fa
    >>> texts = ["The battery dies too fast.", "Awful battery.", "Lovely screen, poor battery."]
    >>> found = fa.analyse(fa.Corpus.from_texts(texts), seeds=["screen", "battery"])
    >>> summary = found.summary().to_dict()
    >>> summary["aspect"].tolist(), summary["complaints"].tolist()
    (['battery', 'screen'], [3, 0])
    """
    if content_of(require_corpus(corpus)).source == "tokens":
        raise InputError("findings need the texts: build the corpus with keep_text=True")
    if model is not None and seeds is not None:
        raise InputError("give seeds or a model, not both: a model has its own aspects")
    if model is None:
        if seeds is None or isinstance(seeds, Integral):
            seeds = proposed_seeds(corpus, None if seeds is None else int(seeds), " with seeds=")
        model = GeneralRater(seeds, n_jobs=n_jobs)
    return Findings(Analysed.of(require_model(model), corpus))


class Findings:
    """The opinions in a corpus, as `analyse` returns them. Each method gives a `Table`.

    `by` is "entity", "day", "week", "month", "quarter", "year", the name of one of the corpus's
    columns, or a list of them. Counts are of reviews, without the repeated and unreadable ones.
    """

    def __init__(self, analysed: Analysed) -> None:
        self._analysed = analysed

    def __repr__(self) -> str:
        return (
            f"<Findings in {self.reviews:,} reviews, without {self.repeated:,} repeated and "
            f"{self.unreadable:,} unreadable, on {', '.join(self.aspects)}>"
        )

    @property
    def aspects(self) -> list[str]:
        return self._analysed.model.aspects_

    @property
    def reviews(self) -> int:
        """The number of reviews that the findings rest on."""
        return int(np.sum(self._analysed.counted))

    @property
    def repeated(self) -> int:
        """The number of reviews left out as plainly the same review again."""
        return int(np.sum(self._analysed.repeated & self._analysed.read.readable))

    @property
    def unreadable(self) -> int:
        """The number of reviews left out as empty, or in a language that the model lacks."""
        return int(np.sum(~self._analysed.read.readable))

    def opinions(self) -> Table:
        """A row for each clause and aspect, and for each praise or complaint with no aspect."""
        return opinions_table(self._analysed)

    def summary(self, by: By = None) -> Table:
        """Praise and complaints for each group and aspect, the costliest complaints first."""
        return summary_table(self._analysed, names_of(by))

    def themes(self) -> Table:
        """Recurring complaints and praise in the reviewers' own words, the largest first."""
        return themes_table(self._analysed)

    def changes(self, by: By = None) -> Table:
        """Changes in complaints, the rating or who writes, and bursts; the surest events first."""
        return Changes.by(self._analysed, names_of(by)).table()

    def compare(self, by: By = "entity") -> Table:
        """Each group against the rest, on each aspect and theme, over the dates that they share."""
        return Comparison.by(self._analysed, names_of(by)).table()
