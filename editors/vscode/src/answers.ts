/** The parts of the tools' JSON that the extension reads. Defaults are left out of it. */

import * as vscode from "vscode";

export interface Place {
  path: string;
  line?: number;
  column?: number;
}

export interface Note {
  id: string;
  kind?: string;
  title?: string;
  text: string;
  state?: string;
  why?: string;
  /** The file of a note that the repository supplies. */
  source?: string;
  weak?: boolean;
  associated?: string;
  steps?: string[];
  caveats?: string[];
  anchors?: (Place & { name?: string; state?: string })[];
}

export interface Hit extends Place {
  name?: string;
  kind?: string;
  signature?: string;
}

export interface Status {
  files: number;
  symbols: number;
  pending?: number;
  problems_total?: number;
  embeddings?: { state: string; done?: number; total?: number };
  warnings?: string[];
}

export interface Answers {
  recall: { notes?: Note[]; left?: number };
  search: { hits: Hit[]; not_searched?: number };
  status: Status;
}

export interface Rooted<T> {
  root: vscode.Uri;
  answer: T;
}

export function nameOf(root: vscode.Uri): string {
  return root.path.split("/").at(-1) ?? "";
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

/** Text for a place where VS Code would draw `$(name)` as an icon, or `[a](command:b)` as a link. */
export function asText(text: string): string {
  return text.replace(/(?<=[$\]])\(/g, "\u200b(");
}

export async function reveal(root: vscode.Uri, place: Place): Promise<void> {
  const at = new vscode.Position((place.line || 1) - 1, (place.column || 1) - 1);
  const selection = new vscode.Range(at, at);
  await vscode.window.showTextDocument(vscode.Uri.joinPath(root, place.path), { selection });
}
