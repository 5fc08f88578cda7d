// Given to mocha twice. As `--require`, it leaves out the tests that were not asked for, and notes
// which file fails to load. As `--reporter`, it writes the results.
const { readFileSync, realpathSync, writeFileSync } = require("fs");
const { createRequire } = require("module");
const { resolve } = require("path");
const { inspect } = require("util");

const { output, wanted } = JSON.parse(readFileSync(process.env.LODEMAP_REPORTER, "utf8"));
const library = createRequire(realpathSync(require.main?.filename ?? process.argv[1]))("mocha");
const Mocha = library.default ?? library;
const { loadFilesAsync, run } = Mocha.prototype;

const TESTS = /^\s*(describe|context|suite|it|test|specify)(\.\w+)?\s*\(/m;
const ROOT_HOOK = /^(before|after|beforeEach|afterEach|suiteSetup|suiteTeardown|setup|teardown)\s*\(/m;
// Only a message and a stack come back from a worker, so the file's name travels in the stack.
const LOADING = /\nwhile loading (.*)/;

const real = (file) => realpathSync(resolve(file));

// A file with no tests, or with a hook for all tests, sets up the others.
function needed(files) {
  if (!wanted) return files;
  const distinct = [...new Map(files.map((file) => [real(file), file])).values()];
  if (!distinct.some((file) => wanted[real(file)])) return [];
  return distinct.filter((file) => {
    if (wanted[real(file)]) return true;
    const text = readFileSync(file, "utf8");
    return !TESTS.test(text) || ROOT_HOOK.test(text);
  });
}

function prune(suite) {
  const isWanted = (test) => {
    const title = test.titlePath().filter(Boolean).join("::");
    const names = (test.file && wanted[real(test.file)]) || [];
    return names.some((name) => !name || title === name || title.startsWith(`${name}::`));
  };
  suite.tests = suite.tests.filter(isWanted);
  suite._onlyTests = [];
  suite._onlySuites = [];
  suite.suites.forEach(prune);
}

function broken(file, error) {
  const details = described(error).replace(LOADING, "");
  return { file, names: [], outcome: "broken", details, message: details.match(/^\w*Error\b.*/m)?.[0] };
}

function described(error) {
  const text = String(error?.stack || error?.message || inspect(error));
  const message = String(error?.message ?? "");
  const whole = text.includes(message) ? text : `${message}\n${text}`;
  return error?.cause?.stack ? `${whole}\nCaused by: ${error.cause.stack}` : whole;
}

// A project's own tests may drive mocha, so only the first instance is the command's.
let own;
const isOwn = (mocha) => mocha.isWorker || (own ??= mocha) === mocha;

Mocha.prototype.loadFilesAsync = async function (...options) {
  if (!isOwn(this)) return loadFilesAsync.apply(this, options);
  let loading;
  this.suite.on("pre-require", (context, file) => (loading = file));
  if (!this.isWorker) this.files = needed(this.files);
  try {
    await loadFilesAsync.apply(this, options);
  } catch (error) {
    if (this.isWorker) {
      throw Object.assign(new Error(error?.message), { stack: `${described(error)}\nwhile loading ${loading}` });
    }
    writeFileSync(output, JSON.stringify({ cases: [broken(loading, error)], isComplete: false }));
    throw error;
  }
  if (wanted) prune(this.suite);
};

Mocha.prototype.run = function (...options) {
  if (isOwn(this) && !this.isWorker && this.options.parallel) this.files = needed(this.files);
  return run.apply(this, options);
};

module.exports = function Reporter(runner, options) {
  new Mocha.reporters.Spec(runner, options);
  const cases = [];
  let isComplete = true;
  const add = (test, names, outcome, more) => {
    // The hooks of a plug-in, and errors outside any test, belong to no file.
    const file = test.file ?? test.ctx?.currentTest?.file ?? test.parent?.file ?? "package.json";
    cases.push({ file, names, outcome, details: "", milliseconds: test.duration ?? undefined, ...more });
  };
  runner.on("pass", (test) => add(test, test.titlePath(), "passed", { retries: test.currentRetry() }));
  runner.on("pending", (test) => add(test, test.titlePath(), "skipped"));
  runner.on("fail", (test, error) => {
    const details = described(error);
    const loading = details.match(LOADING);
    if (options.bail) isComplete = false;
    if (loading) {
      cases.push(broken(loading[1], error));
    } else if (test.type === "hook") {
      // It fails the group that it is in, whose remaining tests mocha gives up.
      if (!test.title.startsWith('"after all"')) isComplete = false;
      add(test, test.titlePath().slice(0, -1), "failed", { details: `${details}\nin the ${test.title}` });
    } else {
      add(test, test.titlePath(), "failed", { details });
    }
  });
  // An error may still be reported after the last test.
  let hasEnded = false;
  runner.once("end", () => (hasEnded = true));
  process.on("exit", () => writeFileSync(output, JSON.stringify({ cases, isComplete: isComplete && hasEnded })));
};
