// A file or a symbol: what leads to it and from it, its source, and the notes on it.

import { h, svg } from "../dom.js";
import { baseOf, count, folderOf, joined, number } from "../format.js";
import { mention, withPins } from "../note.js";
import { loader, notices, problem, section } from "../components.js";
import { codeHref, href, symbolHref } from "../router.js";
import { listing, row, symbolRow } from "./rows.js";

const MOST_SPOKES = 8;
const MOST_ROWS = 200;
const MOST_USES = 50_000;
const MOST_SYMBOLS = 5000;
const MOST_CHARS = 40_000;
const TITLES = { dependents: "Imported by", imports: "Imports", callers: "Called by", callees: "Calls" };

function doubtOf({ relation, possible }) {
  const isInward = ["callers", "dependents"].includes(relation);
  return possible && `${number(possible)} ${isInward ? "possible" : "not resolved"}`;
}

function spokes(tree, isInward) {
  const shown = tree.rows.slice(0, MOST_SPOKES);
  const curve = (_, place) => {
    const y = (place + 0.5) / shown.length;
    const [from, to] = isInward ? [y, 0.5] : [0.5, y];
    return svg("path", { d: `M0 ${from}C.5 ${from} .5 ${to} 1 ${to}` });
  };
  const list = h("ul", shown.map(({ path, name, line }) =>
    h("li", h("a.words", { href: symbolHref({ path, name, line }), title: joined(name, path) },
      name || [h("span.quiet", baseOf(folderOf(path))), baseOf(path)]))));
  const curves = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    shown.map(curve));
  const cut = shown.length < tree.total && `${shown.length} of ${number(tree.total)}`;
  return h(`div.spokes.${isInward ? "inward" : "outward"}`,
    h("h3", joined(TITLES[tree.relation], cut, doubtOf(tree))),
    shown[0] ? h("div", list, curves) : h("p.quiet", tree.possible ? "None for certain" : "None found in this code"));
}

function fan(name, trees) {
  const [inward, outward] = [["dependents", "callers"], ["imports", "callees"]].map((names) =>
    trees.find((tree) => names.includes(tree.relation)));
  return h("div.fan", spokes(inward, true), h("strong.hub.words", name), spokes(outward, false));
}

function source({ error, text = "", line = 1, end_line: last, cut_end_line: whole }) {
  if (error) return problem(new Error(error));
  return h("div.source", { tabindex: 0, role: "region", "aria-label": "Source" },
    h("pre", { "--before": line - 1 }, text.replace(/\n$/, "").split("\n").map((each) => h("span", `${each}\n`))),
    whole && h("p.quiet", `Cut short at line ${number(last)} of ${number(whole)}. Choose a symbol to read on.`));
}

/** They are sought only when asked for, since a common name has thousands. */
function possibleUses(target, left) {
  const body = h("div.loaded", { hidden: true });
  const useRow = ({ path, line, symbol, reason }) =>
    row(symbol ? codeHref(path, symbol, line) : codeHref(path), symbol || baseOf(path),
      joined(`${path}:${line}`, reason));
  async function list(ask) {
    const answer = await ask("references", { target, possible: true, limit: MOST_USES });
    const { possible = [], possible_total: all = 0 } = answer;
    const cut = possible.length < all ? `${number(possible.length)} of ` : "";
    return [
      notices(answer),
      listing(`Possible uses · ${cut}${number(all)}`, possible, useRow, 12) ??
        h("p.quiet", "No possible use is found."),
    ];
  }
  async function onclick() {
    body.hidden = false;
    await loader(body, left)(list);
    button.remove();
    body.querySelector("a")?.focus();
  }
  const button = h("button", { type: "button", onclick }, "List possible uses");
  return h("section.part", button, body);
}

/** Gives each of an outline's symbols the names of those around it. */
function withFullNames(symbols) {
  const around = [];
  return symbols.map((symbol) => {
    around.splice(symbol.depth ?? 0, Infinity, symbol.name);
    return { ...symbol, fullName: around.join(".") };
  });
}

/** `address` in the result is the one that still leads here after lines have moved. */
export async function code(ask, left, { path, symbol: wanted, nth, line }) {
  const outline = await ask("outline", { path, limit: MOST_SYMBOLS });
  const numbers = { nth: Number(nth) || 1, line: Number(line) || 0 };
  const { symbol: own } = wanted || line ? await ask("inspect.symbol", { path, name: wanted, ...numbers }) : {};
  const target = own?.target ?? path;
  const [read, graph, remembered] = await Promise.all([
    ask("read", { targets: [target], max_chars: MOST_CHARS }),
    // A document has no graph, and a damaged store no notes; the source is worth showing anyway.
    ask("graph", { target, limit: MOST_ROWS }).catch((error) => ({ warnings: [error.message] })),
    ask("inspect.notes", { path, limit: MOST_ROWS }).catch((error) => ({ warnings: [error.message] })),
  ]);
  const { trees = [] } = graph;
  const symbols = withFullNames(outline.symbols ?? []);
  const name = own?.name ?? baseOf(path);
  const [passage] = read.passages;
  const within = (at) => !own || (at >= own.line && at <= own.end_line);
  const members = symbols.filter((each) => !own || (each.fullName.startsWith(`${name}.`) && within(each.line)));
  const notes = withPins(remembered).filter((note) =>
    note.anchors.some((anchor) => anchor.path === path && within(anchor.line)));
  const external = trees.flatMap((tree) => tree.external ?? []);
  const depth = members[0]?.depth ?? 0;
  const missing = wanted && !own && `“${wanted}” is no longer in this file.`;
  return {
    symbol: own?.name,
    address: own && { symbol: own.name, nth: own.nth > 1 ? `${own.nth}` : undefined, line: undefined },
    stage: h("div.code", trees.length === 2 && fan(name, trees), source(passage)),
    panel: [
      h("h2.words", name),
      h("p.quiet.words", own ? joined(own.kind, `${path}:${own.line}`) : joined(path, count(outline.size.lines, "line"))),
      notices({ warnings: [missing] }, graph, remembered),
      listing("Notes", notes, mention, 3),
      remembered.total > MOST_ROWS &&
        h("p", h("a", { href: href("memories", { path }) }, `All ${number(remembered.total)} notes on this file`)),
      listing(own ? "Members" : "Symbols", members, (each) =>
        row(codeHref(path, each.fullName, each.line), each.name, null, each.kind, { "--depth": (each.depth ?? 0) - depth }), 14),
      trees.map(({ relation, rows, total, possible }) => [
        listing(joined(TITLES[relation], rows.length < total && `${rows.length} of ${number(total)}`), rows, symbolRow, 4),
        relation === "callers" && possible && possibleUses(target, left),
      ]),
      external[0] && section("Outside this code", h("p.path", external.join(", "))),
    ],
  };
}
