// Runs the code that a test leaves in a file, with VS Code's API, and leaves the result beside it.
const fs = require("node:fs");
const vscode = require("vscode");

const AsyncFunction = (async () => {}).constructor;
const file = (path) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, path);

/** What VS Code gets from all providers together. Lines and columns start at 1. */
async function ask(provider, path, line, column, ...more) {
  await vscode.workspace.openTextDocument(file(path));
  const at = line ? [new vscode.Position(line - 1, column - 1)] : [];
  const command = `vscode.execute${provider}Provider`;
  return (await vscode.commands.executeCommand(command, file(path), ...at, ...more)) ?? [];
}

function place(found) {
  const path = vscode.workspace.asRelativePath(found.uri ?? found.targetUri);
  return `${path}:${(found.range ?? found.targetSelectionRange).start.line + 1}`;
}

exports.activate = (context) => {
  const { mailbox } = context.extension.packageJSON;
  setInterval(async () => {
    if (fs.existsSync(`${mailbox}/asked`)) {
      const code = fs.readFileSync(`${mailbox}/asked`, "utf8");
      fs.rmSync(`${mailbox}/asked`);
      const run = async () =>
        new AsyncFunction("vscode", "file", "ask", "place", code)(vscode, file, ask, place);
      const reply = await run().then(
        (result) => ({ result }),
        (error) => ({ error: error.stack ?? String(error) }),
      );
      fs.writeFileSync(`${mailbox}/draft`, JSON.stringify(reply));
      fs.renameSync(`${mailbox}/draft`, `${mailbox}/answered`);
    }
  }, 50);
};
