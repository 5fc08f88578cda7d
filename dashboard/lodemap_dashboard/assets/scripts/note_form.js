// The form that changes a note.

import { ask } from "./api.js";
import { fill, h } from "./dom.js";
import { problem, toast } from "./components.js";

export const WRITTEN_KINDS = [
  "fact", "decision", "rule", "preference", "gotcha", "todo", "reference", "working", "digest",
];

/** What has been typed and not saved, by note, so that looking at another loses nothing. */
export const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

export function noteForm(note, close) {
  const { id, kind } = note;
  const kinds = WRITTEN_KINDS.includes(kind) ? WRITTEN_KINDS : [kind];
  const inputs = {
    text: h("textarea", { rows: 8, required: true }, note.text),
    title: h("input", { value: note.title }),
    kind: h("select", kinds.map((name) => h("option", { selected: name === kind }, name))),
    tags: h("input", { value: note.tags?.join(", "), placeholder: "money, invoices" }),
  };
  const values = () =>
    Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, input.value]));
  const draft = drafts.get(id) ?? { was: note.text, first: values(), values: values() };
  for (const [name, input] of Object.entries(inputs)) input.value = draft.values[name];
  const trouble = h("div");

  async function save(event) {
    event.preventDefault();
    // Only what was changed is sent, so that what another has changed meanwhile stays.
    const changes = Object.fromEntries(
      Object.entries(values()).filter(([name, value]) => value !== draft.first[name]));
    if ("tags" in changes) changes.tags = changes.tags.split(",").filter((tag) => tag.trim());
    if ("text" in changes) changes.was = draft.was;
    if (!Object.keys(changes).length) return cancel();
    try {
      const { warnings = [] } = await ask("notes.change", { id, ...changes });
      drafts.delete(id);
      toast(["Saved.", ...warnings].join(" "));
      close(true);
    } catch (error) {
      fill(trouble, (await conflict()) ?? problem(error));
    }
  }

  async function conflict() {
    const now = await ask("recall", { ids: [id], max_chars: 1e7 }).catch(() => null);
    if (!now || now.notes[0].text === draft.was) return null;
    draft.was = now.notes[0].text;
    return h("div.notice.warn", { role: "alert" },
      "This note was changed meanwhile. Save again to replace what it now says:",
      h("blockquote.words", draft.was));
  }

  function cancel() {
    drafts.delete(id);
    close(false);
  }

  const field = (label, input) => {
    input.setAttribute("aria-label", label);
    return h("label", h("span", label), input);
  };
  const form = h("form.note-form", { onsubmit: save },
    field("Text", inputs.text),
    field("Title", inputs.title),
    h("div.pair", field("Kind", inputs.kind), field("Tags", inputs.tags)),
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
