/** Find the lodemap executable, without letting an untrusted workspace supply it. */

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const PATIENCE_MS = 60_000;

export interface Executable {
  path: string;
  version: string;
}

/** Throws an error that says what is wrong and what to do. */
export async function findExecutable(): Promise<Executable> {
  const setting = vscode.workspace.getConfiguration("lodemap").get<unknown>("path");
  const given = typeof setting === "string" ? setting.trim().replace(/^"(.*)"$/, "$1") : "";
  const found = candidates(given || "lodemap").find(isProgram);
  if (found === undefined) {
    throw new Error(
      given
        ? `lodemap.path is "${given}", which is not an executable file. Correct it, or clear it to search the PATH.`
        : 'lodemap is not installed, or not on the PATH. Run "pipx install ." in a clone of its repository, or set lodemap.path.',
    );
  }
  return { path: found, version: await versionOf(found) };
}

function candidates(given: string): string[] {
  const name = given
    .replace(/^(~|\$\{userHome\})(?=[\\/])/, homedir)
    .replace(/^\$\{workspaceFolder\}/, ".");
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  return foldersFor(name).flatMap((folder) =>
    endings.map((ending) => path.resolve(folder, name + ending)),
  );
}

function foldersFor(name: string): string[] {
  if (path.isAbsolute(name)) {
    return [""];
  }
  if (name === path.basename(name)) {
    // pipx and uv install into ~/.local/bin, which an editor started from a desktop may lack.
    const listed = (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
    return [...listed, path.join(homedir(), ".local", "bin")];
  }
  if (!vscode.workspace.isTrusted) {
    throw new Error(
      "lodemap.path leads into this workspace, which is not trusted. Trust it, or give a full path.",
    );
  }
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

async function versionOf(file: string): Promise<string> {
  const options = { cwd: path.dirname(file), timeout: PATIENCE_MS, windowsHide: true };
  const { stdout } = await promisify(execFile)(file, ["--version"], options).catch((error) => {
    const cause = String(error.stderr || error.message).trim();
    throw new Error(
      `${file} does not start (${cause.split("\n").at(-1)}). Install lodemap again, or set lodemap.path.`,
    );
  });
  const version = /^lodemap (\S+)/.exec(stdout)?.[1];
  if (version === undefined) {
    throw new Error(`${file} is not lodemap. Set lodemap.path to lodemap's own executable.`);
  }
  return version;
}
