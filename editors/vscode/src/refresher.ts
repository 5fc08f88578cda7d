/** Keep a view up to date: one load at a time, soon after anything that may have changed it. */

import * as vscode from "vscode";

const SOON_MS = 200;

export class Refresher implements vscode.Disposable {
  private timer: NodeJS.Timeout | undefined;
  private isLoading = false;
  private isOutdated = false;
  private isDisposed = false;
  private readonly listeners: vscode.Disposable[];

  /** `load` returns the milliseconds until it is due again, for changes that no event tells of. */
  constructor(
    private readonly load: () => Promise<number | undefined>,
    events: vscode.Event<unknown>[],
  ) {
    this.listeners = [
      ...events,
      vscode.workspace.onDidSaveTextDocument,
      vscode.workspace.onDidChangeWorkspaceFolders,
      vscode.window.onDidChangeWindowState,
    ].map((event) => event(() => this.refresh()));
    this.listeners.push(
      vscode.window.onDidChangeActiveTextEditor(
        () => vscode.workspace.workspaceFolders || this.refresh(),
      ),
    );
    this.refresh();
  }

  refresh(): void {
    this.isOutdated = true;
    if (!this.isLoading) {
      this.schedule(SOON_MS);
    }
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private schedule(delay: number | undefined): void {
    clearTimeout(this.timer);
    if (delay !== undefined && !this.isDisposed) {
      this.timer = setTimeout(() => void this.run(), delay);
    }
  }

  private async run(): Promise<void> {
    [this.isLoading, this.isOutdated] = [true, false];
    let due: number | undefined;
    try {
      due = await this.load();
    } finally {
      this.isLoading = false;
      this.schedule(this.isOutdated ? SOON_MS : due);
    }
  }
}
