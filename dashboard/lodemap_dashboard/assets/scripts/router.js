// All that a view shows follows from the address, so Back, reloading and new tabs work.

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

export function codeHref(path, line) {
  return href("map", { path, line: line || null });
}

export function noteHref(id) {
  return href("memories", { note: id });
}
