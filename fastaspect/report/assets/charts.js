// Small line charts, whose values can be read by pointer, touch and keyboard.

import { button, element, filled, isolated, shape, withAttributes } from "./dom.js";
import { shortened } from "./format.js";
import { caption, colour, pictureTools, swatch } from "./pictures.js";

const PLOT = { width: 320, height: 150, left: 38, right: 314, top: 14, bottom: 128 };
const TYPE_SIZE = 10;
// About how wide a letter is, and how far apart the lines of labels are.
const [LETTER_WIDTH, LABEL_LINE] = [0.56 * TYPE_SIZE, 11];
const TONES = { complaint: ["bad", "bad-band"], rating: ["night", "night-band"] };

/** Round values to draw grid lines at, which cover the values. */
export function gridFor(values) {
  const present = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...present), Math.max(...present)];
  const range = high - low || Math.abs(high) || 1;
  const step = [1, 2, 5, 10]
    .map((factor) => factor * 10 ** Math.floor(Math.log10(range / 4)))
    .find((size) => range / size <= 4);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, i) =>
    Number(((first + i) * step).toPrecision(9)),
  );
}

const across = (place) => PLOT.left + (PLOT.right - PLOT.left) * place;
const upTo = (grid) => (value) =>
  PLOT.bottom - (PLOT.bottom - PLOT.top) * ((value - grid[0]) / (grid.at(-1) - grid[0]));

/** The middle of a text that should be centred on `x`, but stay within the chart. */
function within(text, x) {
  const half = (LETTER_WIDTH * text.length) / 2;
  return Math.max(half, Math.min(PLOT.width - half, x));
}

/** Each change is shaded, and labelled on a line of its own above the plot. */
function changeMarks(marks) {
  const pairs = marks.map(({ from, to, label }, index) => {
    const [x, width, y] = [
      across(from),
      across(to) - across(from),
      PLOT.top - 4 - LABEL_LINE * index,
    ];
    const [fill, text] = [colour(width < 3 ? "change-edge" : "change"), shortened(label, 50)];
    const style = {
      "text-anchor": "middle",
      "font-weight": 700,
      fill: colour("ink"),
      class: "change-label",
    };
    return [
      shape("rect", {
        class: "change",
        fill,
        x,
        y: y + 3,
        width: Math.max(width, 2),
        height: PLOT.bottom - y - 3,
      }),
      caption(text, within(text, x + width / 2), y, style),
    ];
  });
  // The labels come last, so that no shading covers one.
  return [pairs.map(([shading]) => shading), pairs.map(([, label]) => label)];
}

function lineDrawing({ points, reference = [], marks = [], grid, tick = String, ticks, tone }) {
  const { width, height, left, right, bottom } = PLOT;
  const [y, [stroke, band]] = [upTo(grid), TONES[tone].map(colour)];
  const path = (own, key) =>
    own.map((point) => `${across(point.place)},${y(point[key])}`).join(" ");
  const above = LABEL_LINE * Math.max(marks.length - 1, 0);
  const line = { fill: "none", "stroke-linejoin": "round" };
  return shape(
    "svg",
    {
      viewBox: `0 ${-above} ${width} ${height + above}`,
      "aria-hidden": true,
      "font-size": TYPE_SIZE,
    },
    changeMarks(marks),
    grid.map((value) => [
      shape("path", { d: `M${left} ${y(value)}H${right}`, stroke: colour("rule") }),
      caption(tick(value), left - 6, y(value) + 4, { "text-anchor": "end" }),
    ]),
    ticks.map(([place, name]) => {
      const [x, text] = [across(place), shortened(name, 16)];
      return [
        shape("path", { d: `M${x} ${bottom}v4`, stroke: colour("muted") }),
        caption(text, within(text, x), height - 6, { "text-anchor": "middle", class: "tick" }),
      ];
    }),
    "lower" in points[0] &&
      shape("polygon", {
        class: "interval",
        fill: band,
        "fill-opacity": 0.8,
        points: `${path(points, "upper")} ${path(points.toReversed(), "lower")}`,
      }),
    reference.length > 0 &&
      shape("polyline", {
        ...line,
        stroke: colour("muted"),
        "stroke-dasharray": "4 3",
        points: path(reference, "value"),
      }),
    shape("polyline", { ...line, stroke, "stroke-width": 1.8, points: path(points, "value") }),
    points.map(({ place, value }) =>
      shape("circle", { cx: across(place), cy: y(value), r: 2, fill: stroke }),
    ),
  );
}

/** The chart as a slider through its points, and the readout of the one that is chosen. */
function readable(chart) {
  const [{ points, title, grid }, svg] = [chart, lineDrawing(chart)];
  const cursor = svg.appendChild(shape("circle", { class: "cursor", r: 4.5 }));
  let current = 0;
  const open = () => points[current].open?.();
  // The keyboard has Enter for this, and needs no second stop.
  const readout = points[0].open
    ? withAttributes({ tabindex: -1 }, button("readout", open))
    : element("p.readout");
  const plot = withAttributes(
    {
      tabindex: 0,
      role: "slider",
      "aria-label": title,
      "aria-valuemin": 0,
      "aria-valuemax": points.length - 1,
    },
    element("div.plot", svg),
  );
  const choose = (index) => {
    current = Math.max(0, Math.min(points.length - 1, index));
    const { place, value, text } = points[current];
    filled(cursor, { cx: across(place), cy: upTo(grid)(value) }, []);
    filled(plot, { "aria-valuenow": current, "aria-valuetext": text }, []);
    readout.textContent = text;
  };
  let isTouched = false;
  const follow = ({ clientX, pointerType }) => {
    const box = svg.getBoundingClientRect();
    const gaps = points.map(({ place }) =>
      Math.abs(box.left + (across(place) * box.width) / PLOT.width - clientX),
    );
    choose(gaps.indexOf(Math.min(...gaps)));
    isTouched = pointerType === "touch";
  };
  plot.addEventListener("pointerdown", follow);
  plot.addEventListener("pointermove", follow);
  // A finger cannot hover, so its tap only reads the value, and a tap on the readout opens it.
  plot.addEventListener("click", () => isTouched || open());
  plot.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity, Enter: 0 }[
      event.key
    ];
    if (move === undefined) return;
    event.preventDefault();
    if (move) choose(current + move);
    else open();
  });
  choose(Infinity);
  return [plot, readout];
}

/** Points are {place, value, lower, upper, text, open}, with places from 0 to 1. `reference` is a
 * dashed line, `marks` are {from, to, label}, and `ticks` are [place, name]. `legend` and `notes`
 * go into its picture. */
export function lineChart(chart) {
  const { name, unit, title, tone, legend, notes } = chart;
  const tools = pictureTools(title, () => ({ notes, legend, drawing: lineDrawing(chart) }));
  const heading = element("span", element("b", isolated(name)), " ", element("span.note", unit));
  return element(`figure.${tone}`, element("figcaption", heading), readable(chart), tools);
}

/** The entries are as `swatch` takes them. */
export function chartLegend(entries) {
  const key = (entry) =>
    shape("svg", { class: "key", viewBox: "0 0 22 12", "aria-hidden": true }, swatch(entry, 0, 6));
  return element(
    "ul.legend",
    entries.map((entry) => element("li", key(entry), entry[0])),
  );
}
