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
const EVENT_TIMEOUT_MS = 10_000;
const DENIED = 2;

/**
 * @typedef {{session_id?: string, cwd?: string}} Conversation
 * @typedef {Conversation & {tool_name: string, tool_input: unknown}} Call
 * @typedef {{status: number | string, stdout: string, stderr: string}} Answer
 */

/**
 * Returns the reason to refuse a call, if there is one. A guard that fails refuses.
 * @param {Call} call
 * @param {number} [timeout] in milliseconds
 * @returns {Promise<string | undefined>}
 */
export async function objection(call, timeout = TIMEOUT_MS) {
  try {
    const answer = await send([], call, timeout);
    if (!answer) return namesKill(call.tool_input) ? INSTALLED.missing : undefined;
    if (answer.status === 0) return undefined;
    if (answer.status === DENIED && answer.stderr) return answer.stderr;
    return failure(`exit status ${answer.status} ${answer.stderr}`.trim());
  } catch (error) {
    return failure(String(error));
  }
}

/**
 * Leaves the evidence that `guardctl doctor` looks for. Call it once the handlers are in place.
 * @param {string} [version] the runtime's own, where it tells
 * @returns {Promise<unknown>} never rejected
 */
export function announce(version) {
  const payload = { hook_event_name: "PluginLoaded", plugin: INSTALLED.id, version };
  return send([], payload, TIMEOUT_MS).catch(() => {});
}

/** @type {string | undefined} */
let latestStarted;

/**
 * Says that a conversation starts or resumes, unless it did so last, and returns what its model should know.
 * With `mute`, that waits for the first call of `notes`.
 * @param {Conversation & {mute?: boolean}} conversation
 * @param {number} [timeout]
 * @returns {Promise<string | undefined>}
 */
export async function start(conversation, timeout) {
  if (latestStarted && latestStarted === conversation.session_id) return undefined;
  latestStarted = conversation.session_id;
  return tell("--start", { hook_event_name: "SessionStart", ...conversation }, timeout);
}

/**
 * Takes what the model has yet to be told. It is given out once, so ask only where it can be delivered.
 * @param {Conversation} conversation
 * @param {number} [timeout]
 * @returns {Promise<string | undefined>}
 */
export function notes(conversation, timeout) {
  return tell("--notes", { hook_event_name: "PostToolUse", ...conversation }, timeout);
}

/**
 * Says that a conversation is over, though its process may go on.
 * @param {Conversation} conversation
 * @returns {Promise<unknown>}
 */
export function end(conversation) {
  return tell("--end", { hook_event_name: "SessionEnd", ...conversation });
}

/**
 * Reports an event, and returns any note for the model. No failure may reach the runtime.
 * @param {string} option
 * @param {object} payload
 * @param {number} [timeout]
 * @returns {Promise<string | undefined>}
 */
async function tell(option, payload, timeout = EVENT_TIMEOUT_MS) {
  try {
    const answer = await send([option], payload, timeout);
    const note = JSON.parse(answer?.stdout || "{}").hookSpecificOutput?.additionalContext;
    return typeof note === "string" ? note : undefined;
  } catch {
    return undefined;
  }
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
 * Returns the guard's answer, or nothing where guardctl is not installed.
 * @param {string[]} options
 * @param {object} payload
 * @param {number} timeout
 * @returns {Promise<Answer | undefined>}
 */
async function send(options, payload, timeout) {
  const onPath = ["guardctl", "hook", INSTALLED.runtime];
  // That one may be too old for the option, and would then refuse every tool call.
  if (options.includes("--start") && INSTALLED.argv.includes("--watch")) onPath.push("--watch");
  for (const argv of [INSTALLED.argv, onPath]) {
    try {
      return await run([...argv, ...options], JSON.stringify(payload), timeout);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ENOENT") throw error;
    }
  }
  return undefined;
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
 * @returns {Promise<Answer>}
 */
function run([program = "", ...args], input, timeout) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { env: process.env, windowsHide: true });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      reject("no answer in time");
    }, timeout);
    let stdout = "";
    let stderr = "";
    child.on("error", (error) => {
      clearTimeout(timer);
      reject(error);
    });
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      resolve({ status: status ?? String(signal), stdout, stderr: stderr.trim() });
    });
    child.stdout.setEncoding("utf8").on("data", (text) => {
      stdout += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      stderr += text;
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
