// The pieces that several views are made of.

import { ask } from "./api.js";
import { fill, h, refill } from "./dom.js";
import { ago, count, number } from "./format.js";
import { href, hrefWith } from "./router.js";

const TONES = {
  good: ["live", "success", "passed", "pass", "used", "confirm", "helped", "good"],
  warn: ["stale", "changed", "partial", "warn", "flaky", "timed out", "no tests", "rolled back",
    "pinned, not given", "disagrees"],
  bad: ["gone", "failure", "failed", "fail", "harmed", "poor", "build failed", "could not load",
    "tool error"],
  info: ["open", "running", "building", "moved", "renamed", "pinned"],
};
const SPINNER_DELAY_MS = 300;
const TOAST_MS = 6000;

/** A state, in the colour that its word calls for. */
export function badge(state, text = state) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(state));
  return h(`span.badge.${tone ?? "plain"}`, text);
}

export function when(iso) {
  return iso && h("time", { datetime: iso, title: new Date(iso).toLocaleString() }, ago(iso));
}

/** For the page's and lodemap's own sentences, in which backticks mark commands. */
export function prose(text) {
  return text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));
}

export function empty(title, advice) {
  return h("div.empty", h("strong", title), h("p", prose(advice)));
}

export function problem(error) {
  return h("div.notice.bad", { role: "alert" }, error.message);
}

/** What an answer says that it does not know. */
export function notices(...answers) {
  const said = answers.flatMap((answer) => [
    ...(answer?.warnings ?? []),
    answer?.not_searched && `${count(answer.not_searched, "file")} not read yet. Refresh for more.`,
  ]);
  return [...new Set(said.filter(Boolean))].map((text) => h("div.notice.warn", text));
}

export function heading(title, about, ...controls) {
  return h("header.heading", h("div", h("h1", title), h("p", about)), controls);
}

/** The way from a view's top to where it is. Each step is a name and an address. */
export function crumbs(trail, view, top, steps) {
  const all = [[top, href(view)], ...steps.filter(Boolean)];
  fill(trail, all.map(([name, address], place) =>
    place < all.length - 1 || (!place && location.hash !== address)
      ? h("a.words", { href: address }, name)
      : h("strong.words", name)));
}

export function card(title, ...children) {
  return h("section.card", { "aria-label": title }, h("h2", title), children);
}

export function section(title, ...children) {
  return h("section.part", h("h3", title), children);
}

/** Pairs of a name and a value. One with no value is left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value && value.length !== 0);
  return h("dl.facts", known.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

export function table(columns, rows) {
  const head = h("thead", h("tr", columns.map((name) => h("th", { scope: "col" }, name))));
  const body = h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell)))));
  return h("div.table", { tabindex: 0 }, h("table", head, body));
}

export function meter(share) {
  return h("span.meter", { "--share": Math.min(1, share) });
}

export function pager({ offset, total }, size) {
  if (total <= size) return null;
  const step = (label, to, isPossible) =>
    isPossible
      ? h("a.button", { href: hrefWith({ offset: to || null }), "data-key": label }, label)
      : h("span.button", { "aria-disabled": "true" }, label);
  const last = Math.min(total, offset + size);
  return h("nav.pager", { "aria-label": "Pages" },
    h("span", `${number(offset + 1)}–${number(last)} of ${number(total)}`),
    step("Previous", Math.max(0, offset - size), offset > 0),
    step("Next", offset + size, last < total));
}

export function offsetOf(parameters) {
  return Math.max(0, Number.parseInt(parameters.offset) || 0);
}

export function searchBox(label, search) {
  let timer;
  const box = h("input.search", { type: "search", placeholder: label, "aria-label": label });
  box.setAttribute("aria-keyshortcuts", "/");
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => box.isConnected && search(box.value), 200);
  });
  return box;
}

/** The arrow keys move among a list's links. */
export function withArrows(list, moved = () => {}) {
  list.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const links = [...list.querySelectorAll("li > a")];
    const next = step && links[links.indexOf(document.activeElement) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
    moved(next);
  });
  return list;
}

let toastTimer;

export function toast(text) {
  const element = fill(document.getElementById("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), TOAST_MS);
}

/**
 * Gives a function that fills `element` with what `make` gives, or with its error. `make` is given
 * an `ask` that a later load cancels, as does `left`, and a function that moves the progress bar.
 */
export function loader(element, left, waiting = "Loading…") {
  let current;
  return async (make) => {
    current?.abort();
    const mine = (current = new AbortController());
    const signal = AbortSignal.any([mine.signal, left]);
    const bar = h("progress", { "aria-label": waiting });
    const progress = (done, total) => total && Object.assign(bar, { max: total, value: done });
    // What is there stays until its successor comes, so that typing a search does not flicker.
    const timer = setTimeout(() => {
      if (!signal.aborted) element.append(h("div.waiting", bar, waiting));
    }, SPINNER_DELAY_MS);
    element.setAttribute("aria-busy", "true");
    let content;
    try {
      content = await make((operation, request) => ask(operation, request, { signal, progress }), progress);
    } catch (error) {
      content = problem(error);
    }
    clearTimeout(timer);
    if (signal.aborted) return;
    refill(element, content);
    element.removeAttribute("aria-busy");
  };
}

/** A card that loads by itself, so that one slow or failing source holds up no other. */
export function loadedCard(title, left, make, waiting) {
  const body = h("div.loaded");
  loader(body, left, waiting)(make);
  return card(title, body);
}
