// The Graph view: notes, drawn by the code that they are about.

import { fill, h } from "../dom.js";
import { baseOf, count, folderOf, joined, number } from "../format.js";
import { listing } from "../map/rows.js";
import { kindOf, mention, notePanel } from "../note.js";
import { crumbs, empty, heading, loader, notices, withArrows } from "../components.js";
import { drawDiagram, scaleFor, markHeaviest } from "../diagram/diagram.js";
import { NO_CODE, codeHref, href, hrefWith } from "../router.js";

/** Up to so many, each note is drawn with its words. More are gathered by where their code is. */
const MOST_DRAWN_SINGLY = 30;
const MOST_GROUPS = 28;
const MOST_FILES = 30;
const NAMES = new Map([[NO_CODE, "Not about code"], ["./", "The root"]]);

const isUnder = (path, place) => (place.endsWith("/") || !place ? path.startsWith(place) : path === place);
const pathOf = (dot, place) => (dot.paths ?? [NO_CODE]).find((path) => isUnder(path, place));
const nameOf = (place) => NAMES.get(place) ?? baseOf(place);
const fullest = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);
const sizeOf = (dot) => Math.min(1, 0.55 + 0.4 * dot.salience);

function staleAmong(dots) {
  const stale = dots.filter((dot) => dot.standing === "stale").length;
  return stale && `${number(stale)} stale`;
}

function marker(dot, place) {
  return {
    key: dot.id,
    title: `${dot.kind}${dot.standing === "live" ? "" : `, ${dot.standing}`}: ${dot.text}`,
    href: href("graph", { path: place, note: dot.id }),
    look: { "data-kind": dot.kind, "data-standing": dot.standing },
  };
}

/** The fullest folder is split, again and again. What is too small for a circle stays in it. */
function grouped(dots, place) {
  const groups = new Map([[place, dots]]);
  const split = new Set();
  const least = dots.length / 60;
  while (groups.size < MOST_GROUPS) {
    const open = [...groups].filter(([name]) => !split.has(name) && (!name || name.endsWith("/")));
    const [folder, members] = fullest(open)[0] ?? [];
    if (!members || (folder !== place && members.length <= MOST_DRAWN_SINGLY)) break;
    split.add(folder);
    const childOf = (dot) => {
      const path = pathOf(dot, place);
      return path.slice(0, path.indexOf("/", folder.length) + 1 || path.length);
    };
    const children = [...Map.groupBy(members, childOf)]
      .filter(([name, own]) => name !== folder && (own.length >= least || folder === place))
      .sort((a, b) => b[1].length - a[1].length)
      .slice(0, MOST_GROUPS - groups.size);
    for (const child of children) groups.set(...child);
    const moved = new Set(children.flatMap(([, own]) => own));
    groups.set(folder, members.filter((dot) => !moved.has(dot)));
    if (!groups.get(folder).length) groups.delete(folder);
  }
  return fullest(groups).map(([name, own]) =>
    ({ name, own, isRest: split.has(name) && [...groups.keys()].some((other) => other !== name && other.startsWith(name)) }));
}

/** Each has the `path` of its code. One that no further picture would split leads to a list. */
function byFolder(dots, place) {
  const short = (name) => baseOf(folderOf(name.replace(/\/$/, ""))) + nameOf(name);
  return grouped(dots, place).map(({ name, own, isRest }) => ({
    own,
    isRest,
    key: name,
    path: name,
    label: short(name) || "Elsewhere",
    title: NAMES.get(name) ?? (name || "Elsewhere"),
    address: href(name === place ? "memories" : "graph", { path: name }),
  }));
}

