// The search box and the filters. They change the address, and all else follows from that.

import { allChosen, chosen, go } from "./address.js";
import { data } from "./data.js";
import { button, byId, element, filled, isolated, note, refill, withAttributes } from "./dom.js";
import { capitalised, collator, whole } from "./format.js";
import { nameKey, nameMatcher } from "./matching.js";
import { FILTERS, isFiltered, labelsChosen } from "./selection.js";
import { FACETS, store } from "./store.js";
import { keyOfTime, timeName } from "./times.js";

const [LABELS_SHOWN, LABELS_WITHOUT_SEARCH] = [100, 12];
const RECENT_DAYS = [7, 30, 90, 365];
/** Each brings a control in step with the address. */
const updates = [];

/** Fewer rows may not reach the page of the table that is shown. */
const narrow = (changes, options) =>
  go({ ...changes, page: chosen("page") === "all" && "all" }, options);

/** An input whose typing makes one step in the history, and not one for each letter. */
export function addressInput(input, key, changes = {}) {
  let isTyping = false;
  input.addEventListener("input", () => {
    narrow({ [key]: input.value, ...changes }, { replace: isTyping });
    isTyping = true;
  });
  input.addEventListener("blur", () => {
    isTyping = false;
  });
  updates.push(() => {
    if (input.value !== (chosen(key) ?? "")) input.value = chosen(key) ?? "";
  });
  return input;
}

function menu(name, countOf, ...children) {
  const summary = element("summary");
  const node = withAttributes(
    { "data-name": name },
    element("details.menu", summary, element("div", children)),
  );
  updates.push(() => {
    refill(summary, isolated(capitalised(name)), countOf() > 0 && element("b", ` (${countOf()})`));
  });
  node.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    node.open = false;
    summary.focus();
  });
  for (const event of ["click", "focusin"])
    addEventListener(event, (happened) => {
      if (!happened.composedPath().includes(node)) node.open = false;
    });
  return node;
}

/** @param {Facet} facet */
function facetMenu(facet) {
  const sizes = facet.labels.map(() => 0);
  facet.values.forEach((value, review) => {
    sizes[value] += store.read[review];
  });
  const isOrdered = facet.kind === "stars" || facet.kind === "version";
  const order = [...facet.labels.keys()]
    .filter((value) => sizes[value])
    .sort((one, other) =>
      isOrdered
        ? collator.compare(facet.labels[other], facet.labels[one])
        : sizes[other] - sizes[one],
    );
  const [list, keys] = [element("div.options"), facet.labels.map(nameKey)];
  const option = (value) => {
    const pair = `${facet.name}=${facet.labels[value]}`;
    const box = withAttributes({ type: "checkbox", value: pair }, element("input"));
    box.checked = allChosen("where").includes(pair);
    box.addEventListener("change", () =>
      narrow({
        where: [...allChosen("where").filter((each) => each !== pair), box.checked && pair],
      }),
    );
    return element("label", box, isolated(facet.labels[value]));
  };
  const find = withAttributes(
    { type: "search", placeholder: "Find", "aria-label": `Find a ${facet.name}` },
    element("input"),
  );
  const fill = () => {
    const [matches, ticked] = [nameMatcher(find.value), labelsChosen(facet)];
    const found = order.filter((value) => matches(keys[value]));
    const shown = found.filter(
      (value, at) => at < LABELS_SHOWN || ticked.includes(facet.labels[value]),
    );
    const more = found.length - shown.length;
    refill(list, shown.map(option), more > 0 && note(`${whole(more)} more; type to find them.`));
  };
  find.addEventListener("input", fill);
  updates.push(() => {
    for (const box of list.querySelectorAll("input"))
      box.checked = allChosen("where").includes(box.value);
  });
  const node = menu(
    facet.name,
    () => labelsChosen(facet).length,
    order.length > LABELS_WITHOUT_SEARCH && find,
    list,
  );
  node.firstChild.addEventListener("click", fill);
  return order.length > 1 && node;
}

function datesMenu() {
  const known = store.times.filter((time) => time !== null);
  const [first, last] = [Math.min, Math.max].map((pick) =>
    known.reduce((a, b) => pick(a, b), known[0]),
  );
  const bound = (label, key) => {
    const input = data.periods
      ? element(
          "select",
          ["", ...data.periods].map((name) => new Option(name, name)),
        )
      : withAttributes(
          { type: "date", min: keyOfTime(first), max: keyOfTime(last) },
          element("input"),
        );
    return element("label.bound", label, addressInput(withAttributes({ id: key }, input), key));
  };
  const recent = (data.periods ? [] : RECENT_DAYS)
    .filter((days) => days <= last - first)
    .map((days) =>
      button(
        "link",
        () => narrow({ since: keyOfTime(last + 1 - days), until: null }),
        `Last ${days} days`,
      ),
    );
  const count = () => ["since", "until"].filter(chosen).length;
  const latest = recent.length > 0 && note(`The latest review is of ${timeName(last)}.`);
  return (
    known.length > 0 &&
    menu("dates", count, bound("From", "since"), bound("To", "until"), recent, latest)
  );
}

export function drawFilters() {
  const label = "Search the reviews";
  const search = withAttributes(
    { id: "words", type: "search", placeholder: label, "aria-label": label, autocomplete: "off" },
    element("input"),
  );
  const clearAll = () => {
    narrow(Object.fromEntries(FILTERS.map((key) => [key, null])));
    search.focus();
  };
  const clear = button("link.clear", clearAll, "Clear");
  updates.push(() => {
    clear.hidden = !isFiltered();
  });
  const bar = byId("filter-bar");
  filled(bar, {}, [
    addressInput(search, "q"),
    store.times && datesMenu(),
    FACETS.map(facetMenu),
    clear,
  ]);
  bar.hidden = false;
  // Headings and links stop under the bar, where that stays in sight.
  const measure = () => {
    const height = getComputedStyle(bar).position === "sticky" ? bar.offsetHeight : 0;
    document.documentElement.style.setProperty("--bar-height", `${height}px`);
  };
  new ResizeObserver(measure).observe(bar);
  measure();
}

export function updateControls() {
  for (const update of updates) update();
}
