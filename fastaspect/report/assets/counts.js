// How many reviews say what: as Python counted for the whole file, or else from the store.

import { keyOf } from "./address.js";
import { ALL, data, isSample, profileOf, remembered } from "./data.js";
import { FILTERS, isFiltered, SAMPLE_WEIGHT, selected } from "./selection.js";
import { firstOpinions, store, topicOfAspect } from "./store.js";
import { ANY_COMPLAINT, EDITS, edited } from "./topics.js";

/** Counts for each of some groups of reviews, and last for them all. A group of -1 is left out.
 * @param {number[]} reviews
 * @param {(review: number) => number} groupOf */
export function tally(reviews, groupOf, nGroups) {
  const [width, { leaders }] = [data.topics.length, edited()];
  const [read, rated, stars, squares] = Array.from(
    { length: 4 },
    () => new Float64Array(nGroups + 1),
  );
  const said = new Int32Array((nGroups + 1) * width);
  const lastReview = new Int32Array(width).fill(-1);
  const count = (topic, review, group) => {
    if (topic < 0 || lastReview[topic] === review) return;
    lastReview[topic] = review;
    said[group * width + topic]++;
    said[nGroups * width + topic]++;
  };
  const add = (group, review) => {
    const own = store.stars[review];
    read[group] += store.read[review];
    rated[group] += Number(own !== null);
    stars[group] += own;
    squares[group] += own * own;
  };
  for (const review of reviews) {
    const group = groupOf(review);
    if (group < 0) continue;
    add(group, review);
    add(nGroups, review);
    for (let opinion = firstOpinions[review]; opinion < firstOpinions[review + 1]; opinion++) {
      count(topicOfAspect(opinion), review, group);
      if (store.themes[opinion] >= 0) count(leaders[store.themes[opinion]], review, group);
      if (store.signs[opinion] < 0) count(ANY_COMPLAINT, review, group);
    }
  }
  const saidBy = (group) =>
    said.subarray((group === ALL ? nGroups : group) * width).subarray(0, width);
  return { read, rated, stars, squares, saidBy };
}

export const countsKey = () => keyOf(...FILTERS, ...EDITS);
const byEntity = remembered(countsKey, () =>
  tally(selected(), (review) => store.entities[review], data.names.length),
);
const scaled = (count) => Math.round(count * SAMPLE_WEIGHT);

/** Whether the counts are exact, and not estimated from a sample. */
export const areExact = (topic = null) =>
  !isSample || !(isFiltered() || edited().merged.has(topic));

/** @param {Subject} subject */
export const reviewCount = (subject) =>
  isFiltered() ? scaled(byEntity().read.at(subject)) : data.reviews.at(subject);

/** @param {Subject} subject */
export function meanStars(subject) {
  if (!isFiltered()) return data.overall.at(subject);
  const { rated, stars } = byEntity();
  return rated.at(subject) ? stars.at(subject) / rated.at(subject) : null;
}

/** @param {Subject} subject */
export function countOf(subject, topic) {
  const listed = !isFiltered() && profileOf(subject).said.find(([own]) => own === topic);
  if (listed && !edited().merged.has(topic)) return listed[1];
  return store ? scaled(byEntity().saidBy(subject)[topic]) : 0;
}

/** The topics that a subject's reviews bring up, the costliest for the whole file first.
 * @param {Subject} subject
 * @returns {Map<number, {topic: number, reviews: number, lost?: number}>} */
export function saidOf(subject) {
  const { leaders, hidden } = edited();
  const [profile, said] = [profileOf(subject), new Map()];
  const add = (topic, reviews, lost) => {
    if (reviews && !hidden.has(topic) && !said.has(topic))
      said.set(topic, { topic, reviews, lost });
  };
  for (const [own, reviews, lost] of profile.said) {
    const topic = leaders[own];
    if (isFiltered() || edited().merged.has(topic)) add(topic, countOf(subject, topic));
    else add(topic, reviews, lost);
  }
  return said;
}
