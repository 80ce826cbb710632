// The names that the reader has ticked, side by side on every aspect and on their main themes.

import { allChosen, go } from "./address.js";
import { areExact, countOf, meanStars, reviewCount, saidOf } from "./counts.js";
import { ALL, data, hasEvidence, hasOverall } from "./data.js";
import { button, element, headingCell, isolated, note, section, withAttributes } from "./dom.js";
import { tableTools } from "./files.js";
import { percent, rating, tallied } from "./format.js";
import { shareWithin } from "./lines.js";
import { linkTo, opener } from "./links.js";
import { onlyThose, SAMPLE_WEIGHT } from "./selection.js";
import { ASPECTS, aspectName, isTheme, SIDES, sideOf, topicName } from "./topics.js";

const THEMES_COMPARED = 10;

/** Groups of topics under their headings, each with the largest share among these entities first. */
function topicsToCompare(entities) {
  const largest = new Map();
  for (const entity of entities)
    for (const { topic, reviews } of saidOf(entity).values())
      largest.set(topic, Math.max(largest.get(topic) ?? 0, reviews / reviewCount(entity)));
  const topics = [...largest.keys()].sort((one, other) => largest.get(other) - largest.get(one));
  const themes = topics.filter((topic) => isTheme(topic) && sideOf(topic) === "complaint");
  const groups = {
    [SIDES.complaint]: topics.filter((topic) => topic < ASPECTS),
    "Complaints that recur": themes.slice(0, THEMES_COMPARED),
    [SIDES.praise]: topics.filter((topic) => topic >= ASPECTS && !isTheme(topic)),
  };
  return {
    groups: Object.entries(groups).filter(([, own]) => own.length),
    longest: Math.max(...largest.values()),
  };
}

function shareCell(entity, topic, longest) {
  const [count, reviews] = [countOf(entity, topic), reviewCount(entity)];
  if (!reviews) return element("td", "–");
  const weight = areExact(topic) ? 1 : SAMPLE_WEIGHT;
  const [share, lower, upper] = shareWithin(count / weight, reviews / weight);
  const fill = element("span.fill");
  fill.style.setProperty("--length", `${share / longest}`);
  const bounds = element("small", ` ${percent(lower).replace("%", "")}–${percent(upper)}`);
  return element(
    `td.${sideOf(topic)}`,
    opener("cell", entity, { topic }, element("span.score", percent(share)), bounds, fill),
  );
}

export function comparedSection() {
  const entities = allChosen("compare")
    .map((name) => data.names.indexOf(name))
    .filter((entity) => entity >= 0);
  if (entities.length < 2)
    return (
      entities.length > 0 &&
      element("p.note.on-screen.lone", "Tick another name to compare the two.")
    );
  const { groups, longest } = topicsToCompare(entities);
  const row = (name, cellOf) =>
    element("tr", headingCell("row", isolated(name)), entities.map(cellOf));
  const figure = (entity, value, scale) =>
    element(
      "td",
      value === null
        ? "–"
        : opener("count", entity, {}, element("span.score", rating(value, scale))),
    );
  const rated = hasEvidence ? [] : [...data.aspects.keys()];
  const table = element(
    "table",
    element(
      "thead",
      element(
        "tr",
        element("td"),
        entities.map((entity) => headingCell("col", linkTo(entity))),
      ),
    ),
    element(
      "tbody",
      row("Reviews", (entity) =>
        element("td", opener("count", entity, {}, tallied(reviewCount(entity), areExact()))),
      ),
      hasOverall &&
        row("Overall", (entity) => figure(entity, meanStars(entity), data.overallScale)),
      rated.map((aspect) =>
        row(aspectName(aspect), (entity) =>
          figure(entity, data.ratings[entity][aspect], data.scale),
        ),
      ),
    ),
    groups.map(([heading, topics]) =>
      element(
        "tbody",
        element(
          "tr",
          withAttributes(
            { colspan: entities.length + 1 },
            headingCell("rowgroup", element(`span.eyebrow.${sideOf(topics[0])}`, heading)),
          ),
        ),
        topics.map((topic) => row(topicName(topic), (entity) => shareCell(entity, topic, longest))),
      ),
    ),
  );
  const rows = () => [
    ["Measure", ...entities.map((entity) => data.names[entity])],
    [areExact() ? "Reviews" : "Reviews (estimated)", ...entities.map(reviewCount)],
    ...(hasOverall ? [["Overall", ...entities.map(meanStars)]] : []),
    ...rated.map((aspect) => [
      aspectName(aspect),
      ...entities.map((entity) => data.ratings[entity][aspect]),
    ]),
    ...groups.flatMap(([, topics]) =>
      topics.map((topic) => [
        `${topicName(topic)}: ${sideOf(topic)} share`,
        ...entities.map((entity) => countOf(entity, topic) / reviewCount(entity)),
      ]),
    ),
  ];
  return section(
    ALL,
    "compared",
    "Compared",
    note(
      hasEvidence &&
        "The share of each name’s reviews that say it, with its 90% interval. Where two intervals overlap much, the gap may be chance.",
      onlyThose(),
    ),
    element(
      "div.panel",
      withAttributes({ tabindex: 0 }, element("div.scrolling", table)),
      element(
        "div.toolbar.on-screen",
        button("link", () => go({ compare: null }), "Stop comparing"),
        tableTools("Compared", rows),
      ),
    ),
  );
}
