// Each subject's trends, with their intervals, the changes that were found, and a table of values.

// A line is of a topic's share of the reviews, in thousandths, or else of a mean rating.
function measureOf(key) {
  if (typeof key === "number") {
    const format = (value) => percent(value / 1000);
    return { name: topicName(key), unit: "complaints", style: "complaint", format, tick: (value) => `${value / 10}%`, floor: 0 };
  }
  const isOverall = key === "overall";
  const { decimals } = isOverall ? data.overallScale : data.scale;
  return {
    name: isOverall ? "Overall rating" : aspectName(Number(key.split(" ")[1])),
    unit: isOverall ? "average" : "estimated rating",
    style: "rating",
    format: (value) => value.toFixed(decimals + 1),
    tick: String,
    floor: null,
  };
}

function pointsOf(trend, [key, values, lowers, uppers], placeOf) {
  const { format } = measureOf(key);
  return values.flatMap((value, step) => {
    if (value === null) return [];
    const [lower, upper] = [lowers[step], uppers[step]];
    const figures = `${format(value)} (${format(lower)} to ${format(upper)})`;
    const text = `${trend.labels[step]}: ${figures}, ${counted(trend.reviews[step], "review")}`;
    const place = placeOf((trend.starts[step] + trend.stops[step]) / 2);
    return { place, value, lower, upper, text };
  });
}

function trendChart(subject, line, changes) {
  const { trend } = profileOf(subject);
  const { name, unit, style, tick, floor } = measureOf(line[0]);
  const placeOf = (time) => (time - trend.starts[0]) / (trend.stops.at(-1) - trend.starts[0]);
  const within = (place) => Math.max(0, Math.min(1, place));
  const points = pointsOf(trend, line, placeOf);
  const ofAll = subject !== ALL && data.all.trend?.lines.find(([key]) => key === line[0]);
  const reference = ofAll ? pointsOf(data.all.trend, ofAll, placeOf).filter(({ place }) => place === within(place)) : [];
  const marks = changes.flatMap(({ topic, side, span }, index) => {
    if ((kindOf(topic) === "rating" ? "overall" : topic) !== line[0] || !span) return [];
    const [from, to] = span.map(placeOf).map(within);
    return { from, to, style: side, label: String(index + 1) };
  });
  const bounds = points.flatMap(({ lower, upper }) => [lower, upper]);
  const grid = gridFor([floor, ...bounds, ...reference.map(({ value }) => value)]);
  const ends = [trend.labels[0], trend.labels.at(-1)];
  return element(
    `figure.${style}`,
    element("figcaption", element("b", element("bdi", name)), " ", element("span.note", unit)),
    lineChart({ name: `${name}, ${unit}`, points, reference, marks, grid, tick, ends }),
  );
}

function valuesTable({ labels, reviews, lines }) {
  const cell = (scope, text) => withAttributes({ scope }, element("th", element("bdi", text)));
  const headings = ["Period", "Reviews", ...lines.map(([key]) => measureOf(key).name)];
  const valueCell = ([key, ...columns], step) => {
    if (columns[0][step] === null) return element("td", "–");
    const [value, lower, upper] = columns.map((column) => measureOf(key).format(column[step]));
    return element("td", value, " ", element("small", `${lower.replace("%", "")}–${upper}`));
  };
  const rows = labels.map((label, step) =>
    element("tr", cell("row", label), element("td", whole(reviews[step])), lines.map((line) => valueCell(line, step))),
  );
  const table = element(
    "table",
    element("thead", element("tr", headings.map((heading) => cell("col", heading)))),
    element("tbody", rows),
  );
  const scroller = withAttributes({ tabindex: 0 }, element("div", table));
  return element("details.values", element("summary", "The values as a table"), scroller);
}

function trendSection(subject) {
  const { trend } = profileOf(subject);
  const changes = changesOf(subject);
  const stated = changes.map(({ side, finding }) =>
    element(`li.${side}`, finding[1], " ", evidenceButton(finding)),
  );
  const list = stated.length > 0 && element("ol.changes", stated);
  if (!trend?.lines.length) {
    const few = data.span && note("Too few reviews have a date, or they lie too close together, to draw a trend.");
    return (few || list) && section(subject, "trends", "Over time", few, list && element("div.panel", list));
  }
  const missing = data.reviews.at(subject) - sum(trend.reviews);
  const charts = element("div.charts", trend.lines.map((line) => trendChart(subject, line, changes)));
  const hasReference = charts.querySelector(".reference:not([points=''])");
  return section(
    subject,
    "trends",
    "Over time",
    note(
      `By ${trend.period ?? "period"}; those with few reviews are joined.`,
      hasEvidence && "Complaints are a share of all reviews in the period.",
      subject === ALL && !alone && "The lines are adjusted to a constant mix of names, so one that joins or leaves does not move them.",
      missing > 0 && `Left out: ${counted(missing, "review")} with no date, or one far from the rest.`,
    ),
    element(
      "div.panel",
      chartLegend([
        ["band", "90% interval"],
        hasReference && ["dashed", "All reviews"],
        charts.querySelector(".change") && ["shaded", "A change that is more than chance"],
      ]),
      charts,
      list,
      valuesTable(trend),
    ),
  );
}
