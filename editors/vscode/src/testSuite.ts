/** One project's items in the Testing view: its folders, files, groups and tests. */

import * as vscode from "vscode";
import { asText, nameOf } from "./answers";
import type { Lineage, TestedProject, TestFile } from "./testAnswers";

export function childrenOf(item: vscode.TestItem): vscode.TestItem[] {
  return [...item.children].map(([, child]) => child);
}

export function leavesOf(item: vscode.TestItem): vscode.TestItem[] {
  return item.children.size === 0 ? [item] : childrenOf(item).flatMap(leavesOf);
}

export class Suite {
  readonly item: vscode.TestItem;
  /** The files whose tests are left out, by a setting or for another extension. */
  readonly unlisted = new Set<string>();

  private readonly byId = new Map<string, vscode.TestItem>();
  private readonly ids = new WeakMap<vscode.TestItem, string>();
  private readonly folders = new WeakSet<vscode.TestItem>();
  /** The others are known only from a run, as the cases of a test with parameters are. */
  private readonly declared = new WeakSet<vscode.TestItem>();

  constructor(
    private readonly controller: vscode.TestController,
    readonly root: vscode.Uri,
    readonly project: TestedProject,
  ) {
    const label = [nameOf(root), project.folder].filter(Boolean).join("/");
    const uri = vscode.Uri.joinPath(root, project.folder);
    this.item = controller.createTestItem(`${root} ${project.label}`, asText(label), uri);
    this.item.description = project.runner;
  }

  /** A command of the repository's names its tests as it likes, and only once they have run. */
  get isOpaque(): boolean {
    return this.project.runner === "command";
  }

  update(file: TestFile): void {
    if (file.tests.length === 0) {
      this.remove(file.path);
      return;
    }
    const current = new Set(file.tests.flatMap((test) => test.ids));
    for (const { ids, line, endLine } of file.tests) {
      const item = this.itemFor(ids);
      this.declared.add(item);
      if (ids.length > 1) {
        item.range = new vscode.Range(line, 0, endLine + 1, 0);
      }
    }
    const revise = (parent: vscode.TestItem) => {
      for (const item of childrenOf(parent)) {
        if (!this.declared.has(item)) {
          item.range = parent.range;
        } else if (!current.has(this.idOf(item))) {
          this.drop(item);
          continue;
        }
        revise(item);
      }
    };
    const item = this.itemFor([file.path]);
    this.declared.add(item);
    revise(item);
  }

  remove(path: string): void {
    let item = this.byId.get(path);
    while (item && item !== this.item) {
      const parent = item.parent;
      this.drop(item);
      item = parent?.children.size === 0 ? parent : undefined;
    }
  }

  /** Forget the cases that an earlier run had and this one, which has run all of `item`, has not. */
  keepOnly(item: vscode.TestItem, reported: Set<vscode.TestItem>): void {
    for (const child of childrenOf(item)) {
      this.keepOnly(child, reported);
    }
    const isKept = item === this.item || this.declared.has(item) || reported.has(item);
    if (!isKept && item.children.size === 0) {
      this.drop(item);
    }
  }

  /** The item is made if there is none. */
  itemFor([path = "", ...inner]: Lineage): vscode.TestItem {
    let item = this.isOpaque ? this.child(this.item, path, path) : this.itemAt(path);
    // A title may have colons of its own, so not every id on the way is a group's.
    const known = inner.findLastIndex((id) => this.byId.has(id));
    item = this.byId.get(inner[known] ?? path) ?? item;
    for (const id of inner.slice(known + 1)) {
      const label = id.slice(this.idOf(item).length).replace(/^::/, "");
      if (label !== ":" || id === inner.at(-1)) {
        item = this.child(item, id, label, this.isOpaque ? undefined : item.uri);
      }
    }
    return item;
  }

  /** The ids that run an item, but for those that are excluded. */
  idsToRun(item: vscode.TestItem, excluded: readonly vscode.TestItem[]): string[] {
    if (excluded.includes(item)) {
      return [];
    }
    const isWhole = item !== this.item && !this.folders.has(item) && !holdsAny(item, excluded);
    return isWhole
      ? [this.idOf(item)]
      : childrenOf(item).flatMap((child) => this.idsToRun(child, excluded));
  }

  /** Whether the project's runner may choose its tests itself, as it does on a command line. */
  runsWhole(item: vscode.TestItem, excluded: readonly vscode.TestItem[]): boolean {
    return item === this.item && this.unlisted.size === 0 && !holdsAny(item, excluded);
  }

  private idOf(item: vscode.TestItem): string {
    return this.ids.get(item) ?? "";
  }

  private itemAt(path: string): vscode.TestItem {
    if (path === "." || path === "" || path === this.project.folder) {
      return this.item;
    }
    const slash = path.lastIndexOf("/");
    const parent = this.itemAt(path.slice(0, Math.max(slash, 0)));
    this.folders.add(parent);
    const uri = path.startsWith("/") ? vscode.Uri.file(path) : vscode.Uri.joinPath(this.root, path);
    return this.child(parent, path, path.slice(slash + 1), uri);
  }

  private child(
    parent: vscode.TestItem,
    id: string,
    label: string,
    uri?: vscode.Uri,
  ): vscode.TestItem {
    let item = this.byId.get(id);
    if (item === undefined) {
      // VS Code joins ids with NUL, which a title may hold.
      item = this.controller.createTestItem(JSON.stringify(id), asText(label), uri);
      item.range = parent.range;
      parent.children.add(item);
      this.byId.set(id, item);
      this.ids.set(item, id);
    }
    return item;
  }

  private drop(item: vscode.TestItem): void {
    const forget = (each: vscode.TestItem) => {
      this.byId.delete(this.idOf(each));
      each.children.forEach(forget);
    };
    forget(item);
    item.parent?.children.delete(item.id);
  }
}

function holdsAny(item: vscode.TestItem, others: readonly vscode.TestItem[]): boolean {
  const isHeld = (each?: vscode.TestItem): boolean =>
    each !== undefined && (each === item || isHeld(each.parent));
  return others.some(isHeld);
}
