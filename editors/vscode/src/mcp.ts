/** Offer `lodemap mcp` to VS Code's agents. */

import * as vscode from "vscode";
import type { Server } from "./server";

export function registerMcpServer(server: Server): vscode.Disposable {
  // Some editors that derive from VS Code leave this API out.
  if (typeof vscode.lm?.registerMcpServerDefinitionProvider !== "function") {
    return vscode.Disposable.from();
  }
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    changed,
    server.onDidChangeState(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.lm.registerMcpServerDefinitionProvider("lodemap", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => definitions(server),
    }),
  );
}

async function definitions(server: Server): Promise<vscode.McpStdioServerDefinition[]> {
  const isWanted = vscode.workspace.getConfiguration("lodemap").get("registerMcpServer");
  const executable = await server.executableOnceStarted();
  if (executable === undefined || !isWanted || !vscode.workspace.isTrusted) {
    return [];
  }
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(
    (folder) => folder.uri.scheme === "file",
  );
  return folders.map((folder) => {
    const isAmbiguous = folders.some((other) => other !== folder && other.name === folder.name);
    const name = isAmbiguous ? folder.uri.fsPath : folder.name;
    return new vscode.McpStdioServerDefinition(
      folders.length > 1 ? `lodemap (${name})` : "lodemap",
      executable.path,
      ["mcp", "--root", folder.uri.fsPath],
      {},
      executable.version,
    );
  });
}
