// One build or test run, with all that was recorded of it.

import { h } from "./dom.js";
import { count, duration, joined, number } from "./format.js";
import { badge, loadedCard, section, when } from "./components.js";
import { codeHref, href } from "./router.js";

export function countsOf({ failed, passed, skipped }) {
  const counts = Object.entries({ failed, passed, skipped }).filter(([, n]) => n);
  return joined(...counts.map(([name, n]) => `${number(n)} ${name}`));
}

/** To the file alone, since the line is that of the time of the run. */
function placeLink(place) {
  return place && h("a.path", { href: codeHref(place.replace(/:\d+$/, "")) }, place);
}

const more = (rest, ...nouns) => rest > 0 && h("p.quiet", `and ${count(rest, ...nouns)}`);

function cause({ message, count: times, tests, place }) {
  return h("li.cause",
    h("div.words", h("strong", `${number(times)}× `), message, " ", placeLink(place)),
    tests.map((test) => h("div.path", test)),
    more(times - tests.length, "other test"));
}

function diagnostics(title, listed = [], total = 0) {
  const rows = listed.map(({ message, path, line, count: times = 1 }) =>
    h("li.cause", placeLink(line ? `${path}:${line}` : path), " ", h("span.words", message),
      more(times - 1, "like it", "like it")));
  const rest = listed.reduce((left, each) => left - (each.count ?? 1), total);
  return rows[0] && section(title, h("ul", rows), more(rest, "other"));
}

function part(each) {
  const { clusters = [], clusters_total: causes = 0, flaky, notes, command, output } = each;
  return h("div.run-part",
    h("div.about", h("strong.words", joined(each.project !== "." && each.project, each.tool)), badge(each.status), countsOf(each)),
    notes?.map((note) => h("p.notice.plain.words", note)),
    clusters[0] && section("Failures by cause", h("ul", clusters.map(cause)),
      more(causes - clusters.length, "other cause")),
    diagnostics("Errors", each.diagnostics, each.diagnostics_total),
    diagnostics("Unused imports", each.unused_imports, each.unused_imports_total),
    flaky && section("Passed on a retry", flaky.map((test) => h("div.path", test))),
    command && h("p.quiet.words", `Exit code ${each.exit_code} from `, h("code", command)),
    output && h("pre.output", output));
}

function stacks(title, failures, total = failures.length) {
  const failure = ({ test, message, details, place }) =>
    h("details.cause",
      h("summary", h("span.path", test), " ", h("span.quiet.words", message)),
      placeLink(place),
      h("pre.output", details ?? message));
  return failures[0] && section(title, failures.map(failure), more(total - failures.length, "other"));
}

async function opened(ask, id) {
  const answer = await ask("inspect.run", { run: Number(id) || 0 });
  const { run } = answer;
  return [
    h("div.about", run.action, badge(run.status), duration(1000 * (run.seconds ?? 0)), when(answer.at)),
    run.note && h("p.notice.plain.words", run.note),
    run.parts?.map(part),
    stacks("Could not load", answer.not_loaded),
    stacks("Every test that failed when it last ran", answer.failures, answer.failures_total),
    run.action === "test" && h("p.quiet", "Tests that pass are counted, and not named.",
      !answer.is_latest && run.failed && " Only the latest run has each failure, with its stack."),
  ];
}

export function runPage(id, left) {
  return [
    h("p.quiet", h("a", { href: href("activity") }, "All activity")),
    loadedCard(`Run ${id}`, left, (ask) => opened(ask, id)),
  ];
}
