// The findings that lead the page, and each entity's details.

function evidenceOf([, sentence, subject, topic, , reviews, quotations]) {
  return { subject, topic, reviews, quotations, sentence };
}

function evidenceButton(finding) {
  const found = evidenceOf(finding);
  const action = () => showEvidence(found);
  return found.quotations.length > 0 && button("link.on-screen", action, "Read the reviews");
}

// `quoted` holds the reviews that other findings on show have used.
function findingCard(finding, shownFor, side, quoted) {
  const [figure, sentence, subject, topic, themes, , quotations] = finding;
  const sure = quotations.map(quotationOf).filter(({ doubtful }) => !doubtful);
  const featured = sure.find(({ review }) => !quoted.has(review)) ?? sure[0] ?? quotations.map(quotationOf)[0];
  quoted.add(featured?.review);
  const said = saidOf(subject);
  const chips = themes.map((theme) => said.get(theme)).filter(({ quotations }) => quotations.length);
  return element(
    `article.finding.${side}`,
    subject !== shownFor && element("p.whose", linkTo(subject)),
    element(
      "header",
      element(shownFor === ALL ? "h3" : "h4", element("bdi", topicName(topic))),
      element("b.figure", figure),
    ),
    isTheme(topic) && data.topics[topic][2] >= 0 && element("p.eyebrow", element("bdi", aspectName(data.topics[topic][2]))),
    element("p.sentence", sentence),
    chips.length > 0 && element("ul.chips", chips.map(themeChip)),
    featured && featuredQuotation(featured, subject, sideOf(topic)),
    evidenceButton(finding),
  );
}

function changesOf(subject) {
  const changes = profileOf(subject).changes ?? [];
  return changes.map(([topic, isBad, span, finding]) => {
    const side = isBad === null ? "neutral" : isBad ? "complaint" : "praise";
    return { topic, side, span, finding };
  });
}

function whyNotCompared(entity) {
  if (data.thin[entity]) return "It has too few reviews to compare.";
  return hasEvidence && !data.compared?.reviews[entity] ? "It shares no dates with the others, so its complaints are not compared." : null;
}

function noDifferenceAtAll() {
  if (data.names.every((_, entity) => whyNotCompared(entity))) return "None has enough reviews, in dates that it shares with the others, to compare.";
  const mixed = data.profiles.findIndex(({ mix }) => mix);
  const mix = mixed >= 0 ? ` ${data.names[mixed]}: ${data.profiles[mixed].mix}` : "";
  return `No difference in opinion on any aspect is more than chance.${mix}`;
}

// For each kind: its heading, how it is ranked, and what to say if there is none.
function kindsFor(subject) {
  const profile = profileOf(subject);
  const isCosted = profile.said.some(([, , , lost]) => lost > 0);
  const across = subject === ALL && !alone ? `Across all ${whole(data.names.length)}, by` : "By";
  const ranking = isCosted ? `${across} the ${ratingUnit} that they cost.` : `${across} how many complain.`;
  const kinds = {
    fix: [
      "Fix first",
      ranking + (profile.level ? " The first two are too close to rank." : ""),
      hasEvidence && "No complaint is clear and common enough to single out.",
    ],
    request: ["What people ask for", `${across} how many ask.`, false],
    love: [
      "What people love",
      `${across} praise less complaints.`,
      hasEvidence && "No praise is clear and common enough to single out.",
    ],
    ask: [SIDES.neutral, `${across} how many bring it up.`, false],
    change: [
      "What changed",
      "Changes in complaints, the rating or who writes that are more than chance.",
      profile.tested,
    ],
  };
  if (alone) return kinds;
  if (subject === ALL) {
    const { worse, better } = profile.findings;
    kinds.worse = ["Where one falls behind", "Against the others.", false];
    kinds.better = ["Where one is ahead", "Against the others.", false];
    if (hasEvidence && !worse && !better) kinds.same = ["Where they differ", "", noDifferenceAtAll()];
  } else {
    const ranking = ["Compared with the other names, not with its own other aspects.", profile.mix].filter(Boolean).join(" ");
    const none = (side) =>
      whyNotCompared(subject) ?? [`On no aspect is it ${side} the others by more than chance.`, profile.mix].filter(Boolean).join(" ");
    kinds.worse = ["Behind the others", ranking, none("behind")];
    kinds.better = ["Ahead of the others", ranking, none("ahead of")];
  }
  return kinds;
}

function findingsSection(subject) {
  const { findings } = profileOf(subject);
  const quoted = new Set();
  const rows = Object.entries(kindsFor(subject)).map(([kind, [heading, ranking, none]]) => {
    const found = findings[kind];
    if (!found && !none) return null;
    // The changes that lead are the first of all the changes. A fall in complaints is good news.
    const side = (topic, index) => (kind === "change" ? changesOf(subject)[index].side : sideOf(topic));
    const cards = found?.map((finding, index) => findingCard(finding, subject, side(finding[3], index), quoted));
    return element(
      `section.kind.${kind}`,
      element("header", element(subject === ALL ? "h2" : "h3", heading), found && note(ranking)),
      found ? element("div.cards", cards) : element("p.none", none),
    );
  });
  const node = rows.some(Boolean) && element("div.findings", rows);
  return node && withAttributes(subject === ALL ? { id: "findings" } : {}, node);
}

function detailsOf(entity) {
  const [read, given, overall] = [data.reviews, data.given, data.overall].map((all) => all[entity]);
  const facts = [
    counted(read, "review") + (read < given ? ` read, of ${whole(given)}` : ""),
    overall !== null && `rated ${rating(overall, data.overallScale)} out of ${data.overallScale.high}`,
    data.thin[entity] && "too few to compare with the others",
  ];
  const back = withAttributes({ href: "#comparison" }, element("a.back.on-screen", "Back to the table"));
  const title = element(
    "div",
    element("h2", element("bdi", data.names[entity])),
    element("p", facts.filter(Boolean).join(" · ")),
  );
  const parts = [findingsSection, aspectsSection, trendSection].map((part) => part(entity));
  return [element("header.banner", title, back), ...parts.filter(Boolean)];
}