function bySymbol(dots, path) {
  const symbolOf = (dot) => dot.symbols?.find(([file]) => file === path)?.[1] ?? "";
  const named = fullest(Map.groupBy(dots, symbolOf)).filter(([name]) => name).slice(0, MOST_GROUPS - 1);
  const names = new Set(named.map(([name]) => name));
  const ending = (name) => name.split(".").at(-1);
  const namesakes = Map.groupBy(names, ending);
  const shortName = (name) => (namesakes.get(ending(name)).length > 1 ? name : ending(name));
  return fullest(Map.groupBy(dots, (dot) => (names.has(symbolOf(dot)) ? symbolOf(dot) : "")))
    .map(([symbol, own]) => ({
      own,
      isRest: !symbol && names.size > 0,
      key: symbol,
      label: symbol ? shortName(symbol) : nameOf(path),
      title: symbol ? `${path}#${symbol}` : path,
      address: href("memories", { path, symbol }),
    }));
}

function byKind(dots, path) {
  return fullest(Map.groupBy(dots, (dot) => dot.kind)).map(([kind, own]) =>
    ({ own, key: kind, label: kind, title: kind, address: href("memories", { path, kind }) }));
}

/** How many links run between the notes of each two circles. */
function bundleLinks(nodes, links) {
  const owners = new Map(nodes.flatMap((node) => [node, ...node.dots].map(({ key }) => [key, node.key])));
  const pairs = links.map(({ from, to }) => [owners.get(from), owners.get(to)].sort());
  const bundles = Map.groupBy(pairs.filter(([from, to]) => from !== to), (pair) => JSON.stringify(pair));
  return markHeaviest([...bundles.values()].map((same) => ({ from: same[0][0], to: same[0][1], weight: same.length })), 2);
}

function drawGroups(stage, dots, place, related) {
  const gather = place === NO_CODE ? byKind : !place || place.endsWith("/") ? byFolder : bySymbol;
  const groups = gather(dots, place);
  const radii = groups.map(({ own }) => Math.max(0.2, Math.sqrt(own.length / groups[0].own.length)));
  const scale = scaleFor(radii, stage, 0.2, 14 + 11 * Math.sqrt(groups[0].own.length));
  const nodes = groups.map(({ key, label, title, address, own, isRest }, rank) => ({
    key: `in ${key}`,
    lines: [label, joined(count(own.length, isRest ? "other note" : "note"), staleAmong(own))],
    title: `${title}: ${count(own.length, "note")}`,
    href: address,
    radius: radii[rank] * scale,
    look: { "data-kind": "" },
    dots: own.toSorted((a, b) => a.kind.localeCompare(b.kind)).map((dot) => ({ ...marker(dot, place), size: sizeOf(dot) })),
  }));
  // A note that is also about code elsewhere is tied to that circle.
  const deepest = groups.flatMap(({ path }) => path ?? []).sort((a, b) => b.length - a.length);
  const ties = groups.flatMap(({ key: name, own }) => own.flatMap((dot) =>
    [...new Set(dot.paths?.map((path) => deepest.find((each) => isUnder(path, each))))]
      .filter((other) => other != null && other !== name)
      .map((other) => ({ from: dot.id, to: `in ${other}`, weight: 1 }))));
  const single = [...ties, ...related].map((link) => ({ ...link, isFaint: true }));
  return {
    nodes,
    links: [...bundleLinks(nodes, single), ...single],
    about: "A dot is a note, in the circle of its code. Point at either for what it is related to.",
  };
}

function wrapped(text) {
  const [, first, rest] = /^(.{1,22})(?: |$)(.*)/su.exec(text) ?? [null, text];
  return [first, rest].filter(Boolean);
}

function drawEachNote(stage, dots, place, related) {
  const paths = [...new Set(dots.flatMap((dot) => dot.paths ?? []))].slice(0, MOST_FILES);
  const nodes = [
    ...dots.map((dot) => ({ ...marker(dot, place), lines: wrapped(dot.text), isProse: true, radius: 11 * sizeOf(dot) })),
    ...paths.map((path) => ({
      key: `in ${path}`,
      lines: [nameOf(path)],
      title: path,
      href: path.endsWith("/") ? href(path === place ? "memories" : "graph", { path }) : codeHref(path),
      radius: 15,
      look: { "data-kind": "", "data-code": true },
    })),
  ];
  const links = dots.flatMap((dot) => (dot.paths ?? []).filter((path) => paths.includes(path))
    .map((path) => ({ from: dot.id, to: `in ${path}`, weight: 1 })));
  return { nodes, links: [...links, ...related], about: "Lines join a note to its files, in grey, and to related notes." };
}

