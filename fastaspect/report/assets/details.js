// One entity's strengths, weaknesses, quotations and trends, drawn when it is chosen.

const [PRAISE, COMPLAINT] = [0, 1];
const PREVIEW_CHARACTERS = 90;
const SHORT_REVIEW = 300;
const FEW_REVIEWS = 5;
const details = document.querySelector(".details");

// The text next to a quotation, cut between words where there are any.
function previewBefore(text) {
  const characters = [...text];
  if (characters.length <= 1.5 * PREVIEW_CHARACTERS) return text;
  return characters
    .slice(-PREVIEW_CHARACTERS)
    .join("")
    .replace(/^\S{0,20}\s+/, "");
}

function previewAfter(text) {
  const characters = [...text];
  if (characters.length <= 1.5 * PREVIEW_CHARACTERS) return text;
  return characters
    .slice(0, PREVIEW_CHARACTERS)
    .join("")
    .replace(/\s\S{0,20}$/, "");
}

function quotation([, side, overall, period, before, quoted, after, cuts]) {
  const text = withAttributes({ dir: "auto" }, element("p"));
  const source = [
    overall !== null && `Overall ${overall} out of ${data.overallScale.high}`,
    period,
    cuts && "review shortened",
  ].filter(Boolean);
  const footer = element(
    "footer.note",
    source.map((fact) => element("bdi", fact)),
  );
  const write = (lead, tail) =>
    text.replaceChildren(
      cuts & 1 || lead !== before ? "… " : "",
      lead,
      element("mark", quoted),
      tail,
      cuts & 2 || tail !== after ? " …" : "",
    );
  const short = (before + quoted + after).length <= SHORT_REVIEW;
  const preview = short ? [before, after] : [previewBefore(before), previewAfter(after)];
  write(...preview);
  if (preview[0] !== before || preview[1] !== after) {
    const more = cuts ? "Show more" : "Show whole review";
    const button = withAttributes({ type: "button" }, element("button.on-screen", more));
    button.addEventListener("click", () => {
      const opening = button.textContent === more;
      write(...(opening ? [before, after] : preview));
      button.textContent = opening ? "Show less" : more;
    });
    footer.append(button);
  }
  return element(`blockquote.${side === PRAISE ? "praise" : "complaint"}`, text, footer);
}

function quotationsOn(entity, aspect, side) {
  return data.quotations[entity].filter((row) => row[0] === aspect && row[1] === side);
}

function verdict(entity, aspect) {
  if (!isMentioned(entity, aspect)) return "not mentioned, so the rating is a guess";
  const average = data.averages[aspect];
  const gap = data.ratings[entity][aspect] - average;
  const level = data.levels[entity][aspect];
  const couldBeAverage =
    level &&
    data.lower &&
    data.lower[entity][aspect] < average &&
    average < data.upper[entity][aspect];
  const standing = level
    ? `${rating(Math.abs(gap))} ${gap > 0 ? "above" : "below"} average`
    : "near average";
  return [standing + (couldBeAverage ? ", but not certainly" : ""), mentionsOf(entity, aspect)]
    .filter(Boolean)
    .join(" · ");
}

function aspectLine(tag, entity, aspect) {
  return element(
    `${tag}.aspect-line`,
    element(`span.badge.${levelOf(entity, aspect).style}`, score(entity, aspect)),
    element("b", aspectName(aspect)),
    element("span.note", verdict(entity, aspect)),
  );
}

function featuredColumn(entity, side) {
  const aspects = data.featured[entity][side];
  const [heading, direction, sign, nearest] =
    side === PRAISE ? ["Strengths", "above", 1, "best"] : ["Weaknesses", "below", -1, "weakest"];
  const standsOut = aspects.some((aspect) => sign * data.levels[entity][aspect] > 0);
  return element(
    "div",
    element("h3", heading),
    !standsOut &&
      note(
        `Nothing is clearly ${direction} average.`,
        aspects.length && `The ${nearest} by comparison:`,
      ),
    aspects.map((aspect) =>
      element(
        "article",
        aspectLine("h4", entity, aspect),
        quotationsOn(entity, aspect, side).slice(0, 2).map(quotation),
      ),
    ),
  );
}

