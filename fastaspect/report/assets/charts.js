// Small line charts, whose values can be read by pointer, touch and keyboard.

const PLOT = { width: 320, height: 150, left: 38, right: 314, top: 14, bottom: 128 };

function shape(name, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

// Round values to draw grid lines at, which cover the values.
function gridFor(values) {
  const present = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...present), Math.max(...present)];
  const range = high - low || Math.abs(high) || 1;
  const step = [1, 2, 5, 10]
    .map((factor) => factor * 10 ** Math.floor(Math.log10(range / 4)))
    .find((size) => range / size <= 4);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(9)));
}

// Points are {place, value, lower, upper, text}, with places from 0 to 1. `reference` is a dashed
// line, and `marks` are {from, to, style, label}.
function lineChart({ name, points, reference = [], marks = [], grid, tick = String, ends }) {
  const { width, height, left, right, top, bottom } = PLOT;
  const x = (place) => left + (right - left) * place;
  const y = (value) => bottom - (bottom - top) * ((value - grid[0]) / (grid.at(-1) - grid[0]));
  const path = (own, key) => own.map((point) => `${x(point.place)},${y(point[key])}`).join(" ");
  const label = (text, across, down, anchor, style = "") =>
    shape("text", { x: across, y: down, "text-anchor": anchor, class: style }, text);
  const brief = (text) => ([...text].length > 24 ? `${[...text].slice(0, 23).join("")}…` : text);
  const band = "lower" in points[0] && `${path(points, "upper")} ${path([...points].reverse(), "lower")}`;
  const cursor = shape("circle", { class: "cursor", r: 4.5 });
  const svg = shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    marks.map(({ from, to, style, label: text }) => [
      shape("rect", {
        class: x(to) - x(from) < 3 ? "change edge" : "change",
        x: x(from),
        y: top,
        width: Math.max(x(to) - x(from), 2),
        height: bottom - top,
      }),
      label(text, Math.min(x(from), right - 6), top - 3, "middle", style),
    ]),
    grid.map((value) => [
      shape("line", { x1: left, x2: right, y1: y(value), y2: y(value) }),
      label(tick(value), left - 6, y(value) + 4, "end"),
    ]),
    label(brief(ends[0]), left, height - 5, "start"),
    label(brief(ends[1]), right, height - 5, "end"),
    band && shape("polygon", { class: "interval", points: band }),
    shape("polyline", { class: "reference", points: path(reference, "value") }),
    shape("polyline", { class: "line", points: path(points, "value") }),
    points.map(({ place, value }) => shape("circle", { cx: x(place), cy: y(value), r: 2 })),
    cursor,
  );
  const readout = element("p.readout");
  const plot = withAttributes(
    { tabindex: 0, role: "slider", "aria-label": name, "aria-valuemin": 0, "aria-valuemax": points.length - 1 },
    element("div.plot", svg),
  );
  let current;
  const choose = (index) => {
    current = Math.max(0, Math.min(points.length - 1, index));
    const { place, value, text } = points[current];
    filled(cursor, { cx: x(place), cy: y(value) }, []);
    filled(plot, { "aria-valuenow": current, "aria-valuetext": text }, []);
    readout.textContent = text;
  };
  const follow = ({ clientX }) => {
    const box = svg.getBoundingClientRect();
    const gaps = points.map(({ place }) => Math.abs(box.left + (x(place) * box.width) / width - clientX));
    choose(gaps.indexOf(Math.min(...gaps)));
  };
  plot.addEventListener("pointerdown", follow);
  plot.addEventListener("pointermove", follow);
  plot.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    choose(current + move);
  });
  choose(Infinity);
  return [plot, readout];
}

function chartLegend(entries) {
  const entry = ([style, name]) => element("li", element(`span.key.${style}`), name);
  return element("ul.legend", entries.filter(Boolean).map(entry));
}
