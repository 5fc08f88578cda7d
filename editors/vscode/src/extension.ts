/** Put the parts together. The server's own commands, such as `lodemap.saveNote`, come with it. */

import * as vscode from "vscode";
import { searchCode } from "./codeSearch";
import { showLeftToCheck } from "./leftToCheck";
import { registerMcpServer } from "./mcp";
import { editNote, provideNoteFiles } from "./noteEditing";
import { editAnchors, moveNote, showNoteMenu } from "./noteMenu";
import * as notes from "./notes";
import { NotesView } from "./notesView";
import { Server } from "./server";
import { showIndexState, showMenu } from "./statusBar";
import { showTests } from "./testExplorer";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server();
  running = server;
  void server.wake();
  const view = new NotesView(server);
  const commands: Record<string, (found: notes.FoundNote) => unknown> = {
    addNote: () => notes.addNote(server),
    searchNotes: () => notes.searchNotes(server),
    searchCode: () => searchCode(server),
    refreshNotes: () => view.refresher.refresh(),
    showMenu,
    showLog: () => server.log.show(),
    restart: () => server.restart(),
    "notes.open": notes.openNote,
    "notes.read": notes.readNote,
    "notes.edit": editNote,
    "notes.move": (found) => moveNote(server, found),
    "notes.anchors": (found) => editAnchors(server, found),
    "notes.confirm": (found) => notes.confirmNote(server, found),
    "notes.forget": (found) => notes.forgetNote(server, found),
  };
  context.subscriptions.push(
    server,
    view,
    showIndexState(server),
    showTests(server),
    registerMcpServer(server),
    notes.provideNoteTexts(server),
    provideNoteFiles(server),
    showLeftToCheck(server),
    vscode.commands.registerCommand("lodemap.notes.menu", (named) => showNoteMenu(server, named)),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`lodemap.${name}`, run),
    ),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("lodemap") && server.restart(),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.wake()),
    vscode.window.onDidChangeActiveTextEditor(() => server.wake()),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
