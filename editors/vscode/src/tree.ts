// Results as the items of a tree view: symbol, file, function, line.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { File, Group, Related, Result, Role, Row } from "./protocol";
import { allRows, caveats, excerpt, groupName, isCallable, rowsIn, summary } from "./results";

// Beyond this many rows, a list of folded files is the better overview.
const MAX_UNFOLDED_ROWS = 200;

const ROLE_ICONS: Record<Role, [icon: string, colour: string]> = {
  declaration: ["symbol-interface", "charts.purple"],
  definition: ["symbol-constant", "charts.purple"],
  read: ["eye", "charts.blue"],
  write: ["edit", "charts.red"],
  call: ["call-outgoing", "charts.green"],
  address: ["link", "charts.yellow"],
};

export interface Target extends Location {
  /** The line as the server saw it. */
  text?: string;
}

export class Node {
  private static made = 0;
  // Never reused, or the view would keep the folds of an earlier result.
  readonly id = String(Node.made++);
  parent: Node | undefined;

  constructor(
    /** Called only for the nodes that the view asks for. */
    readonly item: () => vscode.TreeItem,
    readonly children: Node[] = [],
    readonly isOpen = true,
    readonly target?: Target,
  ) {
    for (const child of children) child.parent = this;
  }

  /** The rows at or under this node, in order. */
  rows(): Node[] {
    return this.target?.text === undefined
      ? this.children.flatMap((child) => child.rows())
      : [this];
  }
}

function rowNode(file: File, row: Row): Node {
  const item = (): vscode.TreeItem => {
    const { text, start, end } = excerpt(row);
    const line = row.range.start.line + 1;
    // In front, because a narrow view cuts off the end.
    const lead = `${line}  ${caveats(row)
      .map((caveat) => `[${caveat}] `)
      .join("")}`;
    const [icon, colour] = row.role ? ROLE_ICONS[row.role] : ["circle-small", "foreground"];
    const tags = [row.role, row.certainty === "undecided" && "undecided", ...caveats(row)];
    const about = [`${file.path}:${line}`, ...tags].filter(Boolean).join(", ");
    return {
      label: { label: lead + text, highlights: [[lead.length + start, lead.length + end]] },
      iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
      tooltip: `${row.text.trim()}\n${about}`,
      accessibilityInformation: { label: `${row.text.trim()}, ${about}` },
    };
  };
  return new Node(item, [], false, { uri: file.uri, range: row.range, text: row.text });
}

function groupNode(file: File, group: Group): Node {
  const icon = isCallable(group) ? "method" : group.name === null ? "namespace" : "class";
  const item = () => ({
    label: groupName(group),
    description: String(group.rows.length),
    tooltip: group.qualifiedName ?? undefined,
    iconPath: new vscode.ThemeIcon(`symbol-${icon}`),
  });
  return new Node(
    item,
    group.rows.map((row) => rowNode(file, row)),
  );
}

function fileNode(file: File, isOpen: boolean): Node {
  const folder = path.posix.dirname(file.path);
  const item = () => ({
    label: path.posix.basename(file.path),
    description: `${rowsIn([file]).length}${folder === "." ? "" : ` · ${folder}`}`,
    tooltip: file.path,
    resourceUri: vscode.Uri.parse(file.uri),
    iconPath: vscode.ThemeIcon.File,
  });
  return new Node(
    item,
    file.groups.map((group) => groupNode(file, group)),
    isOpen,
  );
}

function relatedNode({ relation, qualifiedName, signature, location }: Related): Node {
  const item = () => ({
    label: qualifiedName,
    description: relation,
    tooltip: signature ?? undefined,
  });
  return new Node(item, [], false, location ?? undefined);
}

function section(label: string, icon: string, count: number, tooltip: string, children: Node[]) {
  const iconPath = new vscode.ThemeIcon(icon);
  const item = () => ({ label, description: count.toLocaleString("en"), tooltip, iconPath });
  return children.length ? [new Node(item, children, false)] : [];
}

export function buildTree(results: Result[], unfoldAll: boolean): Node[] {
  const fits = (count: number) => unfoldAll || count <= MAX_UNFOLDED_ROWS;
  const decided = rowsIn(results.flatMap((result) => result.files)).length;
  const fileNodes = (files: File[], count: number) =>
    files.map((file) => fileNode(file, fits(count) || files.length === 1));
  const contents = ({ files, undecided, related }: Result) => {
    const count = rowsIn(undecided).length;
    const why = "Uses of the same name that xrefd could not bind. Some may be this symbol's.";
    return [
      ...fileNodes(files, decided),
      ...section("Undecided", "question", count, why, fileNodes(undecided, count)),
      ...section(
        "Related",
        "type-hierarchy",
        related.length,
        "Other symbols",
        related.map(relatedNode),
      ),
    ];
  };
  if (results.length === 1) return results.flatMap(contents);
  const isOpen = fits(allRows(results).length);
  return results.map((result) => {
    const item = () => ({ label: result.title, description: summary([result]) });
    return new Node(item, contents(result), isOpen);
  });
}
