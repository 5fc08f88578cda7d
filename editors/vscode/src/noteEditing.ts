/** Edit a note as a file, so that text which is not saved is kept as any other file's is. */

import * as vscode from "vscode";
import { asText } from "./answers";
import { type FoundNote, noteAt, uriOf } from "./notes";
import type { Server } from "./server";
import { openDocument } from "./settings";

const SCHEME = "lodemap-note-edit";

export async function editNote(found: FoundNote): Promise<void> {
  const { root, note } = found;
  const uri = note.source
    ? vscode.Uri.joinPath(root, note.source)
    : uriOf(SCHEME, "Edit note", found);
  const viewColumn = vscode.ViewColumn.Beside;
  await vscode.window.showTextDocument(uri, { preview: false, viewColumn });
}

export function provideNoteFiles(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  /** What each open note said before it was typed in. */
  const bases = new Map<string, string>();

  async function readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { text } = (await noteAt(server, uri)).note;
    if (!openDocument(uri)?.isDirty) {
      bases.set(uri.toString(), text);
    }
    return new TextEncoder().encode(text);
  }

  async function writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const { root, note } = await noteAt(server, uri);
    const text = new TextDecoder().decode(content);
    if (![bases.get(uri.toString()), text].some((each) => tidied(each) === note.text)) {
      const question = "This note was changed meanwhile. Overwrite it?";
      const options = { modal: true, detail: asText(note.text) };
      if (!(await vscode.window.showWarningMessage(question, options, "Overwrite"))) {
        throw new Error("the note was changed meanwhile");
      }
    }
    const edited = { id: note.id, uri: root.toString(), text, was: note.text };
    await server.changeNotes("lodemap.editNote", edited);
    bases.set(uri.toString(), text);
  }

  function refuse(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerFileSystemProvider(SCHEME, {
      onDidChangeFile: changed.event,
      watch: () => new vscode.Disposable(() => {}),
      // Always newer, so that VS Code reads it anew. With one size, it leaves conflicts to us.
      stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: Date.now(), size: 0 }),
      readFile,
      writeFile,
      readDirectory: () => [],
      createDirectory: () => {},
      delete: refuse,
      rename: refuse,
    }),
  );
}

/** As the store keeps it. */
function tidied(text: string | undefined): string | undefined {
  return text?.replaceAll("\r\n", "\n").trim();
}
