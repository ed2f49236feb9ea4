import { announce, end, marks, notes, objection, start } from "./ask.js";

// After 15 seconds OpenClaw refuses the call without the reason.
const PATIENCE_MS = 14_000;

/**
 * @typedef {{toolName: string, toolKind?: string, params: unknown}} ToolCall
 * @typedef {{content: object[], details?: {sessionId?: string, pid?: number}}} Result
 * @typedef {{agentId?: string, sessionId?: string}} Context
 * @typedef {{sessionId: string, reason?: string}} Boundary
 *
 * @typedef {object} Keystrokes the arguments of the `process` tool
 * @property {string} [sessionId]
 * @property {string} [data]
 * @property {string} [text]
 * @property {string} [literal]
 * @property {string[]} [hex]
 * @property {string[]} [keys]
 *
 * @typedef {object} Runtime
 * @property {string} version
 * @property {{resolveAgentWorkspaceDir(config: object, agent: string): string}} agent
 *
 * @typedef {object} Host
 * @property {object} config
 * @property {Runtime} runtime
 * @property {(hook: string, handler: Handler<ToolCall & Boundary>) => void} on
 * @property {(handler: Handler<{result: Result}>, options: object) => void} registerAgentToolResultMiddleware
 */

/**
 * @template Event
 * @typedef {(event: Event, context: Context) => unknown} Handler
 */

// OpenClaw loads a plugin several times in one process.
const shared = /** @type {{guardctlJobs?: Map<string | undefined, number>}} */ (globalThis);
shared.guardctlJobs ??= new Map();

/** The PID of each command that went on in the background, by the id that `process` takes. */
const jobs = shared.guardctlJobs;

/** @param {Host} host */
function register(host) {
  /** @param {Context} context */
  const conversation = ({ agentId = "main", sessionId }) => ({
    session_id: sessionId,
    cwd: host.runtime.agent.resolveAgentWorkspaceDir(host.config, agentId),
  });
  host.on("before_tool_call", (call, context) => judge(call, conversation(context)));
  host.registerAgentToolResultMiddleware(addNotes, { runtimes: ["openclaw"] });
  host.on("resolve_exec_env", (_command, { sessionId }) => marks(sessionId));
  host.on("session_start", async (_event, context) => {
    await start({ ...conversation(context), mute: true });
  });
  host.on("session_end", async ({ sessionId, reason }) => {
    // A compacted conversation goes on, and the watcher sees the gateway's own end.
    const isOver = ["new", "reset", "idle", "daily", "deleted"].includes(reason ?? "");
    if (isOver) await end({ session_id: sessionId });
  });
  // The guard reads a command's variables from its own environment.
  process.env.GUARDCTL_RUNTIME_PID = String(process.pid);
  if (process.argv.includes("exec")) {
    startHooks().catch((error) => console.error(`guardctl may not guard this run: ${error}`));
  }
  announce(host.runtime.version);
}

/**
 * `openclaw agent exec` loads plugins, but does not start what calls their hooks.
 * Only these deprecated modules can. A trusted tool policy would need no hook, but is rejected there.
 * @returns {Promise<void>}
 */
async function startHooks() {
  const sdk = "openclaw/plugin-sdk";
  const { getGlobalHookRunner } = await import(`${sdk}/plugin-runtime`);
  if (getGlobalHookRunner()) return;
  const { initializeGlobalHookRunner } = await import(`${sdk}/hook-runtime`);
  initializeGlobalHookRunner({ hooks: [], typedHooks: [], plugins: [] });
}

/**
 * @param {ToolCall} call
 * @param {{session_id?: string, cwd: string}} conversation
 * @returns {Promise<{block: true, blockReason: string} | undefined>}
 */
async function judge({ toolName, toolKind, params }, conversation) {
  // Code mode's program can only call tools, and each call comes here.
  if (toolKind === "code_mode_exec") return undefined;
  const typing = toolName === "process" ? typed(/** @type {Keystrokes} */ (params)) : {};
  const call = { tool_name: toolName, tool_input: params, ...conversation, ...typing };
  const blockReason = await objection(call, PATIENCE_MS);
  return blockReason ? { block: true, blockReason } : undefined;
}

/**
 * Returns what a call of `process` types, and into which process.
 * @param {Keystrokes} keystrokes
 * @returns {{typed: string, job_pid?: number}}
 */
function typed({ sessionId, data, text, literal, hex, keys }) {
  const bytes = Buffer.from([hex ?? []].flat().map((byte) => Number.parseInt(byte, 16)));
  const parts = [data, text, literal, bytes.toString(), ...[keys ?? []].flat().map(textOfKey)];
  return { typed: parts.join("").replace(/\r\n?/g, "\n"), job_pid: jobs.get(sessionId) };
}

/**
 * OpenClaw types a word that names no key as it is.
 * @param {string} key
 * @returns {string}
 */
function textOfKey(key) {
  const word = String(key).trim();
  if (/^(enter|return|kpenter|(c-|\^)[cjmu])$/i.test(word)) return "\n";
  if (/^space$/i.test(word)) return " ";
  return /^([cms]-.+|\^.|esc(ape)?|tab|up|down|left|right|home|end)$/i.test(word) ? "" : word;
}

/**
 * @param {{result: Result}} event
 * @param {Context} context
 * @returns {Promise<{result: Result} | undefined>}
 */
async function addNotes({ result }, { sessionId }) {
  if (result.details?.pid) jobs.set(result.details.sessionId, result.details.pid);
  if (!Array.isArray(result.content)) return undefined;
  const text = await notes({ session_id: sessionId });
  if (!text) return undefined;
  return { result: { ...result, content: [...result.content, { type: "text", text }] } };
}

export default { id: "guardctl", name: "guardctl", register };
