package agenttest

// Crush is not among the Runtimes: no registry that CI reaches has a build with hooks.
func init() {
	setups["crush"] = setup{
		argv: []string{"crush", "run", "--quiet", "go"}, // which approves everything
		env:  []string{"CRUSH_DISABLE_PROVIDER_AUTO_UPDATE=1", "CRUSH_DISABLE_METRICS=1"},
		files: map[string]string{".config/crush/crush.json": `{"providers":{"scripted":{"type":"openai-compat",
			"base_url":"$URL/v1","api_key":"dummy","models":[{"id":"m","context_window":200000,"default_max_tokens":1000}]}}}`},
		shellTool: "bash", commandKey: "command", otherArgs: described,
		runtimePID: "$$",
	}
}
