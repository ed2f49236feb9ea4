// Package resume turns the command line that started an agent into one that goes on with its conversation.
package resume

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// A Start is a command line that started a runtime, without its prompt and its choice of conversation.
type Start struct {
	Profile model.Profile

	// Launcher is the command line up to the runtime's own arguments, as in `npx @openai/codex`.
	Launcher []string

	// Moved is the option with which the runtime went to a new work tree, and Unsaved the one
	// with which it stores no conversation. Each is empty if there was none.
	Moved   string
	Unsaved string

	form  model.ResumeForm
	flags []string
	args  []string
}

// Read finds the first runtime that argv names, and reports whether there is one.
func Read(argv []string, profiles ...model.Profile) (Start, bool) {
	for at, arg := range argv {
		for _, profile := range profiles {
			if !namesProgram(arg, profile) {
				continue
			}
			end := at + 1
			if programName(argv[0]) == "npm" && end < len(argv) && argv[end] == "--" {
				end++
			}
			return newStart(profile, argv[:end], argv[end:]), true
		}
	}
	return Start{}, false
}

// Bare is the start of a runtime whose arguments are not known.
func Bare(profile model.Profile) Start { return newStart(profile, profile.Programs[:1], nil) }

// namesProgram knows a runtime by its command, its path or its npm package.
func namesProgram(arg string, profile model.Profile) bool {
	arg = strings.ReplaceAll(arg, `\`, "/")
	firstPart, _, _ := strings.Cut(arg, "/")
	if strings.HasPrefix(arg, "-") || strings.Contains(firstPart, "=") {
		return false
	}
	name := programName(arg)
	return slices.ContainsFunc(profile.Programs, func(program string) bool {
		isPackage := strings.HasPrefix(arg, "@") && strings.HasPrefix(program, path.Dir(arg)+"/"+name+"/")
		return name == program || isPackage || strings.Contains(program, "/") && strings.Contains(arg, program)
	})
}

// programName is a program's name without its directory, extension or version.
func programName(arg string) string {
	name, _, _ := strings.Cut(path.Base(strings.ReplaceAll(arg, `\`, "/")), "@")
	if extension := path.Ext(name); has(".exe .cmd .bat .js", strings.ToLower(extension)) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

func newStart(profile model.Profile, launcher, args []string) Start {
	how := profile.Resume
	start := Start{Profile: profile, Launcher: launcher}
	arguments := split(args, how)
	for _, form := range how.Forms {
		if form.When == "" || slices.ContainsFunc(arguments, func(a argument) bool { return a.chooses(form) }) {
			start.form = form
			break
		}
	}
	for _, a := range arguments {
		switch {
		case a.isFirstOperand && has(start.form.When, a.words[0]):
			start.flags = append(start.flags, a.words...)
			start.args = append(start.args, a.words...)
		case a.option == "":
			start.args = append(start.args, a.words...)
		case has(how.Moves, a.option):
			start.Moved = a.option
		case has(how.Unsaved, a.option):
			start.Unsaved = a.option
		case !has(how.Drops, a.option) && !has(start.form.When, a.option):
			start.flags = append(start.flags, a.words...)
			start.args = append(start.args, a.words...)
		}
	}
	return start
}

// CanResume reports whether the runtime has a command for that, in the mode that it was started in.
func (s Start) CanResume() bool { return s.form.Words != "" }

// IsHeadless reports whether the runtime will need a prompt.
func (s Start) IsHeadless() bool { return s.form.Headless }

// TakesPrompt reports whether Argv passes a prompt on.
func (s Start) TakesPrompt() bool { return strings.Contains(s.form.Words, "PROMPT") }

// WithoutTerminal is the start where nobody can type, so that a mode with no prompt would do nothing.
func (s Start) WithoutTerminal() Start {
	forms := s.Profile.Resume.Forms
	headless := slices.IndexFunc(forms, func(form model.ResumeForm) bool { return form.Headless })
	if headless >= 0 && !s.TakesPrompt() {
		s.form = forms[headless]
	}
	return s
}

// IsID reports whether a conversation's id can be an argument. It comes from a payload, and must not pass for an option.
func IsID(id string) bool {
	return id != "" && id[0] != '-' && !strings.ContainsFunc(id, func(r rune) bool { return r < ' ' })
}

// Argv is the command line that resumes a conversation. The prompt may be empty unless the runtime is headless.
func (s Start) Argv(id, prompt string) []string {
	argv := slices.Clone(s.Launcher)
	fill := strings.NewReplacer("ID", id, "PROMPT", prompt)
	for word := range strings.FieldsSeq(s.form.Words) {
		switch {
		case word == "FLAGS":
			argv = append(argv, s.flags...)
		case word == "ARGS":
			argv = append(argv, s.args...)
		case prompt != "" || !strings.Contains(word, "PROMPT"):
			argv = append(argv, fill.Replace(word))
		}
	}
	return argv
}

func has(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
