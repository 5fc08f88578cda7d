/** Whether to list some tests, or leave them to an extension that lists them too. */

import * as vscode from "vscode";

interface Rival {
  extension: string;
  /** It lists tests only if one of these is on. */
  switches?: string[];
}

const PYTHON = {
  extension: "ms-python.python",
  switches: ["python.testing.pytestEnabled", "python.testing.unittestEnabled"],
};
const RIVALS: Record<string, Rival> = {
  pytest: PYTHON,
  unittest: PYTHON,
  django: PYTHON,
  go: { extension: "golang.go", switches: ["go.testExplorer.enable"] },
  jest: { extension: "orta.vscode-jest", switches: ["jest.enable"] },
  vitest: { extension: "vitest.explorer" },
  node: { extension: "connor4312.nodejs-testing" },
  playwright: { extension: "ms-playwright.playwright" },
  cargo: { extension: "rust-lang.rust-analyzer", switches: ["rust-analyzer.testExplorer"] },
  maven: { extension: "vscjava.vscode-java-test" },
  gradle: { extension: "vscjava.vscode-java-test" },
  dotnet: { extension: "ms-dotnettools.csdevkit" },
};
const SETTING = "lodemap.testExplorer";

export function isListed(root: vscode.Uri, runner: string, languageId?: string): boolean {
  const settings = vscode.workspace.getConfiguration(
    undefined,
    languageId ? { uri: root, languageId } : root,
  );
  if (!settings.get(SETTING)) {
    return false;
  }
  const rival = RIVALS[runner];
  const isThere = rival && vscode.extensions.getExtension(rival.extension);
  const doesList = isThere && (rival.switches?.some((name) => settings.get(name)) ?? true);
  return !doesList || isChosenByUser(settings);
}

export function isOffEverywhere(): boolean {
  const settings = vscode.workspace.getConfiguration();
  const mayDiffer =
    settings.inspect(SETTING)?.languageIds?.length ||
    vscode.workspace.workspaceFolders?.some(({ uri }) =>
      vscode.workspace.getConfiguration(undefined, uri).get(SETTING),
    );
  return !settings.get(SETTING) && !mayDiffer;
}

export function onDidChangeListed(listener: () => void): vscode.Disposable {
  const names = [SETTING, ...Object.values(RIVALS).flatMap((rival) => rival.switches ?? [])];
  return vscode.Disposable.from(
    vscode.extensions.onDidChange(listener),
    vscode.workspace.onDidChangeConfiguration(
      (event) => names.some((name) => event.affectsConfiguration(name)) && listener(),
    ),
  );
}

function isChosenByUser(settings: vscode.WorkspaceConfiguration): boolean {
  return Object.entries(settings.inspect(SETTING) ?? {}).some(
    ([level, value]) => /^(global|workspace)/.test(level) && value !== undefined,
  );
}
