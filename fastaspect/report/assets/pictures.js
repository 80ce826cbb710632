// A chart as a picture of its own, with its title and legend, to download as SVG or PNG.

import { element, shape } from "./dom.js";
import { download, tool } from "./files.js";
import { shortened } from "./format.js";

const rootStyle = getComputedStyle(document.documentElement);
/** A colour of page.css. A picture must carry its colours itself. */
export const colour = (name) => rootStyle.getPropertyValue(`--${name}`).trim();

const MARGIN = 20;
const PICTURE_WIDTH = 760;
const LINE_CHARACTERS = 110;
const PIXELS_A_UNIT = 2.5;

export const caption = (text, x, y, attributes = {}) =>
  shape("text", { x, y, fill: colour("muted"), ...attributes }, text);

/** A legend's entry is [name, fill], or [name, stroke, dashes] for a line. */
export function swatch([, paint, dashes], x, y) {
  return dashes === undefined
    ? shape("rect", { x, y: y - 6, width: 22, height: 12, rx: 2, fill: paint })
    : shape("path", {
        d: `M${x} ${y}h22`,
        stroke: paint,
        "stroke-width": 2,
        "stroke-dasharray": dashes,
      });
}

const wrapped = (text) =>
  text.match(new RegExp(`\\S.{0,${LINE_CHARACTERS}}(?=\\s|$)|\\S{1,${LINE_CHARACTERS}}`, "gu")) ??
  [];

/** @param {{title: string, notes: string[], legend: any[], drawing: SVGSVGElement}} parts */
function picture({ title, notes, legend, drawing }) {
  const inner = PICTURE_WIDTH - 2 * MARGIN;
  const lines = notes.filter(Boolean).flatMap(wrapped);
  const top = MARGIN + 36 + 17 * lines.length;
  const { width, height } = drawing.viewBox.baseVal;
  const bottom = top + (inner * height) / width;
  const total = Math.ceil(bottom + 22 * Math.ceil(legend.length / 3) + MARGIN + 4);
  for (const [name, value] of Object.entries({
    x: MARGIN,
    y: top,
    width: inner,
    height: bottom - top,
  }))
    drawing.setAttribute(name, `${value}`);
  drawing.setAttribute("overflow", "visible");
  drawing.removeAttribute("aria-hidden");
  const entries = legend.map((entry, at) => {
    const [x, y] = [MARGIN + ((at % 3) * inner) / 3, bottom + 18 + 22 * Math.floor(at / 3)];
    return [swatch(entry, x, y), caption(entry[0], x + 28, y + 4)];
  });
  const size = { width: PICTURE_WIDTH, height: total };
  const font = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 12.5 };
  const heading = { fill: colour("ink"), "font-size": 19, "font-weight": 700 };
  const svg = shape(
    "svg",
    { ...size, ...font, viewBox: `0 0 ${PICTURE_WIDTH} ${total}` },
    shape("title", {}, title),
    shape("rect", { ...size, fill: colour("paper") }),
    caption(shortened(title, 70), MARGIN, MARGIN + 16, heading),
    lines.map((line, at) => caption(line, MARGIN, MARGIN + 37 + 17 * at)),
    drawing,
    entries,
  );
  // XML has no way to write these characters.
  return new XMLSerializer().serializeToString(svg).replace(/[\v\f\ufffe\uffff]/g, " ");
}

async function rasterised(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [PIXELS_A_UNIT * image.width, PIXELS_A_UNIT * image.height];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

/** `partsOf` gives the notes, the legend and a new drawing. */
export function pictureTools(title, partsOf) {
  const svg = () => {
    const parts = partsOf();
    return picture({ ...parts, title, notes: [document.title, ...parts.notes] });
  };
  const asPng = async () => download(title, "png", await rasterised(svg()));
  const asSvg = () => download(title, "svg", new Blob([svg()], { type: "image/svg+xml" }));
  return element("span.tools.on-screen", tool("PNG", title, asPng), tool("SVG", title, asSvg));
}
