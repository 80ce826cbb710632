"""The tuned numbers of aspects, themes and search.

training.general.topics derives those of themes. Those of aspects were set by reading proposals.
"""

from typing import NamedTuple

from fastaspect.models.base.opinions import NEUTRAL, TextEncoder


class ThemeLimits(NamedTuple):
    # From this fit on, a clause says what a theme's example says.
    member: float
    # The share of a fit that is for holding the example's words. The rest is for the cosine.
    # With 0, the fit is the cosine alone.
    words: float
    # What a fit loses if the clause may as well be of the other sentiment.
    doubt: float
    # From this cosine on, two examples are of one theme: by their own vectors.
    same_name: float
    # The same, by the means of their clauses.
    same_clauses: float
    # The cosine from which a search lists a clause.
    search: float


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
    least: float = 0.012
    # The same among few clauses, where two or three would make a heading.
    least_of_few: float = 0.022
    # The share of a word's uses in mere verdicts from which it names the thing under review.
    in_verdicts: float = 0.2
    # A heading's worth is its count in the labels to this power,
    usual: float = 0.1
    # times its count in the reviews to this one.
    own: float = 0.05
    # A complaint counts as so many other clauses.
    complaints: int = 3
    # A word is said in passing if more than this share of the clauses hold it,
    frequent: float = 0.03
    # and its mean cosine to them is lower than this.
    passing: float = 0.4


ASPECTS = AspectLimits()
THEMES = {
    "accurate": ThemeLimits(0.575, 0.42, 0.2, 0.77, 0.9, 0.5),
    # Words gain little with the fast network, and would slow its reports by a tenth.
    "fast": ThemeLimits(0.62, 0, 0, 0.77, 0.9, 0.48),
    "words": ThemeLimits(0.45, 0, 0, 0.7, 0.8, 0.31),
}
# With no sentiment to share, a clause must be so much nearer to say the same.
_NEUTRAL_MARGIN = 0.05


def limits_of(encoder: TextEncoder, kind: int | None) -> ThemeLimits:
    limits = THEMES[encoder.network]
    return limits._replace(member=limits.member + _NEUTRAL_MARGIN * (kind == NEUTRAL))
