/**
 * The files that another language server has taken on: those in whose outline it lists a
 * declaration that lodemap lists too. A grammar, snippets, a formatter or a linter lists none.
 */

import * as vscode from "vscode";

type Outline = vscode.DocumentSymbol[];

/** Ends the detail of our top-level symbols, since VS Code does not say whose a symbol is. */
const OUR_MARK = "\u200b";

export function markedAsOurs(symbols: Outline): Outline {
  for (const symbol of symbols) {
    symbol.detail += OUR_MARK;
  }
  return symbols;
}

export class ServedFiles implements vscode.Disposable {
  private readonly files = new Map<vscode.TextDocument, boolean>();
  /** The last finding in each, which stands for files that are new or declare nothing. */
  private readonly byLanguage = new Map<string, boolean>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners = [
    // A change of language closes the document too.
    vscode.workspace.onDidCloseTextDocument((document) => this.files.delete(document)),
    vscode.window.onDidChangeActiveTextEditor((editor) => editor && this.check(editor.document)),
    vscode.extensions.onDidChange(() => {
      this.files.clear();
      this.byLanguage.clear();
      this.changed.fire();
    }),
  ];

  constructor(private readonly ownOutline: (document: vscode.TextDocument) => Promise<Outline>) {}

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.listeners).dispose();
  }

  get languages(): string[] {
    return [...this.byLanguage].flatMap(([language, isServed]) => (isServed ? [language] : []));
  }

  has(document: vscode.TextDocument): boolean {
    return this.files.get(document) ?? this.byLanguage.get(document.languageId) ?? false;
  }

  /**
   * Look again. That costs little, as VS Code keeps an outline until the text or the providers
   * change. For that reason our outline's provider must not wait for this: it would wait for itself.
   */
  async check(document: vscode.TextDocument): Promise<boolean> {
    const { version, languageId, uri } = document;
    const found = uri.scheme === "file" ? await this.look(document).catch(() => {}) : undefined;
    const isCurrent = document.version === version && !document.isClosed;
    if (typeof found === "boolean" && isCurrent && found !== this.files.get(document)) {
      const before = [this.has(document), this.byLanguage.get(languageId) ?? false];
      this.files.set(document, found);
      this.byLanguage.set(languageId, found);
      if (before.includes(!found)) {
        this.changed.fire();
      }
    }
    return this.has(document);
  }

  /** Undefined for a file that gives nothing to compare. */
  private async look(document: vscode.TextDocument): Promise<boolean | undefined> {
    const command = "vscode.executeDocumentSymbolProvider";
    const all = (await vscode.commands.executeCommand<Outline>(command, document.uri)) ?? [];
    const isOurs = (symbol: vscode.DocumentSymbol) => symbol.detail?.endsWith(OUR_MARK);
    const theirs = flattened(all.filter((symbol) => !isOurs(symbol)));
    if (theirs.length > 0 && this.files.get(document)) {
      return true;
    }
    const ours = flattened(all.some(isOurs) ? all.filter(isOurs) : await this.ownOutline(document));
    return ours.length === 0 ? undefined : haveOneInCommon(ours, theirs);
  }
}

function flattened(symbols: Outline): Outline {
  return symbols.flatMap((symbol) => [symbol, ...flattened(symbol.children ?? [])]);
}

/** Servers dress a name up, as in `(*Cart).Total` or `total(int)`. */
function haveOneInCommon(ours: Outline, theirs: Outline): boolean {
  const byLine = new Map(ours.map((symbol) => [symbol.selectionRange.start.line, symbol]));
  return theirs.some(({ name, selectionRange: { start, end } }) => {
    // Some give no place for the name, and their range starts at a decorator or a comment.
    for (let line = start.line; line <= end.line; line++) {
      const first = byLine.get(line);
      if (first !== undefined) {
        return name.includes(first.name) || first.name.includes(name);
      }
    }
    return false;
  });
}
