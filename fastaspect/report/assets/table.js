// The table of entities by aspects, with its sorting, search and pages.

import { allChosen, chosen, go } from "./address.js";
import {
  COMPLAINTS,
  ENTITIES,
  FIGURE_COLUMNS,
  isThin,
  LEVEL_STYLES,
  measureShown,
  OVERALL_COLUMN,
  RATINGS,
  REVIEWS_COLUMN,
  signOf,
} from "./columns.js";
import { reviewCount } from "./counts.js";
import { alone, data, hasEvidence, hasOverall } from "./data.js";
import {
  button,
  byId,
  element,
  filled,
  headingCell,
  isolated,
  refill,
  withAttributes,
} from "./dom.js";
import { tableTools } from "./files.js";
import { addressInput } from "./filters.js";
import { collator, outOf, whole } from "./format.js";
import { linkTo, revealDetails } from "./links.js";
import { nameKey, nameMatcher } from "./matching.js";
import { isFiltered, onlyThose } from "./selection.js";

export const TABLE = ["show", "sort", "order", "find", "least", "page", "name"];
const PAGE_ROWS = 15;
// A browser takes seconds to lay out more cells than this.
const MOST_CELLS = 25000;
// The pixels across A4, inside its margins; media.css has the same.
const PAPER_WIDTH = 660;
/** @type {HTMLTableElement} */
export const table = byId("ratings");
const NAME_KEYS = data.names.map(nameKey);

function compareBox(entity) {
  const name = data.names[entity];
  const attributes = { type: "checkbox", value: name, "aria-label": `Compare ${name}` };
  const box = withAttributes(attributes, element("input"));
  box.checked = allChosen("compare").includes(name);
  box.addEventListener("change", () =>
    go({ compare: [...allChosen("compare").filter((each) => each !== name), box.checked && name] }),
  );
  return element("label.tick.on-screen", box);
}

const NAME_COLUMN = {
  label: "Name",
  ranks: null,
  headings: () => ["Name"],
  figures: (entity) => [data.names[entity]],
  cell: (entity) =>
    headingCell("row", element("div", !alone && compareBox(entity), linkTo(entity))),
  footer: () => element("th", "Average"),
};
/** @type {Column[]} */
const COLUMNS = [NAME_COLUMN, ...FIGURE_COLUMNS];

export const chosenEntity = () => (alone ? -1 : data.names.indexOf(chosen("name")));

function sorting() {
  const usual = hasOverall && data.names.length <= PAGE_ROWS ? OVERALL_COLUMN : REVIEWS_COLUMN;
  const column = COLUMNS.find(({ label }) => label === chosen("sort")) ?? usual;
  return { column, isDescending: chosen("order") !== "up" };
}

export function matchingEntities(typed = chosen("find") ?? "", least = Number(chosen("least"))) {
  const [{ column, isDescending }, matches] = [sorting(), nameMatcher(typed)];
  const [direction, ranks] = [isDescending ? -1 : 1, column.ranks?.()];
  // Whichever way figures are sorted, thin rows come after the rest, and unknown ones last.
  const tiers = ENTITIES.map((entity) =>
    ranks?.[entity] === null ? 2 : Number(column !== REVIEWS_COLUMN && isThin(entity)),
  );
  const compare = (one, other) =>
    ranks
      ? tiers[one] - tiers[other] ||
        direction * (ranks[one] - ranks[other]) ||
        reviewCount(other) - reviewCount(one)
      : direction * collator.compare(data.names[one], data.names[other]);
  const fewest = Math.max(least || 0, Number(isFiltered()));
  return ENTITIES.filter(
    (entity) => reviewCount(entity) >= fewest && matches(NAME_KEYS[entity]),
  ).sort(compare);
}

/** Each cell carries its column's label, for the narrow layout that has no columns. */
const tableRow = (cellOf) =>
  element(
    "tr",
    COLUMNS.map((column) => withAttributes({ "data-label": column.label }, cellOf(column))),
  );

/** The page in the address, or else the one that has the chosen name. */
function pageShown(matching) {
  const own = Math.floor(Math.max(matching.indexOf(chosenEntity()), 0) / PAGE_ROWS) + 1;
  return Math.min(
    Math.max(Math.floor(Number(chosen("page"))), 0) || own,
    Math.ceil(matching.length / PAGE_ROWS) || 1,
  );
}

function drawKey() {
  const measure = measureShown();
  for (const each of byId("measures").children)
    each.setAttribute("aria-pressed", each.textContent === measure.name);
  const overall =
    hasOverall && `“Overall” is what the reviewers gave, from ${outOf(data.overallScale)}.`;
  const help =
    " Choose a name for its own findings, or tick several to compare them. Sorting allows for few reviews, so 0 of 200 ranks ahead of 0 of 20.";
  const sentences = [...measure.note(), overall].filter(Boolean).join(" ");
  refill(
    byId("table-note"),
    sentences,
    !alone && element("span.on-screen", help),
    isFiltered() && element("b", " ", onlyThose()),
  );
  if (alone) return;
  const entry = (level) =>
    element(
      "li",
      element(`span.key.${LEVEL_STYLES[level + 2]}`, signOf(measure, level)),
      measure.words[level + 2],
    );
  refill(byId("legend"), measure.hasSigns() && [2, 1, -1, -2].map(entry));
  refill(
    table.tFoot,
    tableRow((column) => column.footer()),
  );
}

