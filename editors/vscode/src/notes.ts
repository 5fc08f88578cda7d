/** Save, find and read notes. */

import * as vscode from "vscode";
import { type Answers, asText, type Note, type Rooted, reveal } from "./answers";
import { type Choice, interleaved, searchAndOpen } from "./picker";
import type { Server } from "./server";

const SCHEME = "lodemap-note";
const MOST_FOUND = 30;
export const MESSAGE_MS = 4_000;

export interface FoundNote {
  root: vscode.Uri;
  note: Note;
}

/** As a lens names it. */
export interface NamedNote {
  id: string;
  uri: string;
}

export function isStale(note: Note): boolean {
  return note.state === "stale";
}

export function titleOf(note: Note): string {
  return note.title || (note.text.split("\n")[0] ?? "");
}

export function subjectOf(note: Note): string {
  return (note.anchors ?? []).map((anchor) => anchor.name || anchor.path).join(", ");
}

export function originOf(note: Note): string | undefined {
  return note.source && `from the repository's ${note.source}`;
}

export function notesIn({ root, answer }: Rooted<Answers["recall"]>): FoundNote[] {
  return (answer.notes ?? []).map((note) => ({ root, note }));
}

export function iconOf(note: Note): vscode.ThemeIcon {
  return isStale(note)
    ? new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground"))
    : new vscode.ThemeIcon("note");
}

/** A note in full, as plain text. */
export function describe(note: Note): string {
  const places = (note.anchors ?? []).map(({ name, path, line }) =>
    [line ? `${path}:${line}` : path, name].filter(Boolean).join(" "),
  );
  const facts = [
    isStale(note) && `Stale: ${note.why ?? "its code has changed"}`,
    note.state === "archived" && "Forgotten",
    ...places.map((place) => `On: ${place}`),
    `Kind: ${[note.kind, originOf(note)].filter(Boolean).join(", ")}`,
  ];
  const body = [
    note.title !== note.text && note.title,
    note.text,
    ...(note.steps ?? []).map((step, index) => `${index + 1}. ${step}`),
    ...(note.caveats ?? []).map((caveat) => `Caveat: ${caveat}`),
  ];
  return [body, facts].map((lines) => lines.filter(Boolean).join("\n")).join("\n\n");
}

export async function addNote(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const place = editor?.document.uri.scheme === "file" ? placeOf(editor) : undefined;
  let prompt = place ? `About the code at ${place.lines}` : "About this project";
  let text: string | undefined;
  // After a failure the box opens again, so that what was typed is not lost.
  for (;;) {
    text = await vscode.window.showInputBox({
      title: "Save Note",
      prompt: asText(prompt),
      placeHolder: "What should you, or an agent, know next time?",
      value: text,
      valueSelection: [text?.length ?? 0, text?.length ?? 0],
      ignoreFocusOut: true,
    });
    if (!text?.trim()) {
      return;
    }
    try {
      await server.changeNotes("lodemap.saveNote", { text, ...place?.argument });
      vscode.window.setStatusBarMessage("$(check) Note saved", MESSAGE_MS);
      return;
    } catch (error) {
      prompt = `Not saved: ${(error as Error).message.replace(/^not saved: /, "")}`;
    }
  }
}

export function placeOf({ document, selection }: vscode.TextEditor): {
  lines: string;
  argument: object;
} {
  const { start, end } = selection;
  // A selection of whole lines ends at the start of the next one.
  const endLine = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  const lines = endLine > start.line ? `${start.line + 1}-${endLine + 1}` : start.line + 1;
  return {
    lines: `${vscode.workspace.asRelativePath(document.uri)}:${lines}`,
    argument: {
      uri: document.uri.toString(),
      line: start.line,
      ...(endLine > start.line && { endLine }),
    },
  };
}

export function searchNotes(server: Server): Promise<void> {
  return searchAndOpen(
    "Search Notes",
    "Words, or what you are about to do",
    async (query, token) => {
      const args = { ...(query && { query }), limit: MOST_FOUND };
      const folders = await server.inEachFolder((each) => server.ask(each, "recall", args, token));
      const choices = distinct(interleaved(folders.map(notesIn))).map(choiceOf);
      return choices.length > 0 ? choices : [{ label: query ? "No note matches" : "No notes yet" }];
    },
  );
}

/** Folders share global notes, and worktrees their project's. */
export function distinct(found: FoundNote[]): FoundNote[] {
  const seen = new Set<string>();
  return found.filter(({ note }) => !seen.has(note.id) && seen.add(note.id));
}

function choiceOf(found: FoundNote): Choice {
  const { note } = found;
  const detail = [isStale(note) ? `Stale: ${note.why}` : subjectOf(note), originOf(note)].filter(
    Boolean,
  );
  return {
    label: asText(titleOf(note)),
    iconPath: iconOf(note),
    description: [
      note.kind !== "fact" && note.kind,
      note.weak && "weak match",
      note.associated && "associated",
    ]
      .filter(Boolean)
      .join(" · "),
    detail: asText(detail.join(" · ")),
    open: () => openNote(found),
  };
}

/** Go to the code that a note is about or, if there is none, show the note itself. */
export async function openNote(found: FoundNote): Promise<void> {
  for (const anchor of found.note.anchors ?? []) {
    try {
      return await reveal(found.root, anchor);
    } catch {
      // The anchor is a folder, or its file is gone.
    }
  }
  await readNote(found);
}

export async function readNote(found: FoundNote): Promise<void> {
  await vscode.window.showTextDocument(uriOf(SCHEME, "Note", found), { preview: true });
}

export function uriOf(scheme: string, label: string, { root, note }: FoundNote): vscode.Uri {
  const query = JSON.stringify([root.toString(), note.id]);
  // VS Code wraps the long lines of Markdown.
  return vscode.Uri.from({ scheme, path: `/${label} ${note.id}.md`, query });
}

export function noteAt(server: Server, uri: vscode.Uri): Promise<FoundNote> {
  const [root, id] = JSON.parse(uri.query) as [string, string];
  return wholeNote(server, { uri: root, id });
}

/** A list cuts a long note, and puts it on one line. */
export async function wholeNote(server: Server, { uri, id }: NamedNote): Promise<FoundNote> {
  const [found] = notesIn(await server.ask(vscode.Uri.parse(uri), "recall", { ids: [id] }));
  if (found === undefined) {
    throw new Error(`There is no note ${id}.`);
  }
  return found;
}

export function provideNoteTexts(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    changed,
    server.onDidChangeNotes(() => {
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === SCHEME) {
          changed.fire(uri);
        }
      }
    }),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: async (uri) => describe((await noteAt(server, uri)).note),
    }),
  );
}

export async function confirmNote(server: Server, { root, note }: FoundNote): Promise<void> {
  await server.changeNotes("lodemap.confirmNote", { id: note.id, uri: root.toString() });
}

export async function forgetNote(server: Server, { root, note }: FoundNote): Promise<void> {
  const named = { id: note.id, uri: root.toString() };
  await server.changeNotes("lodemap.forgetNote", named);
  if (await vscode.window.showInformationMessage(asText(`Forgot: ${titleOf(note)}`), "Restore")) {
    await server.changeNotes("lodemap.restoreNote", named);
  }
}
