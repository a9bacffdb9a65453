// The replies to xrefd's own requests, as docs/lsp.md describes them.

import type { Location, Range } from "vscode-languageclient";

export const ROLES = ["declaration", "definition", "read", "write", "call", "address"] as const;
export type Role = (typeof ROLES)[number];

export interface Row {
  range: Range;
  text: string;
  role: Role | null;
  certainty: "bound" | "likely" | "undecided" | null;
  viaMacro?: string;
  viaBase?: string;
  viaInstance?: string;
  how?: string;
  implicit?: boolean;
}

export interface Group {
  name: string | null;
  qualifiedName: string | null;
  kind: string | null;
  rows: Row[];
}

export interface File {
  uri: string;
  path: string;
  /** Empty for a file that matches a query by its path alone. */
  groups: Group[];
}

export interface Related {
  relation: string;
  name: string;
  qualifiedName: string;
  signature: string | null;
  location: Location | null;
  libraryLocation?: Location | null;
}

/** Another name or place of the same thing, such as a flag's variable. */
export interface Face {
  relation: string;
  name: string;
  location: Location;
}

export interface Result {
  title: string;
  /** Null for an OpenGrok query. */
  symbol: { qualifiedName: string } | null;
  /** The tree's URI. An older server does not send it. */
  root?: string;
  files: File[];
  undecided: File[];
  related: Related[];
  /** An older server does not send them. */
  faces?: Face[];
  notes: string[];
}

export interface Reply {
  results: Result[];
}

export interface Item {
  label: string;
  detail: string;
  location: Location | null;
  children: Item[];
}

export interface Picture {
  mermaid: string;
  /** By the names of its nodes. */
  locations: Record<string, Location>;
  notes: string[];
}

/** The reply to a question about the whole program. */
export interface Tree {
  title: string;
  items: Item[];
  notes: string[];
  diagram: Picture | null;
}
