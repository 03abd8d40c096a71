// The programs in this folder's node_modules, which scripts/test installs.
import fs from 'node:fs';
import path from 'node:path';

export const modules = path.join(import.meta.dirname, 'node_modules');

/** The path of a file in node_modules, or undefined. */
export function installed(name) {
  const file = path.join(modules, name);
  return fs.existsSync(file) ? file : undefined;
}
