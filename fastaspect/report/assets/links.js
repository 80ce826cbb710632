// The ways from a name to its details, and from a number to its reviews.

import { go, link } from "./address.js";
import { areExact } from "./counts.js";
import { ALL, data, holdsReviews } from "./data.js";
import { button, byId, element, forScreenReaders, isolated, reveal } from "./dom.js";
import { tallied } from "./format.js";
import { keyOfTime } from "./times.js";
import { keyOfTopic, plainName, sideOf } from "./topics.js";

export const PANEL = ["open", "finding", "of", "from", "to", "shared", "whole", "rest", "newest"];
export const NO_PANEL = Object.fromEntries(PANEL.map((key) => [key, null]));

export const revealDetails = () => reveal(byId("details"));
export const linkTo = (entity) =>
  link({ name: data.names[entity], at: null }, revealDetails, isolated(data.names[entity]));

// The history entry is marked, so that closing the panel can go back and leave nothing behind.
const openPanel = (subject, parameters) =>
  go({ ...NO_PANEL, ...parameters, of: data.names[subject] }, { state: "panel" });

/** `key` is such as "fix-1". */
export const openFinding = (subject, key) => openPanel(subject, { finding: key });

/** With `whole`, the filters do not apply.
 * @param {Subject} subject
 * @param {Scope & {whole?: boolean}} scope */
export function openReviews(subject = ALL, { topic, span, compared, whole } = {}) {
  openPanel(subject, {
    open: topic === undefined ? "reviews" : keyOfTopic(topic),
    from: span && keyOfTime(span[0]),
    to: span && keyOfTime(span[1] - 1),
    shared: compared && "dates",
    whole: whole && "file",
  });
}

/** A button for the reviews behind a number or, if the page has none, the number alone. */
export const opener = (style, subject, scope, ...children) =>
  holdsReviews
    ? button(style, () => openReviews(subject, scope), ...children)
    : element(`span.${style}`, ...children);

export function themeChip(subject, { topic, reviews }, whole = false) {
  const count = element(
    "span",
    tallied(reviews, whole || areExact(topic)),
    forScreenReaders(" reviews"),
  );
  const parts = [isolated(plainName(topic)), "\u00a0", count];
  return element("li", opener(`chip.${sideOf(topic)}`, subject, { topic, whole }, parts));
}
