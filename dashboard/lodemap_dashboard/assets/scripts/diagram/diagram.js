// Labelled circles, which may hold dots, and the links among them.
//
// A node has `key`, `lines` (its label), `title`, `href`, `radius`, `look` (attributes that colour
// it) and maybe `dots`, each with `key`, `title`, `href`, `look` and a `size` of at most 1.
// With `isProse`, its label is a sentence and no name.
// A link has the keys `from` and `to`, a `weight`, and maybe `isDirected` and `isFaint`.
// A faint one, as each from a dot has to be, is drawn only while an end of it is picked out.

import { h, svg } from "../dom.js";
import { panAndZoom } from "./zoom.js";
import { shortened } from "./labels.js";
import { arrange, spiralPosition } from "./layout.js";

const LINE = 14;
const MARGIN = 14;
const WIDEST_LABEL = 150;
const LARGEST_DOT = 7;
const REST_MS = 120;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const textMeasurer = document.createElement("canvas").getContext("2d");

/** Colours that follow each other are far apart. */
export function hue(place) {
  return { "--hue": (255 + place * 137.5) % 360, "--chroma": 0.13 };
}

/** How large circles can be, if those of radius 1 and less are to cover `share` of the stage. */
export function scaleFor(radii, stage, share, largest) {
  const covered = Math.PI * radii.reduce((sum, radius) => sum + radius ** 2, 0);
  return Math.min(largest, Math.sqrt((share * stage.clientWidth * stage.clientHeight) / covered));
}

/** Each node's `most` heaviest links are drawn at rest, and the others when it is pointed at. */
export function markHeaviest(links, most) {
  const drawn = new Map();
  return links.toSorted((a, b) => b.weight - a.weight).map((link) => {
    const ends = [link.from, link.to];
    const isFaint = ends.every((end) => drawn.get(end) >= most);
    if (!isFaint) for (const end of ends) drawn.set(end, (drawn.get(end) ?? 0) + 1);
    return { ...link, isFaint };
  });
}

function labelsOf(nodes) {
  const linesOf = (isProse) => nodes.flatMap((node) => (Boolean(node.isProse) === isProse ? node.lines : []));
  return shortened(linesOf(false), linesOf(true), (text) => textMeasurer.measureText(text).width <= WIDEST_LABEL);
}

function boxOf(node, labels) {
  const lines = node.lines.map((line) => labels.get(line));
  const width = Math.max(2 * node.radius, ...lines.map((line) => textMeasurer.measureText(line).width));
  return { ...node, lines, width, height: 2 * node.radius + LINE * lines.length + 3 };
}

function dotsOf({ dots = [], x, y, radius }) {
  const room = Math.min(LARGEST_DOT, (0.8 * radius) / (Math.sqrt(dots.length) + 0.8));
  const spread = Math.min(radius - room - 2, 1.5 * room * Math.sqrt(dots.length));
  return dots.map((dot, place) => {
    const [across, down] = spiralPosition(place, dots.length);
    return { ...dot, x: x + spread * across, y: y + spread * down, radius: room * dot.size };
  });
}

function circle({ x, y, radius }) {
  return svg("circle", { cx: x, cy: y, r: radius });
}

function nodeElement(node) {
  const { x, y, radius, href, title, look, lines } = node;
  return svg("a", { class: "node", href, tabindex: -1, "aria-label": title, ...look },
    svg("title", {}, title),
    circle(node),
    lines.map((line, place) => svg("text", { x, y: y + radius + LINE * (place + 1) }, line)));
}

function dotElement(dot) {
  return svg("a", { class: "dot", href: dot.href, tabindex: -1, ...dot.look },
    svg("title", {}, dot.title), circle(dot));
}

/** Bent to one side, so that a link and its reverse lie apart. */
function linkElement(a, b, { weight, isDirected, isFaint }, heaviest) {
  const bend = { x: (a.x + b.x) / 2 + (b.y - a.y) / 9, y: (a.y + b.y) / 2 - (b.x - a.x) / 9 };
  const rim = (end, clear) => {
    const share = (end.radius + clear) / (Math.hypot(bend.x - end.x, bend.y - end.y) || 1);
    return `${end.x + (bend.x - end.x) * share} ${end.y + (bend.y - end.y) * share}`;
  };
  return svg("path", {
    class: isFaint ? "link faint" : "link",
    d: `M${rim(a, 0)}Q${bend.x} ${bend.y} ${rim(b, isDirected ? 8 : 0)}`,
    "stroke-width": heaviest > 1 ? 0.7 + 3 * Math.sqrt(weight / heaviest) : 1.2,
    "marker-end": isDirected && "url(#arrow)",
  });
}

