// What is said of all reviews together: the headlines, the rating bias and the top words.

const MOST_NAMED = 10;

function drawHeadlines() {
  const facts = [
    counted(sum(data.reviews), "review"),
    !alone && `${whole(data.names.length)} compared`,
    data.periods.join(" to "),
  ];
  byId("summary").textContent = facts.filter(Boolean).join(" · ");
  const mentions = (aspect) => sum(data.mentions.map((row) => row[aspect]));
  const aspects = [...data.aspects.keys()].filter((aspect) => !data.mentions || mentions(aspect));
  if (aspects.length < 2) return;
  const mean = (aspect) => (alone ? data.ratings[0] : data.averages)[aspect];
  const extent = (aspect) => {
    const values = data.ratings.map((row) => row[aspect]).sort((one, other) => one - other);
    return [values[0], values.at(-1)];
  };
  const spread = (aspect) => sum(data.ratings.map((row) => (row[aspect] - mean(aspect)) ** 2));
  const headline = (label, measure, remark) => {
    const values = aspects.map(measure);
    const aspect = aspects[values.indexOf(Math.max(...values))];
    const name = element(
      "dd",
      element("b", aspectName(aspect)),
      element("span.note", remark(aspect)),
    );
    byId("headlines").append(element("div", element("dt.note", label), name));
  };
  const onAverage = (aspect) => `${rating(mean(aspect))} out of ${data.scale.high}`;
  headline("Rated highest", mean, onAverage);
  headline("Rated lowest", (aspect) => -mean(aspect), onAverage);
  if (data.mentions)
    headline("Most talked about", mentions, (aspect) => counted(mentions(aspect), "mention"));
  if (!alone)
    headline("Differs most", spread, (aspect) =>
      extent(aspect)
        .map((end) => rating(end))
        .join(" to "),
    );
}

function drawBias() {
  if (!data.bias) {
    byId("bias").append(note("These reviews have no overall ratings to compare the aspects with."));
    return;
  }
  const { byEntity, entities, estimated, gaps, overall, aspects } = data.bias;
  const grid = gridFor([...overall, ...aspects.flat()]);
  const pointsOf = (values) =>
    values.map((value, place) => {
      const name = entities ? `${data.names[entities[place]]}: ` : "";
      const hint = value !== null && `${name}${rating(value)}, overall ${rating(overall[place])}`;
      return { place, value, hint };
    });
  const mixed = new Set(estimated).size > 1;
  const figures = aspects.map((values, aspect) => {
    const gap = rating(Math.abs(gaps[aspect]));
    const remark = Number(gap)
      ? `${gap} ${gaps[aspect] > 0 ? "above" : "below"} overall`
      : "level with overall";
    const chart = lineChart({
      line: pointsOf(values),
      reference: pointsOf(overall),
      steps: overall.length,
      grid,
      ends: ["lowest overall", "highest overall"],
      description: `On average ${remark}`,
    });
    return chartFigure(aspect, remark + (mixed && estimated[aspect] ? " (estimated)" : ""), chart);
  });
  const sameScale = outOf(data.scale) === outOf(data.overallScale);
  const listed = (order) =>
    order.flatMap((entity, place) => [place > 0 && ", ", element("bdi", data.names[entity])]);
  filled(byId("bias"), {}, [
    note(
      "Reviewers tend to rate some aspects above their overall rating, and others below it.",
      byEntity
        ? `Each chart lines up the table’s rows by overall rating${entities ? "" : ", with neighbours averaged"}.`
        : "Each chart groups the reviews by their overall rating.",
      !estimated.includes(true) &&
        "The aspect ratings here are those that the reviewers gave themselves.",
      !estimated.includes(false) &&
        "The reviewers gave no aspect ratings, so those here are estimated.",
      mixed && "The aspect ratings here are the reviewers’ own, unless marked as estimated.",
      !sameScale && `Overall ratings are converted to the scale of ${outOf(data.scale)}.`,
    ),
    entities?.length <= MOST_NAMED && element("p.note", "From left to right: ", listed(entities)),
    chartLegend("Aspect rating", "Overall rating"),
    element("div.charts", figures),
  ]);
}

function drawWords() {
  const chips = (words) =>
    element(
      "ul.chips",
      words.map((word) => element("li", element("bdi", word))),
    );
  const rows = data.aspects.flatMap(({ heads, modifiers }, aspect) => {
    if (!heads.length && !modifiers.length) return [];
    const swaying =
      modifiers.length > 0 && note("Words that sway the rating:", modifiers.join(", "));
    return element("div", element("dt", aspectName(aspect)), element("dd", chips(heads), swaying));
  });
  byId("words").append(element("dl", rows));
  byId("words").hidden = !rows.length;
}

drawHeadlines();
drawTable();
drawDetails(matchingEntities()[0]);
drawBias();
drawWords();
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", addPrintedDetails);
addEventListener("afterprint", () => byId("printed").replaceChildren());
