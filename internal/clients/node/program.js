// Finds the guardctl program.
import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, delimiter, dirname, join, resolve } from "node:path";

const NAME = process.platform === "win32" ? "guardctl.exe" : "guardctl";
const PACKAGE = `guardctl-${process.platform}-${process.arch}`;

/**
 * Returns the native guardctl of this platform's package, or else that on PATH. It throws if there is neither.
 * @returns {string}
 */
export function programPath() {
  const onPath = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  for (const directory of [...packaged(), ...onPath]) {
    const path = resolve(directory, NAME);
    if (isProgram(path)) return path;
  }
  throw new Error(`the package ${PACKAGE} is not installed, and guardctl is not on PATH`);
}

/** @returns {string[]} the directory of the packaged programs, if there is one */
function packaged() {
  try {
    const manifest = createRequire(import.meta.url).resolve(`${PACKAGE}/package.json`);
    return [join(dirname(manifest), "bin")];
  } catch {
    return [];
  }
}

/**
 * npm puts this package's own launcher on PATH, which would only look here again.
 * @param {string} path
 * @returns {boolean}
 */
function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    const isLauncher = basename(dirname(path)) === ".bin" || /\.[cm]?js$/.test(realpathSync(path));
    return statSync(path).isFile() && !isLauncher;
  } catch {
    return false;
  }
}
