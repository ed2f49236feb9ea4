package launch

import (
	"slices"
	"strings"
)

// An Occasion is why a runtime calls the guard. Its value is the option that says so.
type Occasion string

// The occasions.
const (
	ToolCall Occasion = ""
	Start    Occasion = "--start" // a session starts, resumes or is cleared
	Notes    Occasion = "--notes" // the model can be told something
)

// WatchOption lets a hook start the watcher.
const WatchOption = "--watch"

// Watches reports whether the arguments that run a line or a plugin's program let it start the watcher.
func Watches(argv []string) bool {
	return slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(" "+arg, " "+WatchOption) })
}

// occasionOf reads what follows the runtime's name in a line.
func occasionOf(options string) Occasion {
	for _, occasion := range []Occasion{Start, Notes} {
		if strings.HasPrefix(options, " "+string(occasion)) {
			return occasion
		}
	}
	return ToolCall
}

// The lines for a start and for notes exit 0 whatever happens, since exit 2 would block a prompt or fail a tool.

func (c Command) posixEvent(front Front) string {
	return c.posixCalls(front, "", "") + "; else cat >/dev/null; fi 2>/dev/null; exit 0"
}

func (c Command) powerShellEvent(front Front, amongOthers bool) string {
	return c.powerShellCalls(front, amongOthers, "") + "; exit 0"
}

func (c Command) cmdEvent(front Front) string {
	return c.cmdCalls(front, " 2>nul & exit 0") + " & exit 0"
}
