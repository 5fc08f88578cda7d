// The map of all communities, and that of one community's files.

import { h } from "../dom.js";
import { baseOf, count, folderOf, joined, number } from "../format.js";
import { hue, drawDiagram, scaleFor, markHeaviest } from "../diagram/diagram.js";
import { codeHref, href } from "../router.js";
import { communityRow, fileRow, listing, row, symbolRow } from "./rows.js";

const MOST_CIRCLES = 48;
const MOST_DOTS = 200;

const users = (each) => count(each.users, "user");
const sizeOf = (each) => joined(count(each.files, "file"), count(each.lines, "line"));

/** The links among those that are drawn, whose keys are their numbers. */
function linksAmong(links, nodes, most) {
  const keys = new Set(nodes.map((node) => node.key));
  return markHeaviest(links
    .filter(({ source, target }) => keys.has(source) && keys.has(target))
    .map(({ source, target, weight }) => ({ from: source, to: target, weight, isDirected: true })), most);
}

/** From 1 down. The smallest stay large enough to point at. */
function radiiOf(items) {
  const most = Math.max(1, ...items.map((each) => each.lines));
  return items.map((each) => Math.max(0.22, Math.sqrt(each.lines / most)));
}

function key(...about) {
  return [
    h("span", about, " Point at a circle for all of its links."),
    h("span.legend", h("span.outward", "uses"), h("span.inward", "is used by")),
  ];
}

export function overview(stage, { picture: { communities, files }, between }) {
  const drawn = communities.toSorted((a, b) => b.lines - a.lines).slice(0, MOST_CIRCLES);
  const members = Map.groupBy(files.toSorted((a, b) => b.lines - a.lines), (file) => file.community);
  const radii = radiiOf(drawn);
  const scale = scaleFor(radii, stage, 0.17, 84);
  const nodes = drawn.map((community, place) => {
    const { id, name } = community;
    const [first, second, ...others] = name.split(", ");
    const own = members.get(id).slice(0, MOST_DOTS);
    return {
      key: id,
      lines: [first, ...(second ? [others[0] ? `${second} +${others.length}` : second] : [])],
      title: `${name}: ${sizeOf(community)}`,
      href: href("map", { community: name }),
      radius: radii[place] * scale,
      look: hue(id),
      dots: own.map((file) => ({
        key: file.path,
        size: 0.45 + 0.55 * Math.sqrt(file.lines / (own[0].lines || 1)),
        look: hue(id),
      })),
    };
  });
  const cut = drawn.length < communities.length && ` The ${drawn.length} largest are drawn.`;
  return {
    ...drawDiagram(stage, "Communities", nodes, linksAmong(between, nodes, 2)),
    caption: key("A circle is a community, and a dot is a file.", cut),
  };
}

export function summary({ picture: seen }) {
  return [
    h("h2", "All code but tests"),
    h("p.quiet", joined(count(seen.files.length, "file"),
      count(seen.communities.length, "community", "communities"))),
    listing("Product areas", seen.areas, ({ name, entry_points: points }) =>
      row(href("map", { area: name }), name, null, count(points.length, "entry point")), 5),
    listing("Most used", seen.symbols, (each) => symbolRow(each, users(each)), 4),
    listing("Surprises", seen.surprises, ({ source, target, why }) =>
      row(codeHref(source), `${baseOf(source)} uses ${target.name || baseOf(target.path)}`, why), 2),
    listing("Cycles", seen.cycles, ({ files, example }) =>
      row(codeHref(example[0]), `${files} files depend on each other`, example.join(" → ")), 2),
    listing("No use found", seen.unused, ({ symbol, certainty, doubt }) =>
      symbolRow(symbol, certainty, joined(symbol.path, doubt)), 2),
    listing("Communities", seen.communities, (each) => communityRow(each, count(each.files, "file"))),
    seen.unresolved && h("p.quiet",
      `${count(seen.unresolved, "possible use")} with an unknown receiver made no link.`),
  ];
}

export function aboutArea(area, { picture: { communities } }) {
  return [
    h("h2.words", area.name),
    h("p.quiet", `A product area. The map marks its ${count(area.files.length, "file")}.`),
    listing("Entry points", area.entry_points, ({ kind, label, handler, path, line }) =>
      row(codeHref(path, null, handler && line), label, joined(path, handler), kind), 8),
    listing("Communities", area.communities, (id) => communityRow(communities[id])),
    listing("Files", area.files, fileRow),
  ];
}

/** The files that say the most about it come first. */
function filesOf(community, files) {
  const standing = (file) => (file.users + 1) * Math.sqrt(file.lines);
  return files
    .map((file, key) => ({ ...file, key }))
    .filter((file) => file.community === community.id)
    .sort((a, b) => standing(b) - standing(a));
}

export function inside(stage, community, { picture: { files, links } }) {
  const own = filesOf(community, files);
  const drawn = own.slice(0, MOST_CIRCLES);
  const namesakes = Map.groupBy(drawn, (file) => baseOf(file.path));
  const folders = [...new Set(drawn.map((file) => folderOf(file.path)))];
  const radii = radiiOf(drawn);
  const scale = scaleFor(radii, stage, 0.07, 36);
  const nodes = drawn.map(({ key, path, ...file }, place) => {
    const folder = namesakes.get(baseOf(path)).length > 1 && baseOf(folderOf(path));
    return {
      key,
      lines: [baseOf(path), ...(folder ? [folder] : [])],
      title: `${path}: ${joined(count(file.lines, "line"), users(file))}`,
      href: codeHref(path),
      radius: radii[place] * scale,
      look: hue(community.id + folders.indexOf(folderOf(path))),
    };
  });
  const cut = drawn.length < own.length && ` The main ${drawn.length} of ${number(own.length)} are drawn.`;
  return {
    ...drawDiagram(stage, "Files", nodes, linksAmong(links, nodes, nodes.length > 20 ? 1 : 3)),
    caption: key("Files, coloured by folder.", cut),
  };
}

export function aboutCommunity(community, { picture: { communities, files }, between }) {
  const neighbours = (title, near, far) =>
    listing(title,
      between.filter((link) => link[near] === community.id).sort((a, b) => b.weight - a.weight),
      (link) => communityRow(communities[link[far]], count(link.weight, "link")), 4);
  return [
    h("h2.words", community.name),
    h("p.quiet", sizeOf(community)),
    listing("Key symbols", community.symbols, (each) => symbolRow(each, users(each)), 4),
    neighbours("Uses", "source", "target"),
    neighbours("Used by", "target", "source"),
    listing("Files", filesOf(community, files), (file) => fileRow(file.path, users(file))),
  ];
}
