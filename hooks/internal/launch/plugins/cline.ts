import { announce, objection } from "./ask.js";

// After three seconds Cline stops waiting, and runs the tool.
const PATIENCE_MS = 2_700;

interface Session {
  session?: { sessionId?: string };
  client?: { version?: string };
  cwd?: string;
}

interface ToolCall {
  toolCall: { toolName: string };
  input: unknown;
}

interface Refusal {
  skip: true;
  reason: string;
}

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
      return reason ? { skip: true, reason } : undefined;
    },
  },
};
