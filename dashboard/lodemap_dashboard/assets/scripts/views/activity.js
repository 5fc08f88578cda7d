// The Activity view: calls of tools, tasks, edits and test runs.

import { fill, h } from "../dom.js";
import { compact, count, duration, joined, number } from "../format.js";
import { badge, empty, heading, loadedCard, table, when } from "../components.js";
import { codeHref, href, noteHref } from "../router.js";
import { countsOf, runPage } from "../run.js";

const MOST_FLAKY = 100;

/** A bar for each tool, in a table so that it can be read out. `far` is drawn behind `near`. */
function chart(tools, near, far, label) {
  if (!tools.length) return empty("No calls yet", "Each tool that an agent calls is counted here.");
  const most = Math.max(...tools.map(far), 1);
  return h("table.chart", h("tbody",
    tools.toSorted((a, b) => far(b) - far(a)).map((each) =>
      h("tr",
        h("th", { scope: "row" }, each.tool),
        h("td.bar", { "--near": near(each) / most, "--far": far(each) / most }, h("span")),
        h("td", label(each))))));
}

async function characters(usage) {
  const { tools } = await usage;
  const size = (each) => each.chars;
  return [
    tools[0] && h("p.quiet", "All that each tool has answered."),
    chart(tools, size, size, (each) =>
      [compact(each.chars), h("span.quiet", ` in ${count(each.calls, "call")}`)]),
  ];
}

async function latency(usage) {
  const { tools } = await usage;
  return [
    tools[0] && h("p.quiet", "The median, and in a paler bar the time that 95% were within."),
    chart(tools, (each) => each.p50_ms, (each) => each.p95_ms, (each) =>
      [duration(each.p50_ms), h("span.quiet", ` / ${duration(each.p95_ms)}`)]),
  ];
}

async function tasks(ask) {
  const { tasks, total } = await ask("inspect.tasks");
  if (!total) return empty("No tasks yet", "An agent opens one with `brief`, and closes it with `finish`.");
  const goal = (task) => task.goal || "No goal given";
  return [
    table(["Goal", "State", "Given", "Saved", "When"], tasks.map((task) => [
      task.episode ? h("a.words", { href: noteHref(task.episode) }, goal(task)) : h("span.words", goal(task)),
      badge(task.state),
      task.retrievals &&
        h("a.figure", { href: href("retrievals", { task: task.id }) }, count(task.retrievals, "retrieval")),
      task.saved && h("span.figure", count(task.saved, "note")),
      when(task.touched),
    ])),
    total > tasks.length && h("p.quiet", `The latest ${tasks.length} of ${number(total)}.`),
  ];
}

async function edits(ask) {
  const { writes } = await ask("inspect.writes");
  if (!writes.length) return empty("No edits yet", "What agents change with `edit` is listed here.");
  return table(["Snapshot", "Change", "When"], writes.map((write) => [
    `${write.snapshot}`,
    [
      h("div.words", write.about, " ", write.state !== "done" && badge(write.state)),
      write.paths.map((path) => h("div", h("a.path", { href: codeHref(path) }, path))),
      write.files > write.paths.length && h("div.quiet", `and ${write.files - write.paths.length} more`),
    ],
    when(write.at),
  ]));
}

function runSummary(run) {
  const { note, parts = [] } = run;
  const causes = parts.flatMap((part) => [...(part.clusters ?? []), ...(part.diagnostics ?? [])]);
  const lastWords = parts.find((part) => part.output)?.output.trim().split("\n").at(-1);
  const [test] = causes[0]?.tests ?? parts.flatMap((part) => part.flaky ?? []);
  return [
    h("div", joined(run.action === "build" && "build", countsOf(run))),
    test && h("div.path", test),
    h("div.quiet.words", causes[0]?.message ?? lastWords ?? note),
  ];
}

async function runs(ask) {
  const { runs } = await ask("inspect.runs");
  if (!runs.length) return empty("No runs yet", "`lodemap check test` runs the tests, and records how they went.");
  return table(["Run", "Status", "Result", "Took", "When"], runs.map(([at, run]) => [
    h("a.figure", { href: href("activity", { run: run.run }) }, `Run ${run.run}`),
    badge(run.status),
    runSummary(run),
    h("span.figure", duration(1000 * (run.seconds ?? 0))),
    when(at),
  ]));
}

function attempts(record) {
  const names = { P: "passed", F: "failed", " ": "edited" };
  return h("span.attempts", { role: "img", "aria-label": [...record].map((mark) => names[mark]).join(", ") },
    [...record].map((mark) => h(`span.${names[mark]}`, { title: names[mark] })));
}

async function flaky(ask) {
  const { flaky, total } = await ask("results", { view: "flaky", limit: MOST_FLAKY });
  if (!flaky) return empty("No flaky tests", "A test is listed once it has flipped twice between passing and failing.");
  return [
    table(["Test", "Attempts", "Confidence"], flaky.map((each) => [
      [
        h("div.path", each.test),
        h("div.quiet", `${each.flips} flips in ${each.runs} runs, ${each.flips_on_unchanged_code} on unchanged code`),
      ],
      attempts(each.record),
      each.confidence.toFixed(2),
    ])),
    total > flaky.length && h("p.quiet", `The likeliest ${flaky.length} of ${number(total)}.`),
  ];
}

function overview(left) {
  let asked;
  const usage = (ask) =>
    (asked ??= ask("status", { view: "usage" }).then((answer) => answer.usage.all_time));
  return h("div.cards",
    loadedCard("Characters per tool", left, (ask) => characters(usage(ask))),
    loadedCard("Latency per tool", left, (ask) => latency(usage(ask))),
    loadedCard("Tasks", left, tasks),
    loadedCard("Edits", left, edits),
    loadedCard("Test runs", left, runs),
    loadedCard("Flaky tests", left, flaky));
}

export function activity(element, left) {
  const body = h("div.scroll");
  fill(element, heading("Activity", "What agents have done here, and what it cost."), body);
  return ({ run }) => fill(body, run ? runPage(run, left) : overview(left));
}
