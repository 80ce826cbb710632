// What the search and the filters found: how many reviews, under which themes, and the first few.

import { areExact, countOf, meanStars, reviewCount } from "./counts.js";
import { ALL, data, isSample } from "./data.js";
import { element, note } from "./dom.js";
import { counted, percent, rating, tallied, whole } from "./format.js";
import { opener, themeChip } from "./links.js";
import { hasTermsWithin } from "./matching.js";
import { reviewBlock } from "./quotations.js";
import { isFiltered, onlyThose, searchTerms, selected } from "./selection.js";
import { firstOpinions, placeOfOpinion, store } from "./store.js";
import { edited } from "./topics.js";

const [REVIEWS_SHOWN, THEMES_SHOWN] = [3, 8];
// So many reviews show well enough which themes the matches are in.
const REVIEWS_FOR_THEMES = 3000;

/** The themes of the clauses that hold the terms, the commonest first. */
function themesOfMatches(reviews, terms) {
  const [{ leaders, hidden }, counts] = [edited(), new Map()];
  const step = Math.ceil(reviews.length / REVIEWS_FOR_THEMES);
  for (const review of reviews.filter((_, at) => at % step === 0))
    for (let opinion = firstOpinions[review]; opinion < firstOpinions[review + 1]; opinion++) {
      const theme = leaders[store.themes[opinion]];
      if (
        theme !== undefined &&
        !hidden.has(theme) &&
        hasTermsWithin(review, terms, placeOfOpinion(opinion))
      )
        counts.set(theme, (counts.get(theme) ?? 0) + 1);
    }
  return [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one));
}

export function resultCount() {
  const [count, all, mean] = [reviewCount(ALL), data.reviews.at(ALL), meanStars(ALL)];
  const sample =
    isSample &&
    `an even sample of ${whole(data.held.count)} of the ${whole(data.held.total)} reviews`;
  if (!isFiltered())
    return `This page holds ${sample || `the ${counted(all, "review")} that the findings rest on`}.`;
  return [
    `${tallied(count, areExact())} of ${counted(all, "review")} ${count === 1 ? "matches" : "match"} (${percent(count / all)})`,
    count > 0 && mean !== null && `, rated ${rating(mean, data.overallScale)} on average`,
    sample && `, as estimated from ${sample}`,
    `. ${onlyThose()}`,
  ]
    .filter(Boolean)
    .join("");
}

export function results() {
  const [reviews, terms] = [selected().filter((review) => store.read[review]), searchTerms()];
  const all = opener(
    "link.on-screen.read-all",
    ALL,
    {},
    `Read ${reviews.length === 1 ? "it" : `all ${whole(reviews.length)}`}`,
  );
  if (!isFiltered() || !reviews.length) return reviews.length > 0 && all;
  const themes = terms.length ? themesOfMatches(reviews, terms).slice(0, THEMES_SHOWN) : [];
  const chips = themes
    .map((topic) => ({ topic, reviews: countOf(ALL, topic) }))
    .sort((one, other) => other.reviews - one.reviews)
    .map((said) => themeChip(ALL, said));
  const time = (review) => store.times?.[review] ?? -1e9;
  const newest = reviews.toSorted((one, other) => time(other) - time(one)).slice(0, REVIEWS_SHOWN);
  return element(
    "div.panel",
    chips.length > 0 && [note("The matches fall in these themes:"), element("ul.chips", chips)],
    element(
      "div.reviews",
      newest.map((review) => reviewBlock(review, { terms })),
    ),
    all,
  );
}
