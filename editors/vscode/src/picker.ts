/** A quick pick whose items come from the server as the user types. */

import * as vscode from "vscode";

const TYPING_PAUSE_MS = 150;

export interface Choice extends vscode.QuickPickItem {
  open?: () => Promise<void>;
}

type Find = (query: string, token: vscode.CancellationToken) => Promise<Choice[]>;

export async function searchAndOpen(title: string, placeholder: string, find: Find): Promise<void> {
  const picker = vscode.window.createQuickPick<Choice>();
  // The server's order is its ranking. VS Code honours this property, but its types leave it out.
  Object.assign(picker, { title, placeholder, sortByLabel: false });
  let asking = new vscode.CancellationTokenSource();
  let timer: NodeJS.Timeout | undefined;

  async function ask(): Promise<void> {
    const { token } = asking;
    const choices = await find(picker.value.trim(), token).catch((error: Error): Choice[] => [
      { label: "$(error) The search failed", detail: error.message },
    ]);
    if (!token.isCancellationRequested) {
      picker.items = choices.map((choice) => ({ ...choice, alwaysShow: true }));
      picker.busy = false;
    }
  }

  function cancel(): void {
    clearTimeout(timer);
    asking.cancel();
    asking = new vscode.CancellationTokenSource();
  }

  picker.onDidChangeValue(() => {
    cancel();
    picker.busy = true;
    timer = setTimeout(ask, TYPING_PAUSE_MS);
  });
  picker.busy = true;
  picker.show();
  void ask();
  const chosen = await new Promise<Choice | undefined>((resolve) => {
    picker.onDidAccept(() => picker.selectedItems[0]?.open && resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
  });
  cancel();
  picker.dispose();
  await chosen?.open?.();
}

/** Each folder's best come first. */
export function interleaved<T>(lists: T[][]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
