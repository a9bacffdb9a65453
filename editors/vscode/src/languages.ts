// Which documents go to the server.

import * as vscode from "vscode";
import { detectLanguage } from "./detect";

const LANGUAGES = ["c", "cpp", "cuda-cpp", "tablegen", "gcc-md", "gcc-opt", "gcc-pd"];
export const SELECTOR = LANGUAGES.map((language) => ({ scheme: "file", language }));

// Any other language was chosen on purpose, by the user or by an extension.
const DEFAULT_LANGUAGES = ["plaintext", "markdown"];
const LINES_TO_READ = 500;

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

export function detectLanguages(): vscode.Disposable {
  // A change of language closes and opens the document. One that the user set back stays so.
  const seen = new WeakSet<vscode.TextDocument>();
  const detect = (document: vscode.TextDocument) => {
    if (seen.has(document) || document.uri.scheme !== "file") return;
    seen.add(document);
    if (!DEFAULT_LANGUAGES.includes(document.languageId)) return;
    if (!vscode.workspace.getConfiguration("xrefd").get("detectLanguages")) return;
    const head = () => document.getText(new vscode.Range(0, 0, LINES_TO_READ, 0));
    const language = detectLanguage(document.uri.path, head);
    if (language) void vscode.languages.setTextDocumentLanguage(document, language);
  };
  vscode.workspace.textDocuments.forEach(detect);
  return vscode.workspace.onDidOpenTextDocument(detect);
}
