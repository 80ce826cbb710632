// Each subject's trends, with their intervals, the changes that were found, and a table of values.

import { chartLegend, gridFor, lineChart } from "./charts.js";
import { areExact, reviewCount } from "./counts.js";
import { ALL, alone, data, hasEvidence, holdsReviews } from "./data.js";
import { element, headingCell, isolated, note, section, withAttributes } from "./dom.js";
import { tableTools } from "./files.js";
import { changesOf, evidenceButton, sentenceOf } from "./findings.js";
import { counted, percent, sum, tallied } from "./format.js";
import { trendOf } from "./lines.js";
import { opener, openReviews } from "./links.js";
import { colour } from "./pictures.js";
import { isFiltered, onlyThose } from "./selection.js";
import { keyOfTime, timeTicks } from "./times.js";
import { aspectName, edited, kindOf, topicName } from "./topics.js";

const TICKS = 4;
const REFERENCE = ["All reviews", colour("muted"), "4 3"];
const CHANGE = ["A change that is more than chance", colour("change")];

/** A line is of a topic's share of the reviews, in thousandths, or else of a mean rating. */
function measureOf(key) {
  if (typeof key === "number") {
    const [format, tick] = [(value) => percent(value / 1000), (value) => `${value / 10}%`];
    return {
      name: topicName(key),
      unit: "complaints",
      tone: "complaint",
      format,
      tick,
      floor: 0,
      topic: key,
    };
  }
  const isOverall = key === "overall";
  const { decimals } = isOverall ? data.overallScale : data.scale;
  return {
    name: isOverall ? "Overall rating" : aspectName(Number(key.split(" ")[1])),
    unit: isOverall ? "average" : "estimated rating",
    tone: "rating",
    format: (value) => value.toFixed(decimals + 1),
    tick: String,
    floor: null,
  };
}

/** @returns {Scope} */
const scopeOf = (trend, key, step) => ({
  topic: measureOf(key).topic,
  span: [trend.starts[step], trend.stops[step]],
});

/** @param {Trend} trend
 * @param {Line} line */
function pointsOf(subject, trend, line, placeOf) {
  const [key, values, lowers, uppers] = line;
  const { format } = measureOf(key);
  return values.flatMap((value, step) => {
    if (value === null) return [];
    const [lower, upper] = [lowers[step], uppers[step]];
    const figures = `${format(value)} (${format(lower)} to ${format(upper)})`;
    const text = `${trend.labels[step]}: ${figures}, ${areExact() ? "" : "≈"}${counted(trend.reviews[step], "review")}`;
    const place = placeOf((trend.starts[step] + trend.stops[step]) / 2);
    const open = holdsReviews ? () => openReviews(subject, scopeOf(trend, key, step)) : null;
    return { place, value, lower, upper, text, open };
  });
}

function trendChart(subject, trend, line, { ofAll, changes, notes }) {
  const measure = measureOf(line[0]);
  /** @type {Span} */
  const span = [trend.starts[0], trend.stops.at(-1)];
  const placeOf = (time) => (time - span[0]) / (span[1] - span[0]);
  const clamped = (place) => Math.max(0, Math.min(1, place));
  const points = pointsOf(subject, trend, line, placeOf);
  const other = ofAll?.lines.find(([key]) => key === line[0]);
  const reference = other
    ? pointsOf(ALL, ofAll, other, placeOf).filter(({ place }) => place === clamped(place))
    : [];
  const marks = changes.flatMap(({ topic, mark }, index) => {
    const isOn = (kindOf(topic) === "rating" ? "overall" : topic) === line[0];
    if (!isOn || !mark || mark[1] < span[0] || mark[0] > span[1]) return [];
    return {
      from: clamped(placeOf(mark[0])),
      to: clamped(placeOf(mark[1])),
      label: `(${index + 1}) ${mark[2]}`,
    };
  });
  const bounds = points.flatMap(({ lower, upper }) => [lower, upper]);
  const grid = gridFor([measure.floor, ...bounds, ...reference.map(({ value }) => value)]);
  const ticks = timeTicks(span, TICKS).map(([time, name]) => [placeOf(time), name]);
  const isShare = measure.tone === "complaint";
  const legend = [
    [
      isShare ? "Share of reviews that complain" : measure.name,
      colour(isShare ? "bad" : "night"),
      "none",
    ],
    ["90% interval", colour(isShare ? "bad-band" : "night-band")],
    reference.length > 0 && REFERENCE,
    marks.length > 0 && CHANGE,
  ].filter(Boolean);
  const title = `${measure.name}: ${measure.unit}${subject === ALL ? "" : `, for ${data.names[subject]}`}`;
  const node = lineChart({
    ...measure,
    title,
    points,
    reference,
    marks,
    grid,
    ticks,
    legend,
    notes,
  });
  return { node, legend };
}

