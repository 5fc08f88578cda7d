// The page starts here: it lists the views, and shows the one that the address names.

import { ask } from "./api.js";
import { fill, h, svg } from "./dom.js";
import { baseOf } from "./format.js";
import { go, here, href } from "./router.js";
import { activity } from "./views/activity.js";
import { graph } from "./views/note_graph.js";
import { health } from "./views/health.js";
import { map } from "./views/code_map.js";
import { memories } from "./views/memories.js";
import { procedures } from "./views/procedures.js";
import { retrievals } from "./views/retrievals.js";

// A view is given its element and a signal that it has been left. It may give back a function,
// which is called with the address's parameters whenever they change.
const VIEWS = [
  ["map", "Code map", map, "M2 4l4-2 4 2 4-2v10l-4 2-4-2-4 2zM6 2v10M10 4v10"],
  ["memories", "Memories", memories, "M3 2h10v8l-4 4H3zM9 14v-4h4M5.5 5h5M5.5 7.5h3"],
  ["procedures", "Procedures", procedures, "M2 4l1 1 2-2M2 11l1 1 2-2M8 4h6M8 11h6"],
  ["retrievals", "Retrievals", retrievals, "M2 10v4h12v-4M8 2v8M5 7l3 3 3-3"],
  ["activity", "Activity", activity, "M1.5 8h3l2-5 3 10 2-5h3"],
  ["graph", "Memory graph", graph, "M2 2h3v3H2zM11 4h3v3h-3zM5 11h3v3H5zM5 4l6 1M4 5l2 6M11 7l-3 4"],
  ["health", "Health", health, "M8 2l5 2v4c0 3-2 5-5 6-3-1-5-3-5-6V4zM6 8l1.5 1.5 3-3"],
].map(([name, title, open, icon]) => ({ name, title, open, icon }));
const YEAR_SECONDS = 365 * 86400;

const main = document.querySelector("main");
const links = VIEWS.map(({ name, title, icon }, place) =>
  h("a", { href: href(name), "aria-keyshortcuts": place + 1 },
    svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: icon })),
    title,
    h("kbd", { "aria-hidden": "true" }, `${place + 1}`)));
let shown;
let project = "";

function show() {
  const { view: name, parameters } = here();
  const view = VIEWS.find((each) => each.name === name);
  if (!view) return location.replace(href(VIEWS[0].name));
  if (shown?.view !== view) {
    const hadFocus = main.contains(document.activeElement);
    shown?.leaving.abort();
    const leaving = new AbortController();
    const element = h(`div.view.${view.name}`);
    fill(main, element);
    shown = { view, leaving, update: view.open(element, leaving.signal) };
    links.forEach((link, place) => (link.ariaCurrent = VIEWS[place] === view ? "page" : null));
    if (hadFocus) main.focus();
  }
  shown.update?.(parameters);
  updateTitle();
}

function updateTitle() {
  document.title = [shown?.view.title, project, "lodemap"].filter(Boolean).join(" · ");
}

function refresh() {
  shown.view = null;
  show();
}

function onKey(event) {
  const isTyping = event.target.closest("input, textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = /^\d$/.test(event.key) && VIEWS[event.key - 1];
  const box = event.key === "/" && main.querySelector("input.search");
  if (view) {
    go(href(view.name));
    main.focus();
  } else if (box) box.select();
  else if (event.key === "r") refresh();
  else return;
  event.preventDefault();
}

/** In a cookie, since storage belongs to one port, and each launch may have another. */
function offerThemes(select) {
  const apply = () => (document.documentElement.dataset.theme = select.value);
  select.value = /\blodemap-theme=(light|dark)/.exec(document.cookie)?.[1] ?? "";
  select.addEventListener("change", () => {
    document.cookie = `lodemap-theme=${select.value}; max-age=${YEAR_SECONDS}; samesite=strict`;
    apply();
  });
  apply();
}

offerThemes(document.getElementById("theme"));
fill(document.querySelector("#side nav"), links);
document.getElementById("refresh").addEventListener("click", refresh);
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
show();
ask("inspect.root").then(
  ({ root }) => {
    project = baseOf(root.replaceAll("\\", "/"));
    fill(document.getElementById("root"), project).title = root;
    updateTitle();
  },
  () => {}, // The view meets the same trouble, and says so.
);
