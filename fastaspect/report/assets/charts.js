// Small line charts, one an aspect, each with a dashed line to compare against.

const PLOT = { width: 250, height: 140, left: 30, right: 242, top: 8, bottom: 116 };

function shape(name, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

// Ratings to draw grid lines at: the quarters of the scale, as far as the values reach.
function gridFor(values) {
  const { low, high } = data.scale;
  const present = values.filter((value) => value !== null);
  const step = [1, 2.5, 5, 10]
    .map((factor) => factor * 10 ** Math.floor(Math.log10((high - low) / 5)))
    .find((size) => (high - low) / size <= 5);
  if (!present.length) return [low, high];
  const first = Math.floor(Math.min(...present) / step);
  const last = Math.ceil(Math.max(...present) / step);
  const margin = first === last ? 1 : 0;
  const ticks = [];
  for (let tick = first - margin; tick <= last + margin; tick++) {
    ticks.push(Math.min(high, Math.max(low, Number((tick * step).toPrecision(12)))));
  }
  return [...new Set(ticks)];
}

// `line` and `reference` are points {place, value, hollow, hint}, with places from 0 to steps - 1.
function lineChart({ line, reference, steps, grid, ends, description }) {
  const [low, high] = [grid[0], grid.at(-1)];
  const x = (place) => PLOT.left + 6 + (PLOT.right - PLOT.left - 12) * (place / (steps - 1 || 1));
  const y = (value) => PLOT.bottom - (PLOT.bottom - PLOT.top) * ((value - low) / (high - low));
  const present = (points) => points.filter(({ value }) => value !== null);
  const polyline = (points, style) =>
    shape("polyline", {
      class: style,
      points: present(points)
        .map(({ place, value }) => `${x(place)},${y(value)}`)
        .join(" "),
    });
  const dot = ({ place, value, hollow, hint }) =>
    shape(
      "circle",
      { class: hollow ? "hollow" : "", cx: x(place), cy: y(value), r: steps > 16 ? 1.7 : 2.8 },
      shape("title", {}, hint),
    );
  const label = (text, across, down, anchor) =>
    shape("text", { x: across, y: down, "text-anchor": anchor }, text);
  const brief = (text) => ([...text].length > 18 ? `${[...text].slice(0, 17).join("")}…` : text);
  return shape(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": description },
    grid.flatMap((tick) => [
      shape("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      label(String(tick), PLOT.left - 6, y(tick) + 4, "end"),
    ]),
    label(brief(ends[0]), PLOT.left, PLOT.height - 6, "start"),
    label(brief(ends[1]), PLOT.right, PLOT.height - 6, "end"),
    polyline(line, "line"),
    polyline(reference, "reference"),
    present(line).map(dot),
  );
}

function chartLegend(lineName, referenceName) {
  const entry = (style, name) => element("li", element(`span.key.${style}`), element("bdi", name));
  return element(
    "ul.legend",
    entry("solid", lineName),
    referenceName && entry("dashed", referenceName),
  );
}

function chartFigure(aspect, remark, chart) {
  const caption = element(
    "figcaption",
    element("b", aspectName(aspect)),
    element("span.note", remark),
  );
  return element("figure", caption, chart);
}