function arrowhead() {
  const size = { markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse" };
  return svg("marker", { id: "arrow", refX: 1, refY: 4, orient: "auto", ...size },
    svg("path", { d: "M0 0L8 4L0 8z" }));
}

/** All of the circles and labels, at no more than a little over their own size. */
function bounds(boxes, room) {
  const span = (middle, size, least) => {
    const low = Math.min(...boxes.map((box) => box[middle] - box[size] / 2));
    const high = Math.max(...boxes.map((box) => box[middle] + box[size] / 2));
    const length = Math.max(high - low + 2 * MARGIN, least / 1.1);
    return [(low + high - length) / 2, length];
  };
  const [[x, width], [y, height]] = [span("x", "width", room.width), span("y", "height", room.height)];
  return { x, y, width, height };
}

function nearest(nodes, from, [across, down]) {
  const cost = ({ x, y }) => {
    const ahead = (x - from.x) * across + (y - from.y) * down;
    return ahead > 0 ? ahead + 2 * Math.abs((x - from.x) * down + (y - from.y) * across) : Infinity;
  };
  return nodes.reduce((a, b) => (cost(b) < cost(a) ? b : a), from);
}

function layOut(stage, given, links) {
  textMeasurer.font = `500 12px ${getComputedStyle(stage).fontFamily}`;
  const labels = labelsOf(given);
  const nodes = given.map((node) => boxOf(node, labels));
  const byKey = new Map(nodes.map((node) => [node.key, node]));
  const springs = links
    .filter((link) => !link.isFaint)
    .map(({ from, to, weight }) => ({ from: byKey.get(from), to: byKey.get(to), weight }));
  const shape = {
    width: Math.max(300, stage.clientWidth - 2 * MARGIN),
    height: Math.max(300, stage.clientHeight - 2 * MARGIN),
  };
  const whole = bounds(nodes, arrange(nodes, springs, shape));
  for (const node of nodes) node.y += node.radius - node.height / 2;
  return { nodes, dots: nodes.flatMap(dotsOf), whole };
}

/** Gives the `element` for `stage`, and `mark`, which picks out some keys until it is given none. */
export function drawDiagram(stage, label, givenNodes, links) {
  const { nodes, dots, whole } = layOut(stage, givenNodes, links);
  for (const node of nodes) node.element = nodeElement(node);
  for (const dot of dots) dot.element = dotElement(dot);
  const all = [...nodes, ...dots];
  const byKey = new Map(all.map((each) => [each.key, each]));
  const byElement = new Map(all.map((each) => [each.element, each]));
  const heaviest = links.reduce((most, link) => Math.max(most, link.weight), 1);
  const drawn = links.map((link) =>
    ({ ...link, element: linkElement(byKey.get(link.from), byKey.get(link.to), link, heaviest) }));
  const elements = (list) => list.map((each) => each.element);
  const isOfDot = (link) => "size" in byKey.get(link.from);
  const canvas = svg("svg", { role: "group", "aria-label": label },
    arrowhead(),
    [drawn.filter((link) => !isOfDot(link)), nodes, drawn.filter(isOfDot)].map((layer) => svg("g", {}, elements(layer))),
    svg("g", { "aria-hidden": "true" }, elements(dots)));
  const { buttons, reveal } = panAndZoom(canvas, whole);
  let marked = [];

  function light(keys) {
    const lit = new Set(keys);
    const only = keys.length === 1 ? keys[0] : null;
    for (const { from, to, isDirected, element } of drawn) {
      const isLit = element.classList.toggle("lit", from === only || to === only);
      element.classList.toggle("inward", isLit && Boolean(isDirected) && to === only);
      if (isLit) lit.add(from).add(to);
    }
    for (const node of nodes) {
      const held = (node.dots ?? []).map((dot) => dot.key);
      if (lit.has(node.key)) held.forEach((key) => lit.add(key));
      else if (held.some((key) => lit.has(key))) lit.add(node.key);
    }
    for (const { key, element } of all) {
      element.classList.toggle("dim", keys.length > 0 && !lit.has(key));
      element.classList.toggle("chosen", key === only);
    }
  }

  const at = (event) => byElement.get(event.target.closest("a"));
  // Only a pointer that rests picks something out, so that crossing the picture does not flicker.
  let resting;
  canvas.addEventListener("pointerover", (event) => {
    const each = at(event);
    clearTimeout(resting);
    resting = setTimeout(() => light(each ? [each.key] : marked), REST_MS);
  });
  // Chromium makes an SVG element that listens for focus a stop for Tab.
  const element = h("div.diagram", canvas, buttons);
  element.addEventListener("focusin", (event) => at(event) && light([at(event).key]));
  for (const name of ["pointerleave", "focusout"]) {
    element.addEventListener(name, () => (clearTimeout(resting), light(marked)));
  }

  // The picture is one stop for Tab, and the arrow keys move within it.
  let current = nodes[0];
  current.element.tabIndex = 0;
  canvas.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    current.element.tabIndex = -1;
    current = nearest(nodes, at(event) ?? current, ARROWS[event.key]);
    current.element.tabIndex = 0;
    current.element.focus();
    reveal(current);
  });
  return { element, mark: (keys = []) => light((marked = keys)) };
}
