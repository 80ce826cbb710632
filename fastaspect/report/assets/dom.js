// Builds elements. Text enters the page only as text nodes.

import { ALL } from "./data.js";

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** @template {Element} T
 * @param {T} node */
export function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(3)) if (child) node.append(child);
  return node;
}

/** A tag may carry classes, as in "p.note". Children that are false, null or empty are skipped.
 * @param {string} tag */
export function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const attributes = classes.length ? { class: classes.join(" ") } : {};
  return filled(document.createElement(name), attributes, children);
}

export function shape(name, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

export function refill(node, ...children) {
  node.replaceChildren();
  filled(node, {}, children);
}

export const withAttributes = (attributes, node) => filled(node, attributes, []);
export const forScreenReaders = (text) => element("span.unseen", text);
export const note = (...sentences) => element("p.note", sentences.filter(Boolean).join(" "));
export const isolated = (text) => element("bdi", text);
export const headingCell = (scope, ...children) =>
  withAttributes({ scope }, element("th", children));

export function button(style, action, ...children) {
  const node = withAttributes({ type: "button" }, element(`button.${style}`, ...children));
  node.addEventListener("click", action);
  return node;
}

/** The overview's sections have ids to jump to. An entity's are one level down. */
export function section(subject, id, heading, ...children) {
  const node = element("section", element(subject === ALL ? "h2" : "h3", heading), ...children);
  return withAttributes(subject === ALL ? { id } : {}, node);
}

/** Brings a part of the page into view, and the keyboard with it. */
export function reveal(node) {
  node.tabIndex = -1;
  node.focus({ preventScroll: true });
  node.scrollIntoView();
}
