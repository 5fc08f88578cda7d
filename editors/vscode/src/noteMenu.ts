/** What a note's lens offers, and tying a note to other code. */

import * as vscode from "vscode";
import { asText, type Hit } from "./answers";
import { choiceOf } from "./codeSearch";
import { editNote } from "./noteEditing";
import * as notes from "./notes";
import { type Choice, searchAndOpen } from "./picker";
import type { Server } from "./server";

const MOST_HITS = 30;

export async function showNoteMenu(server: Server, named: notes.NamedNote): Promise<void> {
  const found = await notes.wholeNote(server, named);
  const { note } = found;
  const choices: (Choice | false)[] = [
    { label: "$(open-preview) Read Note", open: () => notes.readNote(found) },
    { label: "$(edit) Edit Note", open: () => editNote(found) },
    !note.source && { label: "$(arrow-right) Move Note", open: () => moveNote(server, found) },
    !note.source && { label: "$(link) Edit Anchors", open: () => editAnchors(server, found) },
    notes.isStale(note) && {
      label: "$(check) Confirm Note: Still True",
      description: asText(note.why ?? ""),
      open: () => notes.confirmNote(server, found),
    },
    { label: "$(trash) Forget Note", open: () => notes.forgetNote(server, found) },
  ];
  const offered = choices.filter((choice) => choice !== false);
  const chosen = await vscode.window.showQuickPick(offered, { placeHolder: notes.titleOf(note) });
  await chosen?.open?.();
}

export function moveNote(server: Server, { root, note }: notes.FoundNote): Promise<void> {
  return chooseCode(server, root, "Move Note", async (place) => {
    await server.changeNotes("lodemap.moveNote", { id: note.id, ...place });
    vscode.window.setStatusBarMessage("$(check) Note moved", notes.MESSAGE_MS);
  });
}

export async function editAnchors(server: Server, { root, note }: notes.FoundNote): Promise<void> {
  async function add(place: object): Promise<void> {
    await server.changeNotes("lodemap.addAnchor", { id: note.id, ...place });
    vscode.window.setStatusBarMessage("$(check) Anchor added", notes.MESSAGE_MS);
  }

  async function remove(target: string): Promise<void> {
    await server.changeNotes("lodemap.removeAnchor", { id: note.id, uri: root.toString(), target });
    vscode.window.setStatusBarMessage("$(check) Anchor removed", notes.MESSAGE_MS);
  }

  const removals = (note.anchors ?? []).map(({ path, name, line = 0, state }): Choice => {
    const target = name ? `${path}#${name}` : line > 1 ? `${path}:${line}` : path;
    const label = `$(remove) Remove ${asText(target)}`;
    return { label, description: state === "live" ? "" : state, open: () => remove(target) };
  });
  const choices: Choice[] = [
    { label: "$(add) Add an Anchor", open: () => chooseCode(server, root, "Add an Anchor", add) },
    ...removals,
  ];
  const chosen = await vscode.window.showQuickPick(choices, { placeHolder: notes.titleOf(note) });
  await chosen?.open?.();
}

/** Offers the code at the cursor, and the symbols that fit what is typed. */
function chooseCode(
  server: Server,
  root: vscode.Uri,
  title: string,
  take: (place: object) => Promise<void>,
): Promise<void> {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const editor = editors.find((each) => each?.document.uri.scheme === "file");

  function toSymbol(hit: Hit): Choice {
    const place = { uri: root.toString(), target: `${hit.path}:${hit.line}:${hit.column}` };
    return { ...choiceOf(root, hit), open: () => take(place) };
  }

  return searchAndOpen(title, "The name of a symbol", async (query, token) => {
    if (query === "") {
      const place = editor && notes.placeOf(editor);
      const label = "$(location) The code at the cursor";
      return place
        ? [{ label, description: asText(place.lines), open: () => take(place.argument) }]
        : [];
    }
    const args = { query, mode: "symbol", limit: MOST_HITS };
    const { hits } = (await server.ask(root, "search", args, token)).answer;
    return hits.length > 0 ? hits.map(toSymbol) : [{ label: "No symbol matches" }];
  });
}
