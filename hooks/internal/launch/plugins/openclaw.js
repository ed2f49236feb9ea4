import { announce, marks, objection } from "./ask.js";

// After 15 seconds OpenClaw refuses the call without the reason.
const PATIENCE_MS = 14_000;

/**
 * @typedef {{toolName: string, toolKind?: string, params: unknown}} ToolCall
 * @typedef {{agentId?: string, sessionId?: string}} Context
 * @typedef {{block: true, blockReason: string}} Refusal
 * @typedef {(call: ToolCall, context: Context) => Promise<Refusal | undefined>} Judge
 * @typedef {{plugins?: {entries?: {guardctl?: {enabled?: boolean}}}}} Config
 *
 * @typedef {object} Runtime
 * @property {string} version
 * @property {{resolveAgentWorkspaceDir(config: Config, agent?: string): string}} agent
 *
 * @typedef {object} Host
 * @property {Config} config
 * @property {Runtime} runtime
 * @property {(hook: string, handler: (event: never, context: Context) => unknown) => void} on
 * @property {(policy: {id: string, description: string, evaluate: Judge}) => void} registerTrustedToolPolicy
 */

/** @param {Host} host */
function register(host) {
  /** @type {Judge} */
  const evaluate = async ({ toolName, toolKind, params }, { agentId = "main", sessionId }) => {
    // Code mode's program can only call tools, and each call comes here.
    if (toolKind === "code_mode_exec") return undefined;
    const cwd = host.runtime.agent.resolveAgentWorkspaceDir(host.config, agentId);
    const call = { tool_name: toolName, tool_input: params, session_id: sessionId, cwd };
    const blockReason = await objection(call, PATIENCE_MS);
    return blockReason ? { block: true, blockReason } : undefined;
  };
  // `openclaw agent exec` runs policies but no hooks. Only a plugin that the settings enable may have a policy.
  if (host.config.plugins?.entries?.guardctl?.enabled) {
    const description = "Keeps commands from ending OpenClaw";
    host.registerTrustedToolPolicy({ id: "guardctl", description, evaluate });
  } else {
    host.on("before_tool_call", evaluate);
  }
  process.env.GUARDCTL_RUNTIME_PID = String(process.pid);
  host.on("resolve_exec_env", (_command, { sessionId }) => marks(sessionId));
  announce(host.runtime.version);
}

export default { id: "guardctl", name: "guardctl", register };
