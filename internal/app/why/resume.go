package why

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/app/resume"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

// headlessPrompt is for a runtime that does nothing without one.
const headlessPrompt = "Continue where you left off."

// A Resume is how to go on with a session's conversation.
type Resume struct {
	Dir     string   `json:"cwd,omitempty"`
	Argv    []string `json:"argv"`
	Command string   `json:"command"` // both, for a POSIX shell, or for PowerShell on Windows

	// Incomplete says that an argument is masked or cut.
	Incomplete bool `json:"incomplete,omitempty"`
}

// AddResume gives the report the command that resumes a start's conversation in a directory, if there can be one.
func (r *Report) AddResume(start resume.Start, dir string) {
	id := r.session.ResumeID()
	if r.Outcome == Live || len(start.Profile.Resume.Forms) == 0 || start.Unsaved != "" || !resume.IsID(id) {
		return
	}
	if !start.CanResume() { // in that mode
		start = resume.Bare(start.Profile)
	}
	prompt := ""
	if start.IsHeadless() {
		prompt = headlessPrompt
	}
	argv := new(secrets.Masker).Argv(start.Argv(id, prompt))
	isLossy := func(arg string) bool { return strings.Contains(arg, "***") || strings.HasSuffix(arg, "...") }
	r.Resume = &Resume{Dir: dir, Argv: argv, Command: shellLine(dir, argv, runtime.GOOS), Incomplete: slices.ContainsFunc(argv, isLossy)}
}

// AddResumeFromLedger is AddResume for a session of which only the runtime's own arguments are known.
func (r *Report) AddResumeFromLedger(profiles []model.Profile) {
	at := slices.IndexFunc(profiles, func(p model.Profile) bool { return p.Name == r.Runtime })
	if at < 0 {
		return
	}
	profile := profiles[at]
	start, found := resume.Read(r.session.Argv, profile)
	if !found || r.session.Shared { // a daemon's arguments are not its client's
		start = resume.Bare(profile)
	}
	// The ledger has the worker behind the command that people type.
	if _, err := exec.LookPath(profile.Programs[0]); err == nil {
		start.Launcher = profile.Programs[:1]
	}
	r.AddResume(start, r.Dir)
}

func shellLine(dir string, argv []string, os string) string {
	switch {
	case os != "windows" && dir == "":
		return shellword.Join(argv)
	case os != "windows":
		return "cd " + shellword.Quote(dir) + " && " + shellword.Join(argv)
	}
	var words []string
	for _, arg := range argv {
		words = append(words, powerShellWord(arg))
	}
	if words[0] != argv[0] {
		words[0] = "& " + words[0]
	}
	line := strings.Join(words, " ")
	if dir == "" {
		return line
	}
	return "cd -LiteralPath " + shellword.QuotePowerShell(dir) + "; if ($?) { " + line + " }"
}

func powerShellWord(arg string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-="
	if arg != "" && strings.Trim(arg, plain) == "" {
		return arg
	}
	return shellword.QuotePowerShell(arg)
}
