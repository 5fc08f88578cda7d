// The Health view: the doctor's probes, the index and the notes' store.

import { fill, h } from "../dom.js";
import { bytes, count, joined, number } from "../format.js";
import { badge, empty, facts, heading, loadedCard, notices, prose, table, when } from "../components.js";
import { href } from "../router.js";

const STATES = ["fail", "warn", "pass"];

async function doctor(ask) {
  const { probes } = await ask("status", { view: "doctor" });
  const groups = STATES.map((state) => probes.filter((probe) => probe.state === state));
  return [
    h("div.about", groups.map((group) =>
      group[0] && badge(group[0].state, `${group.length} ${group[0].state}`))),
    h("ul", groups.flat().map(({ name, state, finding, effect, remedy }) =>
      h("li.probe", badge(state), h("strong", name),
        h("div.words", finding,
          effect && h("p.quiet", "Effect: ", prose(effect)),
          remedy && h("p", "Remedy: ", prose(remedy)))))),
  ];
}

/** Each count leads to the notes that it counts. */
function listed({ active = 0, stale = 0, ...others } = {}) {
  const retired = Object.values(others).reduce((sum, n) => sum + n, 0);
  const counts = [[active, "active", "live"], [stale, "stale", "stale"], [retired, "retired", "retired"]];
  if (!active && !stale && !retired) return "none";
  return counts.map(([n, name, show], place) =>
    [place > 0 && " · ", h("a", { href: href("memories", { show }) }, `${number(n)} ${name}`)]);
}

function store({ memory }, stored) {
  return [
    memory.problem && h("div.notice.bad", { role: "alert" }, prose(memory.problem)),
    facts([
      ["File", h("span.path", stored.path)],
      ["Size", stored.bytes ? `${bytes(stored.bytes)}, for all projects` : "not made yet"],
      ["Notes here", !memory.problem && listed(memory.notes)],
    ]),
  ];
}

function consolidation({ memory }) {
  if (memory.problem) return h("p.quiet", "Not known, as the store cannot be read.");
  const { merged = 0, expired = 0 } = memory.notes ?? {};
  return [
    facts([
      ["Last run", when(memory.consolidated) || "never"],
      ["So far", `${count(merged, "note")} merged, ${number(expired)} expired`],
    ]),
    h("p.quiet", prose("It runs when the daemon is idle, or on `lodemap notes compact`, and deletes no note.")),
  ];
}

function backups(stored) {
  if (!stored.backups.length) {
    return empty("No backups yet", "One is made on each day that notes change. `lodemap notes backup` makes one now.");
  }
  return [
    table(["File", "Size", "Made"], stored.backups.map((each) =>
      [h("span.path", each.name), h("span.figure", bytes(each.bytes)), when(each.at)])),
    h("p.quiet.words", "In ", h("span.path", stored.folder), prose(". `lodemap notes restore` brings back the newest.")),
  ];
}

function index(status) {
  const { state, done, total, problem } = status.embeddings;
  return [
    notices(status),
    facts([
      ["Root", h("span.path", status.root)],
      ["Indexed", joined(count(status.files, "file"), count(status.lines, "line"), count(status.symbols, "symbol"))],
      ["To parse", status.pending && count(status.pending, "file")],
      ["Parsed in part", status.problems_total && count(status.problems_total, "file")],
      ["Skipped", status.skipped.map((each) => h("div", `${number(each.count)} ${each.cause}`))],
      ["Embeddings", joined(state, state === "embedding" && `${number(done)} of ${number(total)}`, problem)],
      ["Watcher", status.watcher],
      ["Server", joined(status.server, `pid ${status.pid}`, `lodemap ${status.version}`)],
      ["Cache", bytes(status.storage_bytes)],
    ]),
  ];
}

export function health(element, left) {
  const asked = {};
  const once = (operation) => (ask) => (asked[operation] ??= ask(operation));
  const [status, stored] = [once("status"), once("inspect.store")];
  fill(element, heading("Health", "Whether all is in order, and how to mend what is not."),
    h("div.scroll", h("div.cards",
      loadedCard("Doctor", left, doctor, "Probing the installation…"),
      h("div.stack",
        loadedCard("Store", left, async (ask) => store(await status(ask), await stored(ask))),
        loadedCard("Consolidation", left, async (ask) => consolidation(await status(ask))),
        loadedCard("Backups", left, async (ask) => backups(await stored(ask))),
        loadedCard("Index", left, async (ask) => index(await status(ask)))))));
}
