// Praise and complaints on each aspect as bars, with their themes under them.

import { areExact, reviewCount, saidOf } from "./counts.js";
import { ALL, data, holdsReviews, profileOf } from "./data.js";
import { button, element, forScreenReaders, isolated, note, section, shape } from "./dom.js";
import { editsBar } from "./editing.js";
import { tableTools } from "./files.js";
import { percent, ratingUnit, shortened, tallied } from "./format.js";
import { opener, themeChip } from "./links.js";
import { caption, colour, pictureTools } from "./pictures.js";
import { isFiltered, onlyThose } from "./selection.js";
import { ASPECTS, aspectName, isTheme, plainName, SIDES, sideOf } from "./topics.js";

const CHIPS_SHOWN = 5;
const BARS = { width: 720, names: 150, label: 95, row: 28 };

function bar(subject, said, side, longest) {
  if (!said)
    return element(
      `div.bar.${side}`,
      element("span.count.note", `No ${side === "praise" ? side : "complaints"}`),
    );
  const fill = element("span.fill");
  fill.style.setProperty("--length", `${said.reviews / longest}`);
  const words = forScreenReaders(side === "praise" ? " praise it " : " complain ");
  const share = element("span.note", percent(said.reviews / reviewCount(subject)));
  const count = element(
    "span.count",
    element("b", tallied(said.reviews, areExact())),
    words,
    " ",
    share,
  );
  return opener(`bar.${side}`, subject, { topic: said.topic }, fill, count);
}

/** The themes past the first few are `beyond` a button on the screen, and all are on paper. */
function themeList(subject, themes, side) {
  const chips = themes
    .filter(({ topic }) => sideOf(topic) === side)
    .map((said) => themeChip(subject, said));
  const beyond = chips.length > CHIPS_SHOWN + 1 ? chips.slice(CHIPS_SHOWN) : [];
  for (const chip of beyond) chip.className = "beyond";
  const showRest = ({ currentTarget }) => {
    for (const chip of beyond) chip.className = "";
    currentTarget.parentNode.remove();
    beyond[0].querySelector("button")?.focus();
  };
  const more =
    beyond.length > 0 && element("li.on-screen", button("chip", showRest, `${beyond.length} more`));
  return element(`ul.chips.${side}`, chips, more);
}

function barsDrawing(subject, aspects, said, longest) {
  const { width, names, label, row } = BARS;
  const [middle, reach] = [(width + names) / 2, (width - names) / 2 - label];
  const rows = aspects.map((aspect, at) => {
    const y = row * at;
    const sides = [-1, 1].map((sign) => {
      const reviews = said.get(sign < 0 ? aspect : ASPECTS + aspect)?.reviews ?? 0;
      const [length, fill] = [
        (reach * reviews) / longest,
        colour(sign < 0 ? "bad-bar" : "good-bar"),
      ];
      const text = `${tallied(reviews, areExact())} (${percent(reviews / reviewCount(subject))})`;
      return [
        shape("rect", {
          x: middle + sign - (sign < 0 ? length : 0),
          y: y + 3,
          width: length,
          height: row - 6,
          fill,
        }),
        caption(text, middle + sign * (length + 7), y + 18, {
          "text-anchor": sign < 0 ? "end" : "start",
        }),
      ];
    });
    return [
      caption(shortened(aspectName(aspect), 22), 0, y + 18, {
        fill: colour("ink"),
        "font-weight": 700,
      }),
      sides,
    ];
  });
  return shape("svg", { viewBox: `0 0 ${width} ${row * aspects.length}` }, rows);
}

