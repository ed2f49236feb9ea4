package watchdog

import (
	"os"

	"golang.org/x/sys/windows"
)

// A terminal is the console that the agent runs on: each standard stream that is part of it, and its mode at the start.
type terminal struct{ modes map[*os.File]uint32 }

func openTerminal() *terminal {
	t := &terminal{modes: map[*os.File]uint32{}}
	for _, stream := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
		var mode uint32
		if windows.GetConsoleMode(windows.Handle(stream.Fd()), &mode) == nil {
			t.modes[stream] = mode
		}
	}
	return t
}

func (t *terminal) present() bool { return len(t.modes) > 0 }

// restore makes the console usable after a kill.
func (t *terminal) restore() {
	const readsEscapes = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	for _, screen := range []*os.File{os.Stdout, os.Stderr} {
		if mode, ok := t.modes[screen]; ok && windows.SetConsoleMode(windows.Handle(screen.Fd()), mode|readsEscapes) == nil {
			_, _ = screen.WriteString(resetScreen)
			break
		}
	}
	for stream, mode := range t.modes {
		_ = windows.SetConsoleMode(windows.Handle(stream.Fd()), mode)
	}
	_ = windows.FlushConsoleInputBuffer(windows.Stdin)
}
