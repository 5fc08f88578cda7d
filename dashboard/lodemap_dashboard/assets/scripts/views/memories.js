// The Memories view: search, filter and open notes.

import { fill, h, refill } from "../dom.js";
import { number } from "../format.js";
import { notePanel, row, withPins } from "../note.js";
import { empty, heading, loader, notices, offsetOf, pager, searchBox, withArrows } from "../components.js";
import { NO_CODE, setParameters, href, hrefWith } from "../router.js";

const PAGE = 50;
const TABS = { current: "Current", live: "Active", stale: "Stale", pinned: "Pinned", retired: "Retired" };
const SCOPES = ["project", "branch", "global", "team"];
const ORDERS = { "": "Newest first", oldest: "Oldest first", salience: "By salience" };

function choice(name, label, chosen, options) {
  const onchange = (event) => setParameters({ [name]: event.target.value, offset: null });
  const listed = new Map(options);
  if (chosen && !listed.has(chosen)) listed.set(chosen, chosen);
  return h("select", { "aria-label": label, "data-key": name, onchange },
    [...listed].map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
}

function filters(answer, { show = "current", kind, scope, tag, order, path, symbol }) {
  const same = (names) => names.map((name) => [name, name]);
  const kinds = Object.entries(answer.kinds).map(([name, n]) => [name, `${name} (${number(n)})`]);
  const tab = ([name, label]) => {
    const onclick = () => setParameters({ show: name === "current" ? null : name, offset: null });
    return h("button", { type: "button", "aria-pressed": `${name === show}`, "data-key": name, onclick },
      label, " ", h("span.quiet", number(answer.counts[name])));
  };
  return [
    h("div.segments", Object.entries(TABS).map(tab)),
    choice("kind", "Kind", kind, [["", "Any kind"], ...kinds]),
    choice("scope", "Scope", scope, [["", "Any scope"], ...same(SCOPES)]),
    (tag || answer.tags[0]) && choice("tag", "Tag", tag, [["", "Any tag"], ...same(answer.tags)]),
    path && choice("path", "Code", path, [["", "Any code"], [path, path === NO_CODE ? "Not about code" : path]]),
    path && symbol && choice("symbol", "Symbol", symbol, [["", "Any symbol"]]),
    choice("order", "Order", order, Object.entries(ORDERS)),
  ];
}

function emptyState(answer) {
  if (!answer.stored) {
    return empty("Nothing is remembered yet",
      "Agents save notes with `remember`. You can too: `lodemap remember 'Totals are in cents'`.");
  }
  return h("div.empty", h("strong", "No note fits"),
    h("p", "Try other words, or ", h("a", { href: href("memories") }, "clear the filters"), "."));
}

export function memories(element, left) {
  const box = searchBox("Search notes", (query) => setParameters({ query, offset: null, note: null }));
  const bar = h("div.filters");
  const list = withArrows(h("div.list"), (link) => setParameters({ note: link.dataset.key }));
  const panel = h("aside.panel", { "aria-label": "Note" });
  const load = loader(list, left);
  // A change may take the note off the list, and it stays in view so that it can be put back.
  const showNote = notePanel(panel, left, (note) => (setParameters({ note }), loadList()),
    (note) => hrefWith({ note }));
  let parameters, asked, first, chosen = null;
  fill(element, heading("Memories", "What agents and editors have saved, checked against the code.", box),
    bar, h("div.split", list, panel));

  function choose() {
    const id = parameters.note ?? first;
    for (const link of list.querySelectorAll("a.note")) {
      link.ariaCurrent = link.dataset.key === id ? "true" : null;
      link.tabIndex = link.dataset.key === id ? 0 : -1;
    }
    if (!list.querySelector("[aria-current]")) list.querySelector("a.note")?.removeAttribute("tabindex");
    panel.hidden = !id;
    if (id !== chosen) showNote((chosen = id));
  }

  async function loadList() {
    await load(async (ask) => {
      const answer = await ask("inspect.notes", JSON.parse(asked));
      const notes = withPins(answer);
      first = notes[0]?.id;
      refill(bar, answer.stored > 0 && filters(answer, parameters));
      return [
        notices(answer),
        first ? h("ul", notes.map((note) => row(note, hrefWith({ note: note.id })))) : emptyState(answer),
        pager(answer, PAGE),
      ];
    });
    choose();
  }

  return (given) => {
    const { query, kind, scope, tag, path, symbol, show, order } = (parameters = given);
    const offset = offsetOf(given);
    const request = JSON.stringify({ query, kind, scope, tag, path, symbol, show, order, offset, limit: PAGE });
    if (document.activeElement !== box) box.value = query ?? "";
    if (request === asked) return choose();
    asked = request;
    loadList().then(() => (list.scrollTop = 0));
  };
}
