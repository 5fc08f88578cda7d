// Where things go. Nothing is random, so the same data always gives the same picture.

import { untangle } from "./untangle.js";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const ROUNDS = 300;
const GAP = 8;
/** The most of the room that boxes can take and still be pushed apart. */
const FULLEST = 0.6;

/** The place of one of `total` seeds, packed as a sunflower's in a circle of radius 1. */
export function spiralPosition(place, total) {
  const distance = total > 1 ? Math.sqrt((place + 0.5) / total) : 0;
  return [distance * Math.cos(place * GOLDEN_ANGLE), distance * Math.sin(place * GOLDEN_ANGLE)];
}

/**
 * Gives each box (`width`, `height`, its circle's `radius`) the `x` and `y` of its middle, near
 * those that it is linked to and clear of all. Returns the room, around 0,0, which grows where
 * `shape` is too small.
 */
export function arrange(boxes, links, shape) {
  const taken = boxes.reduce((sum, box) => sum + (box.width + GAP) * (box.height + GAP), 0);
  const growth = Math.max(1, Math.sqrt(taken / (FULLEST * shape.width * shape.height)));
  const room = { width: shape.width * growth, height: shape.height * growth };
  const spacing = Math.min(240, Math.sqrt((room.width * room.height) / boxes.length));
  const pull = new Map(boxes.map((box) => [box, 0]));
  for (const { from, to, weight } of links) {
    for (const end of [from, to]) pull.set(end, pull.get(end) + weight);
  }
  boxes.toSorted((a, b) => pull.get(b) - pull.get(a)).forEach((box, place) => {
    const [x, y] = spiralPosition(place, boxes.length);
    Object.assign(box, { x: (x * room.width) / 2, y: (y * room.height) / 2 });
  });
  const ties = new Map(boxes.map((box) => [box, []]));
  for (const { from, to, weight } of links) {
    const strength = weight / Math.sqrt(pull.get(from) * pull.get(to));
    ties.get(from).push([to, strength]);
    ties.get(to).push([from, strength]);
  }
  const pairs = boxes.flatMap((a, place) => boxes.slice(place + 1).map((b) => [a, b]));
  for (let round = 0; round < ROUNDS; round++) {
    const heat = 1 - round / ROUNDS;
    for (const [box, own] of ties) {
      for (const [other, strength] of own) {
        const share = 0.08 * heat * heat * strength;
        pushApart(box, other, share * (box.x - other.x), share * (box.y - other.y));
      }
    }
    if (heat > 0.4 && round % 12 === 0) swapCrossing(pairs, ties);
    for (const [a, b] of pairs) {
      repel(a, b, spacing, heat);
      if (heat < 0.6) separate(a, b);
    }
    for (const box of boxes) confine(box, room, 0.002 * heat);
  }
  // The walls give way, since they could hold two boxes on top of each other.
  for (let round = 0; round < ROUNDS && pairs.filter(([a, b]) => separate(a, b)).length; round++);
  untangle(boxes, links, room);
  return room;
}

/** Forces cannot take one box past another, so two change places where that shortens their links. */
function swapCrossing(pairs, ties) {
  const strain = (box) =>
    ties.get(box).reduce((sum, [{ x, y }, strength]) => sum + strength * ((x - box.x) ** 2 + (y - box.y) ** 2), 0);
  const swap = (a, b) => ([a.x, a.y, b.x, b.y] = [b.x, b.y, a.x, a.y]);
  for (const [a, b] of pairs) {
    const before = strain(a) + strain(b);
    swap(a, b);
    if (strain(a) + strain(b) >= before) swap(a, b);
  }
}

function pushApart(a, b, x, y) {
  a.x -= x;
  a.y -= y;
  b.x += x;
  b.y += y;
}

function repel(a, b, spacing, heat) {
  const [x, y] = [b.x - a.x || 0.1, b.y - a.y];
  const distance = Math.hypot(x, y);
  const reach = 0.7 * spacing + (a.width + a.height + b.width + b.height) / 7;
  const push = (Math.max(0, reach - distance) * (0.03 + 0.12 * heat)) / distance;
  pushApart(a, b, x * push, y * push);
}

function separate(a, b) {
  const [x, y] = [b.x - a.x, b.y - a.y];
  const across = (a.width + b.width) / 2 + GAP - Math.abs(x);
  const down = (a.height + b.height) / 2 + GAP - Math.abs(y);
  if (across < 0.5 || down < 0.5) return false;
  if (across < down) pushApart(a, b, (x < 0 ? -across : across) / 2, 0);
  else pushApart(a, b, 0, (y < 0 ? -down : down) / 2);
  return true;
}

function confine(box, room, gravity) {
  const within = (value, most) => Math.max(-most, Math.min(most, value * (1 - gravity)));
  box.x = within(box.x, (room.width - box.width) / 2);
  box.y = within(box.y, (room.height - box.height) / 2);
}
