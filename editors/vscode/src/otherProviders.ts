/**
 * What the other extensions answer. VS Code cannot list providers, and a manifest does not say what
 * its extension does. So they are asked, by the commands that ask every provider at once.
 */

import * as vscode from "vscode";

/** The questions that are on their way to every provider, and have yet to reach ours. */
const expected: { key: string }[] = [];

/**
 * Answer a request with `answer`, which can ask the others. Their command asks our provider too,
 * and that echo is answered with nothing. `key` tells the request from others of its command.
 */
export async function withOthers<T, Theirs>(
  [command, ...args]: [string, ...unknown[]],
  key: unknown[],
  answer: (askOthers: () => Promise<Theirs | undefined>) => Promise<T>,
): Promise<T | undefined> {
  const question = { key: JSON.stringify([command, ...key.map(String)]) };
  if (take((each) => each.key === question.key)) {
    return undefined;
  }
  return answer(async () => {
    expected.push(question);
    try {
      return await vscode.commands.executeCommand<Theirs>(command, ...args);
    } catch {
      return undefined;
    } finally {
      take((each) => each === question);
    }
  });
}

function take(isWanted: (question: { key: string }) => boolean): boolean {
  const index = expected.findIndex(isWanted);
  return index >= 0 && expected.splice(index, 1).length > 0;
}
