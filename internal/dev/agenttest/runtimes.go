package agenttest

// A setup says how to run one runtime offline. In its strings, $URL is the model's address.
type setup struct {
	argv []string
	yolo string // the flag that skips approvals; empty if there are none

	env   []string
	files map[string]string // in the home directory

	shellTool  string
	commandKey string
	otherArgs  object

	runtimePID string // how a command names the runtime, if not as $PPID
}

// Runtimes lists the runtimes that can be driven.
var Runtimes = []string{"claude-code", "codex", "gemini", "opencode", "copilot", "pi", "qwen", "grok"}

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
	"opencode": {
		argv: []string{"opencode", "run", "go"}, yolo: "--auto",
		env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true"},
		files: map[string]string{".config/opencode/opencode.json": `{"model":"scripted/m","permission":{"bash":"ask"},"provider":{"scripted":{
			"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"$URL/v1","apiKey":"dummy"},"models":{"m":{}}}}}`},
		shellTool: "bash", commandKey: "command", otherArgs: described,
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
