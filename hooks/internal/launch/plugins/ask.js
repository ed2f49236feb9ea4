// Asks guardctl about a tool call, whatever the runtime's approval mode.
import { spawn } from "node:child_process";
import process from "node:process";

/**
 * @typedef {object} Installed
 * @property {string[]} argv
 * @property {string} killWords
 * @property {string} missing
 * @property {string} shell
 * @property {string} id
 * @property {string} runtime
 */

/** @type {Installed} */
export const INSTALLED = { argv: [], killWords: "", missing: "", shell: "", id: "", runtime: "" };

const TIMEOUT_MS = 30_000;
const DENIED = 2;

/**
 * @typedef {object} Call
 * @property {string} tool_name
 * @property {unknown} tool_input
 * @property {string} [session_id]
 * @property {string} [cwd]
 */

/**
 * Returns the reason to refuse a call, if there is one. A guard that fails refuses.
 * @param {Call} call
 * @param {number} [timeout] in milliseconds
 * @returns {Promise<string | undefined>}
 */
export function objection(call, timeout = TIMEOUT_MS) {
  return send(call, timeout).catch(() =>
    namesKill(call.tool_input) ? INSTALLED.missing : undefined,
  );
}

/**
 * Leaves the evidence that `guardctl doctor` looks for. Call it once the handlers are in place.
 * @param {string} [version] the runtime's own, where it tells
 */
export function announce(version) {
  const payload = { hook_event_name: "PluginLoaded", plugin: INSTALLED.id, version };
  send(payload, TIMEOUT_MS).catch(() => {});
}

/**
 * The variables by which a command's processes are known as the agent's own, once orphaned.
 * @param {string} [session]
 * @returns {Record<string, string>}
 */
export function marks(session = "") {
  return { GUARDCTL_RUNTIME_PID: String(process.pid), GUARDCTL_SESSION: session };
}

/**
 * Rejects only where guardctl is not installed.
 * @param {object} payload
 * @param {number} timeout
 * @returns {Promise<string | undefined>}
 */
async function send(payload, timeout) {
  for (const argv of [INSTALLED.argv, ["guardctl", "hook", INSTALLED.runtime]]) {
    try {
      return await ask(argv, JSON.stringify(payload), timeout);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ENOENT") {
        return failure(String(error));
      }
    }
  }
  throw new Error("guardctl is not installed");
}

/**
 * Looks in the arguments that hold commands or code. Paths and descriptions do not count.
 * @param {unknown} input
 * @returns {boolean}
 */
function namesKill(input) {
  if (typeof input === "string") {
    return new RegExp(`\\b(${INSTALLED.killWords})\\b`, "i").test(input);
  }
  if (Array.isArray(input)) return input.some(namesKill);
  if (!input) return false;
  const { command, commands, cmd, code } = /** @type {Record<string, unknown>} */ (input);
  return [command, commands, cmd, code].some(namesKill);
}

/**
 * @param {string[]} argv
 * @param {string} input
 * @param {number} timeout
 * @returns {Promise<string | undefined>}
 */
function ask([program = "", ...args], input, timeout) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      env: process.env,
      stdio: ["pipe", "ignore", "pipe"],
      windowsHide: true,
    });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      resolve(failure("no answer in time"));
    }, timeout);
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
