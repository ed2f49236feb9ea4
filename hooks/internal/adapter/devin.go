package adapter

import (
	"os"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

// Devin has never been run. Its default timeout is not documented.
var devin = Adapter{
	Profile: model.Profile{
		Name:     "devin",
		Programs: []string{"devin"},
		Borrows:  []string{"claude-code"},
		Shells:   terminalShells,
	},
	Title: "Devin",
	Tools: []tool.Tool{
		{Name: "exec", Kind: tool.Shell},
		{Name: "write_to_process", Kind: tool.Input},
		{Name: "write", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Events: []Event{sessionStart, postToolUse},
	Claims: devinClaims,
}

// devinClaims looks at the payload too, since an agent that Devin starts may inherit its variable.
func devinClaims(message payload.Value) bool {
	switch message.Get("tool_name").Text() {
	case "exec", "write_to_process":
		return true
	}
	return os.Getenv("DEVIN_PROJECT_DIR") != "" && !hasAny(message, "transcript_path", "permission_mode", "timestamp", "cursor_version")
}
