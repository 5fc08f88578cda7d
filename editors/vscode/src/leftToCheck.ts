/** The view of the possible uses that the last rename or move has left as they were. */

import * as vscode from "vscode";
import { asText } from "./answers";
import type { LeftToCheck, Server } from "./server";

const VIEW = "lodemap.leftToCheck";
type Place = LeftToCheck["places"][number];

export function showLeftToCheck(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let places: Place[] = [];

  async function list(found: Place[]): Promise<void> {
    places = found;
    changed.fire();
    await vscode.commands.executeCommand("setContext", "lodemap.hasLeftToCheck", found.length > 0);
  }

  return vscode.Disposable.from(
    changed,
    vscode.window.registerTreeDataProvider<Place>(VIEW, {
      onDidChangeTreeData: changed.event,
      getChildren: (parent) => (parent ? [] : places),
      getTreeItem: itemOf,
    }),
    vscode.commands.registerCommand(`${VIEW}.clear`, () => list([])),
    vscode.commands.registerCommand(`${VIEW}.dismiss`, (done: Place) =>
      list(places.filter((place) => place !== done)),
    ),
    server.onDidLeaveToCheck(async (left) => {
      await list(left.places);
      if (await vscode.window.showWarningMessage(asText(left.message), "Show Places")) {
        await vscode.commands.executeCommand(`${VIEW}.focus`);
      }
    }),
  );
}

function itemOf({ uri, line, character, reason }: Place): vscode.TreeItem {
  const file = vscode.Uri.parse(uri);
  const selection = new vscode.Range(line, character, line, character);
  const where = `${vscode.workspace.asRelativePath(file)}:${line + 1}`;
  return {
    label: `${file.path.split("/").at(-1)}:${line + 1}`,
    description: reason,
    tooltip: `${where}\n${reason}`,
    resourceUri: file,
    command: { command: "vscode.open", title: "Open", arguments: [file, { selection }] },
  };
}
