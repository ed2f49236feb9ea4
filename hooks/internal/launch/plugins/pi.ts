import { announce, objection } from "./ask.js";

interface ToolCall {
  toolName: string;
  input: Record<string, unknown>;
}

interface Context {
  cwd: string;
  sessionManager?: { getSessionId(): string };
}

interface Refusal {
  block: true;
  reason: string;
}

type Handler = (call: ToolCall, context?: Context) => Promise<Refusal | undefined>;

export default function guardctl(pi: { on(event: "tool_call", handler: Handler): void }): void {
  // Commands inherit this, so their servers are known as the agent's own once orphaned.
  process.env.GUARDCTL_RUNTIME_PID = String(process.pid);
  pi.on("tool_call", async ({ toolName, input }, context) => {
    const reason = await objection({
      tool_name: toolName,
      tool_input: input,
      session_id: context?.sessionManager?.getSessionId(),
      cwd: context?.cwd,
    });
    return reason ? { block: true, reason } : undefined;
  });
  announce();
}
