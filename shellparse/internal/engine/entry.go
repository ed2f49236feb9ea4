package engine

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// An Entry declares a program: its model, and all that is known of it without running that.
type Entry struct {
	Names string // between commas
	Run   Program
	// Grammar and Given stand for Run if the options are to be read first. With an inert one, Given is not called.
	Grammar string
	Given   func(Call, Options) Result
	Traits  Trait

	// KillVerbs are the subcommands, between commas, that count as kill words.
	KillVerbs string
}

// A Trait is a fact about a program.
type Trait uint8

// The traits. A model that reports harm has Kills or MayHarm.
const (
	Kills        Trait = 1 << iota // its purpose is to end processes, so its names are kill words
	MayHarm                        // some of its uses harm a process, but its name does not say so
	AsksDaemon                     // it acts through a daemon, and so outside the command's PID namespace
	Unmistakable                   // its name is no other program's subcommand, so whatever precedes it is a wrapper
	Idle                           // nothing is lost if it never runs, beyond the effects that it reports
	Filter                         // it reads its input, and is modelled only for known arguments and for the options of any Grammar
)

// Is reports whether the entry has any of the traits.
func (e Entry) Is(traits Trait) bool { return e.Traits&traits != 0 }

// FindEntry returns the entry that has a name, with a Run in any case, or the zero Entry.
func FindEntry(entries []Entry, name string) (found Entry) {
	for i := range entries {
		if IsListed(name, entries[i].Names) {
			found = entries[i]
			found.Run = entries[i].run
			break
		}
	}
	return found
}

func (e *Entry) run(c Call) Result {
	var o Options
	if e.Given != nil {
		o = ParseOptions(c.Args, e.Grammar)
	}
	switch {
	case o.Inert:
		return Unmodelled()
	case e.Is(Filter) && (o.Invalid != "" || !AllKnown(c.Args)):
		return c.Unfiltered()
	case e.Given != nil:
		return e.Given(c, o)
	}
	return e.Run(c)
}

// IsListed reports whether a name is one of those between commas.
func IsListed(name, names string) bool {
	if !strings.Contains(names, name) {
		return false
	}
	for candidate := range strings.SplitSeq(names, ",") {
		if candidate == name {
			return true
		}
	}
	return false
}

// A Library is everything that is modelled.
type Library struct {
	// Program returns a program's entry, or the zero Entry. Names are in lower case, without a directory or ".exe".
	Program func(name string) Entry
	// RuntimeCommand models the command line of an agent runtime that has no entry.
	RuntimeCommand Program
	// Language returns the front end for a dialect, or nil.
	Language func(model.Dialect) Language
	// NamesKill reports whether text has the name of a killing program or call as a whole word.
	NamesKill func(text string) bool

	// ReadKernelFile and WriteKernelFile stand in for /proc and /sys. Paths are absolute, and may be partly unknown.
	ReadKernelFile  func(c Context, path string) KernelFile
	WriteKernelFile func(c Context, path, text string)
}
