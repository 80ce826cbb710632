"""QPLSA (Luo et al., 2012), reconstructed from the RABI paper's description."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.layout import padded
from fastaspect._utils.arrays import Floats, Floats32, normalised
from fastaspect._utils.limits import MAX_TABLE_CELLS, check_limit
from fastaspect.corpus.access import entity_groups
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.em import EMModel
from fastaspect.models.phrase.joint import Joint


@dataclass(eq=False, repr=False, kw_only=True)
class QPLSA(EMModel):
    """PLSA over (head, modifier, overall rating, entity): a comparison model.

    p(h, m, r, e) = Σ_z p(m | r, z) p(h | z) p(z | r, e) p(r | e) p(e). A phrase's rating is
    E[r | h, m, z] under its entity's parameters, or under shared ones for an unseen entity.
    It takes the parameters of `RA`, but for `use_overall`.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        The objective after each EM iteration.

    Examples
    --------
    >>> import fastaspect as fa
    >>> planted = fa.sample_corpus(500)
    >>> fa.QPLSA(planted.seeds).fit(planted.corpus).rate_entities(planted.corpus).ratings.shape
    (20, 3)
    """

    _method = "qplsa"
    _reads_text_only = True

    @property
    def _averages_phrases(self) -> bool:
        return True

    def _learn(self, training: Training, data: PhraseData) -> Joint:
        training.require_overall("QPLSA")
        corpus, n_levels, n_topics = training.corpus, data.overall_levels.count, data.n_topics
        # Place 0 is shared by all entities, which a corpus without entities uses alone.
        places = (
            np.zeros(len(corpus), np.int32)
            if corpus.entities is None
            else entity_groups(corpus)[1] + 1
        )
        n_places = int(places.max()) + 1
        cells = n_places * (n_levels + 1) * n_levels * padded(n_topics)
        check_limit("the size of QPLSA's tables for these entities", cells, MAX_TABLE_CELLS)
        contexts = places * (n_levels + 1) + data.overall_level
        sizes = np.bincount(contexts, np.diff(data.phrases.offsets), n_places * (n_levels + 1))
        rating_given_entity = _shrunk(sizes.reshape(n_places, -1)[:, :-1])[:, :, None]
        levels = np.arange(n_levels)

        def spread(topic_given: Floats, table: Floats | Floats32) -> None:
            """Write p(z | r, e) into the priors: the rating level is r itself."""
            by_entity = table.reshape(n_places, n_levels + 1, n_levels, -1)[..., :n_topics]
            by_entity[:, levels, levels] = topic_given
            by_entity[:, -1] = rating_given_entity * topic_given

        def update_priors(table: Floats32, gradient: Floats32) -> float:
            shape = (n_places, n_levels + 1, n_levels, -1)
            old = table.reshape(shape)[:, levels, levels, :n_topics].astype(np.float64)
            slopes = gradient.reshape(shape)[..., :n_topics]
            counts = old * (slopes[:, levels, levels] + rating_given_entity * slopes[:, -1])
            counts[0] = counts.sum(axis=0)
            spread(normalised(counts + 1), table)
            gradient.fill(0)
            return float(np.log(old[min(n_places - 1, 1) :]).sum())

        priors = np.zeros((n_places * (n_levels + 1), n_levels, n_topics))
        spread(np.full((n_places, n_levels, n_topics), 1 / n_topics), priors)
        stars = np.repeat(data.overall_levels.stars[:, None], n_topics, axis=1)
        return self._solve(training, data, contexts, priors, update_priors, stars)


def _shrunk(sizes: NDArray[Any]) -> Floats:
    """p(r | e), with ten phrases' worth of the shared distribution, which is row 0."""
    shared = normalised(sizes.sum(axis=0) + 1 / sizes.shape[1])
    return np.vstack([shared, normalised(sizes[1:] + 10 * shared)])
