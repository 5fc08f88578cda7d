/** Tests in the Testing view, and the ways to run them: the view, a lens, and a command. */

import { extname } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { Refresher } from "./refresher";
import type { Server } from "./server";
import { onDidChangeListed } from "./testRivals";
import { Run } from "./testRun";
import { TestTree } from "./testTree";

/** A formatter may take its time, and a file that cannot be written stays unsaved for ever. */
const LONGEST_SAVE_MS = 5000;
const WRITTEN_BY_TOOLS = /\/(\.git|node_modules|__pycache__|\.\w+_cache)(\/|$)/;

export function showTests(server: Server): vscode.Disposable {
  let explorer = vscode.workspace.isTrusted ? new Explorer(server) : undefined;
  const trusted = () => {
    if (explorer === undefined) {
      void vscode.window.showWarningMessage("lodemap runs no tests in Restricted Mode.");
    }
    return explorer;
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      explorer ??= new Explorer(server);
    }),
    vscode.commands.registerCommand("lodemap.runAffectedTests", () => trusted()?.runAffected()),
    takeOverLenses(server, (argument) => trusted()?.runLens(argument)),
    { dispose: () => explorer?.dispose() },
  );
}

/** The client registers the server's commands itself, and passes each through its middleware. */
function takeOverLenses(server: Server, run: (argument: object) => unknown): vscode.Disposable {
  const taken = new WeakSet<LanguageClient>();
  return server.onDidChangeState(() => {
    const client = server.client;
    if (client && !taken.has(client)) {
      taken.add(client);
      const usual = client.middleware.executeCommand;
      client.middleware.executeCommand = (command, args, next) => {
        if (command === "lodemap.runTests") {
          return run(args[0]);
        }
        return usual ? usual(command, args, next) : next(command, args);
      };
    }
  });
}

class Explorer implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("lodemap", "lodemap");
  private readonly profile = this.controller.createRunProfile(
    "Run",
    vscode.TestRunProfileKind.Run,
    (request) => this.runChosen(request),
    true,
  );
  private readonly tree: TestTree;
  private readonly parts: vscode.Disposable;
  private hasFreshResults = false;

  constructor(private readonly server: Server) {
    const tree = new TestTree(server, this.controller);
    this.tree = tree;
    const refresher = new Refresher(() => tree.load(), [server.onDidChangeState]);
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    const onDisk = (uri: vscode.Uri) => {
      if (!WRITTEN_BY_TOOLS.test(uri.path)) {
        refresher.refresh();
        // Only for code, as tests write files of other kinds themselves.
        if (tree.endings.has(extname(uri.path))) {
          this.outdateResults();
        }
      }
    };
    const startOver = () => {
      tree.clear();
      refresher.refresh();
    };
    this.controller.refreshHandler = startOver;
    this.parts = vscode.Disposable.from(
      refresher,
      watcher,
      watcher.onDidCreate(onDisk),
      watcher.onDidChange(onDisk),
      watcher.onDidDelete(onDisk),
      onDidChangeListed(startOver),
      vscode.workspace.onDidCloseTextDocument(
        ({ uri }) => tree.mayHoldTests(uri) && refresher.refresh(),
      ),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme === "file" && contentChanges.length > 0) {
          this.outdateResults();
          if (tree.mayHoldTests(document.uri)) {
            refresher.refresh();
          }
        }
      }),
    );
  }

  dispose(): void {
    this.parts.dispose();
    this.controller.dispose();
  }

  runLens(argument: object): Promise<unknown> {
    return this.runUnknown((run) => run.ask(argument));
  }

  runAffected(): Promise<unknown> {
    return this.runUnknown(async (run) => {
      for (const folder of await this.server.inEachFolder(async (each) => each)) {
        await run.ask({ uri: folder.toString(), affected: true });
      }
    });
  }

  /** For tests that the server has yet to choose. */
  private runUnknown(ask: (run: Run) => Promise<unknown>): Promise<unknown> {
    return this.within((run) => {
      const title = "lodemap: choosing tests";
      const location = vscode.ProgressLocation.Window;
      void vscode.window.withProgress({ title, location, cancellable: true }, (_, token) => {
        token.onCancellationRequested(() => run.cancel());
        return run.started;
      });
      return ask(run);
    });
  }

  private async runChosen(request: vscode.TestRunRequest): Promise<void> {
    await this.within(async (run) => {
      run.begin(request);
      const excluded = request.exclude ?? [];
      for (const suite of this.tree.suites) {
        const items = request.include?.filter((item) => topOf(item) === suite.item) ?? [suite.item];
        const isWhole = items.some((item) => suite.runsWhole(item, excluded));
        const tests = isWhole ? [] : items.flatMap((item) => suite.idsToRun(item, excluded));
        if (isWhole || tests.length > 0) {
          await run.ask({ uri: suite.root.toString(), project: suite.project.label, tests });
        }
      }
    });
  }

  private async within(work: (run: Run) => Promise<unknown>): Promise<unknown> {
    // If the user has switched this off, the server warns of what is unsaved.
    if (vscode.workspace.getConfiguration("testing").get("saveBeforeTest", true)) {
      await saveAll();
    }
    const run = new Run(this.server, this.controller, this.tree, this.profile);
    try {
      return await work(run);
    } finally {
      run.end();
      this.hasFreshResults = true;
      if (unsavedFiles().length > 0) {
        this.outdateResults();
      }
    }
  }

  /** A mark from before an edit is dimmed, so that it does not speak for the new text. */
  private outdateResults(): void {
    if (this.hasFreshResults) {
      this.hasFreshResults = false;
      this.controller.invalidateTestResults();
    }
  }
}

/** VS Code begins to save as it starts a run, and its API does not wait for a save under way. */
async function saveAll(): Promise<void> {
  await vscode.workspace.saveAll(false);
  const deadline = Date.now() + LONGEST_SAVE_MS;
  while (unsavedFiles().length > 0 && Date.now() < deadline) {
    await setTimeout(20);
  }
}

function unsavedFiles(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) => isDirty && uri.scheme === "file",
  );
}

function topOf(item: vscode.TestItem): vscode.TestItem {
  return item.parent ? topOf(item.parent) : item;
}
