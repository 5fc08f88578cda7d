// Forces know nothing of crossings, so a last pass moves boxes to free places where there are fewer.

const PASSES = 3;
const GRID = 28;
/** How far a box may go in one move, so that it stays among those that the forces put it with. */
const REACH = 260;
const CLEARANCE = 10;

/** A box's circle is at its top, above the label. */
const middle = (box) => box.y + box.radius - box.height / 2;

function side(a, b, c) {
  return (b.x - a.x) * (middle(c) - middle(a)) - (middle(b) - middle(a)) * (c.x - a.x);
}

function crosses({ from: a, to: b }, { from: c, to: d }) {
  return side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;
}

function passesThrough({ from, to }, box) {
  if (box === from || box === to) return false;
  const [x, y] = [to.x - from.x, middle(to) - middle(from)];
  const along = (box.x - from.x) * x + (middle(box) - middle(from)) * y;
  const squared = x * x + y * y;
  return along > 0 && along < squared && side(from, to, box) ** 2 < (box.radius + 4) ** 2 * squared;
}

function overlaps(a, b) {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 + CLEARANCE &&
    Math.abs(a.y - b.y) < (a.height + b.height) / 2 + CLEARANCE;
}

/** The places within reach of a box and inside the room, the nearest first. */
function placesFor(box, room) {
  const steps = Math.floor(REACH / GRID);
  const offsets = Array.from({ length: 2 * steps + 1 }, (_, place) => (place - steps) * GRID);
  return offsets
    .flatMap((x) => offsets.map((y) => ({ x: box.x + x, y: box.y + y, distance: Math.hypot(x, y) })))
    .filter(({ x, y, distance }) => distance <= REACH &&
      2 * Math.abs(x) + box.width <= room.width && 2 * Math.abs(y) + box.height <= room.height)
    .sort((a, b) => a.distance - b.distance);
}

/** Moves one box to the nearest place with the fewest tangles. Says whether there was a better. */
function improve(box, boxes, links, room) {
  const own = links.filter(({ from, to }) => from === box || to === box);
  const tangles = () => {
    let found = 0;
    for (const link of links) found += passesThrough(link, box);
    for (const link of own) {
      for (const other of links) found += crosses(link, other);
      for (const other of boxes) found += passesThrough(link, other);
    }
    return found;
  };
  const first = { x: box.x, y: box.y, tangles: tangles() };
  let best = first;
  for (const { x, y } of first.tangles ? placesFor(box, room) : []) {
    Object.assign(box, { x, y });
    if (boxes.some((other) => other !== box && overlaps(box, other))) continue;
    const here = tangles();
    if (here < best.tangles) best = { x, y, tangles: here };
    if (!here) break;
  }
  Object.assign(box, { x: best.x, y: best.y });
  return best !== first;
}

/** A tangle is two links that cross, or a link that runs through a circle which it does not join. */
export function untangle(boxes, links, room) {
  for (let pass = 0; pass < PASSES; pass++) {
    if (!boxes.filter((box) => improve(box, boxes, links, room)).length) break;
  }
}
