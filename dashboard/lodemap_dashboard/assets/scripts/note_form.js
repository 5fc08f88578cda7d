// The form that changes a note.

import { ask } from "./api.js";
import { fill, h } from "./dom.js";
import { joined } from "./format.js";
import { problem, toast } from "./components.js";

export const WRITTEN_KINDS = [
  "fact", "decision", "rule", "preference", "gotcha", "todo", "reference", "working", "digest",
];

/** What has been typed and not saved, by note, so that looking at another loses nothing. */
export const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

const LISTS = ["steps", "caveats", "anchors"];
/** An item takes one line of its field, whatever breaks it had. */
const asLines = (items = []) => items.map((item) => item.replace(/\s*\n\s*/g, " ")).join("\n");
const itemsOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const stepsOf = ({ steps = [], caveats = [] }) => [...steps, ...caveats];

/** `targets` are its anchors. */
export function noteForm(note, targets, close) {
  const { id, kind } = note;
  const kinds = WRITTEN_KINDS.includes(kind) ? WRITTEN_KINDS : [kind];
  const inputs = {
    text: h("textarea", { rows: kind === "procedure" ? 2 : 8, required: true }, note.text),
    title: h("input", { value: note.title }),
    kind: h("select", kinds.map((name) => h("option", { selected: name === kind }, name))),
    tags: h("input", { value: note.tags?.join(", "), placeholder: "money, invoices" }),
    ...(kind === "procedure" && {
      steps: h("textarea", { rows: 6, required: true }, asLines(note.steps)),
      caveats: h("textarea", { rows: 3 }, asLines(note.caveats)),
    }),
    ...(note.scope !== "global" && {
      anchors: h("textarea.path", { rows: 3, spellcheck: "false", placeholder: "shop/cart.py#Cart.total" },
        asLines(targets)),
    }),
  };
  const values = () =>
    Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, input.value]));
  const draft = drafts.get(id) ?? { was: note.text, wasSteps: stepsOf(note), first: values(), values: values() };
  for (const [name, input] of Object.entries(inputs)) input.value = draft.values[name];
  const trouble = h("div");

  async function save(event) {
    event.preventDefault();
    // Only what was changed is sent, so that what another has changed meanwhile stays.
    const changes = Object.fromEntries(
      Object.entries(values()).filter(([name, value]) => value !== draft.first[name]));
    if ("tags" in changes) changes.tags = changes.tags.split(",").filter((tag) => tag.trim());
    for (const name of LISTS.filter((name) => name in changes)) changes[name] = itemsOf(changes[name]);
    if ("anchors" in changes) {
      // Replacing them all would vouch for a stale one that was left alone.
      const [before, after] = [itemsOf(draft.first.anchors), changes.anchors];
      changes.add_anchors = after.filter((target) => !before.includes(target));
      changes.remove_anchors = before.filter((target) => !after.includes(target));
      delete changes.anchors;
    }
    if ("text" in changes) changes.was = draft.was;
    if ("steps" in changes || "caveats" in changes) changes.was_steps = draft.wasSteps;
    if (!Object.keys(changes).length) return cancel();
    try {
      const { warnings = [] } = await ask("notes.change", { id, ...changes });
      drafts.delete(id);
      toast(["Saved.", ...warnings].join(" "));
      close(true);
    } catch (error) {
      fill(trouble, (await conflict(changes)) ?? problem(error));
    }
  }

  async function conflict({ was, was_steps: wasSteps }) {
    const now = (await ask("inspect.note", { id }).catch(() => null))?.notes[0];
    const isSame = (old, current) => old === undefined || JSON.stringify(old) === JSON.stringify(current);
    if (!now || (isSame(was, now.text) && isSame(wasSteps, stepsOf(now)))) return null;
    Object.assign(draft, { was: now.text, wasSteps: stepsOf(now) });
    return h("div.notice.warn", { role: "alert" },
      "This note was changed meanwhile. Save again to replace what it now says:",
      h("blockquote.words", [draft.was, ...draft.wasSteps].join("\n")));
  }

  function cancel() {
    drafts.delete(id);
    close(false);
  }

  const field = (label, input, hint) => {
    input?.setAttribute("aria-label", label);
    return input && h("label", h("span", joined(label, hint)), input);
  };
  const form = h("form.note-form", { onsubmit: save },
    field("Text", inputs.text),
    field("Steps", inputs.steps, "one a line"),
    field("Caveats", inputs.caveats, "one a line"),
    field("Title", inputs.title),
    h("div.pair", field("Kind", inputs.kind), field("Tags", inputs.tags)),
    field("Anchors", inputs.anchors, "one a line"),
    trouble,
    h("div.actions",
      h("button.primary", { type: "submit" }, "Save"),
      h("button", { type: "button", onclick: cancel }, "Cancel")));
  form.addEventListener("input", () => drafts.set(id, Object.assign(draft, { values: values() })));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing && !drafts.has(id)) cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  return form;
}
