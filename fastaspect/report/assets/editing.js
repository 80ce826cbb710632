// Renames, merges and hides themes, and writes the themes file with those edits.

import { allChosen, go } from "./address.js";
import { data } from "./data.js";
import { button, element, isolated, withAttributes } from "./dom.js";
import { download } from "./files.js";
import { collator, counted } from "./format.js";
import { NO_PANEL } from "./links.js";
import { edited, plainName, sideOf, THEMES } from "./topics.js";

const LONGEST_NAME = 120;

// An edit takes the place of the open panel in the history, so Back undoes it.
const edit = (changes) => go({ ...NO_PANEL, ...changes }, { replace: true });

function rename(topic, name) {
  const { names, leaders } = edited();
  const newName = (theme) => (leaders[theme] === leaders[topic] ? name : names[theme]);
  const renamed = THEMES.filter((theme) => newName(theme) !== data.topics[theme][0]);
  edit({ rename: renamed.map((theme) => `${data.topics[theme][0]}\n${newName(theme)}`) });
}

/** A themes file cannot give one name to two sentiments, or to a theme that is hidden. */
function isTaken(topic, name) {
  const isNamed = (other) => other.toLowerCase() === name.toLowerCase();
  return data.themesFile.themes.some(([theme, own]) =>
    theme === null
      ? isNamed(own)
      : isNamed(plainName(theme)) &&
        (sideOf(theme) !== sideOf(topic) || edited().hidden.has(theme)),
  );
}

export function themeEditor(topic) {
  const { leaders, hidden } = edited();
  const input = withAttributes(
    { value: plainName(topic), maxlength: LONGEST_NAME },
    element("input"),
  );
  const problem = withAttributes({ role: "alert" }, element("p.note"));
  const save = () => {
    const name = input.value.replace(/\p{Cc}/gu, " ").trim();
    if (!name) problem.textContent = "Type a name.";
    else if (isTaken(topic, name)) problem.textContent = "A theme of another kind has that name.";
    else rename(topic, name);
  };
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    // Or else the key would also press the button that gets the focus back.
    event.preventDefault();
    save();
  });
  const others = THEMES.filter((theme) => leaders[theme] === theme && theme !== leaders[topic])
    .filter((theme) => sideOf(theme) === sideOf(topic) && !hidden.has(theme))
    .map(plainName)
    .sort(collator.compare);
  const select = withAttributes(
    {},
    element(
      "select",
      others.map((name) => new Option(name, name)),
    ),
  );
  const hide = () => edit({ hide: [...allChosen("hide"), plainName(topic)] });
  return element(
    "details.editor.on-screen",
    element("summary", "Rename, merge or hide this theme"),
    element("div", element("label", "Name", input), button("outlined.rename", save, "Rename")),
    others.length > 0 &&
      element(
        "div",
        element("label", "Merge into", select),
        button("outlined.merge", () => rename(topic, select.value), "Merge"),
      ),
    element("div", button("outlined.hide", hide, "Hide this theme")),
    problem,
  );
}

function themesFile() {
  const { opening, themes } = data.themesFile;
  const tables = themes.map(([topic, own, lines]) => {
    const isChanged = topic !== null && plainName(topic) !== data.topics[topic][0];
    const name = JSON.stringify((isChanged ? plainName(topic) : own).toWellFormed());
    return `[[theme]]\nname = ${name}\n${lines}${edited().hidden.has(topic) ? "ignore = true\n" : ""}`;
  });
  return new Blob([[opening, ...tables].join("\n")], { type: "application/toml" });
}

export function editsBar() {
  const count = allChosen("rename").length + allChosen("hide").length;
  const show = (name) => () => go({ hide: allChosen("hide").filter((each) => each !== name) });
  return element(
    "p.edits.note.on-screen",
    count ? `${counted(count, "theme")} edited. ` : "Open a theme to rename, merge or hide it. ",
    allChosen("hide").map((name) =>
      button("link", show(name), "Show “", isolated(name), "” again"),
    ),
    count > 0 && button("link.undo", () => go({ rename: null, hide: null }), "Undo all"),
    button("link.save", () => download("themes", "toml", themesFile()), "Download the themes file"),
    " for the next run, with --themes.",
  );
}
