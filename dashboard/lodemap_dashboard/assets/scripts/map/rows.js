// The lists of the map's panel.

import { h } from "../dom.js";
import { baseOf, folderOf, number } from "../format.js";
import { section } from "../components.js";
import { codeHref, href, symbolHref } from "../router.js";

const STEP = 200;

export function row(address, name, detail, figure, attributes = {}) {
  return h("li", h("a.row", { href: address, ...attributes },
    h("span.name.words", name), figure && h("span.quiet.figure", figure),
    detail && h("span.detail.words", detail)));
}

export function symbolRow(symbol, figure, detail = symbol.path) {
  return row(symbolHref(symbol), symbol.name || baseOf(symbol.path), detail, figure);
}

export function fileRow(path, figure) {
  return row(codeHref(path), baseOf(path), folderOf(path), figure);
}

export function communityRow({ name }, figure) {
  return row(href("map", { community: name }), name, null, figure);
}

/** A section with the first few of `items`, and a button for more. With no item there is none. */
export function listing(title, items, rowOf, first = 6) {
  if (!items.length) return null;
  const list = h("ul");
  const more = h("button.more", { type: "button" });
  const add = (most) => {
    const rows = items.slice(list.children.length, list.children.length + most).map((each) => rowOf(each));
    list.append(...rows);
    const rest = items.length - list.children.length;
    Object.assign(more, { hidden: !rest, textContent: `${number(rest)} more` });
    return rows;
  };
  more.addEventListener("click", () => add(STEP)[0].querySelector("a").focus());
  add(items.length > first + 1 ? first : first + 1);
  return section(title, list, more);
}
