// Puts the page together, and keeps the chosen entity in step with the address and the search.

// Up to this many names are linked from the top and, as none can be chosen on paper, printed in full.
const FEW_NAMES = 6;
const details = byId("details");

function drawMasthead() {
  const files = data.files.length > 3 ? [counted(data.files.length, "file")] : data.files.map(([name]) => name);
  const facts = [
    alone && data.names[0] !== "All reviews" && data.names[0],
    data.span,
    files.join(", "),
    data.selection.length > 0 && `only ${data.selection.join(", ")}`,
  ];
  filled(byId("summary"), {}, facts.filter(Boolean).map((fact) => element("bdi", fact)));
  const overall = data.overall.at(ALL);
  const totals = [
    [whole(data.reviews.at(ALL)), "reviews read"],
    !alone && [whole(data.names.length), "compared"],
    overall !== null && [rating(overall, data.overallScale), `average, out of ${data.overallScale.high}`],
    data.coverage?.repeated && [whole(data.coverage.repeated), "repeats left out"],
    data.coverage?.unreadable && [whole(data.coverage.unreadable), "unreadable"],
  ];
  const total = ([value, label]) => element("div", element("dt", label), element("dd", value));
  filled(byId("totals"), {}, totals.filter(Boolean).map(total));
}

function drawContents() {
  const links = [...document.querySelectorAll("main section[id]:not([hidden])")].map((part) =>
    withAttributes({ href: `#${part.id}` }, element("a", part.querySelector("h2").textContent)),
  );
  const named = !alone && data.names.length <= FEW_NAMES && [...data.names.keys()].map(linkTo);
  filled(byId("contents"), {}, [links, named && element("span", "Findings for", named)]);
}

function choose(entity) {
  view.chosen = entity;
  details.hidden = entity === null;
  details.replaceChildren(...(entity === null ? [] : detailsOf(entity)));
}

// The address names the chosen entity, so that links and bookmarks outlast a rebuilt report.
function followAddress() {
  const address = location.hash.slice(1);
  const name = new URLSearchParams(address.replaceAll("+", "%2B")).get("name");
  const entity = data.names.indexOf(name);
  const isLost = !alone && entity < 0 && address !== "" && !byId(address);
  byId("lost").hidden = !isLost;
  if (isLost) {
    byId("lost").textContent = `This link (${name ?? address}) matches no name in this report. Try the search.`;
    choose(null);
    drawRows();
    byId("comparison").scrollIntoView();
  } else if (entity >= 0 && !alone) {
    choose(entity);
    showRowOf(entity);
    details.focus({ preventScroll: true });
    details.scrollIntoView();
  }
}

// The address stays, so a reload or a copied link still has the choice.
function backToTable(event) {
  if (!event.target.closest(".back")) return;
  event.preventDefault();
  showRowOf(view.chosen);
  const link = table.querySelector(".chosen a");
  link.focus({ preventScroll: true });
  link.scrollIntoView({ block: "center" });
}

function filter() {
  byId("lost").hidden = true;
  if (view.chosen !== null && !matchingEntities().includes(view.chosen)) {
    choose(null);
    history.replaceState(null, "", "#comparison");
  }
  drawRows({ first: 0 });
}

function openMatch({ key, isComposing }) {
  const typed = folded(byId("search").value);
  if (key !== "Enter" || isComposing || !typed) return;
  const matching = matchingEntities();
  const entity = matching.find((each) => searchable[each] === typed) ?? matching[0];
  if (entity !== undefined) goTo(addressOf(entity));
}

function goTo(address) {
  if (location.hash === address) followAddress();
  else location.hash = address;
}

// A link to the address that is already shown fires no event of its own.
function followLink(event) {
  const link = event.target.closest("a[href^='#name=']");
  if (link?.hash !== location.hash) return;
  event.preventDefault();
  followAddress();
}

function prepareForPaper() {
  const matching = alone || view.chosen !== null ? [] : matchingEntities();
  const printed = matching.length > FEW_NAMES ? [] : matching;
  byId("printed").replaceChildren(...printed.map((entity) => element("div.details", detailsOf(entity))));
  const closed = [...document.querySelectorAll(".values:not([open])")];
  const toggle = (isOnPaper) => {
    for (const values of closed) values.open = isOnPaper;
    table.classList.toggle("on-paper", isOnPaper);
    chooseLayout();
  };
  toggle(true);
  const restore = () => {
    byId("printed").replaceChildren();
    toggle(false);
  };
  addEventListener("afterprint", restore, { once: true });
}

drawMasthead();
const parts = data.reviews.at(ALL) ? [findingsSection, aspectsSection, trendSection] : [];
filled(byId("overview"), {}, [data.remarks.map((remark) => element("p.notice", remark)), unreadNotice(), parts.map((part) => part(ALL))]);
if (!alone || !hasEvidence) drawTable();
byId("end").append(aboutSection());
drawContents();
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("click", followLink);
addEventListener("beforeprint", prepareForPaper);
details.addEventListener("click", backToTable);
for (const id of ["search", "thick"]) byId(id).addEventListener("input", filter);
byId("search").addEventListener("keydown", openMatch);
