// Finding a line again after the file was edited.

export interface Lines {
  readonly lineCount: number;
  lineAt(line: number): { readonly text: string };
}

/** The line nearest to `line` that reads `text`. */
export function findLine(document: Lines, line: number, text: string): number | undefined {
  const wanted = text.trimEnd();
  const holds = (at: number) =>
    at >= 0 && at < document.lineCount && document.lineAt(at).text.trimEnd() === wanted;
  for (let distance = 0; distance <= Math.max(line, document.lineCount); distance++) {
    const found = [line + distance, line - distance].find(holds);
    if (found !== undefined) return found;
  }
  return undefined;
}
