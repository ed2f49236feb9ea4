package engine

import "strings"

// An Entry declares a program: its model, and all that is known of it without running that.
type Entry struct {
	Names  string // between commas
	Run    Program
	Traits Trait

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
)

// Is reports whether the entry has any of the traits.
func (e Entry) Is(traits Trait) bool { return e.Traits&traits != 0 }

// FindEntry returns the entry that has a name, or the zero Entry.
func FindEntry(entries []Entry, name string) Entry {
	for _, entry := range entries {
		if IsListed(name, entry.Names) {
			return entry
		}
	}
	return Entry{}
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
