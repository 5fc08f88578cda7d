/** Keep the Testing view's items the same as the tests in each folder's code. */

import { extname } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";
import type { Listing } from "./testAnswers";
import { isListed, isOffEverywhere } from "./testRivals";
import { Suite } from "./testSuite";

const WHILE_INDEXING_MS = 500;

interface Folder {
  suites: Map<string, Suite>;
  stamps: Map<string, string>;
}

export class TestTree {
  /** Those of the test files, such as `.py`. */
  readonly endings = new Set<string>();

  private byRoot = new Map<string, Folder>();
  /** In a window with no folder, a file stands for its repository. */
  private readonly rootOf = new Map<string, string>();

  constructor(
    private readonly server: Server,
    private readonly controller: vscode.TestController,
  ) {}

  /** Those in the view. */
  get suites(): Suite[] {
    return [...this.byRoot.values()]
      .flatMap((folder) => [...folder.suites.values()])
      .filter((suite) => this.controller.items.get(suite.item.id) === suite.item);
  }

  suite(root: vscode.Uri, project: string): Suite | undefined {
    return this.byRoot.get(root.toString())?.suites.get(project);
  }

  mayHoldTests(file: vscode.Uri): boolean {
    const uri = file.toString();
    return [...this.byRoot].some(
      ([root, { stamps }]) =>
        uri.startsWith(`${root}/`) && stamps.has(decodeURIComponent(uri.slice(root.length + 1))),
    );
  }

  clear(): void {
    this.byRoot = new Map();
    this.controller.items.replace([]);
  }

  /** Returns the milliseconds until it is due again, if some files are not indexed yet. */
  async load(): Promise<number | undefined> {
    if (!this.server.isRunning || isOffEverywhere()) {
      return undefined;
    }
    const [byRoot, asked] = [this.byRoot, [] as string[]];
    const listings = await this.server
      .inEachFolder((scope) => {
        const uri = scope.toString();
        asked.push(uri);
        const known = Object.fromEntries(byRoot.get(this.rootOf.get(uri) ?? "")?.stamps ?? []);
        return this.server.execute<Listing>("lodemap.listTests", { uri, known }).then((listing) => {
          this.rootOf.set(uri, vscode.Uri.parse(listing.root).toString());
          return listing;
        });
      })
      .catch((error) => {
        this.server.log.warn(`The tests could not be listed: ${error}`);
        return [];
      });
    if (byRoot !== this.byRoot) {
      return 0; // The answers tell what has changed in a tree that has been cleared since.
    }
    for (const listing of listings) {
      this.take(listing);
    }
    const roots = asked.map((uri) => this.rootOf.get(uri));
    for (const [root, folder] of byRoot) {
      if (!roots.includes(root)) {
        this.dropSuites(folder, () => true);
        byRoot.delete(root);
      }
    }
    return listings.every((listing) => listing.isComplete) ? undefined : WHILE_INDEXING_MS;
  }

  private take({ root: spelling, projects, files, gone }: Listing): void {
    const root = vscode.Uri.parse(spelling);
    const folder: Folder = this.byRoot.get(root.toString()) ?? {
      suites: new Map(),
      stamps: new Map(),
    };
    this.byRoot.set(root.toString(), folder);
    this.dropSuites(folder, ({ project }) =>
      projects.every((each) => each.label !== project.label || each.runner !== project.runner),
    );
    for (const project of projects.filter(({ label }) => !folder.suites.has(label))) {
      folder.suites.set(project.label, new Suite(this.controller, root, project));
    }
    for (const path of gone) {
      folder.stamps.delete(path);
    }
    for (const file of files) {
      folder.stamps.set(file.path, file.stamp);
      this.endings.add(extname(file.path));
    }
    for (const suite of folder.suites.values()) {
      const { label, runner } = suite.project;
      const others = files.filter((file) => file.project !== label).map((file) => file.path);
      for (const path of [...gone, ...others]) {
        suite.remove(path);
        suite.unlisted.delete(path);
      }
      const own = files.filter((file) => file.project === label);
      const languages = new Set(own.map((file) => file.language));
      const listed = [...languages].filter((language) => isListed(root, runner, language));
      for (const file of own) {
        suite.unlisted.delete(file.path);
        if (listed.includes(file.language) || file.tests.length === 0) {
          suite.update(file);
        } else {
          suite.unlisted.add(file.path);
        }
      }
      const hasTests = suite.isOpaque ? isListed(root, runner) : suite.item.children.size > 0;
      if (!hasTests || isInInnerFolder(suite)) {
        this.controller.items.delete(suite.item.id);
      } else if (!this.controller.items.get(suite.item.id)) {
        this.controller.items.add(suite.item);
      }
    }
  }

  private dropSuites(folder: Folder, isGone: (suite: Suite) => boolean): void {
    for (const suite of [...folder.suites.values()].filter(isGone)) {
      this.controller.items.delete(suite.item.id);
      folder.suites.delete(suite.project.label);
    }
  }
}

/** Such a project is listed under that folder of the workspace. */
function isInInnerFolder({ root, project }: Suite): boolean {
  const holder = vscode.workspace.getWorkspaceFolder(vscode.Uri.joinPath(root, project.folder));
  return holder?.uri.toString().startsWith(`${root}/`) ?? false;
}
