/** Search the code by what it does. */

import * as vscode from "vscode";
import { asText, count, type Hit, reveal } from "./answers";
import { type Choice, interleaved, searchAndOpen } from "./picker";
import type { Server } from "./server";

const MOST_HITS = 20;
const ICONS: Record<string, string> = {
  extension: "symbol-class",
  macro: "symbol-function",
  rule: "symbol-class",
  section: "symbol-string",
  test: "beaker",
  type: "symbol-interface",
};

export function searchCode(server: Server): Promise<void> {
  const example = "What the code does, such as: retry after a timeout";
  return searchAndOpen("Search Code by Intent", example, async (query, token) => {
    if (query === "") {
      return [];
    }
    const args = { query, mode: "intent", limit: MOST_HITS };
    const folders = await server.inEachFolder((each) => server.ask(each, "search", args, token));
    const choices = interleaved(
      folders.map(({ root, answer }) => answer.hits.map((hit) => choiceOf(root, hit))),
    );
    const left = folders.reduce((total, { answer }) => total + (answer.not_searched ?? 0), 0);
    if (left > 0) {
      return [...choices, { label: `$(sync) ${count(left, "file")} not searched yet` }];
    }
    return choices.length > 0 ? choices : [{ label: "No code matches" }];
  });
}

export function choiceOf(root: vscode.Uri, hit: Hit): Choice {
  const path = vscode.workspace.asRelativePath(vscode.Uri.joinPath(root, hit.path));
  const icon = hit.kind ? (ICONS[hit.kind] ?? `symbol-${hit.kind}`) : "file";
  return {
    label: `$(${icon}) ${asText(hit.name || hit.path)}`,
    description: asText(`${path}:${hit.line}`),
    detail: hit.signature && asText(hit.signature),
    open: () => reveal(root, hit),
  };
}
