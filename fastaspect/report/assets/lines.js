// A subject's trend: Python's for the whole file, or else one of the reviews that the filters leave.

import { tally } from "./counts.js";
import { ALL, data, hasOverall, profileOf } from "./data.js";
import { isFiltered, SAMPLE_WEIGHT, selected } from "./selection.js";
import { store } from "./store.js";
import { PERIODS, periodStart, periodsIn, spanName } from "./times.js";
import { ASPECTS } from "./topics.js";

const [MOST_STEPS, REVIEWS_A_STEP, FEWEST_STEPS, MOST_LINES] = [36, 10, 7, 9];
// 90% of a normal distribution lies within this many standard deviations.
const DEVIATIONS = 1.6449;

/** A share with Wilson's 90% interval. */
export function shareWithin(hits, reviews) {
  const square = DEVIATIONS ** 2;
  const margin = DEVIATIONS * Math.sqrt((hits * (reviews - hits)) / reviews + square / 4);
  const bound = (side) => (hits + square / 2 + side * margin) / (reviews + square);
  return [hits / reviews, Math.max(bound(-1), 0), Math.min(bound(1), 1)];
}

/** The shortest periods that are neither too many nor too empty, cut to the reviews' own span. */
function stepsOf(reviews) {
  const times = Int32Array.from(reviews, (review) => store.times[review]).sort();
  // A few dates far from the rest would squeeze a chart into its corner.
  const spare = Math.floor(times.length / 100);
  const reach = (times.at(-1 - spare) - times[spare]) / 2 + 31;
  const near = times.filter(
    (time) => times[spare] - reach <= time && time <= times.at(-1 - spare) + reach,
  );
  /** @type {Span} */
  const span = [near[0], near.at(-1) + 1];
  const most = Math.min(MOST_STEPS, Math.max(reviews.length / REVIEWS_A_STEP, FEWEST_STEPS));
  const period = data.periods
    ? "day"
    : (PERIODS.find((each) => periodsIn(span, each, most)) ?? "year");
  const all = periodsIn(span, period);
  const starts = all.filter((_, at) => at % Math.ceil(all.length / MOST_STEPS) === 0);
  starts[0] = Math.max(periodStart(span[0], period), span[0]);
  return { period, starts, stops: [...starts.slice(1), span[1]] };
}

function meanLine({ rated, stars, squares }, steps) {
  const spread = steps.reduce(
    (total, at) => total + squares[at] - (stars[at] ** 2 / rated[at] || 0),
    0,
  );
  const freedom = rated.at(ALL) - steps.filter((at) => rated[at]).length;
  const variance = freedom > 0 ? Math.max(spread, 0) / freedom : data.variance;
  const { low, high } = data.overallScale;
  const along = (side) =>
    steps.map((at) => {
      const value = stars[at] / rated[at] + side * DEVIATIONS * Math.sqrt(variance / rated[at]);
      return rated[at] ? Math.max(low, Math.min(high, value)) : null;
    });
  return ["overall", along(0), along(-1), along(1)];
}

/** @returns {Trend | undefined} */
function filteredTrend(subject) {
  const reviews = selected().filter(
    (review) =>
      store.times[review] !== null && (subject === ALL || store.entities[review] === subject),
  );
  if (reviews.length < REVIEWS_A_STEP) return undefined;
  const { period, starts, stops } = stepsOf(reviews);
  const stepOf = (review) =>
    store.times[review] < stops.at(-1)
      ? starts.findLastIndex((start) => start <= store.times[review])
      : -1;
  const counts = tally(reviews, stepOf, starts.length);
  const steps = [...starts.keys()].filter((at) => counts.read[at]);
  if (steps.length < 2) return undefined;
  const shareLine = (topic) => {
    const shares = steps.map((at) => shareWithin(counts.saidBy(at)[topic], counts.read[at]));
    return [topic, ...[0, 1, 2].map((part) => shares.map((share) => 1000 * share[part]))];
  };
  const followed =
    profileOf(subject)
      .trend?.lines.map(([key]) => key)
      .filter(Number.isInteger) ?? [];
  const said = counts.saidBy(ALL);
  const topics = [...new Set([...followed, ...Array(ASPECTS).keys()])]
    .filter((topic) => said[topic])
    .sort((one, other) => said[other] - said[one]);
  /** @type {any[]} */
  const lines = [
    hasOverall && counts.rated.at(ALL) > 0 && meanLine(counts, steps),
    ...topics.map(shareLine),
  ];
  return {
    period: data.periods ? null : period,
    starts: steps.map((at) => starts[at]),
    stops: steps.map((at) => stops[at]),
    labels: steps.map((at) => spanName([starts[at], stops[at]], period)),
    reviews: steps.map((at) => Math.round(counts.read[at] * SAMPLE_WEIGHT)),
    lines: lines.filter(Boolean).slice(0, MOST_LINES),
  };
}

/** @param {Subject} subject */
export const trendOf = (subject) =>
  isFiltered() ? store.times && filteredTrend(subject) : profileOf(subject).trend;
