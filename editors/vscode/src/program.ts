// Finding the xrefd program.

import * as os from "node:os";
import * as path from "node:path";
import which from "which";

export const HOW_TO_INSTALL =
  "Install it with `pipx install` or `pip install`, followed by the path or git URL of " +
  "xrefd's repository, or set xrefd.path.";

/** `trustedFolder` is where relative paths start. Without one, they find nothing. */
export async function findProgram(
  setting: string,
  trustedFolder: string | undefined,
): Promise<string | null> {
  const name = setting.replace(/^~(?=[/\\])/, () => os.homedir());
  if (path.isAbsolute(name)) return which(name, { nothrow: true });
  if (path.basename(name) !== name) {
    return trustedFolder ? which(path.join(trustedFolder, name), { nothrow: true }) : null;
  }
  // pipx and uv install into ~/.local/bin, which a remote window's PATH often lacks.
  const folders = [
    ...(process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder)),
    path.join(os.homedir(), ".local", "bin"),
  ];
  return which(name, { nothrow: true, path: folders.join(path.delimiter) });
}
