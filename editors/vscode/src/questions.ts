// What the user asks, kept in a form that can be asked again.

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { findLine } from "./lines";
import type { Reply } from "./protocol";

interface Place {
  kind: "place";
  uri: string;
  line: number;
  character: number;
  lineText: string;
  word: string;
}

interface Query {
  kind: "query";
  query: string;
  /** A file of the tree to search. */
  uri: string | undefined;
}

export type Question = Place | Query;

export function subject(question: Question): string {
  return question.kind === "query" ? question.query : question.word;
}

function wordAt(document: vscode.TextDocument, position: vscode.Position): string {
  const range = document.getWordRangeAtPosition(position, /\w+/);
  return range ? document.getText(range) : "";
}

export function placeOfCursor({ document, selection }: vscode.TextEditor): Place {
  const { line, character } = selection.start;
  return {
    kind: "place",
    uri: document.uri.toString(),
    line,
    character,
    lineText: document.lineAt(line).text,
    word: wordAt(document, selection.start),
  };
}

/** After edits, the old position may hold another name, whose references would mislead. */
async function currentPosition(place: Place): Promise<vscode.Position> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(place.uri));
  const line = findLine(document, place.line, place.lineText) ?? place.line;
  const position = new vscode.Position(line, place.character);
  if (wordAt(document, position) !== place.word) {
    throw new Error(`"${place.word}" is no longer where it was. Ask again from one of its uses.`);
  }
  return position;
}

export async function send(
  client: LanguageClient,
  question: Question,
  workDoneToken: string,
  token: vscode.CancellationToken,
): Promise<Reply | null> {
  const textDocument = question.uri === undefined ? undefined : { uri: question.uri };
  if (question.kind === "query") {
    return client.sendRequest(
      "xrefd/search",
      { query: question.query, textDocument, workDoneToken },
      token,
    );
  }
  const position = client.code2ProtocolConverter.asPosition(await currentPosition(question));
  return client.sendRequest("xrefd/references", { textDocument, position, workDoneToken }, token);
}
