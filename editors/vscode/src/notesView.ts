/** The notes view: stale notes first, then the newest. */

import * as vscode from "vscode";
import { asText, count, nameOf } from "./answers";
import {
  describe,
  distinct,
  type FoundNote,
  iconOf,
  isStale,
  notesIn,
  originOf,
  subjectOf,
  titleOf,
} from "./notes";
import { Refresher } from "./refresher";
import type { Server } from "./server";

const MOST_LISTED = 200;
/** Agents save notes too, and LSP has no event for that. */
const WHILE_VISIBLE_MS = 5_000;

export class NotesView implements vscode.TreeDataProvider<FoundNote>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: vscode.TreeView<FoundNote>;
  readonly refresher: Refresher;
  private notes: FoundNote[] = [];

  constructor(private readonly server: Server) {
    this.view = vscode.window.createTreeView("lodemap.notes", { treeDataProvider: this });
    this.refresher = new Refresher(
      () => this.load(),
      [server.onDidChangeState, server.onDidChangeNotes, this.view.onDidChangeVisibility],
    );
  }

  dispose(): void {
    vscode.Disposable.from(this.refresher, this.view, this.changed).dispose();
  }

  getChildren(parent?: FoundNote): FoundNote[] {
    return parent ? [] : this.notes;
  }

  getTreeItem(found: FoundNote): vscode.TreeItem {
    const { note, root } = found;
    const hasFolders = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
    const label = titleOf(note);
    const facts = [subjectOf(note), originOf(note), hasFolders && nameOf(root)];
    return {
      id: note.id,
      label: isStale(note) ? `Stale: ${label}` : label,
      description: facts.filter(Boolean).join(" · "),
      tooltip: describe(note),
      iconPath: iconOf(note),
      contextValue: isStale(note) ? "staleNote" : "liveNote",
      command: { command: "lodemap.notes.open", title: "Open", arguments: [found] },
    };
  }

  private async load(): Promise<number | undefined> {
    if (!this.view.visible) {
      return undefined;
    }
    try {
      const recall = (filter: object) =>
        this.server.inEachFolder((folder) =>
          this.server.ask(folder, "recall", { ...filter, limit: MOST_LISTED }),
        );
      const newest = await recall({});
      const isCut = newest.some(({ answer }) => answer.left);
      const stale = isCut ? await recall({ state: "stale" }) : [];
      const notes = distinct([...stale, ...newest].flatMap(notesIn));
      const cut = `Only ${count(notes.length, "note")} are listed. Search to find the others.`;
      this.show(notes, isCut ? cut : undefined);
    } catch (error) {
      this.show([], (error as Error).message);
    }
    return vscode.window.state.focused ? WHILE_VISIBLE_MS : undefined;
  }

  private show(found: FoundNote[], message: string | undefined): void {
    const stale = found.filter(({ note }) => isStale(note));
    const notes = [...stale, ...found.filter(({ note }) => !isStale(note))];
    this.view.message = message && asText(message);
    this.view.description = stale.length > 0 ? `${stale.length} stale` : undefined;
    const hasNone = notes.length === 0 && message === undefined;
    void vscode.commands.executeCommand("setContext", "lodemap.hasNoNotes", hasNone);
    // Drawing the same notes again would close a tooltip under the pointer.
    if (fingerprint(notes) !== fingerprint(this.notes)) {
      this.notes = notes;
      this.changed.fire();
    }
  }
}

function fingerprint(notes: FoundNote[]): string {
  return JSON.stringify(notes.map(({ note }) => [titleOf(note), describe(note)]));
}
