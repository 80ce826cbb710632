"""What people say, what to fix first, what changed, and how groups differ."""

import os
import sys
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from fastaspect._utils import storage
from fastaspect._utils.columns import Column
from fastaspect._utils.storage import FilePath
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.changes import Changes
from fastaspect.analysis.findings.comparison import Comparison
from fastaspect.analysis.findings.groups import By, names_of
from fastaspect.analysis.findings.listings import opinions_table, search_table, themes_table
from fastaspect.analysis.findings.summary import summary_table
from fastaspect.analysis.findings.tags import tags_table
from fastaspect.analysis.saved import pack_analysed
from fastaspect.analysis.table import Table, escaped, selected
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.io.formats.frames import Frame
from fastaspect.io.reviews import read_reviews
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.models.general.encoder import one_memory
from fastaspect.models.general.proposal import proposed_seeds
from fastaspect.models.general.rater import GeneralRater
from fastaspect.models.general.weights import NetworkChoice, check_network, chosen_network
from fastaspect.seeds.sets import SeedsLike
from fastaspect.text.languages import AUTO
from fastaspect.topics.saved import SavedThemes, read_themes

if TYPE_CHECKING:
    import matplotlib.figure

# The columns that a notebook shows of findings.
_OF_SUMMARY = "aspect", "praise", "complaints", "complaint_share", "stars_lost"
_OF_THEMES = "theme", "sentiment", "aspect", "reviews", "quotation"


