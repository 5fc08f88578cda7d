/** Keep from doubling what another extension gives, for each feature that is set to `auto`. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { addedPlaces, addedSymbols, atCursor, type Own, unlessAnswered } from "./addedPlaces";
import { withOthers } from "./otherProviders";
import { markedAsOurs, ServedFiles } from "./servedFiles";
import { isAuto, openDocument, serverSettings, settingOf } from "./settings";

type Document = vscode.TextDocument;

/** VS Code takes these from the first provider that answers, and asks a wildcard's last. */
const FIRST_ANSWER_WINS = {
  rename: lsp.RenameRequest.method,
  callHierarchy: lsp.CallHierarchyPrepareRequest.method,
  typeHierarchy: lsp.TypeHierarchyPrepareRequest.method,
  signatureHelp: lsp.SignatureHelpRequest.method,
};
const IMPORT_FIX = "lodemap: Add `";

export class GivingWay implements vscode.Disposable {
  private readonly served = new ServedFiles((document) => this.ownOutline(document));
  private readonly diagnostics = new Map<string, vscode.Diagnostic[]>();
  private readonly listeners = [
    this.served.onDidChange(() => this.refresh()),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => uris.map((uri) => this.show(uri))),
  ];

  constructor(private readonly client: () => lsp.LanguageClient | undefined) {}

  dispose(): void {
    vscode.Disposable.from(this.served, ...this.listeners).dispose();
  }

  /** To be called before the client starts. */
  async rank(client: lsp.LanguageClient): Promise<void> {
    this.diagnostics.clear();
    const languages = await vscode.languages.getLanguages();
    for (const [name, method] of Object.entries(FIRST_ANSWER_WINS)) {
      const feature = client.getFeature(method as typeof lsp.RenameRequest.method);
      const initialize = feature.initialize.bind(feature);
      const wanted = languages.filter((language) => settingOf(name, language) === true);
      const selector = ["*", ...wanted].map((language) => ({ language }));
      feature.initialize = (capabilities) => initialize(capabilities, selector);
    }
  }

  readonly middleware: lsp.Middleware = {
    provideDefinition: (document, at, token, next) =>
      unlessAnswered("definition", "Definition", document, at, () => next(document, at, token)),
    provideTypeDefinition: (document, at, token, next) =>
      unlessAnswered("typeDefinition", "TypeDefinition", document, at, () =>
        next(document, at, token),
      ),
    provideImplementation: (document, at, token, next) =>
      addedPlaces("implementation", "Implementation", document, at, () =>
        next(document, at, token),
      ),
    provideReferences: (document, at, context, token, next) =>
      addedPlaces("references", "Reference", document, at, () =>
        next(document, at, context, token),
      ),
    provideWorkspaceSymbols: (query, token, next) => addedSymbols(query, () => next(query, token)),
    provideHover: (document, at, token, next) =>
      this.hover(document, at, token, () => next(document, at, token)),
    provideDocumentSymbols: async (document, token, next) => {
      const isOff = settingOf("outline", document.languageId) === false;
      const symbols =
        isOff || this.givesWay("outline", document) ? [] : await next(document, token);
      // VS Code asks again when a provider comes or goes, so this also tells of that.
      void this.served.check(document);
      return markedAsOurs((symbols ?? []) as vscode.DocumentSymbol[]);
    },
    provideFoldingRanges: (document, context, token, next) =>
      this.givesWay("folding", document) ? undefined : next(document, context, token),
    provideSelectionRanges: (document, positions, token, next) =>
      this.givesWay("selectionRanges", document) ? undefined : next(document, positions, token),
    provideCompletionItem: (document, at, context, token, next) =>
      this.completion(document, at, context, () => next(document, at, context, token)),
    provideCodeActions: (document, range, context, token, next) =>
      this.actions(document, range, () => next(document, range, context, token)),
    handleDiagnostics: (uri, diagnostics) => {
      this.diagnostics.set(uri.toString(), diagnostics);
      this.show(uri, true);
      const document = openDocument(uri);
      if (document && diagnostics.some(isAboutCode)) {
        void this.served.check(document);
      }
    },
    workspace: { willRenameFiles: (event, next) => this.mendedImports(async () => next(event)) },
  };

  private givesWay(feature: string, document: Document): boolean {
    return isAuto(feature, document) && this.served.has(document);
  }

  private async ownOutline(document: Document): Promise<vscode.DocumentSymbol[]> {
    const client = this.client();
    if (!client?.isRunning()) {
      return [];
    }
    const params = client.code2ProtocolConverter.asDocumentSymbolParams(document);
    const symbols = await client.sendRequest(lsp.DocumentSymbolRequest.type, params);
    return client.protocol2CodeConverter.asDocumentSymbols((symbols ?? []) as lsp.DocumentSymbol[]);
  }

  /** VS Code keeps outlines and folds until their providers change. */
  private refresh(): void {
    const client = this.client();
    if (!client?.isRunning() || client.initializeResult === undefined) {
      return;
    }
    for (const feature of [
      client.getFeature(lsp.DocumentSymbolRequest.method),
      client.getFeature(lsp.FoldingRangeRequest.method),
    ]) {
      feature.clear();
      feature.initialize(client.initializeResult.capabilities, [{ scheme: "file" }]);
    }
    for (const uri of [...this.diagnostics.keys()]) {
      this.show(vscode.Uri.parse(uri));
    }
  }

  /** Linters and version control have hovers too, but neither serve the file nor know the name. */
  private hover(
    document: Document,
    at: vscode.Position,
    token: vscode.CancellationToken,
    own: Own<vscode.Hover>,
  ): vscode.ProviderResult<vscode.Hover> {
    if (!isAuto("hover", document)) {
      return own();
    }
    return atCursor("Hover", document, at, async (askOthers) => {
      const [hover, client] = [await own(), this.client()];
      if (!hover || !client || !(await askOthers())?.length) {
        return hover;
      }
      const definitions = () => atCursor("Definition", document, at, (ask) => ask());
      if (!(await this.served.check(document)) && !(await definitions())?.length) {
        return hover;
      }
      const cursor = { uri: document.uri.toString(), line: at.line, character: at.character };
      const params = { command: "lodemap.hoverNotes", arguments: [cursor] };
      const notes = await client.sendRequest(lsp.ExecuteCommandRequest.type, params, token);
      return client.protocol2CodeConverter.asHover(notes);
    });
  }

  /** A server is not asked twice: some keep only their last list, to fill in its items from. */
  private completion(
    document: Document,
    at: vscode.Position,
    { triggerCharacter }: vscode.CompletionContext,
    own: Own<vscode.CompletionItem[] | vscode.CompletionList>,
  ): ReturnType<typeof own> {
    if (!isAuto("completion", document)) {
      return own();
    }
    return withOthers(
      ["vscode.executeCompletionItemProvider", document.uri, at, triggerCharacter],
      [document.uri, at.line, at.character],
      async (askOthers: () => Promise<vscode.CompletionList | undefined>) => {
        const found = this.served.has(document) ? undefined : await own();
        const list = Array.isArray(found) ? new vscode.CompletionList(found) : found;
        if (!list?.items.length) {
          return list;
        }
        // The editor's words come only when nobody has an answer, and a snippet is more than its name.
        const { Text, Snippet } = vscode.CompletionItemKind;
        const theirs = (await askOthers())?.items ?? [];
        const taken = new Set(
          theirs.filter(({ kind }) => kind !== Text && kind !== Snippet).map(labelOf),
        );
        list.items = list.items.filter((item) => !taken.has(labelOf(item)));
        return list;
      },
    );
  }

  private actions(
    document: Document,
    range: vscode.Range,
    own: Own<(vscode.Command | vscode.CodeAction)[]>,
  ): ReturnType<typeof own> {
    const { start, end } = range;
    return withOthers(
      ["vscode.executeCodeActionProvider", document.uri, new vscode.Range(start, end), "quickfix"],
      [document.uri, start.line, start.character],
      async (askOthers: () => Promise<vscode.CodeAction[] | undefined>) => {
        const actions = (await own()) ?? [];
        const rest = actions.filter(({ title }) => !title.startsWith(IMPORT_FIX));
        if (rest.length === actions.length || !isAuto("importFixes", document)) {
          return actions;
        }
        const isTaken =
          (await this.served.check(document)) ||
          (await askOthers())?.some(({ title }) => /^(add )?import\b/i.test(title));
        return isTaken ? rest : actions;
      },
    );
  }

  /** Where no server has the file, a linter may still have marked the same line. */
  private show(uri: vscode.Uri, isNew = false): void {
    const [own, collection] = [this.diagnostics.get(uri.toString()), this.client()?.diagnostics];
    if (own === undefined || collection === undefined) {
      return;
    }
    const document = openDocument(uri);
    let shown = own;
    if (document && isAuto("diagnostics", document)) {
      const theirs = vscode.languages
        .getDiagnostics(uri)
        .filter((each) => each.source !== "lodemap" && isAboutCode(each));
      const isTaken = (ours: vscode.Diagnostic) =>
        this.served.has(document) || theirs.some((each) => isSameFault(ours, each));
      shown = own.filter((each) => !isAboutCode(each) || !isTaken(each));
    }
    // Showing them is a change too, which comes back here.
    const before = collection.get(uri) ?? [];
    if (isNew || shown.length !== before.length || shown.some((each) => !before.includes(each))) {
      collection.set(uri, shown);
    }
    if (own.length === 0) {
      this.diagnostics.delete(uri.toString());
    }
  }

  /** VS Code would apply two servers' edits to the same import, one after the other. */
  private async mendedImports(
    own: () => Promise<vscode.WorkspaceEdit | null | undefined>,
  ): Promise<vscode.WorkspaceEdit | undefined> {
    const settings = await serverSettings(this.served.languages);
    await this.client()?.sendNotification(lsp.DidChangeConfigurationNotification.type, {
      settings,
    });
    const edit = await own();
    // No file of its language may have been open yet.
    const isTaken = new Map<string, boolean>();
    const kept = new vscode.WorkspaceEdit();
    for (const [uri, edits] of edit?.entries() ?? []) {
      const document = await vscode.workspace.openTextDocument(uri);
      const { languageId } = document;
      if (!isTaken.has(languageId)) {
        isTaken.set(
          languageId,
          isAuto("fileRename", document) && (await this.served.check(document)),
        );
      }
      if (!isTaken.get(languageId)) {
        kept.set(uri, edits);
      }
    }
    return kept.size > 0 ? kept : undefined;
  }
}

/** A hint is a stale note. */
function isAboutCode({ severity }: vscode.Diagnostic): boolean {
  return severity <= vscode.DiagnosticSeverity.Warning;
}

/** Parsers differ on the column of an error, but a remark on a line's style is not about it. */
function isSameFault(ours: vscode.Diagnostic, theirs: vscode.Diagnostic): boolean {
  const isError = theirs.severity === vscode.DiagnosticSeverity.Error;
  const isOnTheLine = theirs.range.start.line === ours.range.start.line;
  return theirs.range.isEqual(ours.range) || (isError && isOnTheLine);
}

function labelOf({ label }: vscode.CompletionItem): string {
  return typeof label === "string" ? label : label.label;
}
