package boundary

import (
	"bytes"
	"strings"

	"github.com/guardctl/guardctl/internal/text/shellword"
)

// A StandIn is a script that a runtime takes for its shell, and that runs the real one inside the runtime's boundary.
type StandIn struct {
	Guardctl  string // an absolute path
	Mechanism Mechanism
	Shell     string // an absolute path
}

const standInHead = "#!/bin/sh\n# Written by `guardctl install --isolate`.\nexec "

// Script returns the content of the stand-in's file.
func (s StandIn) Script() []byte {
	quote := shellword.QuoteAlways
	return []byte(standInHead + quote(s.Guardctl) + " exec --as-shell --isolate " + quote(string(s.Mechanism)) +
		" -- " + quote(s.Shell) + ` "$@"` + "\n")
}

// ParseStandIn accepts exactly what [StandIn.Script] writes.
func ParseStandIn(script []byte) (StandIn, bool) {
	// With escaped quotes out of the way, every second field is a quoted word. No path holds a NUL.
	fields := strings.Split(strings.ReplaceAll(string(script), `'\''`, "\x00"), "'")
	if len(fields) != 7 {
		return StandIn{}, false
	}
	word := func(i int) string { return strings.ReplaceAll(fields[i], "\x00", "'") }
	s := StandIn{Guardctl: word(1), Mechanism: Mechanism(word(3)), Shell: word(5)}
	return s, bytes.Equal(s.Script(), script)
}
