// Hands tables and files to the reader.

import { button, element, withAttributes } from "./dom.js";

const FORMULA = /^\s*[=+\-@＝＋－＠]/;
const DECIMALS = 4;

/** @param {Blob} blob */
export function download(name, extension, blob) {
  const stem = name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");
  const href = URL.createObjectURL(blob);
  withAttributes({ href, download: `${stem.slice(0, 80)}.${extension}` }, element("a")).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** A spreadsheet would run a text that starts like a formula, so that gets an apostrophe. */
function cellText(cell, separator) {
  if (typeof cell === "number")
    return Number.isFinite(cell) ? `${Number(cell.toFixed(DECIMALS))}` : "";
  const text = FORMULA.test(cell ?? "") ? `'${cell}` : (cell ?? "");
  return /["\r\n]/.test(text) || text.includes(separator)
    ? `"${text.replaceAll('"', '""')}"`
    : text;
}

/** @param {Rows} rows */
const delimited = (rows, separator) =>
  rows.map((row) => `${row.map((cell) => cellText(cell, separator)).join(separator)}\r\n`).join("");

/** A small button whose label, for a screen reader, also says what it is for. */
export const tool = (label, what, action) =>
  withAttributes({ "aria-label": `${label}: ${what}` }, button("tool", action, label));

/** @param {() => Rows} rowsOf */
export function tableTools(name, rowsOf) {
  const status = withAttributes({ role: "status" }, element("span.note"));
  const copy = async () => {
    const rows = rowsOf();
    try {
      await navigator.clipboard.writeText(delimited(rows, "\t"));
      status.textContent = "Copied.";
    } catch {
      status.textContent = "The browser does not allow copying. Download the CSV file.";
    }
  };
  // Excel reads a file as UTF-8 only if it has the byte-order mark.
  const save = () =>
    download(name, "csv", new Blob(["\ufeff", delimited(rowsOf(), ",")], { type: "text/csv" }));
  return element("span.tools.on-screen", status, tool("Copy", name, copy), tool("CSV", name, save));
}
