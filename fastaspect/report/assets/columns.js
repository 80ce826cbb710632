// The columns of the table of entities: what each cell shows, sorts by and is copied as.

import { chosen } from "./address.js";
import { areExact, countOf, meanStars, reviewCount } from "./counts.js";
import { ALL, alone, data, hasEvidence, hasOverall } from "./data.js";
import { element, forScreenReaders, withAttributes } from "./dom.js";
import { outOf, percent, rating, sum, tallied, whole } from "./format.js";
import { opener } from "./links.js";
import { isFiltered } from "./selection.js";
import { aspectName } from "./topics.js";

/** By level, from the worst (-2) to the best (2). */
export const LEVEL_STYLES = ["well-below", "below", "near", "above", "well-above"];
export const ENTITIES = [...data.names.keys()];
export const isThin = (entity) => reviewCount(entity) < data.few;

/** Each mean, drawn toward that of all by as much as chance could explain its gap from it.
 *
 * This is the empirical Bayes estimate, with the spread between entities taken by the method of
 * moments. `variance` is that of one review. So of two entities with no complaint, the one with
 * more reviews ranks better.
 * @param {number[]} means
 * @param {number[]} sizes */
function allowingForSize(means, sizes, variance) {
  const known = ENTITIES.filter((entity) => means[entity] !== null);
  const total = sum(known.map((entity) => sizes[entity]));
  const grand = sum(known.map((entity) => sizes[entity] * means[entity])) / total;
  const between = sum(known.map((entity) => sizes[entity] * (means[entity] - grand) ** 2));
  const room = total - sum(known.map((entity) => sizes[entity] ** 2)) / total;
  const spread = (between - (known.length - 1) * variance) / room;
  const prior = spread > 0 ? Math.min(variance / spread, total) : total;
  return means.map((mean, entity) =>
    mean === null ? null : (sizes[entity] * mean + prior * grand) / (sizes[entity] + prior),
  );
}

export function signOf(measure, level) {
  const sign = (level * measure.up > 0 ? "▲" : "▼").repeat(Math.abs(level));
  return sign && withAttributes({ "aria-hidden": true }, element("span.sign", sign));
}

function scoreOf(measure, text, level) {
  const words = level !== 0 && forScreenReaders(` ${measure.words[level + 2]} `);
  return element("span.score", text, signOf(measure, level), words);
}

/** The complaints and the reviews that a sign rests on: those in the dates that an entity shares. */
function comparedOn(subject, aspect) {
  const reviews = subject !== ALL && !isFiltered() && data.compared?.reviews[subject];
  return reviews
    ? [data.compared.complaints[subject][aspect], reviews]
    : [countOf(subject, aspect), reviewCount(subject)];
}

function complaintShare(subject, aspect) {
  const [count, reviews] = comparedOn(subject, aspect);
  return reviews ? count / reviews : null;
}

/** What the aspects' columns can show. `up` is 1 if more is better. */
export const COMPLAINTS = {
  name: "Complaints",
  up: -1,
  words: [
    "twice the complaints, or more",
    "more complaints",
    "",
    "fewer complaints",
    "half, or fewer",
  ],
  hasSigns: () => !isFiltered(),
  note: () => [
    "The share of reviews that complain about each aspect, and their number.",
    isFiltered()
      ? "Differences were tested only for the whole file, so none is marked."
      : `A sign marks a difference from the others${data.span ? ", over the same dates," : ""} that is more than chance.`,
    !isFiltered() &&
      data.compared?.reviews.some((count, entity) => count && count < data.reviews[entity]) &&
      "Where a name has dates that no other has, its figures leave those out.",
  ],
  value: complaintShare,
  ranks(aspect) {
    const share = complaintShare(ALL, aspect);
    const sizes = ENTITIES.map((entity) => comparedOn(entity, aspect)[1]);
    return allowingForSize(
      ENTITIES.map((entity) => complaintShare(entity, aspect)),
      sizes,
      share * (1 - share),
    );
  },
  average: (aspect) => percent(complaintShare(ALL, aspect) ?? 0),
  parts: ["complaint share", "complaints", "reviews compared"],
  figures: (entity, aspect) => [complaintShare(entity, aspect), ...comparedOn(entity, aspect)],
  cell(entity, aspect) {
    const [count, reviews] = comparedOn(entity, aspect);
    const level = isFiltered() ? 0 : data.complaintLevels[entity][aspect];
    const compared = reviews < reviewCount(entity);
    const parts = [
      scoreOf(this, percent(count / reviews), level),
      element("small", " ", tallied(count, areExact()), compared && ` of ${whole(reviews)}`),
      level !== 0 && element("small", ` others ${percent(data.compared.others[entity][aspect])}`),
    ];
    return element(
      `td.${LEVEL_STYLES[level + 2]}`,
      count ? opener("cell", entity, { topic: aspect, compared }, parts) : parts,
    );
  },
};

