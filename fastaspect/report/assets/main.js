// Puts the page together, and draws each part again when its share of the address changes.

import { aboutSection, unreadNotice } from "./about.js";
import { chosen, keyOf, onAddress } from "./address.js";
import { aspectsSection } from "./aspects.js";
import { comparedSection } from "./compare.js";
import { ALL, alone, data, hasEvidence, holdsReviews, remembered } from "./data.js";
import { detailsOf } from "./details.js";
import { byId, element, refill, reveal } from "./dom.js";
import { drawFilters, updateControls } from "./filters.js";
import { findingsSection } from "./findings.js";
import { PANEL, revealDetails } from "./links.js";
import { drawContents, drawMasthead } from "./masthead.js";
import { searchableTexts } from "./matching.js";
import { drawPanel } from "./panel.js";
import { prepareForPaper } from "./paper.js";
import { resultCount, results } from "./results.js";
import { FILTERS, isFiltered } from "./selection.js";
import { chosenEntity, drawRows, drawTable, TABLE, updateTicks } from "./table.js";
import { EDITS } from "./topics.js";
import { trendSection } from "./trends.js";

const hasTable = !alone || !hasEvidence;
const hasReviews = data.reviews.at(ALL) > 0;
const COUNTS = [...FILTERS, ...EDITS];

/** What a link asks for and the report does not have. */
function missingPart() {
  if (alone) return null;
  if (chosen("name") !== null) return chosenEntity() < 0 ? chosen("name") : null;
  return chosen("at") !== null && !byId(chosen("at")) ? chosen("at") : null;
}

function drawLost() {
  byId("lost").hidden = missingPart() === null;
  byId("lost").textContent =
    `This link (${missingPart() ?? ""}) matches no name in this report. Try the search.`;
}

function drawResults() {
  byId("found").textContent = resultCount();
  refill(byId("results"), results());
}

function drawDetails() {
  byId("details").hidden = chosenEntity() < 0;
  refill(byId("details"), chosenEntity() >= 0 && detailsOf(chosenEntity()));
}

/** Each part of the page, with the parameters that it depends on.
 * @type {[string[], (() => void) | false][]} */
const PARTS = [
  [EDITS, hasReviews && (() => refill(byId("leading"), findingsSection(ALL)))],
  [COUNTS, holdsReviews && drawResults],
  [COUNTS, hasReviews && (() => refill(byId("counted"), aspectsSection(ALL), trendSection(ALL)))],
  [[...COUNTS, ...TABLE], hasTable && drawRows],
  [[...COUNTS, "compare"], !alone && (() => refill(byId("ticked"), comparedSection()))],
  [[...COUNTS, "name"], drawDetails],
  [[...COUNTS, ...PANEL], drawPanel],
];
const redraws = PARTS.flatMap(([keys, part]) =>
  part ? remembered(() => keyOf(...keys), part) : [],
);

function draw() {
  updateControls();
  for (const redraw of redraws) redraw();
  updateTicks();
  drawLost();
  byId("findings")?.querySelector(".unfiltered").toggleAttribute("hidden", !isFiltered());
}

function revealPlace() {
  if (missingPart() !== null) byId("comparison").scrollIntoView();
  else if (byId(chosen("at") ?? "")) reveal(byId(chosen("at")));
  else if (chosenEntity() >= 0) revealDetails();
  else if (byId("compared")) reveal(byId("compared"));
  else if (isFiltered()) reveal(byId("search-section"));
}

drawMasthead();
refill(
  byId("notices"),
  data.remarks.map((remark) => element("p.notice", remark)),
  unreadNotice(),
);
byId("search-section").hidden = !holdsReviews;
if (holdsReviews) drawFilters();
if (hasTable) drawTable();
draw();
byId("end").append(aboutSection());
drawContents();
revealPlace();

let place = keyOf("name", "at");
onAddress((isNavigation) => {
  draw();
  // The browser restores the scrolling of a view that it has shown, but not of a pasted link.
  if (isNavigation && place !== keyOf("name", "at")) revealPlace();
  place = keyOf("name", "at");
});
addEventListener("beforeprint", prepareForPaper);
if (holdsReviews) setTimeout(searchableTexts, 100);
