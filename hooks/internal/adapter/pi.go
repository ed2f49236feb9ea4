package adapter

import (
	"path/filepath"

	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var pi = Adapter{
	Profile: model.Profile{
		Name:     "pi",
		Programs: []string{"pi", "/pi-coding-agent/dist/"},
		Markers:  []string{"PI_CODING_AGENT=true"},
	},
	Title: "Pi",
	Tools: []tool.Tool{
		{Name: "bash", Kind: tool.Shell},
		{Name: "powershell", Kind: tool.Shell, Dialect: model.PowerShell},
		{Name: "write", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
	},
	Sample:      `{"toolName":"bash","input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:        piHome,
	Entries:     piEntries,
	ProjectStep: "Pi skips a project's extensions, without a word, until you have trusted the project",
}

func piHome(m Machine) string { return m.dir("PI_CODING_AGENT_DIR", ".pi", "agent") }

func piEntries(m Machine, scope Scope) []Entry {
	dir := piHome(m)
	switch scope {
	case Project:
		dir = m.inProject(".pi")
	case Managed:
		return nil
	}
	return []Entry{
		plugin(filepath.Join(dir, "extensions", "guardctl.ts"), "pi", "pi.ts"),
		standIn(dir),
		shellSetting(filepath.Join(dir, "settings.json"), "shellPath"),
	}
}
