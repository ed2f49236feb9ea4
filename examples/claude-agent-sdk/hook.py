"""Guards a Claude Agent SDK session with a hook in this process: hook.py PROMPT."""

import asyncio
import sys
import uuid

import guardctl
from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookContext,
    HookInput,
    HookJSONOutput,
    HookMatcher,
    ResultMessage,
)


async def guard(
    call: HookInput, _tool_use_id: str | None, _context: HookContext
) -> HookJSONOutput:
    assert call["hook_event_name"] == "PreToolUse"
    decision = await guardctl.check_async(
        call["tool_input"].get("command", ""),
        cwd=call["cwd"],
        session=call["session_id"],
        runtime="claude-code",  # the SDK's child runs the command, not this process
        own_process_group=True,
    )
    if not decision.denied:
        return {}  # no objection, and no approval
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": decision.reason,
        }
    }


async def main(prompt: str) -> None:
    options = ClaudeAgentOptions(
        allowed_tools=["Bash"],
        hooks={"PreToolUse": [HookMatcher("Bash|Monitor", [guard], timeout=90)]},
        session_id=str(uuid.uuid4()),  # tells this client's child from another's
    )
    async with ClaudeSDKClient(options) as client:
        await client.query(prompt)
        async for message in client.receive_response():
            if isinstance(message, ResultMessage):
                print(message.result)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
