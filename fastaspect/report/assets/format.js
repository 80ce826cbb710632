// Numbers and names as the page writes them.

import { data } from "./data.js";

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const whole = new Intl.NumberFormat("en").format;
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
/** A count that may be estimated from a sample. */
export const tallied = (count, isExact) => `${isExact ? "" : "≈"}${whole(count)}`;
export const rating = (value, scale = data.scale) => value.toFixed(scale.decimals);
export const outOf = (scale) => `${scale.low} to ${scale.high}`;
export const ratingUnit = data.overallScale.high === 5 ? "stars" : "points";
export const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {"conjunction" | "disjunction"} type */
export const listed = (parts, type = "conjunction") =>
  new Intl.ListFormat("en-GB", { type }).format(parts.filter(Boolean));

/** @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  const isFine = (share > 0 && share < 0.0995) || (share >= 0.995 && share < 1);
  return `${(100 * share).toFixed(isFine ? 1 : 0)}%`;
}

/** @param {string} name */
export const capitalised = (name) =>
  name === name.toLowerCase() ? name.replace(/^./u, (first) => first.toUpperCase()) : name;

/** @param {string} text */
export const shortened = (text, most) =>
  [...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text;
