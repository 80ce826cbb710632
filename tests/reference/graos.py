"""One iteration of GRAOS's variational EM, with every posterior written out."""

import numpy as np
from scipy.special import digamma, gammaln


def iterate(reviews, overall, heads, modifiers, mass, gaussian, frequencies, alpha, priors):
    """The bound for the given tables and topic counts, and the next ones.

    A review is a list of (head, modifier), and its overall level is None if missing. `priors` are
    the pseudo-counts of the heads and of the modifiers.
    """
    head_counts, modifier_counts = np.zeros(heads.shape), np.zeros(modifiers.shape)
    new_mass = np.zeros(mass.shape)
    bound = (priors[0] * np.log(heads)).sum() + (priors[1] * np.log(modifiers)).sum()
    for review, (phrases, level) in enumerate(zip(reviews, overall, strict=True)):
        dirichlet = alpha + mass[review]
        logs = digamma(dirichlet) - digamma(dirichlet.sum())
        bound += gammaln(alpha * len(logs)) - len(logs) * gammaln(alpha) + (alpha - 1) * logs.sum()
        bound -= gammaln(dirichlet.sum()) - gammaln(dirichlet).sum() + (dirichlet - 1) @ logs
        # Each phrase's joint, as (overall level, level, topic).
        joints = [gaussian[..., None] * modifiers[m] * heads[h] * np.exp(logs) for h, m in phrases]
        chances = frequencies * (1 if level is None else np.arange(len(frequencies)) == level)
        for joint in joints:
            chances = chances * joint.sum(axis=(1, 2))
        bound += np.log(chances.sum())
        for (head, modifier), joint in zip(phrases, joints, strict=True):
            posterior = np.tensordot(chances / chances.sum() / joint.sum(axis=(1, 2)), joint, 1)
            modifier_counts[modifier] += posterior
            head_counts[head] += posterior.sum(axis=0)
            new_mass[review] += posterior.sum(axis=0)
    head_counts += priors[0]
    modifier_counts += priors[1]
    return (
        bound,
        head_counts / head_counts.sum(0),
        modifier_counts / modifier_counts.sum(0),
        new_mass,
    )
