// The Procedures view: the steps that tasks left for reuse.

import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { marks, steps, countBadges, withPins } from "../note.js";
import { empty, facts, heading, loader, notices, offsetOf, pager, when } from "../components.js";
import { noteHref } from "../router.js";

const PAGE = 20;

function procedure(note) {
  const { uses = 0, evidence = [] } = note.record;
  return h("article.card",
    h("h2.words", h("a", { href: noteHref(note.id) }, note.title || note.text)),
    h("div.about", marks(note), when(note.created),
      note.scope !== "team" && h("a.quiet.id", { href: noteHref(note.id) }, "Open to correct")),
    steps(note),
    facts([
      ["Outcomes", countBadges(note.outcomes)],
      ["Reused", uses ? [`${count(uses, "time")} `, countBadges(note.effects)] : "not yet"],
      ["Evidence", evidence.map((line) => h("div", line))],
    ]));
}

export function procedures(element, left) {
  const body = h("div.scroll");
  const load = loader(body, left);
  fill(element, heading("Procedures", "Steps that were worth keeping, and how they turned out."), body);
  return (parameters) =>
    load(async (ask) => {
      const request = { kind: "procedure", order: "salience", offset: offsetOf(parameters), limit: PAGE };
      const answer = await ask("inspect.notes", request);
      body.scrollTop = 0;
      return [
        notices(answer),
        answer.notes
          ? h("div.cards", withPins(answer).map(procedure))
          : empty("No procedures yet",
              "An agent saves one when it gives `finish` a `procedure`: steps worth taking again."),
        pager(answer, PAGE),
      ];
    });
}
