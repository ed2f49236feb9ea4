import { announce, notes, objection, start } from "./ask.js";

interface ToolCall {
  toolName: string;
  input: Record<string, unknown>;
}

interface Result {
  content: object[];
  structuredContent?: unknown;
  parentToolCallId?: string;
}

interface Context {
  cwd: string;
  sessionManager?: { getSessionId(): string };
}

interface Refusal {
  block: true;
  reason: string;
}

type Handler<Event, Answer> = (event: Event, context?: Context) => Promise<Answer | undefined>;

interface Pi {
  on(event: "session_start", handler: Handler<unknown, undefined>): void;
  on(event: "tool_call", handler: Handler<ToolCall, Refusal>): void;
  on(event: "tool_result", handler: Handler<Result, Result>): void;
  sendMessage(message: { customType: string; content: string; display: boolean }): void;
}

function conversation(context?: Context): { session_id?: string; cwd?: string } {
  return { session_id: context?.sessionManager?.getSessionId(), cwd: context?.cwd };
}

export default function guardctl(pi: Pi): void {
  // Commands inherit this, so their servers are known as the agent's own once orphaned.
  process.env.GUARDCTL_RUNTIME_PID = String(process.pid);
  pi.on("session_start", async (_event, context) => {
    const content = await start(conversation(context));
    if (content) pi.sendMessage({ customType: "guardctl", content, display: true });
  });
  pi.on("tool_call", async ({ toolName, input }, context) => {
    const call = { tool_name: toolName, tool_input: input, ...conversation(context) };
    const reason = await objection(call);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", async ({ content, structuredContent, parentToolCallId }, context) => {
    if (parentToolCallId) return undefined; // it answers another tool, and not the model
    const text = await notes(conversation(context));
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });
  announce();
}