export function drawRows() {
  const matching = matchingEntities();
  const isTooMany = matching.length * COLUMNS.length > MOST_CELLS;
  const isAll = chosen("page") === "all" && !isTooMany;
  const first = isAll ? 0 : (pageShown(matching) - 1) * PAGE_ROWS;
  const shown = isAll ? matching : matching.slice(first, first + PAGE_ROWS);
  const rows = shown.map((entity) => {
    const row = tableRow((column) => column.cell(entity));
    row.classList.toggle("thin", isThin(entity));
    row.classList.toggle("chosen", entity === chosenEntity());
    return row;
  });
  refill(table.tBodies[0], rows);
  const { column, isDescending } = sorting();
  COLUMNS.forEach((each, index) => {
    const order = isDescending ? "descending" : "ascending";
    table.rows[0].cells[index].setAttribute("aria-sort", each === column ? order : "none");
  });
  const last = first + shown.length;
  byId("shown").textContent = shown.length
    ? `Showing ${whole(first + 1)}–${whole(last)} of ${whole(matching.length)}`
    : "No name matches.";
  // A button that is `disabled` would drop the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", first === 0);
  byId("next").setAttribute("aria-disabled", last === matching.length);
  byId("previous").hidden = byId("next").hidden = shown.length === matching.length;
  byId("all").hidden = matching.length <= PAGE_ROWS || isTooMany;
  byId("all").textContent = isAll ? "Show fewer" : "Show all";
  drawKey();
  chooseLayout();
}

export function updateTicks() {
  for (const box of table.querySelectorAll("input"))
    box.checked = allChosen("compare").includes(box.value);
}

/** Turns to the chosen name's row, without a search or a least number that hides it. */
export function backToTable() {
  const isListed = matchingEntities().includes(chosenEntity());
  go(
    { page: chosen("page") === "all" && "all", ...(isListed ? {} : { find: null, least: null }) },
    { replace: true },
  );
  /** @type {HTMLElement} */
  const target = table.querySelector(".chosen a") ?? byId("search");
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "center" });
}

/** Rows wrap into tiles where the columns cannot fit. A table that scrolled sideways could not keep
 * its headings in sight. */
export function chooseLayout() {
  table.classList.remove("tiled");
  const room = table.classList.contains("on-paper") ? PAPER_WIDTH : byId("under-table").offsetWidth;
  table.classList.toggle("tiled", table.offsetWidth > room + 1);
}

function headerCell(column) {
  const sort = () => {
    const now = sorting();
    const isDescending = column === now.column ? !now.isDescending : column !== NAME_COLUMN;
    go({
      sort: column.label,
      order: !isDescending && "up",
      page: chosen("page") === "all" ? "all" : 1,
    });
  };
  return headingCell("col", button("sort", sort, isolated(column.label)));
}

function openMatch({ key, isComposing }) {
  const typed = nameKey(byId("search").value);
  if (key !== "Enter" || isComposing || !typed) return;
  const matching = matchingEntities();
  const entity = matching.find((each) => NAME_KEYS[each] === typed) ?? matching[0];
  if (entity === undefined) return;
  go({ name: data.names[entity], at: null });
  revealDetails();
}

export function drawTable() {
  table.tHead.append(tableRow(headerCell));
  if (alone) byId("comparison-heading").textContent = "Ratings";
  const choice = (measure) =>
    button("outlined", () => go({ show: measure === RATINGS && "ratings" }), measure.name);
  if (hasEvidence) filled(byId("measures"), {}, [COMPLAINTS, RATINGS].map(choice));
  byId("filters").hidden = byId("pager").hidden = alone;
  addressInput(byId("search"), "find", { name: null }).addEventListener("keydown", openMatch);
  addressInput(byId("least"), "least");
  const turn = (id, page) =>
    byId(id).addEventListener("click", () => {
      if (byId(id).getAttribute("aria-disabled") === "true") return;
      go({ page: page() });
      if (table.getBoundingClientRect().top < 0) byId("comparison").scrollIntoView();
    });
  turn("previous", () => pageShown(matchingEntities()) - 1);
  turn("next", () => pageShown(matchingEntities()) + 1);
  turn("all", () => (chosen("page") === "all" ? 1 : "all"));
  const rows = () => [
    COLUMNS.flatMap((column) => column.headings()),
    ...matchingEntities().map((entity) => COLUMNS.flatMap((column) => column.figures(entity))),
  ];
  byId("table-tools").append(element("span", "All rows", tableTools("Side by side", rows)));
  addEventListener("resize", chooseLayout);
  byId("comparison").hidden = false;
}
