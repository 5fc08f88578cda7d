// A file or a symbol: what leads to it and from it, its source, and the notes on it.

import { h, svg } from "../dom.js";
import { baseOf, count, folderOf, joined, number } from "../format.js";
import { mention } from "../note.js";
import { notices, problem, section } from "../components.js";
import { codeHref, href } from "../router.js";
import { listing, row, symbolRow } from "./rows.js";

const MOST_SPOKES = 8;
const MOST_ROWS = 200;
const MOST_SYMBOLS = 5000;
const MOST_CHARS = 40_000;
const TITLES = { dependents: "Imported by", imports: "Imports", callers: "Called by", callees: "Calls" };

function spokes(tree, isInward) {
  const shown = tree.rows.slice(0, MOST_SPOKES);
  const curve = (_, place) => {
    const y = (place + 0.5) / shown.length;
    const [from, to] = isInward ? [y, 0.5] : [0.5, y];
    return svg("path", { d: `M0 ${from}C.5 ${from} .5 ${to} 1 ${to}` });
  };
  const list = h("ul", shown.map(({ path, name, line }) =>
    h("li", h("a.words", { href: codeHref(path, name && line), title: joined(name, path) },
      name || [h("span.quiet", baseOf(folderOf(path))), baseOf(path)]))));
  const curves = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    shown.map(curve));
  const cut = shown.length < tree.total && `${shown.length} of ${number(tree.total)}`;
  return h(`div.spokes.${isInward ? "inward" : "outward"}`,
    h("h3", joined(TITLES[tree.relation], cut, tree.possible && `${number(tree.possible)} possible`)),
    shown[0] ? h("div", list, curves) : h("p.quiet", "None found in this code"));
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

export async function code(ask, path, line) {
  const target = line ? `${path}:${line}` : path;
  const outline = await ask("outline", { path, limit: MOST_SYMBOLS });
  const [read, graph, remembered] = await Promise.all([
    ask("read", { targets: [target], max_chars: MOST_CHARS }),
    // A document has no graph, and a damaged store no notes; the source is worth showing anyway.
    ask("graph", { target, limit: MOST_ROWS }).catch((error) => ({ warnings: [error.message] })),
    ask("inspect.notes", { path, limit: MOST_ROWS }).catch((error) => ({ warnings: [error.message] })),
  ]);
  const { root, trees = [] } = graph;
  const { symbols = [], size } = outline;
  const name = root?.name || baseOf(path);
  const [passage] = read.passages;
  const own = root?.name && symbols.find((each) => each.line === root.line);
  const within = (at) => !own || (at >= own.line && at <= own.end_line);
  const notes = (remembered.notes ?? []).filter((note) =>
    note.anchors.some((anchor) => anchor.path === path && within(anchor.line)));
  const external = trees.flatMap((tree) => tree.external ?? []);
  const depth = own ? (own.depth ?? 0) + 1 : 0;
  return {
    symbol: root?.name,
    stage: h("div.code", trees.length === 2 && fan(name, trees), source(passage)),
    panel: [
      h("h2.words", name),
      h("p.quiet.words", joined(own?.kind, own ? `${path}:${own.line}` : path, !own && count(size.lines, "line"))),
      notices(graph, remembered),
      listing("Notes", notes, mention, 3),
      remembered.total > MOST_ROWS &&
        h("p", h("a", { href: href("memories", { path }) }, `All ${number(remembered.total)} notes on this file`)),
      listing(own ? "Members" : "Symbols", symbols.filter((each) => each !== own && within(each.line)), (each) =>
        row(codeHref(path, each.line), each.name, null, each.kind, { "--depth": (each.depth ?? 0) - depth }), 14),
      trees.map(({ relation, rows, total }) =>
        listing(joined(TITLES[relation], rows.length < total && `${rows.length} of ${number(total)}`), rows, symbolRow, 4)),
      external[0] && section("Outside this code", h("p.path", external.join(", "))),
    ],
  };
}
