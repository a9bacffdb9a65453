// Results as the items of a tree view: symbol, file, function, line.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Face, File, Group, Related, Result, Role, Row } from "./protocol";
import {
  allFiles,
  caveats,
  excerpt,
  groupName,
  isCallable,
  labelOf,
  matchesByPath,
  rowsIn,
  summary,
} from "./results";
import type { Target } from "./snapshot";
import type { Stop } from "./walk";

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

const TOP = { line: 0, character: 0 };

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
    /** Only the nodes that F4 steps through have one. */
    readonly stop?: Stop,
  ) {
    for (const child of children) child.parent = this;
  }

  /** The rows at or under this node, in order. */
  rows(): Node[] {
    return this.stop ? [this] : this.children.flatMap((child) => child.rows());
  }
}

function rowNode(list: string, file: File, row: Row): Node {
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
  const { uri } = file;
  const target = { uri, range: row.range, text: row.text };
  return new Node(item, [], false, target, { list, uri, ...row.range.start });
}

function groupNode(list: string, file: File, group: Group): Node {
  const icon = isCallable(group) ? "method" : group.name === null ? "namespace" : "class";
  const item = () => ({
    label: groupName(group),
    description: String(group.rows.length),
    tooltip: group.qualifiedName ?? undefined,
    iconPath: new vscode.ThemeIcon(`symbol-${icon}`),
  });
  return new Node(
    item,
    group.rows.map((row) => rowNode(list, file, row)),
  );
}

function fileNode(list: string, file: File, isOpen: boolean): Node {
  const folder = path.posix.dirname(file.path);
  const about = [!matchesByPath(file) && rowsIn([file]).length, folder !== "." && folder];
  const item = () => ({
    label: path.posix.basename(file.path),
    description: about.filter(Boolean).join(" · "),
    tooltip: file.path,
    resourceUri: vscode.Uri.parse(file.uri),
    iconPath: vscode.ThemeIcon.File,
  });
  if (matchesByPath(file)) {
    const { uri } = file;
    return new Node(
      item,
      [],
      false,
      { uri, range: { start: TOP, end: TOP } },
      { list, uri, ...TOP },
    );
  }
  return new Node(
    item,
    file.groups.map((group) => groupNode(list, file, group)),
    isOpen,
  );
}

function relatedNode(related: Related): Node {
  const { relation, qualifiedName, signature } = related;
  const location = related.location ?? related.libraryLocation;
  const item = () => ({
    label: qualifiedName,
    description: relation,
    tooltip: signature ?? undefined,
  });
  return new Node(item, [], false, location ?? undefined);
}

function faceNode({ relation, name, location }: Face): Node {
  const path = vscode.workspace.asRelativePath(vscode.Uri.parse(location.uri));
  const tooltip = `${path}:${location.range.start.line + 1}`;
  return new Node(() => ({ label: name, description: relation, tooltip }), [], false, location);
}

function section(label: string, icon: string, count: number, tooltip: string, children: Node[]) {
  const iconPath = new vscode.ThemeIcon(icon);
  const item = () => ({ label, description: count.toLocaleString("en"), tooltip, iconPath });
  return children.length ? [new Node(item, children, false)] : [];
}

export function buildTree(results: Result[], unfoldAll: boolean): Node[] {
  const fits = (count: number) => unfoldAll || count <= MAX_UNFOLDED_ROWS;
  const decided = rowsIn(results.flatMap((result) => result.files)).length;
  const fileNodes = (list: string, files: File[], count: number) =>
    files.map((file) => fileNode(list, file, fits(count) || files.length === 1));
  const contents = ({ title, files, undecided, related, faces = [] }: Result) => {
    const count = rowsIn(undecided).length;
    const why = "Uses of the same name that xrefd could not bind. Some may be this symbol's.";
    return [
      ...fileNodes(title, files, decided),
      ...section(
        "Undecided",
        "question",
        count,
        why,
        fileNodes(`${title} undecided`, undecided, count),
      ),
      ...section(
        "Related",
        "type-hierarchy",
        related.length,
        "Other symbols",
        related.map(relatedNode),
      ),
      ...section(
        "Also",
        "link",
        faces.length,
        "Other names and places of the same thing",
        faces.map(faceNode),
      ),
    ];
  };
  if (results.length === 1) return results.flatMap(contents);
  const isOpen = fits(rowsIn(allFiles(results)).length);
  return results.map((result) => {
    const item = () => ({ label: labelOf(result, results), description: summary([result]) });
    return new Node(item, contents(result), isOpen);
  });
}