/** @param {Trend} trend
 * @returns {Rows} */
function trendRows({ starts, stops, labels, reviews, lines }) {
  const headings = lines.flatMap(([key]) => {
    const { name, unit } = measureOf(key);
    return ["", ", lower", ", upper"].map((part) => `${name}: ${unit}${part}`);
  });
  const rows = labels.map((label, step) => [
    ...[label, keyOfTime(starts[step]), keyOfTime(stops[step] - 1), reviews[step]],
    ...lines.flatMap(([key, ...columns]) =>
      columns.map((own) => (typeof key === "number" ? own[step] / 1000 : own[step])),
    ),
  ]);
  return [
    ["Period", "From", "To", areExact() ? "Reviews" : "Reviews (estimated)", ...headings],
    ...rows,
  ];
}

function valuesTable(subject, trend) {
  const { labels, reviews, lines } = trend;
  const valueCell = ([key, ...columns], step) => {
    if (columns[0][step] === null) return element("td", "–");
    const [value, lower, upper] = columns.map((column) => measureOf(key).format(column[step]));
    const bounds = element("small", `${lower.replace("%", "")}–${upper}`);
    return element("td", opener("value", subject, scopeOf(trend, key, step), value, " ", bounds));
  };
  const row = (label, step) =>
    element(
      "tr",
      headingCell("row", isolated(label)),
      element(
        "td",
        opener(
          "value",
          subject,
          scopeOf(trend, "overall", step),
          tallied(reviews[step], areExact()),
        ),
      ),
      lines.map((line) => valueCell(line, step)),
    );
  const headings = ["Period", "Reviews", ...lines.map(([key]) => measureOf(key).name)];
  const head = element(
    "thead",
    element(
      "tr",
      headings.map((heading) => headingCell("col", isolated(heading))),
    ),
  );
  const table = element("table", head, element("tbody", labels.map(row)));
  return element(
    "details.values",
    element("summary", "The values as a table"),
    withAttributes({ tabindex: 0 }, element("div", table)),
  );
}

export function trendSection(subject) {
  const [trend, changes] = [trendOf(subject), changesOf(subject)];
  const titled = (...children) => section(subject, "trends", "Over time", children);
  const stated = changes.map(({ side, finding, key }) =>
    element(`li.${side}`, sentenceOf(finding), " ", evidenceButton(finding, subject, key)),
  );
  const list = stated.length > 0 && [
    isFiltered() &&
      note("These changes were found in the whole file, without the search and the filters."),
    element("ol.changes", stated),
  ];
  const isShown = (key) =>
    !edited().hidden.has(key) && (isFiltered() || !edited().merged.has(edited().leaders[key]));
  const lines = trend?.lines.filter(([key]) => isShown(key)) ?? [];
  if (!lines.length) {
    const few =
      data.span &&
      note(
        "Too few reviews have a date, or they lie too close together, to draw a trend.",
        onlyThose(),
      );
    return (few || list) && titled(few, list && element("div.panel", list));
  }
  const notes = [
    `By ${trend.period ?? "period"}${isFiltered() ? "" : "; those with few reviews are joined"}.`,
    subject === ALL &&
      !alone &&
      !isFiltered() &&
      "The lines are adjusted to a constant mix of names, so one that joins or leaves does not move them.",
    onlyThose(),
  ];
  const options = { ofAll: subject !== ALL && trendOf(ALL) ? trendOf(ALL) : null, changes, notes };
  const charts = lines.map((line) => trendChart(subject, trend, line, options));
  const legend = [REFERENCE, CHANGE].filter((entry) =>
    charts.some((chart) => chart.legend.includes(entry)),
  );
  const missing = areExact() ? reviewCount(subject) - sum(trend.reviews) : 0;
  const name = `Over time${subject === ALL ? "" : ` for ${data.names[subject]}`}`;
  return titled(
    element(
      "p.note",
      [
        notes[0],
        hasEvidence && "Complaints are a share of all reviews in the period.",
        notes[1],
        missing > 0 &&
          `Left out: ${counted(missing, "review")} with no date, or one far from the rest.`,
      ].map((sentence) => sentence && `${sentence} `),
      holdsReviews && element("span.on-screen", "Choose a point to read its reviews. "),
      isFiltered() && element("b", onlyThose()),
    ),
    element(
      "div.panel",
      chartLegend([["90% interval", colour("bad-band")], ...legend]),
      element(
        "div.charts",
        charts.map(({ node }) => node),
      ),
      list,
      valuesTable(subject, { ...trend, lines }),
      element(
        "div.toolbar.on-screen",
        element(
          "span",
          "Values",
          tableTools(name, () => trendRows({ ...trend, lines })),
        ),
      ),
    ),
  );
}
