/** The state of the index, in the status bar. */

import * as vscode from "vscode";
import { count, nameOf, type Rooted, type Status } from "./answers";
import { Refresher } from "./refresher";
import type { Server } from "./server";

const WHILE_BUSY_MS = 2_000;
const WHILE_IDLE_MS = 60_000;

export function showIndexState(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("index", vscode.StatusBarAlignment.Left);
  item.name = "lodemap";
  item.command = "lodemap.showMenu";

  function show(icon: string, text: string, tooltip: string): void {
    item.text = `$(${icon}) lodemap: ${text}`;
    item.tooltip = tooltip;
    item.backgroundColor =
      icon === "error" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    item.show();
  }

  async function load(): Promise<number | undefined> {
    if (server.problem !== undefined) {
      show("error", "not running", server.problem);
      return undefined;
    }
    if (!server.isRunning) {
      item.hide();
      return undefined;
    }
    let folders: Rooted<Status>[];
    try {
      folders = await server.inEachFolder((folder) => server.ask(folder, "status", {}));
    } catch (error) {
      show("circle-slash", "no index", (error as Error).message);
      return WHILE_IDLE_MS;
    }
    const sum = (part: (status: Status) => number | undefined) =>
      folders.reduce((total, { answer }) => total + (part(answer) ?? 0), 0);
    const tooltip = folders.map(describe).join("\n\n");
    const pending = sum((status) => status.pending);
    const toEmbed = sum(({ embeddings }) => (isEmbedding(embeddings) ? embeddings?.total : 0));
    const files = sum((status) => status.files);
    if (pending > 0) {
      show("sync~spin", `indexing, ${count(pending, "file")} to go`, tooltip);
    } else if (toEmbed > 0) {
      const done = sum(({ embeddings }) => (isEmbedding(embeddings) ? embeddings?.done : 0));
      show(
        "map",
        `${count(files, "file")}, ${Math.floor((100 * done) / toEmbed)}% embedded`,
        tooltip,
      );
    } else {
      const isWarned = sum((status) => status.warnings?.length) > 0;
      show(isWarned ? "warning" : "map", count(files, "file"), tooltip);
    }
    if (!vscode.window.state.focused) {
      return pending > 0 ? WHILE_BUSY_MS : undefined;
    }
    return pending > 0 ? WHILE_BUSY_MS : toEmbed > 0 ? 5 * WHILE_BUSY_MS : WHILE_IDLE_MS;
  }

  const { onDidCreateFiles, onDidDeleteFiles } = vscode.workspace;
  const events = [server.onDidChangeState, onDidCreateFiles, onDidDeleteFiles];
  return vscode.Disposable.from(new Refresher(load, events), item);
}

function isEmbedding(embeddings: Status["embeddings"]): boolean {
  return embeddings?.state === "embedding";
}

function describe({ root, answer }: Rooted<Status>): string {
  const intent = {
    ready: "words and embeddings",
    embedding: "words, and the embeddings so far",
  }[answer.embeddings?.state ?? "off"];
  return [
    `${nameOf(root)}: ${count(answer.files, "file")}, ${count(answer.symbols, "symbol")}`,
    ...(answer.problems_total ? [`Parsed in part: ${count(answer.problems_total, "file")}`] : []),
    `Search by intent: ${intent ?? "words only"}`,
    ...(answer.warnings ?? []),
  ].join("\n");
}

export async function showMenu(): Promise<void> {
  const chosen = await vscode.window.showQuickPick(
    [
      { label: "$(search) Search Code by Intent", command: "lodemap.searchCode" },
      { label: "$(note) Search Notes", command: "lodemap.searchNotes" },
      { label: "$(add) Save Note", command: "lodemap.addNote" },
      { label: "$(output) Show Log", command: "lodemap.showLog" },
      { label: "$(debug-restart) Restart Server", command: "lodemap.restart" },
    ],
    { title: "lodemap" },
  );
  if (chosen) {
    await vscode.commands.executeCommand(chosen.command);
  }
}
