// The Retrievals view: what each task was given, and its feedback.

import { fill, h } from "../dom.js";
import { count, joined } from "../format.js";
import { kindOf, marks } from "../note.js";
import { badge, empty, heading, loader, notices, offsetOf, pager, when } from "../components.js";
import { href, noteHref } from "../router.js";

const PAGE = 20;

function noteRow(id, note, verdicts) {
  const said = verdicts.map(({ verdict, reason, effect }) =>
    badge(effect === "harmed" ? effect : verdict,
      joined(verdict, reason, effect === "none" ? "no effect" : effect)));
  return h("li.given",
    h("span.verdicts", said[0] ? said : h("span.quiet", "not rated")),
    note ? kindOf(note.kind) : h("span"),
    note
      ? h("a.words", { href: noteHref(id) }, note.title || note.text)
      : h("span.quiet", `${id} is no longer stored`),
    h("span", note && marks(note)));
}

function retrieval(each, notes) {
  const verdictsOn = (id) => each.verdicts.filter((item) => item.id === id);
  const ids = [...new Set([...each.notes, ...each.verdicts.map((item) => item.id)])];
  return h("div.retrieval",
    h("div.asked", h("code", each.tool),
      h("span.words", each.query ? `“${each.query}”` : "with no query"),
      h("span.quiet", each.notes[0] ? `gave ${count(each.notes.length, "note")}` : "gave nothing"),
      when(each.at)),
    h("ul", ids.map((id) => noteRow(id, notes.get(id), verdictsOn(id)))),
    each.overall.map(({ quality, missing }) => (quality || missing) &&
      h("p.overall.words", quality && ["As a whole ", badge(quality), " "],
        missing && [h("strong", "Missing: "), missing])));
}

function group(task, members, notes) {
  return h("article.card",
    h("div.title",
      h("h2.words", task ? task.goal || "A task with no goal" : "Outside any task"),
      task && [badge(task.state), task.episode && h("a", { href: noteHref(task.episode) }, "Episode")]),
    members.map((each) => retrieval(each, notes)));
}

export function retrievals(element, left) {
  const body = h("div.scroll");
  const load = loader(body, left);
  fill(element, heading("Retrievals", "What each task was given, and what the agent said of it."), body);
  return (parameters) =>
    load(async (ask) => {
      const request = { task: parameters.task, offset: offsetOf(parameters), limit: PAGE };
      const answer = await ask("inspect.retrievals", request);
      const byId = (list = []) => new Map(list.map((each) => [each.id, each]));
      const [notes, tasks] = [byId(answer.notes), byId(answer.tasks)];
      const groups = [...Map.groupBy(answer.retrievals, (each) => each.task)];
      body.scrollTop = 0;
      return [
        notices(answer),
        parameters.task &&
          h("p.quiet", "Only one task is shown. ", h("a", { href: href("retrievals") }, "Show all")),
        groups.map(([task, members]) => group(tasks.get(task), members.reverse(), notes)),
        !answer.total && empty("No retrievals yet",
          "Each `brief` and `recall` of an agent is listed here, with its `feedback`."),
        pager(answer, PAGE),
      ];
    });
}
