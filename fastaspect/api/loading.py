"""Opens any file that a `save` wrote."""

from typing import TYPE_CHECKING, Any, cast

from fastaspect._utils import storage
from fastaspect.analysis.saved import unpack_analysed
from fastaspect.api.findings import Findings
from fastaspect.corpus.corpus import Corpus
from fastaspect.models import catalogue
from fastaspect.models.base.rater import Rater

if TYPE_CHECKING:
    # Only the file says which class it holds, and a union would force a cast on every caller.
    # This type gives the members of each their signatures, and its base Any lets it be assigned
    # to any one class, such as RABI.
    class Loaded(Rater[Any], Corpus, Findings, Any): ...  # type: ignore[misc]
else:
    Loaded = Rater | Corpus | Findings


def load(path: storage.FilePath) -> Loaded:
    """Open the model, Corpus or Findings that `save` wrote. It checks the file and runs no code."""
    with storage.reading(path) as record:
        if record.kind == "findings":
            return cast(Loaded, Findings(unpack_analysed(record)))
        return cast(Loaded, catalogue.unpack(record))
