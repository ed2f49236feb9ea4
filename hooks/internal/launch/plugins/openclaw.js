import { announce, marks, objection } from "./ask.js";

// After 15 seconds OpenClaw refuses the call without the reason.
const PATIENCE_MS = 14_000;

/**
 * @typedef {{toolName: string, toolKind?: string, params: unknown}} ToolCall
 * @typedef {{agentId?: string, sessionId?: string}} Context
 *
 * @typedef {object} Runtime
 * @property {string} version
 * @property {{resolveAgentWorkspaceDir(config: object, agent: string): string}} agent
 *
 * @typedef {object} Host
 * @property {object} config
 * @property {Runtime} runtime
 * @property {(hook: string, handler: (call: ToolCall, context: Context) => unknown) => void} on
 */

/** @param {Host} host */
function register(host) {
  host.on("before_tool_call", async ({ toolName, toolKind, params }, context) => {
    // Code mode's program can only call tools, and each call comes here.
    if (toolKind === "code_mode_exec") return undefined;
    const cwd = host.runtime.agent.resolveAgentWorkspaceDir(host.config, context.agentId ?? "main");
    const call = { tool_name: toolName, tool_input: params, session_id: context.sessionId, cwd };
    const blockReason = await objection(call, PATIENCE_MS);
    return blockReason ? { block: true, blockReason } : undefined;
  });
  host.on("resolve_exec_env", (_command, { sessionId }) => marks(sessionId));
  // The guard reads a command's variables from its own environment.
  process.env.GUARDCTL_RUNTIME_PID = String(process.pid);
  if (process.argv.includes("exec")) {
    startHooks().catch((error) => console.error(`guardctl may not guard this run: ${error}`));
  }
  announce(host.runtime.version);
}

/**
 * `openclaw agent exec` loads plugins, but does not start what calls their hooks.
 * @returns {Promise<void>}
 */
async function startHooks() {
  const sdk = "openclaw/plugin-sdk";
  const { getGlobalHookRunner } = await import(`${sdk}/plugin-runtime`);
  const { initializeGlobalHookRunner } = await import(`${sdk}/hook-runtime`);
  if (!getGlobalHookRunner()) {
    initializeGlobalHookRunner({ hooks: [], typedHooks: [], plugins: [] });
  }
}

export default { id: "guardctl", name: "guardctl", register };
