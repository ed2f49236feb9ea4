package agenttest

// The runtimes that .ci/python-runtimes.sh installs.
func init() {
	Runtimes = append(Runtimes, "code-puppy", "hermes", "openhands")

	setups["code-puppy"] = setup{
		argv: []string{"code-puppy", "-p", "go"}, // YOLO is its default
		env:  []string{"NO_VERSION_UPDATE=1"},
		files: map[string]string{
			".code_puppy/puppy.cfg":               "[puppy]\npuppy_name = Rex\nowner_name = Sam\nmodel = scripted\n",
			".code_puppy/mcp_agent_bindings.json": `{"bindings":{"code-puppy":{"srv":{"auto_start":true}}}}`,
			".code_puppy/extra_models.json": `{"scripted":{"type":"custom_openai","name":"scripted","context_length":200000,
				"custom_endpoint":{"url":"$URL/v1","api_key":"dummy"}}}`,
		},
		shellTool: "shell", commandKey: "command",
	}
	setups["hermes"] = setup{
		argv: []string{"hermes", "chat", "-q", "go"}, yolo: "--yolo",
		env: []string{"HERMES_DISABLE_LAZY_INSTALLS=1"},
		files: map[string]string{".hermes/config.yaml": `# The user's own words.
model:
  provider: custom
  default: scripted
  base_url: $URL/v1
  api_key: dummy
  context_length: 200000
security:
  tirith_enabled: false # a scanner that it would download
`},
		shellTool: "terminal", commandKey: "command",
	}
	setups["openhands"] = setup{
		argv: []string{"openhands", "--headless", "--override-with-envs", "-t", "go"}, // which approves everything
		env: []string{
			"LLM_MODEL=openai/scripted", "LLM_BASE_URL=$URL/v1", "LLM_API_KEY=dummy", "LITELLM_LOCAL_MODEL_COST_MAP=True",
		},
		shellTool: "terminal", commandKey: "command",
		runtimePID: "$(pgrep -ox openhands)", // under tmux, its shell is not its child
	}
}
