// Guards a Claude Agent SDK session with a hook in this process: node hook.ts PROMPT.
import { randomUUID } from "node:crypto";
import process from "node:process";
import { type HookCallback, query } from "@anthropic-ai/claude-agent-sdk";
import { check } from "guardctl";

const guard: HookCallback = async (call) => {
  if (call.hook_event_name !== "PreToolUse") return {};
  const { command = "" } = call.tool_input as { command?: string };
  const decision = await check(command, {
    cwd: call.cwd,
    session: call.session_id,
    runtime: "claude-code", // the SDK's child runs the command, not this process
    ownProcessGroup: true,
  });
  if (!decision.denied) return {}; // no objection, and no approval
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: decision.reason,
    },
  };
};

const messages = query({
  prompt: process.argv[2] ?? "",
  options: {
    allowedTools: ["Bash"],
    hooks: { PreToolUse: [{ matcher: "Bash|Monitor", hooks: [guard], timeout: 90 }] },
    sessionId: randomUUID(), // tells this query's child from another's
  },
});
for await (const message of messages) {
  if (message.type === "result" && message.subtype === "success") console.log(message.result);
}
