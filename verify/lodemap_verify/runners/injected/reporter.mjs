// A node:test reporter. Unlike the built-in JUnit one, it names each test's file.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export default async function* reporter(events) {
  const cases = [];
  const open = [];
  const printed = new Map();
  for await (const { type, data } of events) {
    const named = data?.file ?? "";
    const file = named.startsWith("file:") ? fileURLToPath(named) : resolve(named);
    if (type === "test:stderr") {
      printed.set(file, ((printed.get(file) ?? "") + data.message).slice(-8000));
    } else if (type === "test:start") {
      open.length = data.nesting;
      open.push({ name: data.name, file });
    } else if (type === "test:pass" || type === "test:fail") {
      const around = open.slice(0, data.nesting + 1);
      const error = data.details?.error;
      const cause = error?.cause ?? error;
      const failed = type === "test:fail" && !data.todo;
      // A file with no test of its own, or one that crashed, is reported under its path.
      const isFile = data.nesting === 0 && resolve(data.name) === file;
      // Node counts a test that holds subtests, but no suite.
      const isSuite = data.details?.type === "suite";
      if (isSuite && !failed) continue;
      if ((isFile || isSuite) && error?.failureType === "subtestsFailed") continue;
      // A file that only asserts is one test to Node.
      if (isFile && !failed) {
        cases.push({ file, names: [], outcome: "passed", details: "", milliseconds: data.details?.duration_ms });
        continue;
      }
      const details = (isFile && printed.get(file)) || String(cause?.stack ?? cause ?? "");
      cases.push({
        file: around[0]?.file ?? file,
        names: isFile ? [] : around.map((test) => test.name),
        outcome: isFile ? "broken" : failed ? "failed" : data.skip || data.todo ? "skipped" : "passed",
        message: isFile ? (details.match(/^\w*Error\b.*/m)?.[0] ?? "") : "",
        details,
        milliseconds: data.details?.duration_ms,
      });
    }
  }
  yield JSON.stringify({ cases, isComplete: true });
}
