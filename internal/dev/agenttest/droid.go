package agenttest

func init() {
	Runtimes = append(Runtimes, "droid")
	setups["droid"] = setup{
		argv: []string{"droid", "exec", "-m", "custom:scripted", "go"}, yolo: "--skip-permissions-unsafe",
		env: []string{"FACTORY_AIRGAP_ENABLED=true"},
		files: map[string]string{".factory/settings.json": `{"customModels":[{"id":"custom:scripted","model":"scripted",
			"provider":"generic-chat-completion-api","baseUrl":"$URL/v1","apiKey":"dummy"}]}`},
		shellTool: "Execute", commandKey: "command",
		otherArgs:  object{"summary": "a step", "riskLevel": "high", "riskLevelReason": "a test"},
		runtimePID: "$(($(ps -o ppid= -p $(($(ps -o sid= -p $$))))))", // a supervising shell is in between, and leads the session
	}
}
