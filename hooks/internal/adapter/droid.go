package adapter

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

// Droid puts no mark of its own on its commands.
var droid = Adapter{
	Profile: model.Profile{
		Name:        "droid",
		Programs:    []string{"droid"},
		HookTimeout: installedTimeout,

		// This leaves out the shell that supervises the command's, so a kill of $PPID is taken for a kill of the runtime.
		Shells: bashOrPowerShell,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "exec", Words: "FLAGS --session-id ID PROMPT", Headless: true},
				{When: "-r", Words: "FLAGS --resume ID PROMPT"}, // under exec it is the reasoning effort
				{Words: "FLAGS --resume ID PROMPT"},
			},
			Switches: "--last --skip-permissions-unsafe --use-spec --mission --disable-builtin-skills",
			Drops:    "--resume --last -s --session-id --fork -f --file",
			Moves:    "-w --worktree",
		},
	},
	Title:  "Factory Droid",
	Tested: []string{"0.225.2"},
	Tools: []tool.Tool{
		{Name: "Execute", Kind: tool.Shell},
		{Name: "Create", Kind: tool.Edit},
		{Name: "Edit", Kind: tool.Edit},
		{Name: "ApplyPatch", Kind: tool.Patch},
	},
	Events:      droidEvents,
	WindowsArgv: viaCmd,
	Sample:      `{"hook_event_name":"PreToolUse","tool_name":"Execute","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:        droidHome,
	Entries:     droidEntries,
	Switches:    droidSwitches,
	ProjectStep: "interactive sessions run the hook once you have trusted the folder",
}

// It has no event after a tool that fails, so a note waits for one that succeeds.
var droidEvents = []Event{sessionStart, postToolUse}

func droidHome(m Machine) string {
	return filepath.Join(cmp.Or(m.Getenv("FACTORY_HOME_OVERRIDE"), m.Home), ".factory")
}

// A droidFile may hold hooks.
type droidFile struct {
	path   string
	layout groups
}

// droidFiles lists a scope's files, the strongest first.
func droidFiles(m Machine, scope Scope) []droidFile {
	nested := groups{
		command: launch.Command{Runtime: "droid", AnyShell: m.isWindows() || scope == Project},
		event:   "PreToolUse", shellTool: "Execute", rejects: settings.ByteOrderMark | settings.TrailingCommas,
		handler: handler{Timeout: timeoutSeconds},
	}
	flat := nested
	flat.topLevel = true
	dir := droidHome(m)
	switch scope {
	case Project:
		dir = m.inProject(".factory")
	case Managed:
		dir = m.system(systemDirs{linux: "/etc/factory", darwin: applicationSupport + "Factory"})
		if m.isWindows() {
			dir = filepath.Join(m.Root, cmp.Or(m.Getenv("ProgramFiles"), `C:\Program Files`), "Factory")
		}
		return []droidFile{{filepath.Join(dir, "settings.json"), nested}}
	}
	return []droidFile{
		{filepath.Join(dir, "hooks.json"), flat},
		{filepath.Join(dir, "hooks", "hooks.json"), flat},
		{filepath.Join(dir, "settings.json"), nested},
	}
}

// droidInForce returns the index of the file from which Droid takes the event. It reads the first hooks.json
// that exists, and settings.json only for the events that this lacks. A hook in any other file would never
// run, or would hide the user's.
func droidInForce(files []droidFile) int {
	last := len(files) - 1
	exists := func(f droidFile) bool { return loaded(f.path).Exists }
	hasEvent := func(f droidFile) bool { return f.hasEvent(loaded(f.path).Content) }
	hooks := max(0, slices.IndexFunc(files[:last], exists))
	if !hasEvent(files[hooks]) && hasEvent(files[last]) {
		return last
	}
	return hooks
}

func loaded(path string) settings.File {
	file, _ := settings.Load(path) // an unreadable file is reported when its entry is used
	return file
}

func (f droidFile) hasEvent(content []byte) bool {
	return lookup(settings.ReadJSON(content), f.layout.eventPath()...) != nil
}

func droidEntries(m Machine, scope Scope) []Entry {
	entries := droidPlaces(droidFiles(m, scope))
	for _, e := range droidEvents {
		files := droidFiles(m, scope)
		for i := range files {
			files[i].layout = files[i].layout.forEvent(e)
		}
		entries = append(entries, droidPlaces(files)...)
	}
	if scope == Managed {
		entries = append(entries, pin(entries[0].Path, false, "hooks", "hooksDisabled"))
	}
	return entries
}

// droidPlaces returns the entries of one event, the one in force first.
func droidPlaces(files []droidFile) []Entry {
	at := droidInForce(files)
	entries := []Entry{files[at].layout.inJSON(files[at].path)}
	// Droid copies hooks from one file to another when the user edits them.
	for _, file := range slices.Delete(files, at, at+1) {
		entries = append(entries, formerPlace(file.layout.inJSON(file.path)))
	}
	return entries
}

func droidSwitches(m Machine) []Switch {
	managed := droidFiles(m, Managed)[0].path
	switches := []Switch{flag(managed, "true", "hooks", "hooksDisabled"), flag(managed, "true", "allowManagedHooksOnly")}
	switches[0].StopsManaged = true
	for _, scope := range []Scope{User, Project} {
		files := droidFiles(m, scope)
		switches = append(switches, flag(files[0].path, "true", "hooksDisabled"), flag(files[1].path, "true", "hooksDisabled"),
			flag(files[2].path, "true", "hooks", "hooksDisabled"))
		switches = append(switches, droidShadows(files)...)
	}
	return switches
}

// droidShadows are the stronger files, in which new hooks would hide guardctl's.
func droidShadows(files []droidFile) []Switch {
	at := droidInForce(files)
	holds := func(f droidFile, content []byte) bool { return len(f.layout.find(settings.ReadJSON(content))) > 0 }
	if !holds(files[at], loaded(files[at].path).Content) {
		return nil
	}
	var switches []Switch
	for i, file := range files[:at] {
		switches = append(switches, Switch{Path: file.path, Name: "its own hooks", IsOn: func(content []byte) bool {
			hides := file.hasEvent(content) || files[at].layout.topLevel && len(content) > 0
			isRead := i == 0 || !loaded(files[0].path).Exists
			return hides && isRead && !holds(file, content)
		}})
	}
	return switches
}
