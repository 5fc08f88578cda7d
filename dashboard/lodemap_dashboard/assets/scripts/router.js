// All that a view shows follows from the address, so Back, reloading and new tabs work.

/** As a `path`, it stands for the notes that have no anchor. */
export const NO_CODE = "/";

export function href(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return `#/${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export function here() {
  const [, view = "", query = ""] = /^#\/([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/** The address of this view, with some parameters changed. */
export function hrefWith(changes) {
  const { view, parameters } = here();
  return href(view, { ...parameters, ...changes });
}

export function go(address) {
  location.hash = address;
}

/** For a change too small for Back to stop at, such as a letter of a search. */
export function setParameters(changes) {
  location.replace(hrefWith(changes));
}

/** Lines move, so `line` only chooses among namesakes, or finds a symbol that has no name here. */
export function codeHref(path, symbol, line) {
  return href("map", { path, symbol, line: line || null });
}

export function symbolHref({ path, name, line }) {
  return codeHref(path, name, name && line);
}

export function noteHref(id) {
  return href("memories", { note: id });
}
