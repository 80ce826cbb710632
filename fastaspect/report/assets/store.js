// The reviews that the page holds, with their opinions. A review here is a place in the store.

import { alone, data, holdsReviews, unpacked } from "./data.js";
import { ANY_COMPLAINT, ASPECTS, edited } from "./topics.js";

/** @type {Store | null} */
export const store = holdsReviews ? await unpacked("store") : null;

function runningSums(steps = []) {
  let total = 0;
  return steps.map((step) => {
    total += step;
    return total;
  });
}

const [reviewNumbers, fileRows] = [store?.numberSteps, store?.rowSteps].map(runningSums);
/** Review r has the opinions from `firstOpinions[r]` to before `firstOpinions[r + 1]`. */
export const firstOpinions = [0, ...runningSums(store?.counts)];
export const EVERY_REVIEW = [...reviewNumbers.keys()];

/** @type {Facet[]} */
export const FACETS = [...(store?.facets ?? [])];
if (store && !alone)
  FACETS.splice(1, 0, { name: "name", kind: "entity", labels: data.names, values: store.entities });

export function topicOfAspect(opinion) {
  const [aspect, sign] = [store.aspects[opinion], store.signs[opinion]];
  return aspect < 0 || sign === 0 ? -1 : aspect + (sign > 0 ? ASPECTS : 0);
}

/** A function from a review to its opinions on a topic. */
export function opinionsOn(topic) {
  const { leaders } = edited();
  const isOn = (opinion) =>
    topic === ANY_COMPLAINT
      ? store.signs[opinion] < 0
      : topicOfAspect(opinion) === topic || leaders[store.themes[opinion]] === leaders[topic];
  return (review) => {
    const found = [];
    for (let opinion = firstOpinions[review]; opinion < firstOpinions[review + 1]; opinion++)
      if (isOn(opinion)) found.push(opinion);
    return found;
  };
}

/** @returns {[number, number]} */
export const placeOfOpinion = (opinion) => [
  store.starts[opinion],
  store.starts[opinion] + store.lengths[opinion],
];

export const factsOf = (review) => ({
  number: reviewNumbers[review],
  row: fileRows[review],
  entity: store.entities[review],
  stars: store.stars[review],
  language: store.languages[review],
  time: store.times?.[review] ?? null,
});
