// A language server of Python that goes by `def NAME`. Its manifest says nothing of that.
const vscode = require("vscode");

async function matches(pattern) {
  const files = await vscode.workspace.findFiles("**/*.py");
  const documents = await Promise.all(files.map((each) => vscode.workspace.openTextDocument(each)));
  return documents.flatMap((document) =>
    [...document.getText().matchAll(new RegExp(pattern, "g"))].map((found) => {
      const { range } = document.lineAt(document.positionAt(found.index));
      const location = new vscode.Location(document.uri, range);
      return new vscode.SymbolInformation(`${found[1]}()`, vscode.SymbolKind.Function, "", location);
    }),
  );
}

async function places(before, document, at) {
  const word = document.getText(document.getWordRangeAtPosition(at));
  return (await matches(`${before}(${word})\\(`)).map(({ location }) => location);
}

exports.activate = () => {
  const { languages } = vscode;
  const providers = vscode.Disposable.from(
    languages.registerDefinitionProvider("python", {
      provideDefinition: (document, at) => places("def ", document, at),
    }),
    languages.registerReferenceProvider("python", {
      provideReferences: (document, at) => places("\\b", document, at),
    }),
    languages.registerHoverProvider("python", {
      provideHover: async (document, at) =>
        (await places("def ", document, at)).length ? new vscode.Hover("Theirs") : undefined,
    }),
    languages.registerSignatureHelpProvider("python", {
      provideSignatureHelp: () => ({ signatures: [new vscode.SignatureInformation("theirs()")] }),
    }),
    languages.registerDocumentSymbolProvider("python", {
      provideDocumentSymbols: async ({ uri }) =>
        (await matches("def (\\w+)")).filter(({ location }) => location.uri.path === uri.path),
    }),
    languages.registerWorkspaceSymbolProvider({
      provideWorkspaceSymbols: (query) => matches(`def (${query})`),
    }),
  );
  vscode.commands.registerCommand("server.stop", () => providers.dispose());
};
