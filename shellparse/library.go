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
	"github.com/guardctl/guardctl/shellparse/internal/programs/writers"
)

var library = engine.Library{
	Program:   program,
	Language:  language,
	NamesKill: NamesKill,

	ReadKernelFile: lookups.ReadKernelFile,

	WriteKernelFile: intrusion.WriteKernelFile,
}

// families is the table of modelled programs. Each entry finds those of one package by name, and the first to know one wins.
var families = []func(name string) engine.Program{
	shell.Lookup,
	powershell.Lookup,
	cmdexe.Lookup,
	windows.Lookup,
	killers.Lookup,
	intrusion.Lookup,
	wrappers.Lookup,
	files.Lookup,
	guardctl.Lookup,
	writers.Lookup,
	filters.Lookup,
	awk.Lookup,
	jq.Lookup,
	lookups.Lookup,
	system.Lookup,
	runners.Lookup,
	daemons.Lookup,
	deferred.Lookup,
	python.Lookup,
	javascript.Lookup,
	perl.Lookup,
	ruby.Lookup,
	php.Lookup,
}

func program(name string) engine.Program {
	for _, lookup := range families {
		if found := lookup(name); found != nil {
			return windows.Before(name, found)
		}
	}
	return windows.Before(name, nil)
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
