/** Tests in the Testing view. */

import * as vscode from "vscode";
import type { Server } from "./server";

export function showTests(_server: Server): vscode.Disposable {
  return vscode.Disposable.from();
}
