// Runs one command of a script in the shell that npm would use, with Node's quoting for cmd.exe.
const { spawnSync } = require("child_process");

process.exit(spawnSync(process.argv[2], { shell: true, stdio: "inherit" }).status ?? 1);
