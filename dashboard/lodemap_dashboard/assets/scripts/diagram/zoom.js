// Panning and zooming.

import { h } from "../dom.js";

const STEP = 1.4;
const [FARTHEST, NEAREST] = [0.5, 10];
const CLICK_SLACK = 4;

/** Gives the buttons, and a function that brings a point into view. `whole` is the fitted view. */
export function panAndZoom(canvas, whole) {
  let view;
  const look = (next) => {
    view = next;
    canvas.setAttribute("viewBox", [view.x, view.y, view.width, view.height].join(" "));
  };
  const pointOf = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas.getScreenCTM().inverse());

  function zoom(wish, { x, y } = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
    const now = whole.width / view.width;
    const by = Math.max(FARTHEST, Math.min(NEAREST, now * wish)) / now;
    const [width, height] = [view.width / by, view.height / by];
    look({ x: x - (x - view.x) / by, y: y - (y - view.y) / by, width, height });
  }

  let grip;
  canvas.addEventListener("pointerdown", (event) => {
    grip = event.button ? null : { point: pointOf(event), x: event.clientX, y: event.clientY };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons) grip = null;
    if (!grip) return;
    // Once the pointer is captured, letting go is no click on the link that the drag began on.
    if (Math.hypot(event.clientX - grip.x, event.clientY - grip.y) > CLICK_SLACK) {
      canvas.setPointerCapture(event.pointerId);
    }
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    const { x, y } = pointOf(event);
    look({ ...view, x: view.x + grip.point.x - x, y: view.y + grip.point.y - y });
  });
  canvas.addEventListener("dragstart", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), pointOf(event));
  }, { passive: false });

  const moves = [
    ["+=", "Zoom in", "+", () => zoom(STEP)],
    ["-", "Zoom out", "−", () => zoom(1 / STEP)],
    ["0", "Fit", "Fit", () => look(whole)],
  ];
  canvas.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey) moves.find(([keys]) => keys.includes(event.key))?.[3]();
  });
  look(whole);
  return {
    buttons: h("div.zoom", moves.map(([, label, text, onclick]) =>
      h("button", { type: "button", "aria-label": label, onclick }, text))),
    reveal({ x, y }) {
      const isSeen = x > view.x && x < view.x + view.width && y > view.y && y < view.y + view.height;
      if (!isSeen) look({ ...view, x: x - view.width / 2, y: y - view.height / 2 });
    },
  };
}
