package shellparse

import (
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/awk"
	"github.com/guardctl/guardctl/shellparse/internal/languages/cmdexe"
	"github.com/guardctl/guardctl/shellparse/internal/languages/javascript"
	"github.com/guardctl/guardctl/shellparse/internal/languages/perl"
	"github.com/guardctl/guardctl/shellparse/internal/languages/php"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell"
	"github.com/guardctl/guardctl/shellparse/internal/languages/python"
	"github.com/guardctl/guardctl/shellparse/internal/languages/ruby"
	"github.com/guardctl/guardctl/shellparse/internal/languages/shell"
	"github.com/guardctl/guardctl/shellparse/internal/programs/daemons"
	"github.com/guardctl/guardctl/shellparse/internal/programs/deferred"
	"github.com/guardctl/guardctl/shellparse/internal/programs/files"
	"github.com/guardctl/guardctl/shellparse/internal/programs/filters"
	"github.com/guardctl/guardctl/shellparse/internal/programs/guardctl"
	"github.com/guardctl/guardctl/shellparse/internal/programs/intrusion"
	"github.com/guardctl/guardctl/shellparse/internal/programs/jq"
	"github.com/guardctl/guardctl/shellparse/internal/programs/killers"
	"github.com/guardctl/guardctl/shellparse/internal/programs/lookups"
	"github.com/guardctl/guardctl/shellparse/internal/programs/runners"
	"github.com/guardctl/guardctl/shellparse/internal/programs/system"
	"github.com/guardctl/guardctl/shellparse/internal/programs/windows"
	"github.com/guardctl/guardctl/shellparse/internal/programs/wrappers"
)

var library = engine.Library{
	Program:        program,
	Language:       language,
	NamesKill:      NamesKill,
	RuntimeCommand: guardctl.RuntimeCommand,

	ReadKernelFile:  lookups.ReadKernelFile,
	WriteKernelFile: intrusion.WriteKernelFile,
}

// declared holds the programs that have an entry, as every one with a trait does. The commonest come first.
var declared = []*[]engine.Entry{
	&system.Programs,
	&filters.Programs,
	&shell.Programs,
	&killers.Programs,
	&files.Programs,
	&lookups.Programs,
	&wrappers.Programs,
	&windows.Programs,
	&intrusion.Programs,
	&daemons.Programs,
	&deferred.Programs,
	&guardctl.Programs,
	&jq.Programs,
}

// families find the other programs, of which there is only a model to know.
var families = []func(name string) engine.Program{
	powershell.Lookup,
	cmdexe.Lookup,
	awk.Lookup,
	runners.Lookup,
	python.Lookup,
	javascript.Lookup,
	perl.Lookup,
	ruby.Lookup,
	php.Lookup,
	wrappers.Lookup,
}

// killingCalls are the languages' own kill words.
var killingCalls = []string{python.KillWords, javascript.KillWords, perl.KillWords, ruby.KillWords, php.KillWords, powershell.KillWords}

func program(name string) engine.Entry {
	entry := findProgram(name)
	entry.Run = windows.Before(name, entry.Run)
	return entry
}

func findProgram(name string) engine.Entry {
	for _, entries := range declared {
		if entry := engine.FindEntry(*entries, name); entry.Run != nil {
			return entry
		}
	}
	for _, lookup := range families {
		if run := lookup(name); run != nil {
			return engine.Entry{Names: name, Run: run}
		}
	}
	return engine.Entry{}
}

func language(dialect model.Dialect) engine.Language {
	switch dialect {
	case model.Bash, model.Sh, model.Zsh:
		return shell.Evaluate
	case model.PowerShell:
		return powershell.Evaluate
	case model.Cmd:
		return cmdexe.Evaluate
	case model.Python:
		return python.Evaluate
	case model.JavaScript, model.TypeScript:
		return javascript.Evaluate
	case model.Perl:
		return perl.Evaluate
	case model.Ruby:
		return ruby.Evaluate
	case model.PHP:
		return php.Evaluate
	}
	return nil
}
