/** From VS Code's settings to the language server's. */

import * as vscode from "vscode";

type Disabled = Record<string, boolean | string[]>;

export async function serverSettings(): Promise<object> {
  const own = vscode.workspace.getConfiguration("lodemap");
  const languages = await vscode.languages.getLanguages();
  // "Save Note" does the job of the code actions that save a comment.
  // The Testing view shows failures itself.
  const disable: Disabled = { noteActions: true, testDiagnostics: true };
  for (const feature of Object.keys(own.inspect<object>("features")?.defaultValue ?? {})) {
    const off = languages.filter(
      (languageId) =>
        !vscode.workspace.getConfiguration("lodemap.features", { languageId }).get(feature),
    );
    disable[feature] = off.length === languages.length || off;
  }
  if (!vscode.workspace.isTrusted) {
    disable.testLenses = true;
  }
  return { includePossible: own.get("includePossible"), disable };
}
