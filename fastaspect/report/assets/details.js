// One entity's own findings, bars and trends.

import { aspectsSection } from "./aspects.js";
import { data } from "./data.js";
import { button, element, isolated } from "./dom.js";
import { findingsSection } from "./findings.js";
import { counted, rating, whole } from "./format.js";
import { backToTable } from "./table.js";
import { trendSection } from "./trends.js";

export function detailsOf(entity) {
  const [read, given, overall] = [data.reviews, data.given, data.overall].map((all) => all[entity]);
  const facts = [
    counted(read, "review") + (read < given ? ` read, of ${whole(given)}` : ""),
    overall !== null &&
      `rated ${rating(overall, data.overallScale)} out of ${data.overallScale.high}`,
    data.thin[entity] && "too few to compare with the others",
  ];
  const title = element(
    "div",
    element("h2", isolated(data.names[entity])),
    element("p", facts.filter(Boolean).join(" · ")),
  );
  const parts = [findingsSection, aspectsSection, trendSection].map((part) => part(entity));
  return [
    element("header.banner", title, button("back.on-screen", backToTable, "Back to the table")),
    ...parts,
  ];
}
