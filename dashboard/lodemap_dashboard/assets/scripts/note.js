// A note, as a row of a list and in full, with what can be done to it.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { drafts, noteForm } from "./note_form.js";
import { baseOf, count, joined } from "./format.js";
import { badge, empty, facts, loader, meter, section, toast, when } from "./components.js";
import { codeHref, href, noteHref } from "./router.js";

/** A new note's is 1, and few ever pass this. */
const FULL_SALIENCE = 2;
const WHOLE = 10_000_000;

export function kindOf(kind) {
  return h("span.kind", { "data-kind": kind }, kind);
}

export function marks(note) {
  return [
    note.state !== "live" && badge(note.state),
    note.pinned && badge("pinned"),
    note.scope && badge(note.scope),
  ];
}

export function countBadges(counts = {}) {
  return Object.entries(counts).map(([name, times]) =>
    badge(name, `${name === "none" ? "no effect" : name} ×${times}`));
}

export function steps(note) {
  return [
    note.steps && h("ol.steps", note.steps.map((step) => h("li.words", step))),
    note.caveats?.map((caveat) => h("p.caveat.words", h("strong", "Caveat "), caveat)),
  ];
}

function salienceOf({ record: { salience } }) {
  return h("span.salience", { title: "Salience: 1 when new; use raises it, and time lowers it" },
    meter(salience / FULL_SALIENCE), salience.toFixed(2));
}

export function row(note, address) {
  const [anchor, ...others] = note.anchors ?? [];
  const place = anchor && joined(baseOf(anchor.path), anchor.name, others[0] && `+${others.length}`);
  return h("li",
    h("a.note", { href: address, "data-key": note.id },
      h("span.text.words", note.title && h("strong", `${note.title} `), note.text.slice(0, 400)),
      h("span.about", kindOf(note.kind), marks(note), h("span.place", place), when(note.created),
        note.record && salienceOf(note))));
}

/** For a panel's list, where there is little room. */
export function mention(note, address = noteHref(note.id)) {
  return h("li",
    h("a.note", { href: address },
      h("span.text.words", note.title || note.text.slice(0, 400)),
      h("span.about", kindOf(note.kind), marks(note))));
}

function anchorOf(anchor) {
  const { state, path, name, line, was, why, changed = [], changed_total: total = 0 } = anchor;
  const label = name ? `${path}#${name}` : line > 1 ? `${path}:${line}` : path;
  const isOnMap = !["gone", "unchecked"].includes(state) && !path.endsWith("/");
  const rest = total > changed.length ? ` and ${total - changed.length} more` : "";
  return h("li.anchor", badge(state),
    h("div",
      isOnMap ? h("a.path", { href: codeHref(path, name && line) }, label) : h("span.path", label),
      h("p.quiet.words", joined(why, was && `was ${was}`, changed.join(", ") + rest))));
}

function record(note, addressOf) {
  const { uses, repeats, client, commit, task, looking_at, evidence, feedback } = note.record;
  const lines = (texts) => texts?.map((text) => h("div", text));
  const related = Object.entries(note.record.related ?? {}).map(([id, why]) =>
    h("div", h("a.path", { href: addressOf(id) }, id), ` ${why}`));
  return facts([
    ["Salience", salienceOf(note)],
    ["Used", joined(uses ? count(uses, "time") : "never", repeats && count(repeats, "repeat"))],
    ["Outcomes", countBadges(note.outcomes)],
    ["Effects", countBadges(note.effects)],
    ["Confidence", note.confidence?.toString()],
    ["Tags", note.tags?.map((tag) => h("a.tag", { href: href("memories", { tag }) }, tag))],
    ["Saved", note.created && [when(note.created), client && ` by ${client}`]],
    ["Happened", when(note.occurred_at)],
    ["At commit", commit && h("span.path", commit)],
    ["Looking at", looking_at?.map((target) => h("div.path", target))],
    ["Task", task && h("a.path", { href: href("retrievals", { task }) }, task)],
    ["File", note.source && h("span.path", note.source)],
    ["Evidence", lines(evidence)],
    ["Feedback", lines(feedback)],
    ["Related", related],
  ]);
}

async function sendVerdict(id, verdict) {
  const answer = await ask("feedback", { items: [{ id, verdict }] });
  if (answer.rejected.length) throw new Error(answer.rejected[0].why);
  return answer;
}

function actions(note, edit, changed) {
  const { id, pinned } = note;
  const action = (key, label, title, act, done) => {
    const tell = ({ warnings = [] }) => (toast([done, ...warnings].join(" ")), changed());
    const onclick = () => act().then(tell, (error) => toast(error.message));
    return h("button", { type: "button", "data-key": key, title, onclick }, label);
  };
  const pin = () => ask("notes.change", { id, pinned: !pinned });
  const confirm = () => sendVerdict(id, "confirm");
  const vouch = "It holds for the code as it is now";
  const isRetired = !["live", "stale"].includes(note.state);
  return h("div.actions",
    note.scope !== "team" && [
      pinned
        ? action("pin", "Unpin", null, pin, "Unpinned.")
        : action("pin", "Pin", "Give it in every brief", pin, "Pinned: every brief gives it."),
      h("button", { type: "button", "data-key": "edit", onclick: edit }, "Edit"),
    ],
    isRetired
      ? action("forget", "Restore", "Bring it back, stale or not", () => sendVerdict(id, "restore"),
          "Back in use, as it was.")
      : [
          action("confirm", "Confirm", vouch, confirm, "Confirmed against today's code."),
          action("forget", "Forget", "Take it out of use", () => sendVerdict(id, "forget"),
            "Forgotten: agents are no longer given it. Restore brings it back."),
        ]);
}

/** Gives a function that shows a note in `panel`. `changed` is called after each change to it. */
export function notePanel(panel, left, changed, addressOf = noteHref) {
  const load = loader(panel, left);
  let showing;

  async function show(id, isEditing = drafts.has(id)) {
    if (id !== showing) panel.scrollTop = 0;
    showing = id;
    if (!id) return load(() => empty("No note is chosen", "Choose one to see all that is known."));
    await load(async (ask) => {
      const [note] = (await ask("recall", { ids: [id], max_chars: WHOLE })).notes;
      const again = () => (changed(id), showing === id && show(id));
      const close = async (isSaved) => {
        await (isSaved ? again() : show(id));
        panel.querySelector('[data-key="edit"]')?.focus();
      };
      const edit = () => show(id, true).then(() => panel.querySelector("textarea")?.focus());
      return [
        h("div.about", kindOf(note.kind), marks(note), h("span.path.id", note.id)),
        note.why && h(`p.notice.${note.state === "stale" ? "warn" : "plain"}.words`,
          `${note.state === "live" ? "Note" : note.state}: ${note.why}`),
        isEditing
          ? noteForm(note, close)
          : [
              note.title && h("h2.words", note.title),
              h("p.body.words", note.text),
              steps(note),
              actions(note, edit, again),
              note.scope === "team" && h("p.quiet", "To change a team note, edit its file."),
            ],
        note.anchors && section("Anchors", h("ul", note.anchors.map(anchorOf))),
        section("Record", record(note, addressOf)),
      ];
    });
  }
  return show;
}
