// All that a formatter, a linter or a list of words registers. None makes a language server.
const vscode = require("vscode");

exports.activate = () => {
  const { languages } = vscode;
  languages.registerDocumentFormattingEditProvider("python", {
    provideDocumentFormattingEdits: () => [],
  });
  languages.registerHoverProvider("python", { provideHover: () => new vscode.Hover("Rule X1") });
  languages.registerCompletionItemProvider("python", {
    provideCompletionItems: () => [new vscode.CompletionItem("add", vscode.CompletionItemKind.Value)],
  });
  const late = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, "late.py");
  const undefinedName = new vscode.Diagnostic(new vscode.Range(2, 11, 2, 15), "X1");
  languages.createDiagnosticCollection().set(late, [Object.assign(undefinedName, { source: "X" })]);
  languages.registerCodeActionsProvider("python", {
    provideCodeActions: () => [new vscode.CodeAction("Ignore X1", vscode.CodeActionKind.QuickFix)],
  });
};
