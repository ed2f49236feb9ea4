import { setTimeout as pause } from "node:timers/promises";
import { announce, notes, objection, start } from "./ask.js";

// After three seconds Cline stops waiting, and runs the tool.
const PATIENCE_MS = 2_700;

// Setup is a part of the four seconds in which a plugin must load.
const SETUP_PATIENCE_MS = 500;

interface Session {
  session?: { sessionId?: string };
  client?: { version?: string };
  cwd?: string;
}

interface ToolCall {
  toolCall: { toolName: string; toolCallId: string };
  input: unknown;
}

interface Refusal {
  skip: true;
  reason: string;
}

interface Result {
  result: { output: unknown; isError?: boolean };
}

interface Addition {
  appendContext?: string;
}

const refused = new Set<string>();

// Each session loads a copy of its own, and shares it with its subagents.
let current: Session = {};

function conversation(): { session_id?: string; cwd?: string } {
  return { session_id: current.session?.sessionId, cwd: current.cwd };
}

export default {
  name: "guardctl",
  manifest: { capabilities: ["hooks"] },
  async setup(_api: unknown, session: Session): Promise<void> {
    current = session;
    // Cline may drop this copy at once, and nothing would then wait for the guard's process.
    await Promise.race([announce(session.client?.version), pause(SETUP_PATIENCE_MS)]);
  },
  hooks: {
    async beforeRun(): Promise<Addition> {
      return { appendContext: await start(conversation(), PATIENCE_MS) };
    },
    async beforeTool({ toolCall, input }: ToolCall): Promise<Refusal | undefined> {
      const call = { tool_name: toolCall.toolName, tool_input: input, ...conversation() };
      const reason = await objection(call, PATIENCE_MS);
      if (!reason) return undefined;
      refused.add(toolCall.toolCallId);
      return { skip: true, reason };
    },
    async afterTool({ toolCall, result }: ToolCall & Result): Promise<Addition & Partial<Result>> {
      const appendContext = await notes(conversation(), PATIENCE_MS);
      // Three tool errors in a row end a run. Like a command that fails, a refusal should not be one.
      if (!refused.delete(toolCall.toolCallId)) return { appendContext };
      return { appendContext, result: { output: result.output, isError: false } };
    },
  },
};
