// Praise and complaints on each aspect as bars, with their themes under them.

const CHIPS_SHOWN = 5;

function bar(said, side, longest, reviews) {
  if (!said) return element(`div.bar.${side}`, element("span.count.note", `No ${side === "praise" ? side : "complaints"}`));
  const fill = element("span.fill");
  fill.style.setProperty("--length", said.reviews / longest);
  const words = forScreenReaders(side === "praise" ? " praise it " : " complain ");
  const share = element("span.note", percent(said.reviews / reviews));
  const count = element("span.count", element("b", whole(said.reviews)), words, " ", share);
  return button(`bar.${side}`, () => showEvidence(said), fill, count);
}

function themeList(themes, side) {
  const own = themes
    .filter(({ topic, quotations }) => sideOf(topic) === side && quotations.length)
    .sort((one, other) => other.reviews - one.reviews);
  const shown = own.length > CHIPS_SHOWN + 1 ? CHIPS_SHOWN : own.length;
  const list = element(`ul.chips.${side}`, own.slice(0, shown).map(themeChip));
  const showRest = () => {
    list.lastChild.replaceWith(...own.slice(shown).map(themeChip));
    list.children[shown].firstChild.focus();
  };
  if (shown < own.length)
    list.append(element("li.on-screen", button("chip", showRest, `${own.length - shown} more`)));
  return list;
}

function aspectsSection(subject) {
  const said = saidOf(subject);
  if (!said.size) return null;
  const count = data.aspects.length;
  const all = [...said.values()];
  const bars = all.filter(({ topic }) => !isTheme(topic));
  const longest = Math.max(...bars.map(({ reviews }) => reviews));
  const complained = bars.map(({ topic }) => topic).filter((topic) => topic < count);
  const aspects = new Set([...complained, ...bars.map(({ topic }) => topic % count)]);
  const themes = all.filter(({ topic }) => isTheme(topic));
  const aspectOf = ({ topic }) => (aspects.has(data.topics[topic][2]) ? data.topics[topic][2] : null);
  const lists = (aspect) =>
    ["complaint", "praise"].map((side) =>
      themeList(themes.filter((theme) => aspectOf(theme) === aspect), side),
    );
  const rows = [...aspects].map((aspect) => {
    const lost = said.get(aspect)?.lost;
    const cost = lost > 0 && `costs ${lost.toFixed(data.overallScale.decimals + 1)} ${ratingUnit}`;
    return element(
      "div.aspect",
      element("div.name", element("b", element("bdi", aspectName(aspect))), cost && note(cost)),
      bar(said.get(aspect), "complaint", longest, data.reviews.at(subject)),
      bar(said.get(count + aspect), "praise", longest, data.reviews.at(subject)),
      lists(aspect),
    );
  });
  const others = lists(null);
  const silent = [...data.aspects.keys()].filter((aspect) => !aspects.has(aspect));
  return section(
    subject,
    "aspects",
    "Praise and complaints",
    element(
      "p.note",
      "The reviews that speak of each aspect, and the themes that recur.",
      element("span.on-screen", " Choose a bar or a theme to read them."),
    ),
    element(
      "div.panel",
      element("div.aspect.sides", element("b.eyebrow.complaint", "Complaints"), element("b.eyebrow.praise", "Praise")),
      rows,
      others.some((list) => list.children.length) &&
        element("div.aspect.others", element("div.name", element("b", "Other themes")), others),
      ["request", "neutral"].map((side) => {
        const list = themeList(themes, side);
        return list.children.length > 0 && element("div.aspect.others", element("div.name", element("b", SIDES[side])), list);
      }),
      profileOf(subject).remainder && note(profileOf(subject).remainder),
      silent.length > 0 && note(`No praise or complaint: ${silent.map(aspectName).join(", ")}.`),
    ),
  );
}