function aspectTools(subject, aspects, themes, said, longest) {
  const [of, reviews] = [
    subject === ALL ? "" : ` for ${data.names[subject]}`,
    reviewCount(subject),
  ];
  const estimated = areExact() ? "" : " (estimated)";
  const figures = (topic) => [
    said.get(topic)?.reviews ?? 0,
    (said.get(topic)?.reviews ?? 0) / reviews,
  ];
  const aspectRows = () => [
    [
      "Aspect",
      `Complaints${estimated}`,
      "Complaint share",
      `Praise${estimated}`,
      "Praise share",
      "Reviews",
      "Rating lost",
    ],
    ...aspects.map((a) => [
      aspectName(a),
      ...figures(a),
      ...figures(ASPECTS + a),
      reviews,
      said.get(a)?.lost,
    ]),
  ];
  const themeRows = () => [
    [
      "Theme",
      "Kind",
      "Aspect",
      themes.every(({ topic }) => areExact(topic)) ? "Reviews" : "Reviews (estimated)",
      "Share",
    ],
    ...themes.map(({ topic }) => [
      plainName(topic),
      sideOf(topic),
      data.aspects[data.topics[topic][2]]?.name,
      ...figures(topic),
    ]),
  ];
  const parts = () => ({
    notes: [
      `Reviews that speak of each aspect, out of ${tallied(reviews, areExact())}.`,
      onlyThose(),
    ],
    legend: [
      ["Complaints", colour("bad-bar")],
      ["Praise", colour("good-bar")],
    ],
    drawing: barsDrawing(subject, aspects, said, longest),
  });
  const title = `Praise and complaints${of}`;
  return element(
    "div.toolbar.on-screen",
    aspects.length > 0 &&
      element("span", "Aspects", tableTools(title, aspectRows), pictureTools(title, parts)),
    themes.length > 0 && element("span", "Themes", tableTools(`Themes${of}`, themeRows)),
  );
}

export function aspectsSection(subject) {
  const said = saidOf(subject);
  const titled = (...children) => section(subject, "aspects", "Praise and complaints", children);
  if (!said.size)
    return (
      profileOf(subject).said.length > 0 && titled(note("None in these reviews.", onlyThose()))
    );
  const bars = [...said.values()].filter(({ topic }) => !isTheme(topic));
  // What a complaint costs is known only for the whole file.
  if (isFiltered()) bars.sort((one, other) => other.reviews - one.reviews);
  const longest = Math.max(...bars.map(({ reviews }) => reviews));
  const complained = bars.map(({ topic }) => topic).filter((topic) => topic < ASPECTS);
  const aspects = [...new Set([...complained, ...bars.map(({ topic }) => topic % ASPECTS)])];
  const themes = [...said.values()]
    .filter(({ topic }) => isTheme(topic))
    .sort((one, other) => other.reviews - one.reviews);
  const aspectOf = ({ topic }) =>
    aspects.includes(data.topics[topic][2]) ? data.topics[topic][2] : null;
  const lists = (aspect) =>
    ["complaint", "praise"].map((side) =>
      themeList(
        subject,
        themes.filter((theme) => aspectOf(theme) === aspect),
        side,
      ),
    );
  const rows = aspects.map((aspect) => {
    const lost = said.get(aspect)?.lost;
    const cost = lost > 0 && `costs ${lost.toFixed(data.overallScale.decimals + 1)} ${ratingUnit}`;
    return element(
      "div.aspect",
      element("div.name", element("b", isolated(aspectName(aspect))), cost && note(cost)),
      bar(subject, said.get(aspect), "complaint", longest),
      bar(subject, said.get(ASPECTS + aspect), "praise", longest),
      lists(aspect),
    );
  });
  const further = (name, own) =>
    own.some((list) => list.children.length) &&
    element("div.aspect.others", element("div.name", element("b", name)), own);
  const silent = [...data.aspects.keys()].filter((aspect) => !aspects.includes(aspect));
  const { remainder } = profileOf(subject);
  return titled(
    element(
      "p.note",
      "The reviews that speak of each aspect, and the themes that recur. ",
      holdsReviews && element("span.on-screen", "Choose a bar or a theme to read them. "),
      isFiltered() && element("b", onlyThose()),
    ),
    element(
      "div.panel",
      element(
        "div.aspect.sides",
        element("b.eyebrow.complaint", "Complaints"),
        element("b.eyebrow.praise", "Praise"),
      ),
      rows,
      further("Other themes", lists(null)),
      ["request", "neutral"].map((side) =>
        further(SIDES[side], [themeList(subject, themes, side)]),
      ),
      remainder && !isFiltered() && note(remainder),
      silent.length > 0 && note(`No praise or complaint: ${silent.map(aspectName).join(", ")}.`),
      holdsReviews && subject === ALL && data.themesFile.themes.length > 0 && editsBar(),
      aspectTools(subject, aspects, themes, said, longest),
    ),
  );
}
