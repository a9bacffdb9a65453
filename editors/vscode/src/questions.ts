// What the user asks, kept in a form that can be asked again.

import * as vscode from "vscode";
import { ErrorCodes, type LanguageClient, ResponseError } from "vscode-languageclient/node";
import { isDeleted } from "./deleted";
import type { Reply, Result, Row } from "./protocol";
import { rowsIn } from "./results";
import { linesOf, pathOf, type Snapshot } from "./snapshot";
import { abridged, follow, type Origin, originIn } from "./spots";

interface Place {
  kind: "place";
  uri: string;
  line: number;
  character: number;
  lineText: string;
  word: string;
  /** From the word's start to the cursor. A history from an earlier version lacks it. */
  origin?: Origin;
  /** The qualified name of the one symbol that was found here. */
  symbol?: string;
}

interface Query {
  kind: "query";
  query: string;
  /** A file of the tree to search. */
  uri: string | undefined;
}

export type Question = Place | Query;

/** The answer that is being refreshed. */
export interface Earlier {
  results: Result[];
  snapshot: Snapshot;
}

// Each may open a file.
const MAX_ROWS_TRIED = 30;

export function subject(question: Question): string {
  return question.kind === "query" ? question.query : question.word;
}

function placeAt(document: vscode.TextDocument, position: vscode.Position): Place {
  const { line, character } = position;
  const word = document.getWordRangeAtPosition(position, /\w+/);
  const lineText = document.lineAt(line).text;
  const spot = { line, start: word?.start.character ?? character, end: character };
  return {
    kind: "place",
    uri: document.uri.toString(),
    line,
    character,
    lineText,
    word: word ? document.getText(word) : "",
    origin: abridged(originIn(linesOf(document), spot, lineText)),
  };
}

export function placeOfCursor({ document, selection }: vscode.TextEditor): Place {
  return placeAt(document, selection.start);
}

export function withSymbol(question: Question, results: Result[]): Question {
  const symbol = results.length === 1 ? results[0]?.symbol?.qualifiedName : undefined;
  return question.kind === "place" ? { ...question, symbol } : question;
}

/** A certain use of the same symbol in a line that is as it was, a declaration if possible. */
async function untouchedUse(word: string, { results, snapshot }: Earlier) {
  const isPlain = ({ certainty, viaMacro, viaBase, viaInstance, range, text }: Row) =>
    certainty === "bound" &&
    !(viaMacro ?? viaBase ?? viaInstance) &&
    text.slice(range.start.character, range.end.character) === word;
  const rank = ({ role }: Row) => (role === "declaration" || role === "definition" ? 0 : 1);
  const rows = results
    .flatMap((result) => result.files)
    .filter((file) => !isDeleted(pathOf(file.uri)))
    .flatMap((file) =>
      rowsIn([file])
        .filter(isPlain)
        .map((row) => ({ ...row, uri: file.uri })),
    )
    .sort((a, b) => rank(a) - rank(b));
  for (const row of rows.slice(0, MAX_ROWS_TRIED)) {
    const [document, { line, start, fate }] = await snapshot.locate(row);
    if (fate === "same") return placeAt(document, new vscode.Position(line, start));
  }
  return undefined;
}

async function followed(place: Place): Promise<{ place: Place; isEdited: boolean } | undefined> {
  if (isDeleted(pathOf(place.uri))) return undefined;
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(place.uri));
  const spot = { line: place.line, start: place.character, end: place.character };
  const origin = place.origin ?? originIn(undefined, spot, place.lineText);
  const { line, end, fate } = follow(origin, linesOf(document));
  if (fate === "gone") return undefined;
  return { place: placeAt(document, new vscode.Position(line, end)), isEdited: fate === "edited" };
}

/** The question for the sources as they are now. In an edited line, the name may be another's. */
export async function upToDate(question: Question, earlier?: Earlier): Promise<Question> {
  if (question.kind === "query") return question;
  const { word, symbol, uri } = question;
  const now = await followed(question);
  // One row cannot stand in for a place that names several symbols.
  if (now && !(now.isEdited && symbol)) return now.place;
  const place = (earlier && (await untouchedUse(word, earlier))) ?? now?.place;
  if (place) return place;
  if (symbol) return { kind: "query", query: symbol, uri };
  if (isDeleted(pathOf(uri))) {
    throw new Error(`${vscode.workspace.asRelativePath(vscode.Uri.parse(uri))} was deleted`);
  }
  throw new Error(`"${word}" is no longer where it was. Ask again from one of its uses.`);
}

export async function send(
  client: LanguageClient,
  question: Question,
  workDoneToken: string,
  token: vscode.CancellationToken,
): Promise<Result[]> {
  const textDocument = question.uri === undefined ? undefined : { uri: question.uri };
  const [method, asked] =
    question.kind === "query"
      ? ["xrefd/search", { query: question.query }]
      : ["xrefd/references", { position: { line: question.line, character: question.character } }];
  try {
    const params = { ...asked, textDocument, workDoneToken };
    return (await client.sendRequest<Reply | null>(method, params, token))?.results ?? [];
  } catch (error) {
    const cutOff: number[] = [ErrorCodes.PendingResponseRejected, ErrorCodes.ConnectionInactive];
    if (!(error instanceof ResponseError && cutOff.includes(error.code))) throw error;
    throw new Error("the server stopped during the search");
  }
}