def analyse(
    corpus: Corpus | FilePath | Column,
    *,
    seeds: SeedsLike = None,
    model: Rater[Any] | None = None,
    network: NetworkChoice = "auto",
    themes: FilePath | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "Findings":
    """Read reviews once, for their opinions, summary, themes, changes and comparisons.

    Parameters
    ----------
    corpus : frame, path, list of str or Corpus
        A pandas, Polars or Arrow table, or a file, is read by `read_reviews`; call that yourself to
        name columns. A list or a column holds texts. A Corpus must have kept its texts.
    seeds : list of str, mapping of str to list of str, str or int, optional
        The general model's aspects, as `GeneralRater` takes them. By default it proposes some.
    model : a fitted model, optional
        Any that gives evidence, in place of the general model.
    network : "auto", "accurate" or "fast"
        The general model's. "auto" takes that of `themes`, or else the accurate one for up to a
        million words. A `GeneralRater` given as `model` keeps its own.
    themes : str or path, optional
        A file that `Findings.save_themes` wrote. Its themes are kept, and its aspects too unless
        `seeds` or `model` is given. What they do not cover comes out as new themes.
    n_jobs : int, optional
        Threads for the general model. None is one, and -1 is one a core.
    progress : bool, optional
        Show a bar on long work. By default, only in a terminal or a notebook.

    Examples
    --------
    >>> import fastaspect as fa
    >>> texts = ["The battery dies too fast.", "Awful battery.", "Lovely screen, poor battery."]
    >>> found = fa.analyse(texts, seeds=["screen", "battery"])
    >>> summary = found.summary().to_dict()
    >>> summary["aspect"].tolist(), summary["complaints"].tolist()
    (['battery', 'screen'], [3, 0])
    """
    if model is not None and seeds is not None:
        raise InputError("give seeds or a model, not both: a model has its own aspects")
    check_network(network, NetworkChoice)
    saved = None if themes is None else read_themes(themes)
    language = AUTO if model is None else require_model(model)._reading_language
    corpus = _corpus_of(corpus, language, n_jobs)
    if model is not None and network != "auto" and model._network not in (None, network):
        raise InputError(f"the model has the {model._network} network; leave network out")
    with one_memory():
        if model is None:
            seeds = saved.aspects if seeds is None and saved else seeds
            if seeds is None or isinstance(seeds, Integral):
                count = None if seeds is None else int(seeds)
                seeds = proposed_seeds(corpus, count, " with seeds=", network)
            n_words = len(content_of(corpus).tokens(n_jobs).codes)
            chosen = chosen_network(network, n_words, saved and saved.network)
            if progress is None:
                progress = bool(sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules
            model = GeneralRater(seeds, network=chosen, n_jobs=n_jobs, progress=progress)
        return Findings(Analysed.of(model, corpus, saved, network))


def _corpus_of(reviews: Any, language: str, n_jobs: int | None) -> Corpus:
    if isinstance(reviews, Corpus):
        if content_of(reviews).source == "tokens":
            raise InputError("findings need the texts: build the corpus with keep_text=True")
        return reviews
    are_paths = isinstance(reviews, list | tuple) and isinstance(
        next(iter(reviews), 0), os.PathLike
    )
    if are_paths or isinstance(reviews, str | os.PathLike) or Frame.of(reviews):
        return read_reviews(reviews, language=language, n_jobs=n_jobs)
    return Corpus.from_texts(reviews, language=language, n_jobs=n_jobs)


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
            f"{self.unreadable:,} unreadable, on {', '.join(self.aspects)}, "
            f"by the {self.network} network>"
        )

    def _repr_html_(self) -> str:
        tables = selected(self.summary(), _OF_SUMMARY), selected(self.themes(), _OF_THEMES)
        return f"<p>{escaped(repr(self)[1:-1])}</p>" + "".join(t._repr_html_() for t in tables)

    @property
    def aspects(self) -> list[str]:
        return self._analysed.model.aspects_

    @property
    def network(self) -> str:
        """The general model's network that read the reviews: "accurate" or "fast"."""
        return self._analysed.encoder.network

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
        """A row for each clause and aspect, and for each other opinion or clause with a theme."""
        return opinions_table(self._analysed)

    def tags(self) -> Table:
        """A row for each review: what it says of each aspect, its themes and its requests."""
        return tags_table(self._analysed)

    def summary(self, by: By = None) -> Table:
        """Praise and complaints for each group and aspect, the costliest complaints first."""
        return summary_table(self._analysed, names_of(by))

    def themes(self, by: By = None) -> Table:
        """The complaints, praise, requests and questions that recur, the largest first."""
        return themes_table(self._analysed, names_of(by))

    def save_themes(self, path: FilePath) -> None:
        """Write the aspects and themes to a TOML file, to edit and to give to `analyse` again."""
        self._saved_themes().write(path)

    def _saved_themes(self) -> SavedThemes:
        return SavedThemes.of(self._analysed.themes, self._analysed.model._fitted.setting.seeds)

    def search(self, phrase: str) -> Table:
        """The clauses that hold a phrase's words or say the same, the nearest in meaning first."""
        return search_table(self._analysed, phrase)

    def changes(self, by: By = None) -> Table:
        """Changes in complaints, the rating or who writes, and bursts; the surest events first."""
        return Changes.by(self._analysed, names_of(by)).table()

    def compare(self, by: By = "entity") -> Table:
        """Each group against the rest, on each aspect and theme, over the dates that they share."""
        return Comparison.by(self._analysed, names_of(by)).table()

    def plot(self) -> "matplotlib.figure.Figure":
        """The praise and complaints on each aspect, as a Matplotlib figure."""
        return self.summary().plot()

    def report(
        self,
        path: FilePath,
        *,
        title: str | None = None,
        keep_details: bool = False,
        quotations_only: bool = False,
    ) -> None:
        """Write the page, or the workbook, that `write_report` does, without reading again."""
        from fastaspect.report import page

        found, flags = self._analysed, (title, keep_details, quotations_only)
        if not len(found.corpus):
            raise InputError("cannot report on a corpus with no reviews")
        with storage.replacing(path) as file:
            page.write(
                file, found.model, found.corpus, found, page.Options(page.is_workbook(path), *flags)
            )

    def save(self, path: FilePath) -> None:
        """Write the reviews and what was found in them to a file that `fastaspect.load` opens."""
        storage.write(path, "findings", pack_analysed(self._analysed), compress=True)
