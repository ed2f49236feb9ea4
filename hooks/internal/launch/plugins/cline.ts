import { announce, objection } from "./ask.js";

// After three seconds Cline stops waiting, and runs the tool.
const PATIENCE_MS = 2_700;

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

const refused = new Set<string>();

// Each session loads a copy of its own, and shares it with its subagents.
let current: Session = {};

export default {
  name: "guardctl",
  manifest: { capabilities: ["hooks"] },
  setup(_api: unknown, session: Session): void {
    current = session;
    announce(session.client?.version);
  },
  hooks: {
    async beforeTool({ toolCall, input }: ToolCall): Promise<Refusal | undefined> {
      const call = {
        tool_name: toolCall.toolName,
        tool_input: input,
        session_id: current.session?.sessionId,
        cwd: current.cwd,
      };
      const reason = await objection(call, PATIENCE_MS);
      if (!reason) return undefined;
      refused.add(toolCall.toolCallId);
      return { skip: true, reason };
    },
    // Three tool errors in a row end a run. Like a command that fails, a refusal should not be one.
    afterTool({ toolCall, result }: ToolCall & Result): Result | undefined {
      const wasRefused = refused.delete(toolCall.toolCallId);
      return wasRefused ? { result: { output: result.output, isError: false } } : undefined;
    },
  },
};