function everyAspect(entity) {
  const entries = data.aspects.flatMap((_, aspect) => {
    const sides = [PRAISE, COMPLAINT].map((side) => quotationsOn(entity, aspect, side));
    if (!sides.flat().length) return [];
    const halves = ["Praise", "Complaints"].map((heading, side) =>
      element(
        "div",
        element("h4", heading),
        sides[side].length ? sides[side].map(quotation) : note("None quoted."),
      ),
    );
    return element("details", aspectLine("summary", entity, aspect), element("div.halves", halves));
  });
  return (
    entries.length > 0 &&
    element("div.on-screen", element("h3", "Praise and complaints by aspect"), entries)
  );
}

function trendCharts(entity) {
  const { steps, stride, undated, all, entities } = data.trends;
  const heading = element("h3", "Over time");
  const own = entities[entity];
  if (!own.length) return element("div", heading, note("None of these reviews has a date."));
  const stepName = (step) => [...new Set(steps[step])].join(" to ");
  const pointsOf = (rows, aspect) =>
    rows.flatMap(([place, reviews, ...values]) => {
      const value = values[aspect];
      if (value === null) return [];
      const hint = `${stepName(place)}: ${rating(value)} from ${counted(reviews, "review")}`;
      return { place, value, hint, hollow: reviews < FEW_REVIEWS };
    });
  const grid = gridFor([...own, ...all].flatMap((row) => row.slice(2)));
  const figures = data.aspects.map((_, aspect) => {
    const line = pointsOf(own, aspect);
    const chart = lineChart({
      line,
      reference: alone ? [] : pointsOf(all, aspect),
      steps: steps.length,
      grid,
      ends: [steps[0][0], steps.at(-1)[1]],
      description: line.map(({ hint }) => hint).join("; ") || "Not mentioned",
    });
    return chartFigure(
      aspect,
      line.length ? `latest ${rating(line.at(-1).value)}` : "not mentioned",
      chart,
    );
  });
  return element(
    "div.together",
    element("div.heading", heading, !alone && chartLegend(data.names[entity], "All reviews")),
    note(
      own.some(([, reviews]) => reviews < FEW_REVIEWS) &&
        `A hollow point rests on fewer than ${FEW_REVIEWS} reviews, so read it with care.`,
      stride > 1 && `Each point covers up to ${stride} periods.`,
      undated &&
        `The charts leave out reviews with no date (${whole(undated)} in the whole report).`,
    ),
    element("div.charts", figures),
  );
}

function profile(entity) {
  const overall = data.overall[entity];
  const facts = [
    counted(data.reviews[entity], "review"),
    overall !== null &&
      `overall ${rating(overall, data.overallScale)} out of ${data.overallScale.high}`,
  ];
  const back = withAttributes({ href: "#comparison" }, element("a.on-screen", "Back to the table"));
  return element(
    "div",
    element("div.heading", element("h2", element("bdi", data.names[entity])), !alone && back),
    note(facts.filter(Boolean).join(" · ")),
    element("div.halves", featuredColumn(entity, PRAISE), featuredColumn(entity, COMPLAINT)),
    data.trends && trendCharts(entity),
    everyAspect(entity),
  );
}

function drawDetails(entity) {
  view.chosen = entity;
  markChosenRow();
  details.id = `row-${entity + 1}`;
  details.replaceChildren(profile(entity));
  details.querySelector("h2").id = "details-heading";
}

// Nobody can choose a name on paper, so a short table is printed with the details of every row.
function addPrintedDetails() {
  const matching = matchingEntities();
  const others =
    matching.length > PAGE_ROWS ? [] : matching.filter((entity) => entity !== view.chosen);
  byId("printed").replaceChildren(...others.map((entity) => element("section", profile(entity))));
}

// The address names the chosen entity, so that Back and bookmarks work.
function followAddress() {
  const entity = Number(location.hash.match(/^#row-(\d+)$/)?.[1]) - 1;
  if (!(entity in data.names)) return;
  drawDetails(entity);
  details.focus({ preventScroll: true });
  details.scrollIntoView();
}
