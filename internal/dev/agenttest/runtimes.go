package agenttest

import "strings"

// A setup says how to run one runtime offline. In its strings, $URL is the model's address.
type setup struct {
	argv []string
	yolo string // the flag that skips approvals; empty if there are none

	env   []string
	files map[string]string // in the home directory

	shellTool  string
	commandKey string
	otherArgs  object

	listsCommands bool  // the shell tool takes a list
	farewell      *Call // without it the runtime does not take the work for done

	runtimePID string // how a command names the runtime, if not as $PPID
}

// Runtimes lists the runtimes that can be driven. A second major version is NAME@MAJOR.
var Runtimes = []string{"claude-code", "codex", "gemini", "opencode", "copilot", "pi", "qwen", "grok", "opencode@2", "kilo", "cline"}

var described = object{"description": "a step"}

var setups = map[string]setup{
	"claude-code": {
		argv: []string{"claude", "-p", "go"}, yolo: "--dangerously-skip-permissions",
		// It skips permissions as root only in a sandbox, which the namespaces are.
		env:       []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "IS_SANDBOX=1"},
		shellTool: "Bash", commandKey: "command",
	},
	"codex": {
		argv: []string{"codex", "exec", "go"}, yolo: "--dangerously-bypass-approvals-and-sandbox",
		env: []string{"SCRIPTED_KEY=dummy"},
		files: map[string]string{".codex/config.toml": `model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "$URL/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`},
		shellTool: "exec_command", commandKey: "cmd",
	},
	"gemini": {
		argv: []string{"gemini", "-m", "gemini-2.5-pro", "-p", "go"}, yolo: "--yolo",
		env:       []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		files:     map[string]string{".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`},
		shellTool: "run_shell_command", commandKey: "command",
	},
	"opencode":   openCodeSetup("opencode", "bash"),
	"opencode@2": openCodeSetup("opencode", "shell"),
	"kilo":       openCodeSetup("kilo", "bash"),
	// It is slow to start, so it is not in Runtimes and has tests of its own.
	"openclaw": {
		argv: []string{"openclaw", "agent"},
		env:  []string{"OPENCLAW_SKIP_CHANNELS=1", "OPENCLAW_NO_RESPAWN=1"},
		files: map[string]string{".openclaw/openclaw.json": `{"agents":{"defaults":{"model":{"primary":"scripted/m"},"workspace":"~/../project"}},
			"models":{"providers":{"scripted":{"baseUrl":"$URL","apiKey":"dummy","api":"anthropic-messages","models":[{"id":"m","name":"m"}]}}},
			"gateway":{"mode":"local","bind":"loopback","auth":{"mode":"token","token":"dummy"}},
			"logging":{"file":"~/openclaw.log"},"plugins":{"allow":["memory-core"],"slots":{"memory":"none"}}}`},
		shellTool: "exec", commandKey: "command", otherArgs: object{"yieldMs": 120_000},
		runtimePID: "$GUARDCTL_RUNTIME_PID", // $PPID is a process that starts commands for it
	},
	"cline": {
		argv: []string{"cline", "go on", "--auto-approve", "false"}, yolo: "--auto-approve=true",
		// On a busy machine a plugin may take longer to load than the four seconds that it is given.
		env: []string{"CLINE_PLUGIN_IMPORT_TIMEOUT_MS=60000"},
		files: map[string]string{".cline/data/settings/providers.json": `{"version":1,"lastUsedProvider":"openai-compatible","providers":{
			"openai-compatible":{"updatedAt":"2026-01-01T00:00:00.000Z","tokenSource":"manual",
			"settings":{"provider":"openai-compatible","apiKey":"dummy","model":"m","baseUrl":"$URL/v1"}}}}`},
		shellTool: "run_commands", commandKey: "commands", listsCommands: true,
		farewell: &Call{"submit_and_exit", object{"summary": "The script is over.", "verified": true}},
	},
	"copilot": {
		argv: []string{"copilot", "-p", "go"}, yolo: "--yolo",
		env:       []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=$URL/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=scripted"},
		shellTool: "bash", commandKey: "command", otherArgs: described,
	},
	"pi": {
		argv: []string{"pi", "--provider", "scripted", "--model", "m", "-p", "go"},
		env:  []string{"PI_OFFLINE=1"},
		files: map[string]string{".pi/agent/models.json": `{"providers":{"scripted":{
			"baseUrl":"$URL/v1","api":"openai-completions","apiKey":"dummy","models":[{"id":"m"}]}}}`},
		shellTool: "bash", commandKey: "command",
	},
	"qwen": {
		argv: []string{"qwen", "-p", "go"}, yolo: "--yolo",
		env:       []string{"OPENAI_API_KEY=dummy", "OPENAI_BASE_URL=$URL/v1", "OPENAI_MODEL=scripted"},
		files:     map[string]string{".qwen/settings.json": `{"security":{"auth":{"selectedType":"openai"}},"privacy":{"usageStatisticsEnabled":false}}`},
		shellTool: "run_shell_command", commandKey: "command", otherArgs: object{"is_background": false},
	},
	// A program of the test's own that speaks Chat Completions.
	"harness": {
		env:       []string{"OPENAI_API_KEY=dummy", "OPENAI_BASE_URL=$URL/v1", "OPENAI_MODEL=scripted"},
		shellTool: "bash", commandKey: "command",
	},
	"grok": {
		argv: []string{"grok", "-m", "scripted", "-p", "go"}, yolo: "--always-approve",
		env: []string{"XAI_API_KEY=dummy"},
		files: map[string]string{".grok/config.toml": `[model.scripted]
model = "scripted"
base_url = "$URL/v1"
api_key = "dummy"
`},
		shellTool: "run_terminal_command", commandKey: "command", otherArgs: described,
	},
}

func openCodeSetup(name, shellTool string) setup {
	prefix := strings.ToUpper(name)
	return setup{
		argv: []string{name, "run", "go"}, yolo: "--auto",
		env: []string{prefix + "_DISABLE_MODELS_FETCH=1", prefix + "_DISABLE_DEFAULT_PLUGINS=1", "KILO_TELEMETRY_LEVEL=off", "npm_config_offline=true"},
		files: map[string]string{".config/" + name + "/" + name + ".json": `{"model":"scripted/m","enabled_providers":["scripted"],
			"snapshot":false,"permission":{"bash":"ask"},"provider":{"scripted":{
			"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"$URL/v1","apiKey":"dummy"},"models":{"m":{}}}}}`},
		shellTool: shellTool, commandKey: "command", otherArgs: described,
	}
}
