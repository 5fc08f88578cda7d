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
  // Enter was pressed while the items were still those of an earlier query.
  let isAccepted = false;
  let choose: (choice: Choice | undefined) => void;
  const choice = new Promise<Choice | undefined>((resolve) => {
    choose = resolve;
  });

  async function ask(): Promise<void> {
    const { token } = asking;
    const choices = await find(picker.value.trim(), token).catch((error: Error): Choice[] => [
      { label: "$(error) The search failed", detail: error.message },
    ]);
    if (!token.isCancellationRequested) {
      picker.items = choices.map((each) => ({ ...each, alwaysShow: true }));
      picker.busy = false;
      if (isAccepted && choices[0]?.open) {
        choose(choices[0]);
      }
    }
  }

  function cancel(): void {
    clearTimeout(timer);
    asking.cancel();
    asking = new vscode.CancellationTokenSource();
  }

  picker.onDidChangeValue(() => {
    cancel();
    isAccepted = false;
    picker.busy = true;
    timer = setTimeout(ask, TYPING_PAUSE_MS);
  });
  picker.onDidAccept(() => {
    const [selected] = picker.selectedItems;
    // The first item is selected by itself, and any other by the user, who has seen it.
    if (picker.busy && (selected === undefined || selected === picker.items[0])) {
      isAccepted = true;
    } else if (selected?.open) {
      choose(selected);
    }
  });
  picker.onDidHide(() => choose(undefined));
  picker.busy = true;
  picker.show();
  void ask();
  const chosen = await choice;
  cancel();
  picker.dispose();
  await chosen?.open?.();
}

/** Each folder's best come first. */
export function interleaved<T>(lists: T[][]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