function drawing(stage, web, dots, place) {
  const shown = new Set(dots);
  const related = web.links
    .map(([first, second]) => [web.dots[first], web.dots[second]])
    .filter((ends) => ends.every((dot) => shown.has(dot)))
    .map(([from, to]) => ({ from: from.id, to: to.id, weight: 1 }));
  const style = dots.length > MOST_DRAWN_SINGLY ? drawGroups : drawEachNote;
  const { nodes, links, about } = style(stage, dots, place, related);
  const cut = web.dots.length < web.total &&
    ` The most salient ${number(web.dots.length)} of ${number(web.total)} are drawn.`;
  const kinds = [...new Set(dots.map((dot) => dot.kind))].sort();
  return {
    ...drawDiagram(stage, "Notes", nodes, links),
    caption: [h("span", about, cut), h("span.legend", kinds.map(kindOf), h("span.kind.hollow", "stale or replaced"))],
  };
}

function stepsTo(place) {
  return [...place.matchAll(/[^/]*\/|[^/]+/g)].map((part) => {
    const path = place.slice(0, part.index + part[0].length);
    return [nameOf(path), href("graph", { path })];
  });
}

export function graph(element, left) {
  const trail = h("nav.crumbs", { "aria-label": "Level" });
  const stage = h("div.scene", { tabindex: -1 });
  const caption = h("p.caption");
  const list = withArrows(h("aside.panel", { "aria-label": "Notes here" }));
  const panel = h("aside.panel", { "aria-label": "Note", hidden: true, tabindex: -1 });
  const load = loader(stage, left);
  let web, drawn, place, note;
  const showNote = notePanel(panel, left, () => ((web = null), draw()), (note) => hrefWith({ note }));
  fill(element, heading("Memory graph", "Where the notes gather, and which go together."),
    h("div.split", h("div.stage", trail, stage, caption), list, panel));

  function choose() {
    list.hidden = Boolean(note) || !list.firstChild;
    panel.hidden = !note;
    drawn?.mark(web?.dots.filter((dot) => dot.id === note).map((dot) => dot.id));
  }

  async function draw() {
    crumbs(trail, "graph", "All notes", stepsTo(place));
    await load(async (ask) => {
      web ??= await ask("inspect.web");
      const dots = web.dots.filter((dot) => pathOf(dot, place) != null);
      drawn = dots[0] && drawing(stage, web, dots, place);
      const stale = place ? staleAmong(dots) : web.stale && `${number(web.stale)} stale`;
      fill(caption, drawn?.caption);
      fill(list, drawn && [
        h("h2.words", place ? nameOf(place) : "All notes"),
        h("p.quiet", count(dots.length, "note"), stale && [" · ",
          h("a", { href: href("memories", { path: place, show: "stale" }) }, stale)]),
        notices(web),
        listing("Most salient", dots, (dot) =>
          mention({ ...dot, state: dot.standing }, marker(dot, place).href), 20),
      ]);
      return drawn?.element ??
        empty("No notes to draw", "What is saved with `remember` appears here, beside the code that it is about.");
    });
    choose();
  }

  return async ({ path = "", note: wanted }) => {
    const hadFocus = element.contains(document.activeElement);
    if (wanted !== note && (note = wanted)) showNote(note);
    if (path === place) choose();
    else {
      place = path;
      await draw();
    }
    if (hadFocus && !(element.contains(document.activeElement) && document.activeElement.checkVisibility())) {
      (note ? panel : stage).focus();
    }
  };
}
