// A note, as a row of a list and in full, with what can be done to it.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { drafts, noteForm } from "./note_form.js";
import { baseOf, count, joined } from "./format.js";
import { badge, empty, facts, loader, meter, section, toast, when } from "./components.js";
import { href, noteHref, symbolHref } from "./router.js";

/** A new note's is 1, and few ever pass this. */
const FULL_SALIENCE = 2;
const PLACES = { terminal: "from a terminal", dashboard: "on this page", editor: "in an editor" };

export function kindOf(kind) {
  return h("span.kind", { "data-kind": kind }, kind);
}

/** An answer's notes. One that is pinned and yet in no brief has the reason as `leftOut`. */
export function withPins({ notes = [], left_out: reasons = {} }) {
  return notes.map((note) => ({ ...note, leftOut: reasons[note.id] }));
}

export function marks(note) {
  return [
    note.state !== "live" && badge(note.state),
    note.pinned && badge(note.leftOut ? "pinned, not given" : "pinned"),
    note.captured && badge("captured"),
    (note.contradicts || note.contradicted_by) && badge("disagrees"),
    note.scope && badge(note.scope),
  ];
}

export function verdictBadge({ verdict, reason, effect }) {
  return badge(effect === "harmed" ? effect : verdict,
    joined(verdict, reason, effect === "none" ? "no effect" : effect));
}

export function byWhom(client) {
  return PLACES[client] ?? (client && `by ${client}`);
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
      h("span.about", kindOf(note.kind), marks(note), when(note.stated_at))));
}

function anchorOf(anchor) {
  const { state, path, name, line, was, why, changed = [], changed_total: total = 0 } = anchor;
  const label = name ? `${path}#${name}` : line > 1 ? `${path}:${line}` : path;
  const isOnMap = !["gone", "unchecked"].includes(state) && !path.endsWith("/");
  const rest = total > changed.length ? ` and ${total - changed.length} more` : "";
  return h("li.anchor", badge(state),
    h("div",
      isOnMap ? h("a.path", { href: symbolHref(anchor) }, label) : h("span.path", label),
      h("p.quiet.words", joined(why, was && `was ${was}`, changed.join(", ") + rest))));
}

function record(note, addressOf) {
  const { uses, repeats, client, commit, task, looking_at, evidence } = note.record;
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
    ["Saved", note.created && [when(note.created), client && ` ${byWhom(client)}`]],
    ["Captured", note.captured && "A hook saved it from a conversation."],
    ["Last stated", note.stated_at !== note.created && when(note.stated_at)],
    ["Happened", when(note.occurred_at)],
    ["At commit", commit && h("span.path", commit)],
    ["Looking at", looking_at?.map((target) => h("div.path", target))],
    ["Task", task && h("a.path", { href: href("retrievals", { task }) }, task)],
    ["File", note.source && h("span.path", note.source)],
    ["Evidence", lines(evidence)],
    ["Related", related],
  ]);
}

/** The notes that it disagrees with follow it in the answer. */
function disagreements([note, ...others], addressOf) {
  const listed = (title, ids = []) => ids[0] && section(title,
    h("ul", others.filter(({ id }) => ids.includes(id)).map((other) => mention(other, addressOf(other.id)))));
  return [listed("Disagrees with the newer", note.contradicted_by), listed("Disagrees with the older", note.contradicts)];
}

function feedback({ history, history_total: total }) {
  const title = joined("Feedback", history.length < total && `the last ${history.length} of ${total}`);
  return history[0] && section(title, h("ul", history.toReversed().map(({ at, rating, client }) =>
    h("li.said", verdictBadge(rating), " ", h("span.quiet", byWhom(client)), " ", when(at),
      rating.remark && h("p.remark.words", rating.remark)))));
}

async function sendVerdict(id, verdict) {
  const answer = await ask("feedback", { items: [{ id, verdict }] });
  if (answer.rejected.length) throw new Error(answer.rejected[0].why);
  return answer;
}

const notGiven = (why) => `Pinned, but not given: ${why}.`;

function actions(note, edit, changed) {
  const { id, pinned } = note;
  const action = (key, label, title, act, done) => {
    const tell = ({ warnings = [], said = done }) => (toast([said, ...warnings].join(" ")), changed());
    const onclick = () => act().then(tell, (error) => toast(error.message));
    return h("button", { type: "button", "data-key": key, title, onclick }, label);
  };
  const unpin = () => ask("notes.change", { id, pinned: false });
  const pin = async () => {
    const { warnings } = await ask("notes.change", { id, pinned: true });
    const [{ leftOut }] = withPins(await ask("inspect.note", { id }));
    return { warnings, said: leftOut ? notGiven(leftOut) : "Pinned: a default brief gives it." };
  };
  const confirm = () => sendVerdict(id, "confirm");
  const vouch = "It holds for the code as it is now";
  const isRetired = !["live", "stale"].includes(note.state);
  return h("div.actions",
    note.scope !== "team" && [
      pinned
        ? action("pin", "Unpin", null, unpin, "Unpinned.")
        : action("pin", "Pin", "Put it first in briefs, as far as they have room", pin),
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
      const answer = await ask("inspect.note", { id });
      const [note] = withPins(answer);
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
        note.leftOut && h("p.notice.warn", notGiven(note.leftOut)),
        isEditing
          ? noteForm(note, answer.targets, close)
          : [
              note.title && h("h2.words", note.title),
              h("p.body.words", note.text),
              steps(note),
              actions(note, edit, again),
              note.scope === "team" && h("p.quiet", "To change a team note, edit its file."),
            ],
        disagreements(withPins(answer), addressOf),
        note.anchors && section("Anchors", h("ul", note.anchors.map(anchorOf))),
        section("Record", record(note, addressOf)),
        feedback(answer),
      ];
    });
  }
  return show;
}
