// All that a formatter and a linter of Python register, of which nothing makes a language server.
const vscode = require("vscode");

exports.activate = () => {
  const { languages } = vscode;
  languages.registerDocumentFormattingEditProvider("python", {
    provideDocumentFormattingEdits: () => [],
  });
  languages.registerHoverProvider("python", { provideHover: () => new vscode.Hover("Rule X1") });
  languages.registerCodeActionsProvider("python", {
    provideCodeActions: () => [new vscode.CodeAction("Ignore X1", vscode.CodeActionKind.QuickFix)],
  });
};
