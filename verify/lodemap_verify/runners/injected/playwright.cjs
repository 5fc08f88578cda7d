// A reporter for Playwright Test.
const { writeFileSync } = require("fs");
const { fileURLToPath } = require("url");

const OUTCOMES = { expected: "passed", flaky: "passed", unexpected: "failed", skipped: "skipped" };

function described(error) {
  const { location } = error;
  const text = error.stack || error.message || String(error.value ?? "");
  return location && !text.includes(location.file) ? `${text}\n    at ${location.file}:${location.line}` : text;
}

module.exports = class Reporter {
  errors = [];

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    this.hasProjects = config.projects.length > 1;
    this.suite = suite;
  }

  onError(error) {
    this.errors.push(error);
  }

  onEnd({ status }) {
    const tests = this.suite?.allTests() ?? [];
    const cases = tests.map((test) => this.caseOf(test));
    for (const error of this.errors) {
      // The outermost frame outside libraries is in the file that was being loaded.
      const frames = [...described(error).matchAll(/^\s+at (?:.*? \()?(.+?):\d+(?::\d+)?\)?$/gm)];
      const files = frames.map(([, file]) => (file.startsWith("file:") ? fileURLToPath(file) : file));
      const own = files.filter((file) => !/node_modules|^node:/.test(file));
      const file = own.at(-1) ?? error.location?.file;
      if (file) cases.push({ file, names: [], outcome: tests.length ? "failed" : "broken", details: described(error) });
    }
    const isLeftOut = (test) => test.outcome() === "skipped" && test.expectedStatus !== "skipped";
    const hasStopped = tests.length ? tests.some(isLeftOut) : this.errors.length > 0;
    const isComplete = !hasStopped && (status === "passed" || status === "failed");
    writeFileSync(process.env.LODEMAP_REPORTER, JSON.stringify({ cases, isComplete }));
  }

  caseOf(test) {
    const groups = [];
    for (let suite = test.parent; suite; suite = suite.parent) groups.unshift(suite);
    const [, project, file, ...around] = groups;
    const names = [...around.map((suite) => suite.title), test.title];
    if (this.hasProjects && project.title) names.push(`[project ${project.title}]`);
    const last = test.results.at(-1);
    const outcome = OUTCOMES[test.outcome()];
    const errors = (last?.errors ?? []).map(described).join("\n") || "Expected to fail, but passed.";
    return {
      file: file.location.file,
      names,
      outcome,
      details: outcome === "failed" ? errors : "",
      milliseconds: last?.duration,
      retries: test.outcome() === "flaky" ? test.results.length - 1 : 0,
    };
  }
};
