"""The tuned numbers of aspects, themes and search.

training.general.topics derives those of themes. Those of aspects were set by reading proposals.
"""

from typing import NamedTuple

from fastaspect.models.base.opinions import NEUTRAL, TextEncoder


class ThemeLimits(NamedTuple):
    """Cosines."""

    # From here on, a clause says what a theme's example says.
    member: float
    # From here on, two examples are of one theme: by their own vectors.
    same_name: float
    # The same, by the means of their clauses.
    same_clauses: float


class AspectLimits(NamedTuple):
    # The cosine from which a heading counts as covering a clause.
    floor: float = 0.3
    # The cosine from which two headings are one.
    same: float = 0.62
    # The cosine from which a word is a seed of a heading.
    seed: float = 0.5
    # The least share of what a heading covers that no earlier one does.
    new: float = 0.3
    # The least that a heading adds, as a share of what those before it cover.
    least: float = 0.02
    # The share of a word's uses in mere verdicts from which it names the thing under review.
    in_verdicts: float = 0.2
    # A heading's worth is its count in the labels to this power,
    usual: float = 0.1
    # times its count in the reviews to this one.
    own: float = 0.05


ASPECTS = AspectLimits()
THEMES = {
    "accurate": ThemeLimits(0.64, 0.77, 0.9),
    "fast": ThemeLimits(0.62, 0.77, 0.9),
    "words": ThemeLimits(0.45, 0.7, 0.8),
}
# With no sentiment to share, a clause must be so much nearer to say the same.
_NEUTRAL_MARGIN = 0.05
# A search lists its matches with their cosines, so it can reach so much further than a theme.
SEARCH_MARGIN = 0.14


def limits_of(encoder: TextEncoder, kind: int | None = None) -> ThemeLimits:
    limits = THEMES[encoder.network]
    return limits._replace(member=limits.member + _NEUTRAL_MARGIN * (kind == NEUTRAL))
