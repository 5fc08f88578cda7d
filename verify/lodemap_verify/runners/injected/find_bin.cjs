// Prints the script behind a package's command under Yarn's Plug'n'Play, where it lies in an archive.
const { readFileSync } = require("fs");
const { findPnpApi } = require("module");
const { dirname, join } = require("path");

const [name, command] = process.argv.slice(2);
const start = join(process.cwd(), "package.json");
const api = findPnpApi ? findPnpApi(start) : require("pnpapi");
// A workspace's package may use what only the root depends on.
for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
  try {
    const home = api.resolveToUnqualified(name, join(folder, "package.json"));
    const { bin } = JSON.parse(readFileSync(join(home, "package.json"), "utf8"));
    console.log(`bin: ${join(home, typeof bin === "string" ? bin : bin[command])}`);
    break;
  } catch {}
}
