package topology

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// ByStopCommand selects the protected processes that planned process p would stop, if it runs
// one of a runtime's own stop commands. Its variables come from getenv, and the runtime's from inherited.
// The table is read only once the words have matched.
func (t *Table) ByStopCommand(p *Process, getenv, inherited func(string) string) (words string, matches []Match) {
	if !slices.ContainsFunc(p.Argv(), t.startsStopCommand) {
		return "", nil
	}
	for _, profile := range t.options.Profiles {
		for _, stop := range stopCommandsRunBy(p, profile) {
			command := model.Invocation{Argv: p.Argv(), Getenv: getenv}
			matches = t.Protected("`"+stop.Words+"` stops it", func(target *Process) bool {
				process := model.Invocation{Argv: target.Argv(), Getenv: func(name string) string { return target.Env()[name] }}
				ofProfile := runs(target, profile)
				if target == t.Runtime() {
					process.Getenv = inherited
					ofProfile = t.findKin().profile.Name == profile.Name
				}
				return ofProfile && (stop.Hits == nil || stop.Hits(command, process))
			})
			if len(matches) > 0 {
				return stop.Words, matches
			}
		}
	}
	return "", nil
}

// startsStopCommand reports whether an argument is the first subcommand of any. Every program that runs is asked about.
func (t *Table) startsStopCommand(arg string) bool {
	if t.stopWords == nil {
		t.stopWords = make([]string, 0, 16)
		for i := range t.options.Profiles {
			for _, stop := range t.options.Profiles[i].StopCommands {
				_, subcommands, _ := strings.Cut(stop.Words, " ")
				first, _, _ := strings.Cut(subcommands, " ")
				if !slices.Contains(t.stopWords, first) {
					t.stopWords = append(t.stopWords, first)
				}
			}
		}
	}
	return slices.Contains(t.stopWords, arg) || slices.Contains(t.stopWords, "")
}

// stopCommandsRunBy knows the program by a command's first word, or as the profile knows the runtime's processes.
func stopCommandsRunBy(p *Process, profile model.Profile) (commands []model.StopCommand) {
	if len(profile.StopCommands) == 0 {
		return nil
	}
	name := programName(p)
	args := p.Argv()[1:]
	isRuntime := runs(p, profile)
	if isRuntime && (name == "node" || name == "bun" || strings.HasPrefix(name, "python")) {
		script := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		args = args[script+1:]
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".cmd"), ".ps1") // npm's launchers for Windows
	for _, stop := range profile.StopCommands {
		program, subcommands, _ := strings.Cut(stop.Words, " ")
		if (isRuntime || name == program) && HasSubcommands(args, strings.Fields(subcommands)) {
			commands = append(commands, stop)
		}
	}
	return commands
}

// HasSubcommands reports whether a program's arguments start with some words, whatever options come between them, and ask for no help.
func HasSubcommands(args, words []string) bool {
	mayBeValue := false
	for _, arg := range args {
		isOption := strings.HasPrefix(arg, "-")
		if len(words) > 0 && arg == words[0] {
			words = words[1:]
		} else if !isOption && !mayBeValue {
			break
		}
		mayBeValue = isOption && !strings.Contains(arg, "=")
	}
	// Where more follows, -h may be a host.
	asksForHelp := slices.Contains(args, "--help") || len(args) > 0 && args[len(args)-1] == "-h"
	return len(words) == 0 && !asksForHelp
}

// StopCommands lists the words of every runtime's own stop commands.
func (t *Table) StopCommands() []string {
	var commands []string
	for _, profile := range t.options.Profiles {
		for _, stop := range profile.StopCommands {
			commands = append(commands, stop.Words)
		}
	}
	return commands
}
