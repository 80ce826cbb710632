// The reviews that the filters and the search leave.

import { allChosen, chosen, keyOf } from "./address.js";
import { data, holdsReviews, remembered } from "./data.js";
import { listed } from "./format.js";
import { hasTerms, termsOf } from "./matching.js";
import { EVERY_REVIEW, FACETS, store } from "./store.js";
import { timeName, timeOfKey } from "./times.js";

export const FILTERS = ["q", "since", "until", "where"];
export const filterKey = () => keyOf(...FILTERS);
export const searchTerms = () => termsOf(chosen("q") ?? "");

/** The labels that are chosen of a facet. An address has each as --where does: "stars=1". */
export const labelsChosen = ({ name }) =>
  allChosen("where")
    .filter((pair) => pair.startsWith(`${name}=`))
    .map((pair) => pair.slice(name.length + 1));

const timeBounds = () =>
  ["since", "until"].map((key) => (store.times ? timeOfKey(chosen(key)) : null));

/** Each filter that is set, in words. */
export const filterNames = remembered(filterKey, () => {
  if (!holdsReviews) return [];
  const [since, until] = timeBounds();
  const ofFacet = (facet) => {
    const labels = listed(labelsChosen(facet), "disjunction");
    return labels && (facet.kind === "entity" ? labels : `${facet.name} ${labels}`);
  };
  return [
    searchTerms().length > 0 && `with “${chosen("q").trim().replaceAll('"', "")}”`,
    ...FACETS.map(ofFacet),
    since !== null && `from ${timeName(since)}`,
    until !== null && `up to ${timeName(until)}`,
  ].filter(Boolean);
});
export const isFiltered = () => filterNames().length > 0;

/** What a section says of its reviews, so that a printout or a picture of it cannot mislead. */
export const onlyThose = () => isFiltered() && `Only: ${filterNames().join(" · ")}.`;

/** A test of a review for some of a facet's labels.
 * @param {Facet} facet */
export function labelMatcher(facet, labels) {
  const wanted = new Set(labels.map((label) => label.toLowerCase()));
  const exact = new Set(labels);
  // Two names that differ only in case are ids, and so not the same.
  const fits = facet.labels.map((label) =>
    facet.kind === "entity" ? exact.has(label) : wanted.has(label.toLowerCase()),
  );
  return (review) => fits[facet.values[review]];
}

export const selected = remembered(filterKey, () => {
  const [since, until] = timeBounds();
  const [terms, { times }] = [searchTerms(), store];
  const tests = [
    ...FACETS.map(
      (facet) => labelsChosen(facet).length > 0 && labelMatcher(facet, labelsChosen(facet)),
    ),
    since !== null && ((review) => times[review] !== null && times[review] >= since),
    until !== null && ((review) => times[review] !== null && times[review] <= until),
    terms.length > 0 && ((review) => hasTerms(review, terms)),
  ].filter(Boolean);
  return tests.reduce((reviews, test) => reviews.filter(test), EVERY_REVIEW);
});

/** How many reviews of the file each one in the page stands for. */
export const SAMPLE_WEIGHT = holdsReviews ? data.held.total / data.held.count : 1;
