// The address holds all that the reader has chosen, so a link or a reload shows the same view.

import { element, withAttributes } from "./dom.js";

function parsed() {
  const text = location.hash.slice(1);
  // A bare word names a section, and a plus that was typed is a plus.
  return new URLSearchParams(/^[^=]+$/.test(text) ? `at=${text}` : text.replaceAll("+", "%2B"));
}

let parameters = parsed();
/** @type {((isNavigation: boolean) => void)[]} */
const listeners = [];

export const chosen = (key) => parameters.get(key);
export const allChosen = (key) => parameters.getAll(key);
/** Differs whenever any of these parameters does. */
export const keyOf = (...keys) => JSON.stringify(keys.map(allChosen));
export const onAddress = (listener) => listeners.push(listener);

/** A value that is null, false or empty takes its key out. */
function changed(changes) {
  const next = new URLSearchParams(parameters);
  for (const [key, values] of Object.entries(changes)) {
    next.delete(key);
    for (const value of [values].flat().filter(Boolean)) next.append(key, value);
  }
  return next;
}

const written = (next) => `#${next.toString().replaceAll("+", "%20")}`;

/** With `replace`, Back does not return to the view before. `state` goes into the history. */
export function go(changes, { replace = false, state = null } = {}) {
  const before = written(parameters);
  parameters = changed(changes);
  const isSame = replace || written(parameters) === before;
  history[isSame ? "replaceState" : "pushState"](state, "", written(parameters));
  for (const listener of listeners) listener(false);
}

/** `then` runs once the view has changed. */
export function link(changes, then, ...children) {
  const href = written(changed(changes));
  const node = withAttributes({ href }, element("a", children));
  node.addEventListener("click", (event) => {
    node.setAttribute("href", written(changed(changes)));
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
    then();
  });
  return node;
}

addEventListener("popstate", () => {
  parameters = parsed();
  for (const listener of listeners) listener(true);
});
