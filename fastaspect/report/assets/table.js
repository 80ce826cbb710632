// The table of entities by aspects, with its sorting, search and pages.

const PAGE_ROWS = 15;
// A browser takes seconds to lay out more cells than this.
const MOST_CELLS = 25000;
// The pixels across A4, inside its margins; media.css has the same.
const PAPER_WIDTH = 660;
const hasOverall = data.overall.at(ALL) !== null;
const collator = new Intl.Collator(undefined, { numeric: true });
const table = byId("ratings");

// By level, from the worst (-2) to the best (2).
const STYLES = ["well-below", "below", "near", "above", "well-above"];

// Letters that Unicode does not take apart, as they are typed on a keyboard that lacks them.
const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ŧ: "t", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };
const folded = (text) =>
  text
    .replace(/['’‘ʼ`´]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/./gu, (letter) => PLAIN[letter] ?? letter)
    .replace(/[\p{P}\s]+/gu, " ")
    .trim();
const searchable = data.names.map(folded);

function signOf(measure, level) {
  const sign = (level * measure.up > 0 ? "▲" : "▼").repeat(Math.abs(level));
  return sign && withAttributes({ "aria-hidden": true }, element("span.sign", sign));
}

function scoreOf(measure, text, level) {
  const words = level !== 0 && forScreenReaders(` ${measure.words[level + 2]} `);
  return element("span.score", text, signOf(measure, level), words);
}

const complaintsOn = (subject, aspect) => profileOf(subject).said.find(([topic]) => topic === aspect)?.[1] ?? 0;

// The complaints and the reviews that a sign rests on: those in the dates that an entity shares.
function comparedOn(subject, aspect) {
  const reviews = subject !== ALL && data.compared?.reviews[subject];
  return reviews ? [data.compared.complaints[subject][aspect], reviews] : [complaintsOn(subject, aspect), data.reviews.at(subject)];
}

// What the aspects' columns can show. `up` is 1 if more is better.
const COMPLAINTS = {
  name: "Complaints",
  up: -1,
  words: ["twice the complaints, or more", "more complaints", "", "fewer complaints", "half, or fewer"],
  note: [
    "The share of reviews that complain about each aspect, and their number.",
    `A sign marks a difference from the others${data.span ? ", over the same dates," : ""} that is more than chance.`,
    data.compared?.reviews.some((count, entity) => count && count < data.reviews[entity]) &&
      "Where a name has dates that no other has, its figures leave those out.",
  ],
  value(subject, aspect) {
    const [count, reviews] = comparedOn(subject, aspect);
    return reviews ? count / reviews : null;
  },
  average(aspect) {
    return percent(this.value(ALL, aspect) ?? 0);
  },
  cell(entity, aspect) {
    const [[count, reviews], level] = [comparedOn(entity, aspect), data.complaintLevels[entity][aspect]];
    const parts = [
      scoreOf(this, percent(count / reviews), level),
      element("small", whole(count), reviews < data.reviews[entity] && ` of ${whole(reviews)}`),
      level !== 0 && element("small", `others ${percent(data.compared.others[entity][aspect])}`),
    ];
    const show = () => showEvidence(saidOf(entity).get(aspect));
    return element(`td.${STYLES[level + 2]}`, count ? button("cell", show, parts) : parts);
  },
};
const RATINGS = {
  name: "Ratings",
  up: 1,
  words: ["well below average", "below average", "", "above average", "well above average"],
  note: [
    data.readsText
      ? `Each aspect’s rating, from ${outOf(data.scale)}, is estimated from the reviews.`
      : `Aspect ratings run from ${outOf(data.scale)}. They do not draw on the text of the reviews.`,
    data.lower && "Under it is its likely range, meant to hold nine times in ten.",
    !alone && "A sign marks a gap from the column’s average that is more than chance, and that the reviews’ words bear out.",
  ],
  value: (entity, aspect) => data.ratings[entity][aspect],
  average: (aspect) => (data.averages[aspect] === null ? "–" : rating(data.averages[aspect])),
  cell(entity, aspect) {
    const level = data.levels[entity][aspect];
    const bounds = data.lower && [data.lower, data.upper].map((all) => rating(all[entity][aspect]));
    return element(
      `td.${STYLES[level + 2]}`,
      scoreOf(this, rating(this.value(entity, aspect)), level),
      bounds && element("small", bounds.join(data.scale.low < 0 ? " to " : "–")),
    );
  },
};

const scoreCell = (value, scale) =>
  element("td", element("span.score", value === null ? "–" : rating(value, scale)));

const nameColumn = {
  label: "Name",
  cell: (entity) => withAttributes({ scope: "row" }, element("th", linkTo(entity))),
  footer: () => element("th", "Average"),
};
const reviewsColumn = {
  label: "Reviews",
  value: (entity) => data.reviews[entity],
  cell: (entity) =>
    element("td", whole(data.reviews[entity]), data.thin[entity] && element("small.few", "too few")),
  footer: () => element("td", whole(Math.round(data.reviews.at(ALL) / data.names.length))),
};
const overallColumn = {
  label: "Overall",
  value: (entity) => data.overall[entity],
  cell: (entity) => scoreCell(data.overall[entity], data.overallScale),
  footer: () => scoreCell(data.overall.at(ALL), data.overallScale),
};
const aspectColumns = data.aspects.map((_, aspect) => ({
  label: aspectName(aspect),
  value: (entity) => view.measure.value(entity, aspect),
  cell: (entity) =>
    view.measure.value(entity, aspect) === null
      ? element("td.unmentioned", "–", forScreenReaders(" not mentioned"))
      : view.measure.cell(entity, aspect),
  footer: () => element("td", element("span.score", view.measure.average(aspect))),
}));
const columns = [nameColumn, reviewsColumn, ...(hasOverall ? [overallColumn] : []), ...aspectColumns];

const view = {
  measure: null,
  column: hasOverall && data.names.length <= PAGE_ROWS ? overallColumn : reviewsColumn,
  descending: true,
  first: 0,
  all: false,
  chosen: null,
};

function matchingEntities() {
  const words = folded(byId("search").value).split(" ");
  const withoutThin = byId("thick").checked;
  const { column, descending } = view;
  const direction = descending ? -1 : 1;
  // Whichever way ratings are sorted, thin rows come after the rest, and unknown ones last.
  const tier = (entity) =>
    column.value(entity) === null ? 2 : column === reviewsColumn ? 0 : data.thin[entity];
  const compare = (one, other) =>
    column === nameColumn
      ? direction * collator.compare(data.names[one], data.names[other])
      : tier(one) - tier(other) || direction * (column.value(one) - column.value(other));
  return [...data.names.keys()]
    .filter((entity) => !(withoutThin && data.thin[entity]))
    .filter((entity) => words.every((word) => searchable[entity].includes(word)))
    .sort(compare);
}

// Each cell carries its column's label, for the narrow layout that has no columns.
function tableRow(cellOf) {
  const cells = columns.map((column) => withAttributes({ "data-label": column.label }, cellOf(column)));
  return element("tr", cells);
}

function drawRows(changes = {}) {
  Object.assign(view, changes);
  const matching = matchingEntities();
  const tooMany = matching.length * columns.length > MOST_CELLS;
  if (tooMany) view.all = false;
  const shown = view.all ? matching : matching.slice(view.first, view.first + PAGE_ROWS);
  const rows = shown.map((entity) => {
    const row = tableRow((column) => column.cell(entity));
    row.classList.toggle("thin", Boolean(data.thin[entity]));
    row.classList.toggle("chosen", entity === view.chosen);
    return row;
  });
  table.tBodies[0].replaceChildren(...rows);
  columns.forEach((column, index) => {
    const order = view.descending ? "descending" : "ascending";
    table.rows[0].cells[index].setAttribute("aria-sort", column === view.column ? order : "none");
  });
  const last = view.first + shown.length;
  byId("shown").textContent = shown.length
    ? `Showing ${whole(view.first + 1)}–${whole(last)} of ${whole(matching.length)}`
    : "No name matches the search.";
  // A button that is `disabled` would drop the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", view.first === 0);
  byId("next").setAttribute("aria-disabled", last === matching.length);
  byId("previous").hidden = byId("next").hidden = shown.length === matching.length;
  byId("all").hidden = matching.length <= PAGE_ROWS || tooMany;
  byId("all").textContent = view.all ? "Show fewer" : "Show all";
  chooseLayout();
}

// Turn to an entity's page, without any filter that hides it.
function showRowOf(entity) {
  if (data.thin[entity]) byId("thick").checked = false;
  if (!matchingEntities().includes(entity)) byId("search").value = "";
  const page = Math.floor(matchingEntities().indexOf(entity) / PAGE_ROWS);
  drawRows({ chosen: entity, first: view.all ? 0 : page * PAGE_ROWS });
}

// Rows wrap into tiles where the columns cannot fit. A table that scrolled sideways could not keep
// its headings in sight.
function chooseLayout() {
  table.classList.remove("tiled");
  const room = table.classList.contains("on-paper") ? PAPER_WIDTH : table.nextElementSibling.offsetWidth;
  table.classList.toggle("tiled", table.offsetWidth > room + 1);
}

function headerCell(column) {
  const sort = () => {
    const descending = column === view.column ? !view.descending : column !== nameColumn;
    drawRows({ column, descending, first: 0 });
  };
  return withAttributes({ scope: "col" }, element("th", button("sort", sort, element("bdi", column.label))));
}

function showMeasure(measure) {
  view.measure = measure;
  for (const each of byId("measures").children) each.setAttribute("aria-pressed", each.textContent === measure.name);
  const overall = hasOverall && `“Overall” is what the reviewers gave, from ${outOf(data.overallScale)}.`;
  const help = element("span.on-screen", " Choose a name for its own findings, or a heading to sort.");
  byId("table-note").replaceChildren([...measure.note, overall].filter(Boolean).join(" "), alone ? "" : help);
  if (!alone) {
    const entry = (level) =>
      element("li", element(`span.key.${STYLES[level + 2]}`, signOf(measure, level)), measure.words[level + 2]);
    byId("legend").replaceChildren(...[2, 1, -1, -2].map(entry));
    table.tFoot.replaceChildren(tableRow((column) => column.footer()));
  }
  drawRows();
}

function drawTable() {
  table.tHead.append(tableRow(headerCell));
  if (alone) byId("comparison-heading").textContent = "Ratings";
  const choice = (measure) => button("outlined", () => showMeasure(measure), measure.name);
  if (hasEvidence) byId("measures").append(...[COMPLAINTS, RATINGS].map(choice));
  const thin = sum(data.thin);
  byId("thin-filter").hidden = !thin || thin === data.names.length;
  byId("thin-filter").lastChild.textContent = `Leave out the ${whole(thin)} with fewer than ${data.few} reviews`;
  byId("filters").hidden = byId("pager").hidden = alone;
  const turn = (id, changes) =>
    byId(id).addEventListener("click", () => {
      if (byId(id).getAttribute("aria-disabled") === "true") return;
      drawRows(changes());
      if (table.getBoundingClientRect().top < 0) byId("comparison").scrollIntoView();
    });
  turn("previous", () => ({ first: view.first - PAGE_ROWS }));
  turn("next", () => ({ first: view.first + PAGE_ROWS }));
  turn("all", () => ({ first: 0, all: !view.all }));
  addEventListener("resize", chooseLayout);
  byId("comparison").hidden = false;
  showMeasure(hasEvidence ? COMPLAINTS : RATINGS);
}
