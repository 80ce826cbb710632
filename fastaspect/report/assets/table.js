// The table of entities by aspects, with its sorting, search and pages.

const PAGE_ROWS = 15;
// A browser takes seconds to lay out more cells than this.
const MOST_CELLS = 25000;
const hasOverall = data.overall.some((value) => value !== null);
const collator = new Intl.Collator(undefined, { numeric: true });
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
const searchable = data.names.map(folded);

function nameCell(entity) {
  const link = element("a", element("bdi", data.names[entity]));
  return withAttributes(
    { scope: "row" },
    element("th", withAttributes({ href: `#row-${entity + 1}` }, link)),
  );
}

function ratingCell(entity, aspect) {
  const facts = [rangeOf(entity, aspect), mentionsOf(entity, aspect)].filter(Boolean);
  const lines = facts.map((fact) => element("small", fact));
  return element(`td.${levelOf(entity, aspect).style}`, score(entity, aspect), lines);
}

const scoreCell = (value, scale) =>
  element("td", element("span.score", value === null ? "–" : rating(value, scale)));

const nameColumn = { label: "Name", cell: nameCell, footer: () => element("th", "Average") };
const reviewsColumn = {
  label: "Reviews",
  value: (entity) => data.reviews[entity],
  cell: (entity) => element("td", whole(data.reviews[entity])),
  footer: () => element("td", whole(Math.round(sum(data.reviews) / data.names.length))),
};
const overallColumn = {
  label: "Overall",
  value: (entity) => data.overall[entity],
  cell: (entity) => scoreCell(data.overall[entity], data.overallScale),
  footer() {
    const given = data.overall.filter((value) => value !== null);
    return scoreCell(sum(given) / given.length, data.overallScale);
  },
};
const aspectColumns = data.aspects.map(({ name }, aspect) => ({
  label: name,
  value: (entity) => (isMentioned(entity, aspect) ? data.ratings[entity][aspect] : null),
  cell: (entity) => ratingCell(entity, aspect),
  footer: () => scoreCell(data.averages[aspect]),
}));
const columns = [
  nameColumn,
  reviewsColumn,
  ...(hasOverall ? [overallColumn] : []),
  ...aspectColumns,
];

// In a long list, the best overall ratings belong to those with a review or two.
const view = {
  column: hasOverall && data.names.length <= PAGE_ROWS ? overallColumn : reviewsColumn,
  descending: true,
  first: 0,
  all: false,
  chosen: null,
};

function matchingEntities() {
  const words = folded(byId("search").value).split(/\s+/);
  const direction = view.descending ? -1 : 1;
  const compare = (one, other) => {
    if (view.column === nameColumn)
      return direction * collator.compare(data.names[one], data.names[other]);
    const [first, second] = [view.column.value(one), view.column.value(other)];
    // What is not known goes last, whichever way the column is sorted.
    if (first === null || second === null) return (first === null) - (second === null);
    return direction * (first - second);
  };
  return [...data.names.keys()]
    .filter((entity) => words.every((word) => searchable[entity].includes(word)))
    .sort(compare);
}

// Each cell carries its column's label, for the narrow layout that has no columns.
function tableRow(cellOf) {
  return element(
    "tr",
    columns.map((column) => withAttributes({ "data-label": column.label }, cellOf(column))),
  );
}

function drawRows(changes = {}) {
  Object.assign(view, changes);
  const matching = matchingEntities();
  const tooMany = matching.length * columns.length > MOST_CELLS;
  if (tooMany) view.all = false;
  const shown = view.all ? matching : matching.slice(view.first, view.first + PAGE_ROWS);
  const rows = document.createDocumentFragment();
  for (const entity of shown) {
    const row = tableRow((column) => column.cell(entity));
    rows.append(withAttributes({ "data-entity": entity }, row));
  }
  byId("ratings").tBodies[0].replaceChildren(rows);
  markChosenRow();
  columns.forEach((column, index) => {
    const order = view.descending ? "descending" : "ascending";
    byId("ratings").rows[0].cells[index].setAttribute(
      "aria-sort",
      column === view.column ? order : "none",
    );
  });
  const last = view.first + shown.length;
  byId("shown").textContent = shown.length
    ? `Showing ${whole(view.first + 1)}–${whole(last)} of ${whole(matching.length)}`
    : "No name matches the search.";
  byId("previous").disabled = view.first === 0;
  byId("next").disabled = last === matching.length;
  byId("previous").hidden = byId("next").hidden = shown.length === matching.length;
  byId("all").hidden = matching.length <= PAGE_ROWS || tooMany;
  byId("all").textContent = view.all ? "Show fewer" : "Show all";
}

function turnTo(changes) {
  drawRows(changes);
  if (byId("ratings").getBoundingClientRect().top < 0) byId("comparison").scrollIntoView();
}

function markChosenRow() {
  for (const row of byId("ratings").tBodies[0].rows) {
    row.classList.toggle("chosen", !alone && Number(row.dataset.entity) === view.chosen);
  }
}

function headerCell(column) {
  const button = withAttributes(
    { type: "button" },
    element("button", element("bdi", column.label)),
  );
  button.addEventListener("click", () => {
    const descending = column === view.column ? !view.descending : column !== nameColumn;
    drawRows({ column, descending, first: 0 });
  });
  return withAttributes({ scope: "col" }, element("th", button));
}

function tableNote() {
  return [
    data.mentions
      ? `Each aspect’s rating, from ${outOf(data.scale)}, is estimated from the reviews.`
      : `Aspect ratings run from ${outOf(data.scale)}. They do not draw on the text of the reviews.`,
    data.lower && "Under each rating is its likely range, meant to hold nine times in ten.",
    hasOverall && `“Overall” is what the reviewers gave, from ${outOf(data.overallScale)}.`,
    alone && `The average of all aspects is ${rating(data.averages[0])}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

// Rows wrap into tiles where the columns cannot fit: on a phone, or with many aspects on paper.
function chooseLayout() {
  const crowded = data.aspects.length > 8 ? ", print" : "";
  const narrow = matchMedia(`screen and (max-width: 760px)${crowded}`);
  const apply = () => byId("ratings").classList.toggle("tiled", narrow.matches);
  narrow.addEventListener("change", apply);
  apply();
}

function drawTable() {
  const table = byId("ratings");
  table.tHead.append(tableRow(headerCell));
  if (!alone) table.tFoot.append(tableRow((column) => column.footer()));
  const help = element("span.on-screen", " Choose a name for details, or a heading to sort.");
  filled(byId("table-note"), {}, [tableNote(), !alone && help]);
  const gaps = data.steps.map((step) => Number(step.toPrecision(2)));
  for (const [number, level] of LEVELS) {
    const hint = number ? `By ${gaps[Math.abs(number) - 1]} or more` : `Within ${gaps[0]}`;
    const entry = element("li", element(`span.key.${level.style}`, signOf(level)), level.words);
    byId("legend").append(withAttributes({ title: hint }, entry));
  }
  byId("search").hidden = byId("pager").hidden = alone;
  byId("search").addEventListener("input", () => drawRows({ first: 0 }));
  byId("previous").addEventListener("click", () => turnTo({ first: view.first - PAGE_ROWS }));
  byId("next").addEventListener("click", () => turnTo({ first: view.first + PAGE_ROWS }));
  byId("all").addEventListener("click", () => turnTo({ first: 0, all: !view.all }));
  chooseLayout();
  drawRows();
}
