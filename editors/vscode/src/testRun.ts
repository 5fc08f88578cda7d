/** Have the server run tests, and show its events in one of VS Code's test runs. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ProgressType } from "vscode-languageclient/node";
import { asText } from "./answers";
import type { Server } from "./server";
import type { Failure, Lineage, Outcome, Planned, SourceLine, TestEvent } from "./testAnswers";
import { leavesOf, Suite } from "./testSuite";
import type { TestTree } from "./testTree";

const EVENTS = new ProgressType<TestEvent[]>();

/** One project's share of a run. */
interface Turn {
  project: string;
  items: vscode.TestItem[];
  suiteOf(ids: Lineage): Suite;
}

export class Run {
  private run: vscode.TestRun | undefined;
  private turns: Turn[] = [];
  private readonly reported = new Set<vscode.TestItem>();
  private readonly cancellation = new vscode.CancellationTokenSource();
  private tellOfStart = () => {};
  /** Settles when the Testing view has taken over from the choosing of tests. */
  readonly started = new Promise<void>((resolve) => {
    this.tellOfStart = resolve;
  });

  constructor(
    private readonly server: Server,
    private readonly controller: vscode.TestController,
    private readonly tree: TestTree,
    private readonly profile: vscode.TestRunProfile,
  ) {}

  get isCancelled(): boolean {
    return this.cancellation.token.isCancellationRequested;
  }

  /** Without this, the run begins when the server has said which tests it is of. */
  begin(request: vscode.TestRunRequest): vscode.TestRun {
    this.run = this.controller.createTestRun(request);
    this.run.token.onCancellationRequested(() => this.cancel());
    this.tellOfStart();
    return this.run;
  }

  cancel(): void {
    this.cancellation.cancel();
  }

  end(): void {
    this.run?.end();
    this.tellOfStart();
    this.cancellation.dispose();
  }

  /** `argument` is that of `lodemap.runTests`. */
  async ask(argument: object): Promise<Outcome | undefined> {
    if (this.isCancelled) {
      return undefined;
    }
    const token = randomUUID();
    this.turns = [];
    await this.server.executableOnceStarted();
    const listener = this.server.client?.onProgress(EVENTS, token, (events) => {
      for (const event of events) {
        this.take(event);
      }
    });
    try {
      const outcome = await this.server.execute<Outcome>(
        "lodemap.runTests",
        { ...argument, token, quiet: true },
        this.cancellation.token,
      );
      this.conclude(outcome);
      return outcome;
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      this.print(`\nlodemap: ${this.isCancelled ? "cancelled" : message}\n`);
      if (!this.isCancelled) {
        void vscode.window.showErrorMessage(asText(`lodemap: ${message}`));
      }
      return undefined;
    } finally {
      listener?.dispose();
    }
  }

  private take(event: TestEvent): void {
    if (event.kind === "planned") {
      this.plan(event);
    } else if (event.kind === "printed") {
      this.print(event.text);
    } else if (event.kind === "collected") {
      for (const ids of event.tests) {
        this.run?.enqueued(this.itemFor(ids));
      }
    } else {
      const item = this.itemFor(event.ids);
      const duration = event.seconds === undefined ? undefined : event.seconds * 1000;
      if ("failure" in event) {
        const state = event.kind === "failed" ? "failed" : "errored";
        this.run?.[state](item, messageOf(event.failure), duration);
        if (event.kind === "broken") {
          this.passOver(item);
        }
      } else {
        this.run?.[event.kind](item, duration);
      }
    }
  }

  private plan({ root: spelling, project, runner, tests, isCollected }: Planned): void {
    const root = vscode.Uri.parse(spelling);
    const known = this.tree.suite(root, project);
    // Tests that the view leaves to another extension show in the run's results alone.
    const apart = new Suite(this.controller, root, {
      label: `${project} apart`,
      folder: known?.project.folder ?? "",
      runner,
    });
    const listed = known && this.tree.suites.includes(known) ? known : apart;
    const suiteOf = ([path = ""]: Lineage) => (listed.unlisted.has(path) ? apart : listed);
    const items = tests.length ? tests.map((ids) => suiteOf(ids).itemFor(ids)) : [listed.item];
    this.turns.push({ project, items, suiteOf });
    const run =
      this.run ??
      this.begin(new vscode.TestRunRequest(items, undefined, this.profile, false, false));
    // VS Code takes what is queued and gets no result for skipped, so the runner's list is better.
    for (const item of isCollected ? [] : items.flatMap(leavesOf)) {
      if (item.range) {
        run.enqueued(item);
      }
    }
  }

  private itemFor(ids: Lineage): vscode.TestItem {
    const item = this.turns.at(-1)?.suiteOf(ids).itemFor(ids);
    if (item === undefined) {
      throw new Error("lodemap told of a test before it told of its project");
    }
    this.reported.add(item);
    return item;
  }

  private conclude({ status, summary, failures, parts = [], note, unsaved }: Outcome): void {
    this.print(`\nlodemap: ${summary}\n`);
    for (const { project, items, suiteOf } of this.turns) {
      const part = parts.find((each) => each.project === project);
      if (part === undefined) {
        continue;
      }
      const suite = suiteOf([]);
      if ((part.status === "passed" || part.status === "failed") && !part.notes) {
        for (const item of items) {
          suite.keepOnly(item, this.reported);
        }
      } else if (!part.failed && !["passed", "no tests"].includes(part.status)) {
        // No test has failed to explain it.
        const errors = failures.filter((failure) => !failure.test).map(messageOf);
        const item = items.length === 1 && items[0] ? items[0] : suite.item;
        // Lists show only the first line, so that is the likeliest cause.
        const cause = part.output?.split("\n").at(-1) ?? part.notes?.[0] ?? part.status;
        this.run?.errored(
          item,
          errors.length ? errors : new vscode.TestMessage(`${cause}\n\n${summary}`),
        );
        for (const each of items) {
          this.passOver(each);
        }
      }
    }
    // What the marks on the tests cannot tell.
    const text = asText(`lodemap: ${summary}`);
    if (unsaved || status === "superseded" || status === "timed out") {
      void vscode.window.showWarningMessage(text);
    } else if (this.run === undefined || (status === "no tests" && this.reported.size === 0)) {
      void vscode.window.showInformationMessage(text);
    } else if (note) {
      void vscode.window.showInformationMessage(asText(`lodemap: ${note}`));
    }
  }

  /** The tests below an item could not run, so they must not keep the marks of an earlier run. */
  private passOver(item: vscode.TestItem): void {
    for (const leaf of leavesOf(item)) {
      if (leaf !== item && !this.reported.has(leaf)) {
        this.run?.skipped(leaf);
      }
    }
  }

  private print(text: string): void {
    this.run?.appendOutput(text.replace(/\r?\n/g, "\r\n"));
  }
}

function messageOf({ message, details, place, stack }: Failure): vscode.TestMessage {
  // The first line is shown beside the code. As a plain string, none of it is Markdown.
  const isRepeated = details.startsWith(message.replace(/…$/, ""));
  const shown = new vscode.TestMessage(isRepeated ? details : `${message}\n\n${details}`.trim());
  shown.location = place && new vscode.Location(vscode.Uri.parse(place.uri), positionOf(place));
  shown.stackTrace = stack.map(
    (frame) =>
      new vscode.TestMessageStackFrame(
        asText(frame.code),
        vscode.Uri.parse(frame.uri),
        positionOf(frame),
      ),
  );
  return shown;
}

function positionOf({ line }: SourceLine): vscode.Position {
  return new vscode.Position(line, 0);
}
