/** From VS Code's settings to the language server's. */

import * as path from "node:path";
import * as vscode from "vscode";

type Disabled = Record<string, boolean | string[]>;

/** `served` are the languages that have another server. */
export async function serverSettings(served: string[] = []): Promise<object> {
  const own = vscode.workspace.getConfiguration("lodemap");
  const languages = await vscode.languages.getLanguages();
  // "Save Note" does the job of the code actions that save a comment.
  // The Testing view shows failures itself.
  const disable: Disabled = { noteActions: true, testDiagnostics: true };
  for (const feature of Object.keys(own.inspect<object>("features")?.defaultValue ?? {})) {
    const off = languages.filter((language) => {
      const setting = settingOf(feature, language);
      return setting === "auto" ? feature === "fileRename" && served.includes(language) : !setting;
    });
    disable[feature] = off.length === languages.length || off;
  }
  // Other servers are known by the outline, so we need it even where it is not shown.
  disable.outline = false;
  if (!vscode.workspace.isTrusted) {
    disable.testLenses = true;
  }
  return { includePossible: own.get("includePossible"), disable };
}

export function settingOf(feature: string, languageId: string): boolean | "auto" | undefined {
  return vscode.workspace.getConfiguration("lodemap.features", { languageId }).get(feature);
}

export function isAuto(feature: string, { languageId }: vscode.TextDocument): boolean {
  return settingOf(feature, languageId) === "auto";
}

export function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
}

/** VS Code names the language only of a file that is open. */
export function languageOf(uri: vscode.Uri): string {
  const ending = path.extname(uri.path);
  const languages: { id: string; extensions?: string[] }[] = vscode.extensions.all.flatMap(
    ({ packageJSON }) => packageJSON.contributes?.languages ?? [],
  );
  const known = languages.find(({ extensions }) => extensions?.includes(ending));
  return openDocument(uri)?.languageId ?? known?.id ?? "plaintext";
}
