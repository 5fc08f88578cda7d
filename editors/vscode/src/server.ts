/** The language server's life, and the questions that the views put to it. */

import * as path from "node:path";
import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  ShowMessageNotification,
  type ShowMessageParams,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { type Answers, asText, type Rooted } from "./answers";
import { type Executable, findExecutable } from "./executable";
import { GivingWay } from "./givingWay";
import { serverSettings } from "./settings";

export interface LeftToCheck {
  message: string;
  places: { uri: string; line: number; character: number; reason: string }[];
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("lodemap", { log: true });
  /** Why the server is not running, unless it is only starting or has nothing to index. */
  problem: string | undefined;

  /** A restart makes a new one. */
  client: LanguageClient | undefined;

  private executable: Executable | undefined;
  private lastStart: Promise<void> = Promise.resolve();
  private readonly stateChanged = new vscode.EventEmitter<void>();
  private readonly notesChanged = new vscode.EventEmitter<void>();
  private readonly leftToCheck = new vscode.EventEmitter<LeftToCheck>();
  private readonly givingWay = new GivingWay(() => this.client);
  readonly onDidLeaveToCheck = this.leftToCheck.event;
  readonly onDidChangeState = this.stateChanged.event;
  readonly onDidChangeNotes = this.notesChanged.event;

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  async executableOnceStarted(): Promise<Executable | undefined> {
    await this.lastStart;
    return this.executable;
  }

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stop();
      await this.start();
    });
  }

  /** A window with no folder has nothing to index until it shows a file. */
  wake(): Promise<void> {
    return this.inTurn(async () => {
      if (this.client === undefined && this.problem === undefined) {
        await this.start();
      }
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.warn(String(error)));
  }

  dispose(): void {
    const events = [this.stateChanged, this.notesChanged, this.leftToCheck];
    vscode.Disposable.from(...events, this.givingWay, this.log).dispose();
  }

  async changeNotes<T>(command: string, argument: object): Promise<T> {
    const result = await this.execute<T>(command, argument);
    this.notesChanged.fire();
    return result;
  }

  async ask<Tool extends keyof Answers>(
    folder: vscode.Uri,
    tool: Tool,
    args: object,
    token?: vscode.CancellationToken,
  ): Promise<Rooted<Answers[Tool]>> {
    const argument = { tool, arguments: args, uri: folder.toString() };
    type Reply = { root: string; answer: Answers[Tool] };
    const { root, answer } = await this.execute<Reply>("lodemap.runTool", argument, token);
    return { root: vscode.Uri.parse(root), answer };
  }

  /** A folder that lodemap refuses, such as the home, must not silence the others. */
  async inEachFolder<T>(ask: (folder: vscode.Uri) => Promise<T>): Promise<T[]> {
    const results = await Promise.allSettled(scopes().map(ask));
    const answers = results.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
    if (answers.length === 0) {
      throw results[0]?.status === "rejected" ? results[0].reason : this.notRunning();
    }
    return answers;
  }

  async execute<T>(
    command: string,
    argument: object,
    token?: vscode.CancellationToken,
  ): Promise<T> {
    await this.lastStart;
    if (!this.client?.isRunning()) {
      throw this.notRunning();
    }
    const params = { command, arguments: [argument] };
    return this.client.sendRequest(ExecuteCommandRequest.type, params, token);
  }

  private notRunning(): Error {
    return new Error(this.problem ?? "Open a folder, or a file of one, to use lodemap.");
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.lastStart = this.lastStart
      .then(step)
      .catch((error) => {
        this.problem = error instanceof Error ? error.message : String(error);
        this.log.error(this.problem);
        void this.offerHelp(this.problem);
      })
      .then(() => this.stateChanged.fire());
    return this.lastStart;
  }

  private async start(): Promise<void> {
    this.problem = this.executable = undefined;
    const [first] = scopes();
    if (first === undefined) {
      return;
    }
    this.executable = await findExecutable();
    const cwd = vscode.workspace.workspaceFolders?.length
      ? first.fsPath
      : path.dirname(first.fsPath);
    const client = new LanguageClient(
      "lodemap",
      { command: this.executable.path, args: ["lsp"], options: { cwd } },
      {
        // Any text file can have notes, and a repository can give any ending a language.
        documentSelector: [{ scheme: "file" }],
        initializationOptions: await serverSettings(),
        outputChannel: this.log,
        middleware: {
          ...this.givingWay.middleware,
          provideCodeLenses: async (document, token, next) => {
            const lenses = await next(document, token);
            for (const { command } of lenses ?? []) {
              if (command?.command === "lodemap.showNote") {
                command.command = "lodemap.notes.menu";
              }
            }
            return lenses;
          },
          // Our own item in the status bar tells of indexing.
          handleWorkDoneProgress: (token, value, next) =>
            (value.kind === "begin" && value.title === "lodemap: indexing") || next(token, value),
          executeCommand: async (command, args, next) => {
            const result = await next(command, args);
            this.notesChanged.fire();
            return result;
          },
        },
      },
    );
    await this.givingWay.rank(client);
    client.registerFeature(TAKES_PLACES);
    client.onNotification("lodemap/leftToCheck", (left) => this.leftToCheck.fire(left));
    client.onNotification(ShowMessageNotification.type, showMessage);
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        const stopped = 'lodemap stopped. Run "lodemap: Show Log", then "lodemap: Restart Server".';
        this.problem = newState === State.Stopped ? stopped : undefined;
        this.stateChanged.fire();
      }
    });
    this.client = client;
    await client.start();
  }

  private async offerHelp(problem: string): Promise<void> {
    const choice = await vscode.window.showErrorMessage(
      asText(problem),
      "Open Setting",
      "Try Again",
    );
    if (choice === "Open Setting") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "lodemap.path");
    } else if (choice === "Try Again") {
      await this.restart();
    }
  }
}

/** The workspace's folders or, with none, the file in view, which stands for its repository. */
function scopes(): vscode.Uri[] {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const files = editors.flatMap((editor) => editor?.document.uri ?? []);
  const isOnDisk = (uri: vscode.Uri) => uri.scheme === "file";
  return folders.length > 0 ? folders.filter(isOnDisk) : files.filter(isOnDisk).slice(0, 1);
}

/** Has the server send the places that a rename leaves, in place of a message. */
const TAKES_PLACES: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ...capabilities.experimental, lodemapLeftToCheck: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

/** A message may quote a repository's file or note, which must not become a link to a command. */
function showMessage({ type, message }: ShowMessageParams): void {
  if (type === MessageType.Error) {
    void vscode.window.showErrorMessage(asText(message));
  } else if (type === MessageType.Warning) {
    void vscode.window.showWarningMessage(asText(message));
  } else {
    void vscode.window.showInformationMessage(asText(message));
  }
}
