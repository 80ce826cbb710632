"""Turn reviews into findings and ratings per aspect.

>>> import fastaspect as fa
>>> corpus = fa.Corpus.from_texts(["Great location, but the room was filthy."])
>>> ratings = fa.load_pretrained("hotels").rate_reviews(corpus).to_dict()
>>> bool(ratings["location"][0] > ratings["cleanliness"][0])
True
"""

import typing as _typing

from fastaspect import _startup as _startup
from fastaspect import analysis as analysis
from fastaspect import metrics
from fastaspect._version import __version__
from fastaspect.analysis.table import Table
from fastaspect.api.findings import Findings, analyse
from fastaspect.api.loading import load
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.synthetic import sample_corpus
from fastaspect.errors import (
    FastaspectError,
    FastaspectWarning,
    FileFormatError,
    InputError,
    LimitError,
    MissingExtraError,
    NotFittedError,
)
from fastaspect.io import read_reviews
from fastaspect.models.base.priors import rating_bias
from fastaspect.models.base.results import (
    Evidence,
    Highlights,
    Posterior,
    RatedPhrase,
    Ratings,
    Step,
)
from fastaspect.models.baselines import Lookup, Overall, OverallMinusBias
from fastaspect.models.bias_corrected import BiasCorrected
from fastaspect.models.catalogue import load_pretrained
from fastaspect.models.general.proposal import propose_aspects, suggest_seeds
from fastaspect.models.general.rater import GeneralRater
from fastaspect.seeds.sets import read_seeds
from fastaspect.text import Phrase, extract_phrases

if _typing.TYPE_CHECKING:
    from fastaspect.models.clause.rater import ClauseRater
    from fastaspect.models.laram.laram import LARAM
    from fastaspect.models.phrase.gibbs.arid import ARID
    from fastaspect.models.phrase.gibbs.arim import ARIM
    from fastaspect.models.phrase.gibbs.satm import SATM
    from fastaspect.models.phrase.graos import GRAOS
    from fastaspect.models.phrase.qplsa import QPLSA
    from fastaspect.models.phrase.rabi import RA, RABI
    from fastaspect.report import write_report
else:

    def __getattr__(name: str) -> object:
        """The fitted models and the report are imported on first use, for a quicker start."""
        from pkgutil import resolve_name

        from fastaspect.models.catalogue import METHODS

        paths = {path.partition(":")[2]: f"models.{path}" for path in METHODS.values()}
        paths |= {"report": "report", "write_report": "report:write_report"}
        if name not in paths:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, resolve_name(f"{__name__}.{paths[name]}"))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "ARID",
    "ARIM",
    "GRAOS",
    "LARAM",
    "QPLSA",
    "RA",
    "RABI",
    "SATM",
    "BiasCorrected",
    "ClauseRater",
    "Corpus",
    "Evidence",
    "FastaspectError",
    "FastaspectWarning",
    "FileFormatError",
    "Findings",
    "GeneralRater",
    "Highlights",
    "InputError",
    "LimitError",
    "Lookup",
    "MissingExtraError",
    "NotFittedError",
    "Overall",
    "OverallMinusBias",
    "Phrase",
    "Posterior",
    "RatedPhrase",
    "Ratings",
    "Step",
    "Table",
    "__version__",
    "analyse",
    "extract_phrases",
    "load",
    "load_pretrained",
    "metrics",
    "propose_aspects",
    "rating_bias",
    "read_reviews",
    "read_seeds",
    "sample_corpus",
    "suggest_seeds",
    "write_report",
]
