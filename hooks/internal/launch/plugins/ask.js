// Asks guardctl about a tool call, whatever the runtime's approval mode.
import { spawn } from "node:child_process";
import process from "node:process";

/** @type {{argv: string[], killWords: string, missing: string, shell: string}} */
export const INSTALLED = { argv: [], killWords: "", missing: "", shell: "" };

const TIMEOUT_MS = 30_000;
const DENIED = 2;

/**
 * Returns the reason to refuse a call, if there is one. A guard that fails refuses.
 * @param {string} runtime
 * @param {object} payload
 * @param {Record<string, unknown> | undefined} args the tool's arguments
 * @returns {Promise<string | undefined>}
 */
export async function objection(runtime, payload, args) {
  const input = JSON.stringify(payload);
  for (const argv of [INSTALLED.argv, ["guardctl", "hook", runtime]]) {
    try {
      return await ask(argv, input);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ENOENT") {
        return failure(String(error));
      }
    }
  }
  const killWord = new RegExp(`\\b(${INSTALLED.killWords})\\b`, "i");
  const namesKill = [args?.command, args?.cmd, args?.code].some(
    (text) => typeof text === "string" && killWord.test(text),
  );
  return namesKill ? INSTALLED.missing : undefined;
}

/**
 * @param {string[]} argv
 * @param {string} input
 * @returns {Promise<string | undefined>}
 */
function ask([program = "", ...args], input) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      env: process.env,
      stdio: ["pipe", "ignore", "pipe"],
      windowsHide: true,
    });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      resolve(failure("no answer in time"));
    }, TIMEOUT_MS);
    let message = "";
    child.on("error", (error) => {
      clearTimeout(timer);
      reject(error);
    });
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      message = message.trim();
      if (status === 0) resolve(undefined);
      else if (status === DENIED && message) resolve(message);
      else resolve(failure(`${signal ?? `exit status ${status}`} ${message}`.trim()));
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      message += text;
    });
    // The guard may answer before it has read everything.
    child.stdin.on("error", () => {}).end(input);
  });
}

/**
 * @param {string} cause
 * @returns {string}
 */
function failure(cause) {
  return `Blocked: guardctl failed (${cause}). Ask the user to run: guardctl doctor`;
}
