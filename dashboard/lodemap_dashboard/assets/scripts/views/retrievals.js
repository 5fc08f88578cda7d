// The Retrievals view: what each task was given, and its feedback.

import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { byWhom, kindOf, steps, verdictBadge } from "../note.js";
import { badge, empty, heading, loader, notices, offsetOf, pager, when } from "../components.js";
import { href, noteHref } from "../router.js";

const PAGE = 20;

/** What the row's words are, where they are not simply what was given. */
function caveatsOf(each, id, given, today) {
  if (!today) return [given && "no longer stored"];
  if (!each.notes.includes(id)) return ["rated, but not given here"];
  if (!given) return ["today's words; those given were not kept"];
  return [each.reworded.includes(id) && "reworded since", today.state !== given.state && `now ${today.state}`];
}

function noteRow(each, id, today) {
  const given = each.given.find((note) => note.id === id);
  const note = given ?? today;
  const said = each.verdicts
    .map((rating, place) => ({ ...rating, client: each.clients[place] }))
    .filter((rating) => rating.id === id);
  const words = note && [note.title && note.title !== note.text && h("strong", `${note.title}: `), note.text];
  return h("li.given",
    h("span.verdicts", said[0] ? said.map(verdictBadge) : h("span.quiet", "not rated")),
    note ? kindOf(note.kind) : h("span"),
    h("div",
      !note && h("span.quiet", `${id} is no longer stored`),
      today ? h("a.words", { href: noteHref(id) }, words) : h("span.words", words),
      given && steps(given),
      given?.marks && h("p.quiet.words", `Marked: ${given.marks.join("; ")}`),
      said.map(({ verdict, client, remark }) =>
        h("p.quiet.words", `${verdict}, ${byWhom(client) || "by whom is not recorded"}`,
          remark && [": ", h("span.remark", remark)]))),
    h("span.since", caveatsOf(each, id, given, today).map((text) => text && badge(text))));
}

function retrieval(each, notes) {
  const ids = [...new Set([...each.notes, ...each.verdicts.map((item) => item.id)])];
  return h("div.retrieval",
    h("div.asked", h("code", each.tool),
      h("span.words", each.query ? `“${each.query}”` : `with no ${each.tool === "brief" ? "task" : "query"}`),
      h("span.quiet", each.notes[0] ? `gave ${count(each.notes.length, "note")}` : "gave nothing"),
      when(each.at)),
    h("ul", ids.map((id) => noteRow(each, id, notes.get(id)))),
    each.overall.map(({ quality, missing, remark }) => (quality || missing || remark) &&
      h("p.overall.words", quality && ["As a whole ", badge(quality), " "],
        remark && [h("span.remark", remark), " "],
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
  fill(element, heading("Retrievals", "What each task was given, in the words of that time, and what was said of it."), body);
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
          "Each `brief`, `recall` and hook that gave notes is listed here, with its `feedback`."),
        pager(answer, PAGE),
      ];
    });
}
