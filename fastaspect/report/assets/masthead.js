// What the page is of, and the links to its parts.

import { link } from "./address.js";
import { ALL, alone, data } from "./data.js";
import { byId, element, filled, isolated, refill, reveal } from "./dom.js";
import { counted, rating, whole } from "./format.js";
import { linkTo } from "./links.js";
import { FEW_NAMES } from "./paper.js";

export function drawMasthead() {
  const files =
    data.files.length > 3 ? [counted(data.files.length, "file")] : data.files.map(([name]) => name);
  const facts = [
    alone &&
      data.names[0] !== "All reviews" &&
      !document.title.includes(data.names[0]) &&
      data.names[0],
    data.span,
    files.join(", "),
    data.selection.length > 0 && `only ${data.selection.join(", ")}`,
  ];
  filled(byId("summary"), {}, facts.filter(Boolean).map(isolated));
  const [overall, read, repeated] = [
    data.overall.at(ALL),
    data.reviews.at(ALL),
    data.coverage?.repeated,
  ];
  const totals = [
    [whole(read), read === 1 ? "review read" : "reviews read"],
    !alone && [whole(data.names.length), "compared"],
    overall !== null && [
      rating(overall, data.overallScale),
      `average, out of ${data.overallScale.high}`,
    ],
    repeated && [whole(repeated), repeated === 1 ? "repeat left out" : "repeats left out"],
    data.coverage?.unreadable && [whole(data.coverage.unreadable), "unreadable"],
  ];
  const total = ([value, label]) => element("div", element("dt", label), element("dd", value));
  filled(byId("totals"), {}, totals.filter(Boolean).map(total));
}

const linkToPart = (id, text) => link({ at: id }, () => reveal(byId(id)), text);

export function drawContents() {
  const parts = [...document.querySelectorAll("main section[id]:not([hidden])")];
  const links = parts.map((part) => linkToPart(part.id, part.querySelector("h2").textContent));
  const named = !alone && data.names.length <= FEW_NAMES && [...data.names.keys()].map(linkTo);
  refill(byId("contents"), links, named && element("span", "Findings for", named));
  refill(
    byId("skip"),
    document.querySelector("#trends .plot") && linkToPart("trends", "Skip to the charts"),
  );
}