const boundsOf = (entity, aspect) =>
  data.lower ? [data.lower, data.upper].map((all) => all[entity][aspect]) : [];

export const RATINGS = {
  name: "Ratings",
  up: 1,
  words: ["well below average", "below average", "", "above average", "well above average"],
  hasSigns: () => true,
  note: () => [
    data.readsText
      ? `Each aspect’s rating, from ${outOf(data.scale)}, is estimated from the reviews.`
      : `Aspect ratings run from ${outOf(data.scale)}. They do not draw on the text of the reviews.`,
    isFiltered() &&
      "These ratings are those of the whole file, without the search and the filters.",
    data.lower && "Under each is its likely range, meant to hold nine times in ten.",
    !alone &&
      "A sign marks a gap from the column’s average that is more than chance, and that the reviews’ words bear out.",
  ],
  value: (entity, aspect) => data.ratings[entity][aspect],
  // The model has allowed for few reviews already.
  ranks: (aspect) => data.ratings.map((own) => own[aspect]),
  average: (aspect) => (data.averages[aspect] === null ? "–" : rating(data.averages[aspect])),
  parts: data.lower ? ["rating", "lower", "upper"] : ["rating"],
  figures: (entity, aspect) => [data.ratings[entity][aspect], ...boundsOf(entity, aspect)],
  cell(entity, aspect) {
    const level = data.levels[entity][aspect];
    const bounds = boundsOf(entity, aspect).map((bound) => rating(bound));
    const parts = [
      scoreOf(this, rating(data.ratings[entity][aspect]), level),
      data.lower && element("small", " ", bounds.join(data.scale.low < 0 ? " to " : "–")),
    ];
    // A rating rests on praise and complaints alike, so it opens all of the reviews.
    return element(`td.${LEVEL_STYLES[level + 2]}`, opener("cell", entity, { whole: true }, parts));
  },
};

export const measureShown = () =>
  hasEvidence && chosen("show") !== "ratings" ? COMPLAINTS : RATINGS;

const meanScore = (subject) =>
  element(
    "span.score",
    meanStars(subject) === null ? "–" : rating(meanStars(subject), data.overallScale),
  );

export const REVIEWS_COLUMN = {
  label: "Reviews",
  ranks: () => ENTITIES.map(reviewCount),
  headings: () => [areExact() ? "Reviews" : "Reviews (estimated)"],
  figures: (entity) => [reviewCount(entity)],
  cell: (entity) =>
    element(
      "td",
      opener("count", entity, {}, tallied(reviewCount(entity), areExact())),
      isThin(entity) && element("small.few", " too few"),
    ),
  footer: () =>
    element("td", whole(Math.round(reviewCount(ALL) / (ENTITIES.filter(reviewCount).length || 1)))),
};
export const OVERALL_COLUMN = {
  label: "Overall",
  ranks: () =>
    allowingForSize(
      ENTITIES.map(meanStars),
      ENTITIES.map((entity) => reviewCount(entity) || 1),
      data.variance,
    ),
  headings: () => ["Overall"],
  figures: (entity) => [meanStars(entity)],
  cell: (entity) => element("td", opener("count", entity, {}, meanScore(entity))),
  footer: () => element("td", meanScore(ALL)),
};
const aspectColumn = (aspect) => ({
  label: aspectName(aspect),
  ranks: () => measureShown().ranks(aspect),
  headings: () => measureShown().parts.map((part) => `${aspectName(aspect)}: ${part}`),
  figures: (entity) => measureShown().figures(entity, aspect),
  cell: (entity) =>
    measureShown().value(entity, aspect) === null
      ? element("td.unmentioned", "–", forScreenReaders(" not mentioned"))
      : measureShown().cell(entity, aspect),
  footer: () => element("td", element("span.score", measureShown().average(aspect))),
});
export const FIGURE_COLUMNS = [
  REVIEWS_COLUMN,
  ...(hasOverall ? [OVERALL_COLUMN] : []),
  ...[...data.aspects.keys()].map(aspectColumn),
];
