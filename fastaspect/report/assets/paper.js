// Prints what is on screen: an open panel, or else the chosen name alone, or else the whole page.

import { alone } from "./data.js";
import { detailsOf } from "./details.js";
import { byId, element, refill } from "./dom.js";
import { dialog } from "./panel.js";
import { chooseLayout, chosenEntity, matchingEntities, table } from "./table.js";

/** Up to this many names are linked from the top and, as none can be chosen on paper, printed. */
export const FEW_NAMES = 6;

function printedParts() {
  // A dialog is one screen high, however long its content is.
  if (dialog.open)
    return element(
      "div.sheet",
      [...dialog.children].map((part) => part.cloneNode(true)),
    );
  const matching = alone || chosenEntity() >= 0 ? [] : matchingEntities();
  return (
    matching.length <= FEW_NAMES &&
    matching.map((entity) => element("div.details", detailsOf(entity)))
  );
}

export function prepareForPaper() {
  refill(byId("printed"), printedParts());
  const only = dialog.open ? "panel" : chosenEntity() >= 0 && "name";
  /** @type {HTMLDetailsElement[]} */
  const closed = [...document.querySelectorAll("details")].filter((each) =>
    each.matches(".values:not([open])"),
  );
  const toggle = (isOnPaper) => {
    for (const values of closed) values.open = isOnPaper;
    document.body.className = isOnPaper && only ? `${only}-alone` : "";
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
